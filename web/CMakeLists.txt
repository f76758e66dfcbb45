# The designer's page, built by Vite and held as bytes by the library millrace_page.
find_program(NODE_PROGRAM node REQUIRED)
set(package_cache $ENV{MILLRACE_CACHE})
if(NOT package_cache)
  set(package_cache ${CMAKE_CURRENT_BINARY_DIR})
endif()

file(GLOB_RECURSE page_sources CONFIGURE_DEPENDS src/*)
set(page_folder ${CMAKE_CURRENT_BINARY_DIR}/page)
set(page_object ${CMAKE_CURRENT_BINARY_DIR}/page.o)
# The assembler is called here, and not as for a source, since a compiler cache does not see the files that it includes.
add_custom_command(
  OUTPUT ${page_object}
  COMMAND bash install_packages.sh ${package_cache}
  COMMAND ${NODE_PROGRAM} node_modules/vite/bin/vite.js build --logLevel warn --outDir ${page_folder}
  COMMAND ${CMAKE_COMMAND} -E chdir ${page_folder} ${CMAKE_CXX_COMPILER} -c ${CMAKE_CURRENT_SOURCE_DIR}/page.s -o ${page_object}
  DEPENDS ${page_sources} index.html package-lock.json page.s vite.config.ts
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMENT "Bundling the designer's page"
  VERBATIM)

add_library(millrace_page STATIC ${page_object})
set_target_properties(millrace_page PROPERTIES LINKER_LANGUAGE CXX LINK_LIBRARIES "" INTERFACE_LINK_LIBRARIES "")

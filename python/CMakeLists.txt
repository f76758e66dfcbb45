find_package(Python 3.13 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

# This folder of the build is the one to put on PYTHONPATH.
set(package ${CMAKE_CURRENT_BINARY_DIR}/millrace)

file(GLOB native_sources CONFIGURE_DEPENDS native/*.cpp)
# The linker may keep these files' copy of an inline function, so they are not optimised for size.
nanobind_add_module(millrace_python NOMINSIZE NB_SUPPRESS_WARNINGS ${native_sources})
target_link_libraries(millrace_python PRIVATE ${millrace_library})
target_link_options(millrace_python PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/native/exports.map)
set_target_properties(millrace_python PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package})

# Links, so that an edit needs no build.
file(GLOB_RECURSE package_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/millrace
  millrace/*.py millrace/*.pyi millrace/py.typed millrace/*.properties)
foreach(file ${package_files})
  cmake_path(GET file PARENT_PATH folder)
  file(MAKE_DIRECTORY ${package}/${folder})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/millrace/${file} ${package}/${file} SYMBOLIC)
endforeach()

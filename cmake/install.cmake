# One layout for every package. A wheel has its own names for the parts of a prefix.
if(SKBUILD)
  set(programs ${SKBUILD_SCRIPTS_DIR})
  set(shared ${SKBUILD_DATA_DIR}/share)
  set(modules ${SKBUILD_PLATLIB_DIR})
else()
  set(programs bin)
  set(shared share)
  get_directory_property(major DIRECTORY python DEFINITION Python_VERSION_MAJOR)
  get_directory_property(minor DIRECTORY python DEFINITION Python_VERSION_MINOR)
  set(modules lib/python${major}.${minor}/site-packages)
  install(DIRECTORY python/millrace DESTINATION ${modules} PATTERN __pycache__ EXCLUDE)
endif()

# Libraries are found in the prefix, or else where they were when this was built.
set_target_properties(millrace PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
set_target_properties(millrace_python PROPERTIES INSTALL_RPATH $ORIGIN/../../..)
# Otherwise CMake pads the build's search path with empty entries, which stand for the current folder.
set_target_properties(millrace millrace_python PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS millrace DESTINATION ${programs})
install(TARGETS millrace_python DESTINATION ${modules}/millrace)

install(FILES LICENSE THIRD_PARTY_NOTICES.md ${CMAKE_BINARY_DIR}/web/page/designer-licenses.md
  DESTINATION ${shared}/doc/millrace)
install(FILES packages/millrace.service DESTINATION ${shared}/millrace)

function(install_completions shell folder name)
  set(script ${CMAKE_BINARY_DIR}/completions.${shell})
  install(CODE "execute_process(COMMAND \"$<TARGET_FILE:millrace>\" completions ${shell} OUTPUT_FILE \"${script}\"
    COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES ${script} DESTINATION ${shared}/${folder} RENAME ${name})
endfunction()
install_completions(bash bash-completion/completions millrace)
install_completions(zsh zsh/site-functions _millrace)
install_completions(fish fish/vendor_completions.d millrace.fish)

# What `cmake --install`, the wheel, the archives and the .deb hold.

set(share_sources ${PROJECT_SOURCE_DIR}/src/cli/share)
add_custom_command(
  OUTPUT mcsim.1
  COMMAND ${CMAKE_COMMAND} "-DPROGRAM=${CMAKE_CROSSCOMPILING_EMULATOR};$<TARGET_FILE:mcsim>" -DVERSION=${PROJECT_VERSION} -DDOCS=share/doc/mcsim/docs
          -DOUTPUT=${PROJECT_BINARY_DIR}/mcsim.1 -P ${share_sources}/manual.cmake
  DEPENDS mcsim ${share_sources}/manual.cmake ${share_sources}/mcsim.1.in
  VERBATIM)
add_custom_target(mcsim_manual ALL DEPENDS mcsim.1)

if(SKBUILD)
  # pyproject.toml installs this component alone.
  set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME wheel)
  set(share ${SKBUILD_DATA_DIR}/share)
  install(TARGETS mcsim DESTINATION ${SKBUILD_SCRIPTS_DIR})
  install(TARGETS mcsim_python DESTINATION mcsim)
else()
  set(share ${CMAKE_INSTALL_DATAROOTDIR})
endif()
install(FILES ${PROJECT_BINARY_DIR}/mcsim.1 DESTINATION ${share}/man/man1)
install(FILES ${share_sources}/mcsim.bash DESTINATION ${share}/bash-completion/completions RENAME mcsim)
install(DIRECTORY src/matlab examples DESTINATION ${share}/mcsim PATTERN __pycache__ EXCLUDE)
install(DIRECTORY docs DESTINATION ${share}/doc/mcsim)

if(NOT MCSIM_BUNDLED_LICENCES)
  set(CPACK_GENERATOR DEB)
elseif(SKBUILD)
  install(DIRECTORY ${MCSIM_BUNDLED_LICENCES}/ DESTINATION ${SKBUILD_METADATA_DIR}/licenses)
else()
  install(DIRECTORY ${MCSIM_BUNDLED_LICENCES}/ DESTINATION ${share}/doc/mcsim/licences)
  if(WIN32)
    set(CPACK_GENERATOR ZIP)
    set(CPACK_SYSTEM_NAME windows-x86_64)
  else()
    set(CPACK_GENERATOR TGZ)
    set(CPACK_SYSTEM_NAME linux-x86_64)
    install(FILES ${OpenCL_LIBRARY} DESTINATION lib/mcsim)
    set_target_properties(mcsim PROPERTIES INSTALL_RPATH $ORIGIN/../lib/mcsim)
  endif()
endif()
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The mcsim developers")
set(CPACK_PACKAGE_DESCRIPTION "mcsim simulates light in tissue on one or several GPUs, or on the CPU.
It reads the inputs and flags of MCX, and writes HDF5 or MCX's formats.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Not a dependency, since a GPU's driver is often installed without a package.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, octave")
include(CPack)

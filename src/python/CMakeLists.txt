if(NOT Python_FOUND)
  message(STATUS "Python's headers were not found: the Python module will not be built")
  return()
endif()

Python_add_library(mcsim_python MODULE job.cpp module.cpp)
target_link_libraries(mcsim_python PRIVATE mcsim_jobs)
# Other modules bring their own copies of the small libraries, which must not be mixed with ours.
target_link_options(mcsim_python PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>)
mcsim_compile_options(mcsim_python)

# With PYTHONPATH=build/python the package runs from the build folder, and edits to it need no build.
set(package ${PROJECT_BINARY_DIR}/python/mcsim)
set_target_properties(mcsim_python PROPERTIES OUTPUT_NAME _native SUFFIX .abi3.so LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/mcsim mcsim/*.py mcsim/*.pyi mcsim/py.typed)
foreach(file IN LISTS files)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/mcsim/${file} ${package}/${file} SYMBOLIC)
endforeach()

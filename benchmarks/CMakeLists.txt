add_executable(mcsim_validate validate.cpp ${PROJECT_SOURCE_DIR}/tests/physics/references.cpp)
target_include_directories(mcsim_validate PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(mcsim_validate PRIVATE mcsim_input mcsim_engine mcsim_analysis)

add_executable(mcsim_empty_opencl empty_opencl.cpp)
target_link_libraries(mcsim_empty_opencl PRIVATE mcsim_device)

foreach(program mcsim_validate mcsim_empty_opencl)
  mcsim_compile_options(${program})
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endforeach()

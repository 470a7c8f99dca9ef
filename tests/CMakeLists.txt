find_package(Catch2 REQUIRED)

add_library(mcsim_test_support STATIC support/main.cpp)
target_include_directories(mcsim_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(mcsim_test_support PUBLIC MCSIM_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(mcsim_test_support PUBLIC Catch2::Catch2 mcsim_base)

# mcsim_tests(FOLDER LIBRARIES...): the program test_FOLDER, from the sources of that folder.
function(mcsim_tests folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(NOT sources)
    return()
  endif()
  add_executable(test_${folder} ${sources})
  target_link_libraries(test_${folder} PRIVATE mcsim_test_support ${ARGN})
  mcsim_compile_options(test_${folder})
  target_compile_options(test_${folder} PRIVATE -O0)
  add_test(NAME ${folder} COMMAND test_${folder})
endfunction()

mcsim_tests(base mcsim_base)
mcsim_tests(model mcsim_model)
mcsim_tests(input mcsim_input)
mcsim_tests(output mcsim_output)

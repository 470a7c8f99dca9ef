# With Clang and -DMCSIM_SANITIZE=fuzzer-no-link,address,undefined this is a libFuzzer program (see README.md).
# Otherwise it is only compiled, so that it keeps up with the code.
add_library(fuzz_input_target OBJECT fuzz_input.cpp)
target_include_directories(fuzz_input_target PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(fuzz_input_target PUBLIC mcsim_input)
mcsim_compile_options(fuzz_input_target)

if(MCSIM_SANITIZE MATCHES "fuzzer")
  add_executable(fuzz_input)
  target_link_libraries(fuzz_input PRIVATE fuzz_input_target -fsanitize=fuzzer)
endif()

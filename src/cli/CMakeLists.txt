mcsim_layer(cli mcsim_jobs CLI11::CLI11 $<TARGET_NAME_IF_EXISTS:mcsim_cluster>)

add_executable(mcsim main.cpp)
target_link_libraries(mcsim PRIVATE mcsim_cli)
mcsim_compile_options(mcsim)
set_target_properties(mcsim PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS mcsim)

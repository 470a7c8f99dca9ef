mcsim_layer(cli mcsim_jobs CLI11::CLI11 $<TARGET_NAME_IF_EXISTS:mcsim_cluster>)
target_compile_definitions(mcsim_cli PRIVATE MCSIM_SYSTEM="${CMAKE_SYSTEM_NAME} ${CMAKE_SYSTEM_PROCESSOR}")

add_executable(mcsim main.cpp)
target_link_libraries(mcsim PRIVATE mcsim_cli)
mcsim_compile_options(mcsim)
set_target_properties(mcsim PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(WIN32)
  enable_language(RC)
  target_sources(mcsim PRIVATE share/windows.rc)
  target_link_options(mcsim PRIVATE LINKER:--stack,8388608)  # as on Linux, which the limits of nesting assume
endif()
install(TARGETS mcsim)

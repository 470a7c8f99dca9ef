mcsim_layer(device mcsim_base OpenCL::OpenCL)
target_include_directories(mcsim_device SYSTEM PUBLIC ${MCSIM_OPENCL_BINDINGS})

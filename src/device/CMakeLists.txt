mcsim_layer(device mcsim_base OpenCL::OpenCL)

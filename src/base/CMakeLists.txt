mcsim_layer(base Threads::Threads)
target_compile_definitions(mcsim_base PUBLIC MCSIM_VERSION="${PROJECT_VERSION}")

mcsim_layer(geometry mcsim_scene)
target_compile_options(mcsim_geometry PRIVATE $<$<CONFIG:Release>:-O3>)  # its small functions must be inlined

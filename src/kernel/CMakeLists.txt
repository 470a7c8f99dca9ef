mcsim_layer(kernel mcsim_geometry)

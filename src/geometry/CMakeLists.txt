mcsim_layer(geometry mcsim_scene)

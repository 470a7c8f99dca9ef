mcsim_layer(analysis mcsim_model)

mcsim_layer(output mcsim_model hdf5::hdf5_hl)

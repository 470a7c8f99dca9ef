mcsim_layer(jobs mcsim_input mcsim_engine mcsim_analysis mcsim_output)
mcsim_embed(mcsim_jobs pins_text selftest/pins.json)

mcsim_layer(model mcsim_base nlohmann_json::nlohmann_json)

mcsim_layer(output mcsim_analysis hdf5::hdf5_hl)
mcsim_embed(mcsim_output report_style report/page.css)
mcsim_embed(mcsim_output report_script report/elements.js report/charts.js report/volumes.js report/slice.js
            report/viewer.js report/sections.js report/spectra.js report/readings.js
            report/cap.js report/devices.js report/main.js)

mcsim_find_small_library(MCSIM_LZMA lzma)
mcsim_find_small_library(MCSIM_LZ4 lz4)

mcsim_layer(base Threads::Threads ZLIB::ZLIB HDF5::HDF5 ${MCSIM_LZMA} ${MCSIM_LZ4})
target_compile_definitions(mcsim_base PUBLIC MCSIM_VERSION="${PROJECT_VERSION}")

#pragma once
// A Result as an HDF5 file (docs/output.md), which is also a netCDF-4 file.

#include <filesystem>
#include <functional>
#include <string>

#include "analysis/result.hpp"
#include "base/array_sink.hpp"

namespace mcsim {

/// Writes atomically, and sets the attributes `format` and `format_version`. A `durable` file reaches the
/// disk before the call returns, even if it replaces none. Throws RunError.
void write_hdf5(const std::filesystem::path& file, const Result& result, bool durable = false);

/// The same for a result that is made as it is written: `make` adds its arrays to the sink, and gives the
/// rest. An `input` stands for that result's own, and is made and written meanwhile.
void stream_hdf5(const std::filesystem::path& file, const std::function<Result(ArraySink&)>& make,
                 bool durable, const std::function<std::string()>& input = {});

/// Reads the arrays that are `wanted`, or all. A file that is damaged, foreign or too new is an InputError.
Result read_hdf5(const std::filesystem::path& file,
                 const std::function<bool(const std::string& array_path)>& wanted = {});

/// Calls `take(prefix, arrays)` for each group within `group`, such as "state/3/" within "state/", so that
/// only one is in memory at a time.
void read_groups(const std::filesystem::path& file, const std::string& group,
                 const std::function<void(const std::string&, const Arrays&)>& take);

/// Whether a result's datasets have checksums, which the first release did not write.
bool has_checksums(const std::filesystem::path& file);

/// As `read_hdf5`, without the input, which may hold a large volume.
Json read_summary(const std::filesystem::path& file);

}  // namespace mcsim

#pragma once

#include <atomic>
#include <string>

#include "device/opencl.hpp"

namespace mcsim {

/// While one lives, some device of this process is compiling.
class Compilation {
public:
    Compilation() { ++count_; }
    ~Compilation() { --count_; }
    Compilation(const Compilation&) = delete;
    Compilation& operator=(const Compilation&) = delete;

    static bool is_under_way() { return count_ > 0; }

private:
    static inline std::atomic<int> count_ = 0;
};

/// Builds `source` for one device. Binaries are kept in $MCSIM_CACHE_DIR, $XDG_CACHE_HOME/mcsim,
/// %LOCALAPPDATA%/mcsim/cache or ~/.cache/mcsim, under a fingerprint of the source, options, device and
/// driver. A cache that is missing, damaged or read-only costs only time. Throws BuildError.
cl::Program build_program(const cl::Context& context, const cl::Device& device, const std::string& source,
                          const std::string& options);

}  // namespace mcsim

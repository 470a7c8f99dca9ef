#pragma once

#include <chrono>

namespace mcsim {

/// Seconds on a steady clock, from the first call in this process.
inline double clock_seconds() {
    static const auto start = std::chrono::steady_clock::now();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace mcsim

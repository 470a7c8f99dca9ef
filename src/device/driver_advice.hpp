#pragma once
// What to install on this system when OpenCL offers no device.

#include <filesystem>
#include <string>

namespace mcsim {

/// A sentence for the CPU. `root` is where Linux's /etc and /sys are.
std::string cpu_driver_advice(const std::filesystem::path& root = "/");

/// A sentence for each make of GPU that the machine has, and that for the CPU.
std::string driver_advice(const std::filesystem::path& root = "/");

}  // namespace mcsim

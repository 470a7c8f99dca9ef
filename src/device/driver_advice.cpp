#include "device/driver_advice.hpp"

#include <array>
#include <fstream>
#include <set>

namespace mcsim {
namespace {

#if defined(_WIN32)
constexpr std::string_view own_cpu_advice =
    "To run on the CPU, install Intel's CPU Runtime for OpenCL, which serves AMD's too";
#elif defined(__APPLE__)
constexpr std::string_view own_cpu_advice = "To run on the CPU, install PoCL: brew install pocl";
#else
constexpr std::string_view own_cpu_advice = "";  // it depends on the distribution
#endif

std::string first_word_of(const std::filesystem::path& file) {
    std::string word;
    std::ifstream(file) >> word;
    return word;
}

std::string pocl_command(const std::filesystem::path& root) {
    constexpr std::array<std::pair<const char*, const char*>, 4> by_family{
        {{"debian", "apt install pocl-opencl-icd"},
         {"fedora", "dnf install pocl"},
         {"suse", "zypper install pocl"},
         {"arch", "pacman -S pocl"}}};
    std::ifstream release(root / "etc/os-release");
    for (std::string line; std::getline(release, line);) {
        for (const auto& [family, command] : by_family) {
            if ((line.starts_with("ID=") || line.starts_with("ID_LIKE=")) &&
                line.find(family) != std::string::npos) {
                return command;
            }
        }
    }
    return "the package is usually called pocl";
}

/// The vendor numbers of the display controllers, which are of PCI class 3.
std::set<std::string> gpu_vendors(const std::filesystem::path& root) {
    std::set<std::string> vendors;
    std::error_code absent;
    for (const auto& device : std::filesystem::directory_iterator(root / "sys/bus/pci/devices", absent)) {
        if (first_word_of(device.path() / "class").starts_with("0x03")) {
            vendors.insert(first_word_of(device.path() / "vendor"));
        }
    }
    return vendors;
}

}  // namespace

std::string cpu_driver_advice(const std::filesystem::path& root) {
    return own_cpu_advice.empty() ? "To run on the CPU, install PoCL: " + pocl_command(root)
                                  : std::string(own_cpu_advice);
}

std::string driver_advice(const std::filesystem::path& root) {
    constexpr std::array<std::pair<const char*, const char*>, 3> by_vendor{
        {{"0x10de",
          "For the NVIDIA GPU, install NVIDIA's own driver with its OpenCL part; a container also needs "
          "/etc/OpenCL/vendors/nvidia.icd, with the line libnvidia-opencl.so.1. "},
         {"0x1002", "For the AMD GPU, install ROCm's OpenCL runtime. "},
         {"0x8086", "For the Intel GPU, install Intel's compute runtime (intel-opencl-icd). "}}};
    const std::set<std::string> vendors = gpu_vendors(root);
    std::string advice;
    for (const auto& [vendor, sentence] : by_vendor) {
        advice += vendors.contains(vendor) ? sentence : "";
    }
    return (advice.empty() ? "For a GPU, install its maker's driver. " : advice) + cpu_driver_advice(root);
}

}  // namespace mcsim

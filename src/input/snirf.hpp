#pragma once
// The probe of a SNIRF file, versions 1.0 to 1.2: https://github.com/fNIRS/snirf

#include <filesystem>
#include <string>
#include <vector>

#include "scene/vec3.hpp"

namespace mcsim {

struct Probe {
    std::vector<Vec3> sources, detectors;  ///< mm
    std::vector<std::string> source_names,
        detector_names;               ///< each empty unless there is one for each optode
    std::vector<double> wavelengths;  ///< nm
    /// [source, detector] from 1, each once, in the order of the measurements. Empty if the file has none.
    std::vector<std::array<std::uint32_t, 2>> channels;
};

/// Throws InputError, which gives only the cause.
Probe read_snirf(const std::filesystem::path& file);

}  // namespace mcsim

#pragma once
// What a run records, and how it is written. None of it changes a photon's path.

#include <cstdint>
#include <string>
#include <vector>

#include "base/codec.hpp"

namespace mcsim {

/// MCX's output types; each value is its letter. Those after `length` are sums over detected photons.
enum class Quantity : char {
    fluence_rate = 'x',
    fluence = 'f',
    energy = 'e',
    length = 'l',
    jacobian = 'j',
    scatterings = 'p',
    momentum = 'm',
    modulated_path = 'r',
    modulated_scatterings = 's',
    timed_path = 't',
    timed_scatterings = 'b',
};

inline bool is_sensitivity(Quantity quantity) {
    return quantity != Quantity::fluence_rate && quantity != Quantity::fluence &&
           quantity != Quantity::energy && quantity != Quantity::length;
}

/// What one of MCX's adjoint outputs has the derivatives by; nothing for any other letter.
inline std::vector<std::string> adjoint_properties(char letter) {
    std::vector<std::string> names;
    for (const auto& [name, letters] :
         {std::pair("mua", "awq"), {"dcoeff", "dw"}, {"mus", "u"}, {"musp", "vq"}}) {
        if (std::string_view(letters).find(letter) != std::string_view::npos) {
            names.emplace_back(name);
        }
    }
    return names;
}

/// The bits of MCX's SaveDataMask.
enum Column : std::uint32_t {
    column_detector = 1,
    column_scatterings = 2,
    column_path = 4,
    column_momentum = 8,
    column_position = 16,
    column_direction = 32,
    column_launch_weight = 64,
    column_stokes = 128,
};

struct Recording {
    bool volume = true;  ///< -S
    bool errors = true;  ///< standard errors of the volume
    Quantity quantity = Quantity::fluence_rate;
    bool detect = true;                     ///< -d; off, detectors and detecting faces are idle
    bool stop_when_full = false;            ///< -d 3
    std::uint64_t max_records = 1'000'000;  ///< -H
    std::uint32_t curve_bins = 0;           ///< of detectors' time curves; 0: the gates, or 100 if one
    int sensitivity_detector = 0;           ///< -Y: k only detector k, 0 summed, -1 apart (MCX's formats)
    bool trajectories = false;              ///< -D M
    std::uint64_t max_trajectory_points = 10'000'000;  ///< --maxjumpdebug
    bool source_volumes = false;                       ///< with channels, each source's volume is written
    bool complex = true;                               ///< modulated light gives a complex fluence too
    bool moments = false;                              ///< detectors sum the square of the time of flight
    bool mus_map = true;                               ///< -O J gives the map of mus beside that of mua
    char adjoint = 0;  ///< the letter of one of MCX's adjoint outputs, for which `quantity` is the fluence
    bool trajectory_stokes = false;  ///< --trajstokes
};

enum class Format { h5, mc2, nii, hdr, tx3, ubj, jnii, bnii };

struct Output {
    std::string name = "default";  ///< the stem of every file name
    std::string folder;            ///< empty: the working directory
    Format format = Format::h5;
    Codec codec = Codec::zlib;                              ///< of JData arrays
    int normalise = 1;                                      ///< -U, for MCX's formats
    bool reflectance = false;                               ///< -X, for MCX's formats
    std::uint32_t columns = column_detector | column_path;  ///< -w
    bool seeds = false;                                     ///< -q
};

}  // namespace mcsim

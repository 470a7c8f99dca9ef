#pragma once
// A part of the result that the user cares about: the goal of --guide, or the subject of --error-of.

#include <cstdint>
#include <string>
#include <vector>

#include "scene/scene.hpp"

namespace mcsim {

struct Subject {
    enum class Kind { absorbed, detectors, curves, rings, camera, volume, label, box, probes };

    /// Reads "detectors:1,3" and its kin. Throws InputError, which gives only the cause.
    explicit Subject(const std::string& text);

    static bool has_known_kind(const std::string& text);

    /// Throws in the same way unless the scene has what it names.
    void require_in(const Scene& scene) const;

    /// In the one spelling that is stored.
    std::string text() const;

    bool is_of_receivers() const { return kind == Kind::detectors || kind == Kind::curves; }
    bool is_of_voxels() const { return kind >= Kind::volume; }
    /// Receivers count from 0.
    bool has_receiver(std::size_t receiver) const;
    /// Those of them that light can reach: a detector must touch a surface.
    std::vector<std::size_t> lit_receivers(const Scene& scene) const;
    bool has_voxel(const Volume& volume, std::size_t voxel) const;
    /// The same for what the voxel has of one label.
    bool has_tissue(const Volume& volume, std::size_t voxel, std::uint32_t label) const;

    Kind kind = Kind::absorbed;
    std::vector<std::uint64_t> numbers;  ///< what follows the colon
};

/// The bins of a time curve that `curves` covers, as shares of its peak: those from the first on the way up,
/// and to the second on the way down.
inline constexpr double curve_rise = 1e-2, curve_fall = 1e-10;

/// Of a launched photon's weight. A tally hardly resolves less (cl/tally/fixed_point.cl), so no goal covers
/// less.
inline constexpr double least_share = 1e-17;

}  // namespace mcsim

#pragma once
// The map by which a guided run splits and culls its photons. docs/guide.md derives it.

#include <cstdint>
#include <vector>

#include "kernel/types.hpp"
#include "scene/scene.hpp"

namespace mcsim {

/// Rises whenever the map or the window changes, and with them a guided run's bits.
inline constexpr int guide_version = 1;

/// It follows from the scene by correctly rounded arithmetic in a fixed order, so every host makes the same
/// one, and no file or message need carry it.
struct ImportanceMap {
    ImportanceMap() = default;
    /// For one wavelength of a guided scene.
    explicit ImportanceMap(const Scene& scene);

    /// For a photon of one emitter, at the time of its launch. Zero beyond the voxels that the map covers.
    float at_launch(std::size_t emitter, std::size_t x, std::size_t y, std::size_t z) const;

    kernel::MapParams params{};
    std::size_t emitters = 1;         ///< that have a map of their own
    std::vector<std::uint8_t> steps;  ///< [emitter][slice][z][y][x], as cl/guide/family.h has it
    double seconds = 0;               ///< that it took to make
};

}  // namespace mcsim

#pragma once
// What makes a Scene valid. Problems are named by the input's keys.

#include "base/errors.hpp"
#include "scene/scene.hpp"

namespace mcsim {

/// How to report a detector that touches no surface.
enum class BlindDetector { refuse, warn };

/// Reports every problem of a scene. Checks that need a missing volume, or missing sources, are left out.
void validate(const Scene& scene, Problems& problems, BlindDetector blind = BlindDetector::refuse);

/// The parts of `validate`.
void validate_domain(const Scene& scene, Problems& problems);
void validate_light(const Scene& scene, Problems& problems);
void validate_instrument(const Scene& scene, Problems& problems);
void validate_optics(const Scene& scene, Problems& problems);
void validate_readings(const Scene& scene, Problems& problems);
void validate_surfaces(const Scene& scene, Problems& problems);
void validate_detectors(const Scene& scene, Problems& problems, BlindDetector blind);

/// Positions and lengths, in voxels, are refused beyond this: single precision no longer resolves a voxel.
inline constexpr double largest_length = 1e7;

/// Whether every number is finite and at most `largest_length` in size.
template <class Numbers>
bool within_reach(const Numbers& numbers) {
    for (const double number : numbers) {
        if (!(std::abs(number) <= largest_length)) {
            return false;
        }
    }
    return true;
}

void validate_aperture(const Scene& scene, double aperture, const std::string& place, Problems& problems);

}  // namespace mcsim

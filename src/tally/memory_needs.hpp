#pragma once
// What a scene takes in memory, and what a user can do when that is too much.

#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include "scene/scene.hpp"

namespace mcsim {

struct Need {
    std::string what;  ///< in words for the user, with the counts that make it large
    double bytes = 0;
};
using Needs = std::vector<Need>;

double total_bytes(const Needs& needs);

/// The integer sums of the largest stage, if light reaches everywhere.
Needs tally_needs(const Scene& whole);
/// The same with one sheet of each volume, which is the least that a device must hold at once.
Needs least_device_needs(const Scene& whole);
/// The arrays of the result, but for those of records.
Needs array_needs(const Scene& scene);
/// One wavelength's records of detected photons and their arrays, if as many are detected as -H allows.
Need record_need(const Scene& scene);

/// How many wavelengths' sums may be in memory at once: in a sweep, those being added to, and another's in
/// two forms on their way from the disk (store.hpp).
inline double tallies_in_memory(const Scene& scene) {
    return scene.stages() > 1 ? 3 : 1;
}

/// All that the process may come to hold, but for a CPU device's buffers.
Needs process_needs(const Scene& scene);

struct Room {
    double total = 0;
    double largest = INFINITY;  ///< for any one need
};

/// Two sentences: the largest need, and the changes of input that were found to make all needs fit.
std::string explain_shortage(const Scene& scene, const std::function<Needs(const Scene&)>& needs_of,
                             Room room);

}  // namespace mcsim

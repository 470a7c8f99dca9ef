#pragma once
// How a scene is laid out in slices. The picture and the report draw the same view.

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "output/view_axes.hpp"
#include "scene/scene.hpp"

namespace mcsim {

/// A slice's axes.
struct Plane {
    int across = 0, upright = 1, normal = 2;
};

/// A source or a detector, in grid units.
struct Marker {
    bool source = false;
    std::size_t number = 0;  ///< from 1
    Vec3 centre{};
    Vec3 direction{};           ///< of a beam; else zero
    double radius = 0;          ///< of the ball within which a detector takes light
    std::vector<Vec3> outline;  ///< a closed polygon, for what has a shape
};

struct SceneView {
    std::array<ViewAxis, 3> axes;
    std::vector<Plane> planes;  ///< three, or one for a two-dimensional scene
    /// Where the slices meet, in fractional indices: just inside the tissue where the first source's light
    /// enters, or the nearest place in the tally's box.
    Vec3 focus{};
    std::vector<Marker> markers;
};

SceneView view_of(const Scene& scene);

/// Where a voxel's value is in one gate of /fluence; nothing if the tally leaves the voxel out.
std::optional<std::size_t> tally_index(const Scene& scene, std::size_t voxel);

/// Whether the tally is of a box or of rings, and so leaves voxels out.
bool is_partly_tallied(const Scene& scene);

/// How many axes one gate of /fluence has.
inline std::size_t tally_axes(const Scene& scene) {
    return scene.bins && scene.bins->are_rings() ? 2 : 3;
}

/// The name that the input gave, or else "medium 3".
std::string medium_name(const Scene& scene, std::size_t label);

}  // namespace mcsim

#pragma once

#include <optional>

#include "input/json/node.hpp"
#include "scene/scene.hpp"

namespace mcsim {

/// Voxels; mm in the volume's frame; and mm along the grid's own axes from its corner.
enum class Unit { voxel, mm, grid_mm };
inline constexpr std::array<std::string_view, 3> unit_names{"voxel", "mm", "grid-mm"};

/// Turns the numbers of a source, a detector or a shape into grid units.
class OptodeUnits {
public:
    /// In voxels, the volume's corner has each coordinate `origin`.
    OptodeUnits(const Scene& scene, double origin, Unit unit = Unit::voxel)
        : scene_(&scene), origin_(origin), unit_(unit) {}

    /// These units, unless `object` has a Unit of its own. Its lengths in voxels are reported there if those
    /// are not cubes.
    OptodeUnits within(const Node& object) const;

    OptodeUnits in(Unit unit) const { return {*scene_, origin_, unit}; }

    Unit unit_in_force() const { return unit_; }
    bool in_voxels() const { return unit_ == Unit::voxel; }

    double length(double value) const;
    Vec3 vector(const Vec3& value) const;
    Vec3 position(const Vec3& value) const;
    /// Of unit length, or zero.
    Vec3 direction(const Vec3& value) const;
    /// The reverse: a unit vector of the grid in the axes that it was given in, straightened.
    Vec3 given_direction(const Vec3& direction) const;
    /// Whether those axes are not the grid's.
    bool turns() const;
    /// Whether the change turns a right hand into a left.
    bool mirrors() const;

private:
    bool is_in_frame() const { return unit_ == Unit::mm && scene_->grid.frame; }

    const Scene* scene_;
    double origin_;
    Unit unit_;
    mutable std::optional<Node> object_;  ///< until it has been reported
};

}  // namespace mcsim

#include "input/optode_units.hpp"

namespace mcsim {

OptodeUnits OptodeUnits::within(const Node& object) const {
    OptodeUnits units = *this;
    units.unit_ = static_cast<Unit>(object["Unit"].choice(unit_names, static_cast<std::size_t>(unit_)));
    units.object_ = object;
    return units;
}

double OptodeUnits::length(double value) const {
    if (in_voxels() && scene_->grid.is_uneven() && value != 0 && std::isfinite(value) && object_) {
        object_->error(R"(has a radius or another length in voxels, but they are not cubes; give it and its )"
                       R"(position in mm, with "Unit": "mm")");
        object_.reset();
    }
    return in_voxels() ? value : scene_->grid.from_mm(value);
}

Vec3 OptodeUnits::vector(const Vec3& value) const {
    if (!is_in_frame()) {
        return {length(value[0]), length(value[1]), length(value[2])};
    }
    // Cramer's rule, since a file's axes are at right angles only to its own precision.
    const Frame& frame = *scene_->grid.frame;
    const auto axis = [&](int i) { return Vec3{frame[0][i % 3], frame[1][i % 3], frame[2][i % 3]}; };
    const auto part = [&](int i) {
        const Vec3 normal = cross(axis(i + 1), axis(i + 2));
        return dot(value, normal) / dot(axis(i), normal) + 0.0;
    };
    return product({part(0), part(1), part(2)}, scene_->grid.voxel_size({}));
}

Vec3 OptodeUnits::position(const Vec3& value) const {
    if (in_voxels()) {
        return scene_->grid.position(value - Vec3{origin_, origin_, origin_});
    }
    return vector(is_in_frame() ? value - scene_->grid.to_mm({0, 0, 0}) : value);
}

Vec3 OptodeUnits::direction(const Vec3& value) const {
    const Vec3 turned = is_in_frame() ? vector(value) : value;
    // Normalising twice could change the last bit, and a dump must load as it was.
    return std::abs(norm(turned) - 1) < 1e-14 ? turned : unit(turned);
}

Vec3 OptodeUnits::given_direction(const Vec3& direction) const {
    return straightened(turns() ? scene_->grid.direction_in_frame(direction) : direction);
}

bool OptodeUnits::turns() const {
    return is_in_frame() && scene_->grid.is_turned();
}

bool OptodeUnits::mirrors() const {
    return is_in_frame() && scene_->grid.is_mirrored();
}

}  // namespace mcsim

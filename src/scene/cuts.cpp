#include "scene/cuts.hpp"

#include <algorithm>
#include <set>

namespace mcsim {
namespace {

Quadric surface_of(const kernel::CutNode& node) {
    return {to_vec3(std::to_array(node.square)), to_vec3(std::to_array(node.axis)),
            to_vec3(std::to_array(node.slope)), node.level};
}

}  // namespace

std::span<const Part> Cuts::parts_of(std::size_t voxel, std::size_t row) const {
    const std::span in_row = parts_in_row(row);
    return {std::ranges::lower_bound(in_row, voxel, {}, &Part::voxel),
            std::ranges::upper_bound(in_row, voxel, {}, &Part::voxel)};
}

std::uint32_t Cuts::label_in(const kernel::Cut& cut, const Vec3& point) const {
    const double height = dot(to_vec3(std::to_array(cut.normal)), point);
    std::uint32_t content = height <= cut.low ? cut.below : height > cut.high ? cut.above : cut.between;
    while (content >= CONTENT_NODE) {
        const kernel::CutNode& node = nodes[content - CONTENT_NODE];
        content = surface_of(node).at(point) > 0 ? node.outside : node.inside;
    }
    return content & CONTENT_LABEL;
}

std::vector<Quadric> Cuts::surfaces_of(const kernel::Cut& cut) const {
    if (cut.between < CONTENT_NODE) {
        const Vec3 normal = to_vec3(std::to_array(cut.normal));
        std::vector planes{Quadric::plane(normal, cut.low), Quadric::plane(normal, cut.high)};
        planes.resize(cut.low < cut.high ? 2 : 1);
        return planes;
    }
    std::vector<Quadric> surfaces;
    // A node comes after its children, so taking the last each time meets every node once.
    for (std::set waiting{cut.between}; *waiting.rbegin() >= CONTENT_NODE;) {
        const kernel::CutNode& node = nodes[waiting.extract(*waiting.rbegin()).value() - CONTENT_NODE];
        surfaces.push_back(surface_of(node));
        waiting.insert({node.inside, node.outside});
    }
    return surfaces;
}

}  // namespace mcsim

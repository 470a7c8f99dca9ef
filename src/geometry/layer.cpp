#include "geometry/layer.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "scene/limits.hpp"

namespace mcsim::geometry {

bool is_aligned(const Quadric& surface) {
    const Vec3 sizes = magnitudes(surface.slope);
    return surface.is_plane() && sizes[0] + sizes[1] + sizes[2] < (1 + 1e-6) * std::ranges::max(sizes);
}

Content Layer::divided(Quadric surface, Content inside, Content outside) {
    // A two-dimensional run lies in the middle plane of its voxels.
    if (const int flat = volume.flat_axis(); flat >= 0) {
        surface.square[flat] = surface.axis[flat] = surface.slope[flat] = 0;
    }
    // Centres on a plane are common, as where they lie at whole mm. Judged a little to one side, they count
    // for only one of two opposite faces, so a box keeps its volume.
    if (!is_exact && surface.is_plane()) {
        surface.constant = surface.at({-1e-4, -0.618e-4, -0.414e-4});
    }
    const auto [least, most] = surface.range(!is_exact             ? 0
                                             : is_aligned(surface) ? 0.5 - face_tolerance
                                                                   : 0.5 + margin);
    if (least > 0 || most <= 0 || inside == outside) {
        return least > 0 ? outside : inside;
    }
    const auto depth_of = [&](Content content) { return is_node(content) ? node(content).depth : 0; };
    const std::uint32_t depth = 1 + std::max(depth_of(inside), depth_of(outside));
    if (depth > limits::surfaces_per_voxel) {
        throw InputError(concat("more than ", limits::surfaces_per_voxel,
                                " surfaces pass through one voxel of layer ", z,
                                "; use smaller voxels, or fewer shapes or triangles"));
    }
    // Scaled to about 1, whatever the size of a voxel.
    const double factor = 1 / std::max(norm(surface.slope), std::ranges::max(surface.square));
    nodes_.push_back({{surface.square * factor, surface.axis * std::sqrt(factor), surface.slope * factor,
                       surface.constant * factor},
                      inside,
                      outside,
                      depth});
    return CONTENT_NODE + static_cast<Content>(nodes_.size() - 1);
}

std::uint32_t Layer::label_at(Content content, const Vec3& point) const {
    while (is_node(content)) {
        content = node(content).surface.at(point) > 0 ? node(content).outside : node(content).inside;
    }
    return content;
}

}  // namespace mcsim::geometry

#pragma once
// One layer of voxels while its surfaces are being made. Layers are independent, so they run side by side.

#include <cstdint>
#include <span>
#include <vector>

#include "scene/grid.hpp"
#include "scene/volume.hpp"

namespace mcsim::geometry {

/// A label, or CONTENT_NODE plus the index of a node of the layer.
using Content = std::uint32_t;

/// In voxels. A voxel knows the surfaces that come this near, since the kernel probes a little beyond it.
inline constexpr double margin = 1e-3;
/// In voxels. A plane that is this near to a face, and parallel to it, is that face.
inline constexpr double face_tolerance = 2e-4;

/// Its surface is in the voxel's own coordinates.
struct Node {
    Quadric surface;
    Content inside, outside;
    std::uint32_t depth;  ///< the most nodes on a way down, itself included
};

class Layer {
public:
    /// `labels` has the layer's voxels. Without `keeps_surfaces` each takes the label of its centre.
    Layer(const Volume& of, const Grid& on, std::size_t layer, std::span<Content> labels, bool keeps_surfaces)
        : volume(of), grid(on), z(layer), contents(labels), is_exact(keeps_surfaces) {}

    Content& at(std::size_t x, std::size_t y) { return contents[x + y * volume.size[0]]; }
    const Node& node(Content content) const { return nodes_[content - CONTENT_NODE]; }

    /// What a voxel holds if `surface` parts it in two. Throws InputError past the limit on surfaces.
    Content divided(Quadric surface, Content inside, Content outside);

    std::uint32_t label_at(Content content, const Vec3& point) const;

    const Volume& volume;
    const Grid& grid;
    const std::size_t z;
    const std::span<Content> contents;
    const bool is_exact;

private:
    std::vector<Node> nodes_;
};

inline bool is_node(Content content) {
    return content >= CONTENT_NODE;
}

/// Whether it is a plane that is parallel to some faces.
bool is_aligned(const Quadric& surface);

}  // namespace mcsim::geometry

#include "geometry/face_sheets.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "scene/limits.hpp"

namespace mcsim::geometry {
namespace {

/// The axis that an edge of a face runs along.
int edge_axis(const VoxelFace& face, int edge) {
    return (face.axis + 1 + edge / 2) % 3;
}

/// The edge by which the way around `axis` goes on from `face`.
int edge_around(const VoxelFace& face, int axis, int back) {
    return (edge_axis(face, 0) == axis ? 0 : 2) + back;
}

/// A walk along the faces around one axis.
struct Strip {
    const std::vector<VoxelFace>& faces;
    std::uint32_t at;
    int axis, back;

    /// Goes on while the faces are parallel to `first`, and gives how many were, up to `most`.
    int run(const VoxelFace& first, int most) {
        int length = 0;
        for (; length < most && is_at(first); ++length) {
            at = faces[at].neighbours[edge_around(faces[at], axis, back)];
        }
        return length;
    }

    bool is_at(const VoxelFace& face) const { return at != no_face && faces[at].is_parallel_to(face); }
};

}  // namespace

FaceSheets::FaceSheets(const std::array<std::uint32_t, 3>& extent, std::span<const std::uint32_t> labels)
    : size(extent), labels_(labels) {
    find_faces();
    const auto for_edges = [&](const auto& visit) {
        parallel_for(faces.size(), 4096, [&](std::size_t begin, std::size_t end) {
            for (std::size_t face = begin; face < end; ++face) {
                for (int edge = 0; edge < 4; ++edge) {
                    visit(face, edge);
                }
            }
        });
    };
    for_edges(
        [&](std::size_t face, int edge) { faces[face].neighbours[edge] = neighbour_of(faces[face], edge); });
    std::vector<std::array<bool, 4>> creases(faces.size());
    for_edges([&](std::size_t face, int edge) { creases[face][edge] = is_crease(face, edge); });
    for_edges([&](std::size_t face, int edge) {
        faces[face].neighbours[edge] = creases[face][edge] ? no_face : faces[face].neighbours[edge];
    });
}

void FaceSheets::find_faces() {
    std::vector<std::vector<VoxelFace>> layers(size[2]);
    first_faces_.resize(labels_.size());
    const std::array strides{std::size_t{1}, std::size_t{size[0]}, std::size_t{size[0]} * size[1]};
    parallel_for(size[2], 1, [&](std::size_t z, std::size_t /*end*/) {
        for (std::size_t y = 0; y < size[1]; ++y) {
            const std::uint32_t* row = &labels_[y * strides[1] + z * strides[2]];
            const std::uint32_t* beside = y + 1 < size[1] ? row + strides[1] : row;
            const std::uint32_t* above = z + 1 < size[2] ? row + strides[2] : row;
            for (std::size_t x = 0; x < size[0]; ++x) {
                const std::array next{row[x + 1 < size[0] ? x + 1 : x], beside[x], above[x]};
                for (std::uint8_t axis = 0; axis < 3; ++axis) {
                    if (next[axis] != row[x]) {
                        layers[z].push_back({{static_cast<std::uint16_t>(x), static_cast<std::uint16_t>(y),
                                              static_cast<std::uint16_t>(z)},
                                             axis,
                                             static_cast<std::int8_t>(next[axis] < row[x] ? 1 : -1)});
                    }
                }
            }
        }
    });
    layer_starts.push_back(0);
    for (const std::vector<VoxelFace>& layer : layers) {
        layer_starts.push_back(layer_starts.back() + layer.size());
    }
    if (layer_starts.back() > limits::cuts) {
        throw InputError(concat("the labels meet at more than ", limits::cuts, " faces, too many to smooth"));
    }
    faces.resize(layer_starts.back());
    parallel_for(size[2], 1, [&](std::size_t z, std::size_t /*end*/) {
        std::ranges::copy(layers[z], faces.data() + layer_starts[z]);
        for (std::size_t face = layers[z].size(); face-- > 0;) {
            first_faces_[index(layers[z][face].lower())] = face;
        }
    });
}

std::uint32_t FaceSheets::face_after(const Voxel& voxel, int axis) const {
    const std::size_t first = layer_starts[voxel[2]] + first_faces_[index(voxel)];
    return first + (faces[first].axis == axis ? 0 : faces[first + 1].axis == axis ? 1 : 2);
}

/// Whether `first` has fewer of the voxels around than `second` has.
bool FaceSheets::is_rarer(const Voxel& near, std::uint32_t first, std::uint32_t second) const {
    int lead = 0;
    for (int i = 0; i < 125; ++i) {
        if (const Voxel voxel{near[0] + i % 5 - 2, near[1] + i / 5 % 5 - 2, near[2] + i / 25 - 2};
            holds(voxel)) {
            lead += (label(voxel) == second ? 1 : 0) - (label(voxel) == first ? 1 : 0);
        }
    }
    return lead > 0;
}

std::uint32_t FaceSheets::neighbour_of(const VoxelFace& face, int edge) const {
    const int across = 3 - face.axis - edge_axis(face, edge);
    const int step = face.sign * (edge / 2 == edge % 2 ? -1 : 1);
    const Voxel behind = moved(face.lower(), face.axis, face.sign > 0 ? 0 : 1);
    const Voxel ahead = moved(behind, face.axis, face.sign);
    const Voxel beside = moved(behind, across, step);
    const Voxel diagonal = moved(ahead, across, step);
    if (!holds(beside)) {
        return no_face;
    }
    const std::uint32_t inner = label(behind);
    const std::uint32_t outer = label(ahead);
    const auto is_inner = [&](const Voxel& voxel) {
        return outer == 0 ? label(voxel) != 0 : label(voxel) == inner;
    };
    const auto between = [&](const Voxel& a, const Voxel& b, int axis) {
        return face_after({std::min(a[0], b[0]), std::min(a[1], b[1]), std::min(a[2], b[2])}, axis);
    };
    // Where both labels meet only along the edge, the rarer is a thin layer, and holds together.
    if (is_inner(diagonal) && (label(beside) != outer || is_rarer(behind, inner, outer))) {
        return between(diagonal, ahead, across);
    }
    if (is_inner(beside) && label(diagonal) == outer) {
        return between(beside, diagonal, face.axis);
    }
    return label(beside) == outer ? between(behind, beside, across) : no_face;
}

/// A smooth surface is a staircase whose treads or risers are single faces. So a turn between longer runs is
/// the edge of a box, and a single riser with no other beside it is the rim of a plate.
bool FaceSheets::is_crease(std::uint32_t face, int edge) const {
    constexpr int flat_run = 3, widest_tread = 64;
    const std::uint32_t next = faces[face].neighbours[edge];
    if (next == no_face || faces[next].is_parallel_to(faces[face])) {
        return false;
    }
    std::array<Strip, 2> strips{{{faces, face, edge_axis(faces[face], edge), 1 - edge % 2},
                                 {faces, next, edge_axis(faces[face], edge), edge % 2}}};
    const std::array ends{face, next};
    const std::array runs{strips[0].run(faces[face], flat_run), strips[1].run(faces[next], flat_run)};
    const int shorter = runs[0] < runs[1] ? 0 : 1;
    if (runs[1 - shorter] < flat_run || runs[shorter] > 1) {
        return runs[1 - shorter] == flat_run;
    }
    return std::ranges::none_of(strips, [&](Strip& strip) {
        strip.run(faces[ends[1 - shorter]], widest_tread);
        return strip.is_at(faces[ends[shorter]]);
    });
}

}  // namespace mcsim::geometry

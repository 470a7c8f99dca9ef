#include "geometry/carve.hpp"

#include <algorithm>
#include <atomic>

#include "base/parallel.hpp"
#include "geometry/packing.hpp"

namespace mcsim::geometry {
namespace {

/// Voxels of a layer, from `first` up to, and without, `end` along x and y.
struct Patch {
    std::array<std::size_t, 2> first, end;
};

/// Halves the patch until it is all within the solid, all outside it, or one voxel. True if it reached one.
bool paint_patch(Layer& layer, const Solid& solid, const Patch& patch) {
    const Vec3 low = layer.grid.position(to_vec3(std::array{patch.first[0], patch.first[1], layer.z}));
    const Vec3 high = layer.grid.position(to_vec3(std::array{patch.end[0], patch.end[1], layer.z + 1}));
    const auto own = [&](const Quadric& side) { return side.seen_from((low + high) * 0.5, high - low); };
    const int longer = patch.end[0] - patch.first[0] >= patch.end[1] - patch.first[1] ? 0 : 1;
    if (patch.end[longer] - patch.first[longer] == 1) {
        Content& content = layer.at(patch.first[0], patch.first[1]);
        const Content before = content;
        bool reached = true;
        content = solid.label;
        for (const Quadric& side : solid.sides) {
            reached = reached && own(side).range(layer.is_exact ? 0.5 - face_tolerance : 0).first <= 0;
            content = layer.divided(own(side), content, before);
        }
        return reached;
    }
    bool within = true;
    for (const Quadric& side : solid.sides) {
        const auto [least, most] = own(side).range(is_aligned(side) ? 0.5 - 1e-9 : 0.5 + margin);
        if (least > 0) {
            return false;
        }
        within = within && most <= 0;
    }
    if (within) {
        for (std::size_t y = patch.first[1]; y < patch.end[1]; ++y) {
            std::fill_n(&layer.at(patch.first[0], y), patch.end[0] - patch.first[0], solid.label);
        }
        return true;
    }
    Patch lower = patch;
    Patch upper = patch;
    lower.end[longer] = upper.first[longer] = (patch.first[longer] + patch.end[longer]) / 2;
    const bool reached = paint_patch(layer, solid, lower);
    return paint_patch(layer, solid, upper) || reached;
}

}  // namespace

std::vector<char> carve(Volume& volume, const Grid& grid, std::span<const Solid> solids, bool exactly,
                        const Ground& ground) {
    std::vector<std::vector<std::vector<const Triangle*>>> triangles;  // [solid][layer]
    for (const Solid& solid : solids) {
        triangles.push_back(solid.mesh.empty() ? decltype(triangles)::value_type()
                                               : triangles_by_layer(solid.mesh, volume, grid));
    }
    std::vector<std::atomic<char>> reached(solids.size());
    std::vector<Cuts> layers(volume.size[2]);
    const std::size_t area = std::size_t{volume.size[0]} * volume.size[1];
    parallel_for(layers.size(), 1, [&](std::size_t z, std::size_t /*end*/) {
        Layer layer(volume, grid, z, std::span(volume.labels).subspan(z * area, area), exactly);
        if (ground.divide) {
            ground.divide(layer);
        }
        for (std::size_t i = 0; i < solids.size(); ++i) {
            if (solids[i].mesh.empty()
                    ? paint_patch(layer, solids[i], {{0, 0}, {volume.size[0], volume.size[1]}})
                    : paint_mesh(layer, triangles[i][z], solids[i].label)) {
                reached[i] = 1;
            }
        }
        layers[z] = pack_layer(layer);
    });
    if (const std::shared_ptr cuts = join_layers(volume, layers)) {
        cuts->widest_gap = ground.widest_gap;
        volume.cuts = cuts;
    }
    return {reached.begin(), reached.end()};
}

Ground split_voxels(std::span<const std::uint64_t> voxels) {
    return {[voxels](Layer& layer) {
        for (std::size_t i = 0; i < layer.contents.size(); ++i) {
            const auto byte = [bytes = voxels[layer.z * layer.contents.size() + i]](int which) {
                return static_cast<std::uint32_t>(bytes >> 8 * which & 255);
            };
            const Vec3 point{byte(2) / 255.0 - 0.5, byte(3) / 255.0 - 0.5, byte(4) / 255.0 - 0.5};
            const Vec3 normal{byte(5) / 127.5 - 1, byte(6) / 127.5 - 1, byte(7) / 127.5 - 1};
            const std::uint32_t lower = byte(0) & 127;  // MCX keeps its detector mask in the top bit
            layer.contents[i] =
                byte(1) == 0 ? lower
                             : layer.divided(Quadric::plane(normal, dot(normal, point)), lower, byte(1));
        }
    }};
}

}  // namespace mcsim::geometry

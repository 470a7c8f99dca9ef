#include "output/report/labels.hpp"

#include <utility>

#include "base/parallel.hpp"
#include "output/report/packing.hpp"

namespace mcsim {
namespace {

/// Three planes of bytes, from the lowest.
std::string pack_label_planes(std::size_t count, const std::function<std::uint32_t(std::size_t)>& label_of) {
    std::string planes(3 * count, 0);
    parallel_for(count, 65536, [&](std::size_t begin, std::size_t end) {
        for (std::size_t at = begin; at < end; ++at) {
            const std::uint32_t label = label_of(at);
            for (std::size_t plane = 0; plane < 3; ++plane) {
                planes[plane * count + at] = static_cast<char>(label >> 8 * plane);
            }
        }
    });
    return pack_bytes(planes);
}

/// A voxel's tiles are normal to x, y and z in turn. Within one, the axis after the normal runs fastest.
std::string pack_tiles(const Volume& volume, const std::vector<std::size_t>& voxels, const Vec3& focus,
                       std::size_t samples) {
    return pack_label_planes(voxels.size() * 3 * samples * samples, [&](std::size_t at) {
        const std::size_t tile = at / samples / samples;
        const std::size_t normal = tile % 3;
        Vec3 within{};
        within[normal] = focus[normal] - std::floor(focus[normal]);
        within[(normal + 1) % 3] = (at % samples + 0.5) / samples;
        within[(normal + 2) % 3] = (at / samples % samples + 0.5) / samples;
        return volume.label_at_point(to_vec3(volume.coordinates(voxels[tile / 3])) + within);
    });
}

}  // namespace

Json pack_labels(const Volume& volume) {
    constexpr double budget = 1.2e6;
    return pack_to_fit(volume.size, 1, budget, [&](std::size_t /*frame*/, const Blocks& blocks) {
        // A block has the label of its first voxel of tissue.
        return pack_label_planes(blocks.count(), [&](std::size_t block) {
            std::uint32_t label = 0;
            blocks.for_members(block,
                               [&](std::size_t voxel) { label = label != 0 ? label : volume.labels[voxel]; });
            return label;
        });
    });
}

Json pack_cut_voxels(const Volume& volume, const Vec3& focus, double budget) {
    constexpr std::size_t most_samples = 20'000'000;
    std::string is_cut(volume.voxels(), 0);
    std::vector<std::size_t> voxels;
    for (const Part& part : volume.cuts->parts) {
        if (std::exchange(is_cut[part.voxel], 1) == 0) {
            voxels.push_back(part.voxel);
        }
    }
    const std::string mask = pack_bytes(is_cut);
    for (const std::size_t samples : {32, 16, 8, 6, 4, 3, 2}) {
        if (voxels.size() * 3 * samples * samples > most_samples) {
            continue;
        }
        std::string tiles = pack_tiles(volume, voxels, focus, samples);
        if (static_cast<double>(mask.size() + tiles.size()) <= budget) {
            return {{"samples", samples}, {"is_cut", mask}, {"tiles", std::move(tiles)}};
        }
    }
    return nullptr;
}

}  // namespace mcsim

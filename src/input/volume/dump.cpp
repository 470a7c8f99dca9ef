#include "input/volume/dump.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/jdata_array.hpp"
#include "base/parallel.hpp"
#include "base/zeroed.hpp"
#include "input/json/jdata.hpp"

namespace mcsim {
namespace {

/// Turns the slice at `y` from x fastest to z fastest, a few rows at a time so that the cache holds them.
template <class Encode, class Voxel>
void encode_slice(const GridSize size, std::size_t y, const Encode encode, Voxel* out) {
    constexpr std::size_t rows = 16;
    const auto [nx, ny, nz] = size;
    const std::size_t sheet = std::size_t{nx} * ny;
    for (std::size_t first = 0; first < nz; first += rows) {
        const std::size_t end = std::min<std::size_t>(first + rows, nz);
        for (std::size_t x = 0; x < nx; ++x) {
            Voxel* column = out + (x * ny + y) * nz;
            for (std::size_t z = first; z < end; ++z) {
                column[z] = encode(x + nx * y + sheet * z);
            }
        }
    }
}

/// The volume with z fastest, as MCX reads JData. `encode(index)` gives a voxel's components.
template <class Encode>
Json encoded(const Scene& scene, const Encode& encode) {
    const GridSize size = scene.volume->size;
    Zeroed<decltype(encode(0))> voxels(scene.volume->voxels());
    constexpr std::size_t voxels_per_task = 1 << 20;
    parallel_for(size[1], voxels_per_task * size[1] / voxels.size() + 1,
                 [&](std::size_t begin, std::size_t end) {
                     for (std::size_t y = begin; y < end; ++y) {
                         encode_slice(size, y, encode, voxels.data());
                     }
                 });
    const VoxelLayout& layout = layout_of(dump_format(scene));
    std::vector<std::size_t> shape(size.begin(), size.end());
    if (layout.components > 1) {
        shape.push_back(layout.components);
    }
    return packed_array(bytes_of(voxels), element_names[static_cast<int>(layout.element)], shape,
                        scene.output.codec);
}

template <class Label>
Json encoded_labels(const Scene& scene) {
    const Volume& volume = *scene.volume;
    return encoded(scene, [labels = (volume.recipe ? volume.recipe->labels : volume.labels).data()](
                              std::size_t i) { return static_cast<Label>(labels[i]); });
}

}  // namespace

VoxelFormat dump_format(const Scene& scene) {
    const Volume& volume = *scene.volume;
    if (volume.is_split()) {
        return VoxelFormat::svmc;
    }
    if (!volume.optics.empty()) {
        return volume.labelled ? VoxelFormat::label_float : VoxelFormat::asgn_float;
    }
    if (!volume.mix.empty()) {
        return VoxelFormat::mixlabel;
    }
    const std::size_t media = scene.media.size();
    return media <= 1 << 8    ? VoxelFormat::byte
           : media <= 1 << 16 ? VoxelFormat::short_label
                              : VoxelFormat::integer;
}

Json volume_json(const Scene& scene) {
    const Volume& volume = *scene.volume;
    if (volume.recipe && volume.recipe->labels.empty() && !volume.is_split()) {
        return Json::parse(volume.recipe->shapes);
    }
    switch (dump_format(scene)) {
        case VoxelFormat::svmc:
            return encoded(scene, [&](std::size_t i) { return volume.recipe->split_voxels[i]; });
        case VoxelFormat::byte:
            return encoded_labels<std::uint8_t>(scene);
        case VoxelFormat::short_label:
            return encoded_labels<std::uint16_t>(scene);
        case VoxelFormat::mixlabel:
            return encoded(scene, [&](std::size_t i) {
                return volume.labels[i] | std::uint32_t{volume.mix[i].other} << 8 |
                       std::uint32_t{volume.mix[i].share} << 16;
            });
        case VoxelFormat::asgn_float:
            return encoded(scene, [&](std::size_t i) {
                const auto [mua, mus, g, n] = volume.optics[i];
                return std::array{volume.labels[i] != 0 ? mua : NAN, mus, g, n};
            });
        case VoxelFormat::label_float:
            return encoded(scene, [&](std::size_t i) {
                const auto [mua, mus, g, n] = volume.optics[i];
                return std::array{static_cast<float>(volume.labels[i]), mua, mus, g, n};
            });
        default:
            return encoded_labels<std::uint32_t>(scene);
    }
}

}  // namespace mcsim

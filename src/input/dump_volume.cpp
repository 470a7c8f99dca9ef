#include "input/dump_volume.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/parallel.hpp"
#include "base/zeroed.hpp"
#include "input/jdata.hpp"

namespace mcsim {
namespace {

/// The volume with z fastest, as MCX reads JData. `encode(index)` gives a voxel's components as an array.
template <class Encode>
Json encoded(const Scene& scene, const Encode& encode) {
    const std::size_t nx = scene.volume->size[0];
    const std::size_t ny = scene.volume->size[1];
    const std::size_t nz = scene.volume->size[2];
    Zeroed<decltype(encode(0))> voxels(scene.volume->voxels());
    constexpr std::size_t voxels_per_task = 1 << 20;
    // One y at a time, so that the cache holds a slice of both orders.
    parallel_for(ny, voxels_per_task / (nx * nz) + 1,
                 [=, out = voxels.data()](std::size_t begin, std::size_t end) {
                     for (std::size_t y = begin; y < end; ++y) {
                         for (std::size_t x = 0; x < nx; ++x) {
                             for (std::size_t z = 0; z < nz; ++z) {
                                 out[(x * ny + y) * nz + z] = encode(x + nx * (y + ny * z));
                             }
                         }
                     }
                 });
    const VoxelLayout& layout = layout_of(dump_format(scene));
    std::vector<std::size_t> shape{nx, ny, nz};
    if (layout.components > 1) {
        shape.push_back(layout.components);
    }
    return packed_array(bytes_of(voxels), element_names[static_cast<int>(layout.element)], shape,
                        scene.output.codec);
}

template <class Label>
Json encoded_labels(const Scene& scene) {
    return encoded(scene, [labels = scene.volume->labels.data()](std::size_t i) {
        return static_cast<Label>(labels[i]);
    });
}

}  // namespace

Json packed_array(std::string_view bytes, std::string_view type, const std::vector<std::size_t>& shape,
                  Codec codec) {
    std::size_t count = 1;
    for (const std::size_t extent : shape) {
        count *= extent;
    }
    Json array = {{"_ArrayType_", type},
                  {"_ArraySize_", shape},
                  {"_ArrayZipType_", codec_names[static_cast<int>(codec)]},
                  {"_ArrayZipSize_", count}};
    array["_ArrayZipData_"] = to_base64(compress(codec, bytes));
    return array;
}

VoxelFormat dump_format(const Scene& scene) {
    const Volume& volume = *scene.volume;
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
    switch (dump_format(scene)) {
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

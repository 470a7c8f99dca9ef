#include <algorithm>

#include "output/mcx/files.hpp"
#include "scene/surface.hpp"

namespace mcsim {
namespace {

constexpr std::uint32_t detector_bit = 1U << 31;

/// `open` has no mirror or cyclic face.
bool is_under_detector(const Scene& open, const std::array<std::int64_t, 3>& voxel) {
    return any_face_of(open, voxel, [&](const SurfaceFace& face) {
        return std::ranges::any_of(open.detectors, [&](const Detector& each) { return touches(each, face); });
    });
}

}  // namespace

Array mask_volume(const Scene& scene) {
    const Volume& volume = *scene.volume;
    Scene open = scene;
    open.boundaries = {};
    Zeroed<std::uint32_t> mask;
    mask.reserve(volume.voxels());
    for (std::int64_t x = 0; x < volume.size[0]; ++x) {
        for (std::int64_t y = 0; y < volume.size[1]; ++y) {
            for (std::int64_t z = 0; z < volume.size[2]; ++z) {
                const std::uint32_t label = volume.label_at(x, y, z);
                mask.push_back(label != 0 && is_under_detector(open, {x, y, z}) ? label | detector_bit
                                                                                : label);
            }
        }
    }
    return {std::move(mask), {volume.size[0], volume.size[1], volume.size[2]}, {"x", "y", "z"}, "1"};
}

}  // namespace mcsim

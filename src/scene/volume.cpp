#include "scene/volume.hpp"

#include <algorithm>

namespace mcsim {

bool Volume::has_label(std::uint32_t label) const {
    return std::ranges::find(labels, label) != labels.end() ||
           (cuts && std::ranges::count(cuts->parts, label, &Part::label) > 0);
}

std::vector<char> Volume::labels_in_use(std::size_t rows) const {
    std::vector<char> used(rows);
    const auto note = [&](std::uint32_t label) { used[label < rows ? label : 0] = 1; };
    for (const std::uint32_t label : labels) {
        note(label);
    }
    for (const LabelMix& mixed : mix) {
        note(mixed.other);
    }
    for (std::size_t part = 0; cuts && part < cuts->parts.size(); ++part) {
        note(cuts->parts[part].label);
    }
    return used;
}

std::uint32_t Volume::label_at_point(const Vec3& indices) const {
    std::array<std::size_t, 3> at{};
    for (int axis = 0; axis < 3; ++axis) {
        if (!(indices[axis] >= 0 && indices[axis] < size[axis])) {
            return 0;
        }
        at[axis] = static_cast<std::size_t>(indices[axis]);
    }
    const std::size_t voxel = index(at[0], at[1], at[2]);
    const std::span parts = parts_of(voxel);
    return parts.empty() ? labels[voxel]
                         : cuts->label_in(cuts->cuts[cuts->index_of(parts[0])],
                                          indices - to_vec3(at) - Vec3{0.5, 0.5, 0.5});
}

}  // namespace mcsim

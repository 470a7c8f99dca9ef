#include "input/volume/voxel_formats.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "input/files.hpp"
#include "scene/limits.hpp"

namespace mcsim {

const VoxelLayout& layout_of(VoxelFormat format) {
    return *std::ranges::find(voxel_layouts, format, &VoxelLayout::format);
}

std::optional<VoxelFormat> read_voxel_format(const Node& node) {
    if (!node) {
        return std::nullopt;
    }
    const std::string word = node.is_text() ? node.text() : std::to_string(node.integer(1, 1, 104));
    for (const VoxelLayout& layout : voxel_layouts) {
        if (lower_case(word) == layout.name || word == std::to_string(static_cast<int>(layout.format))) {
            return layout.format;
        }
    }
    node.error(unknown_name_message(word, voxel_format_names));
    return std::nullopt;
}

GridSize checked_grid(const std::array<std::size_t, 3>& size, double bytes_per_voxel) {
    const std::string grid = concat("a grid of ", shape_text(size), " voxels");
    if (std::ranges::min(size) < 1 || std::ranges::max(size) > limits::voxels_per_axis) {
        throw InputError(concat(grid, " is not possible: each axis takes 1 to ", limits::voxels_per_axis));
    }
    if ((size[0] + 2) * (size[1] + 2) * (size[2] + 2) > limits::padded_voxels) {
        throw InputError(concat(grid, " is too large: with a layer around it, it may have ",
                                limits::padded_voxels, "; use larger voxels"));
    }
    require_memory(static_cast<double>(size[0] * size[1] * size[2]) * bytes_per_voxel, grid);
    return {static_cast<std::uint32_t>(size[0]), static_cast<std::uint32_t>(size[1]),
            static_cast<std::uint32_t>(size[2])};
}

GridSize read_grid_size(const Node& node) {
    // A size taken from an array may end in the 1 of its only component.
    if (!(node.size() == 4 && node.at(3).number() == 1) && !node.has_length(3, 3)) {
        return {};
    }
    const auto extent = [&](int axis) {
        return static_cast<std::size_t>(node.at(axis).integer(0, 1, limits::voxels_per_axis));
    };
    const std::array size{extent(0), extent(1), extent(2)};
    if (std::ranges::min(size) == 0) {
        return {};
    }
    try {
        return checked_grid(size, sizeof(std::uint32_t) + 1);  // the labels, and their copy for a device
    } catch (const InputError& error) {
        node.error(error.what());
        return {};
    }
}

StoredVolume arrange_axes(StoredArray array) {
    while (array.shape.size() > 4 && array.shape.back() == 1) {
        array.shape.pop_back();
    }
    constexpr std::size_t most_components = 8;
    if (array.shape.size() < 2 || array.shape.size() > 4 ||
        (array.shape.size() == 4 && (array.shape[3] > most_components || array.shape[3] == 0))) {
        throw InputError(
            concat("the array is ", array.shape.empty() ? "one value" : shape_text(array.shape),
                   ", but a volume has the axes x, y and z, and then perhaps a voxel's components"));
    }
    array.shape.resize(4, 1);
    StoredVolume stored;
    stored.components = array.shape[3];
    const std::size_t stored_bytes = stored.components * size_of(array.element);
    stored.size = checked_grid({array.shape[0], array.shape[1], array.shape[2]},
                               static_cast<double>(sizeof(std::uint32_t) + stored_bytes));
    std::ranges::copy(array.strides(), stored.strides.begin());
    stored.array = std::move(array);
    return stored;
}

VoxelFormat natural_format(const StoredVolume& stored) {
    if (is_real(stored.array.element) && stored.components == 2) {
        return VoxelFormat::muamus_float;
    }
    if (is_real(stored.array.element) && stored.components == 4) {
        return VoxelFormat::asgn_float;
    }
    return VoxelFormat::integer;
}

}  // namespace mcsim

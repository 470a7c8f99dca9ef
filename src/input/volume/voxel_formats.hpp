#pragma once
// MCX's MediaFormat: what the numbers of a volume mean.

#include <array>
#include <optional>

#include "input/json/node.hpp"
#include "input/volume/stored_array.hpp"
#include "scene/scene.hpp"

namespace mcsim {

/// Each value is MCX's number for -K. `label_float` (label, mua, mus, g, n) is mcsim's own.
enum class VoxelFormat {
    byte = 1,
    short_label = 2,
    integer = 4,
    label_float = 95,
    asgn_float = 96,
    svmc = 97,
    mixlabel = 98,
    labelplus = 99,
    muamus_float = 100,
    mua_float = 101,
    muamus_half = 102,
    asgn_byte = 103,
    muamus_short = 104,
};

/// How a raw file holds one voxel of a format.
struct VoxelLayout {
    VoxelFormat format;
    std::string_view name;
    Element element;
    std::size_t components;
};

inline constexpr std::array<VoxelLayout, 13> voxel_layouts{{
    {VoxelFormat::byte, "byte", Element::uint8, 1},
    {VoxelFormat::short_label, "short", Element::uint16, 1},
    {VoxelFormat::integer, "integer", Element::uint32, 1},
    {VoxelFormat::label_float, "label_float", Element::float32, 5},
    {VoxelFormat::asgn_float, "asgn_float", Element::float32, 4},
    {VoxelFormat::svmc, "svmc", Element::uint8, 8},
    {VoxelFormat::mixlabel, "mixlabel", Element::uint32, 1},
    {VoxelFormat::labelplus, "labelplus", Element::uint32, 1},
    {VoxelFormat::muamus_float, "muamus_float", Element::float32, 2},
    {VoxelFormat::mua_float, "mua_float", Element::float32, 1},
    {VoxelFormat::muamus_half, "muamus_half", Element::uint16, 2},
    {VoxelFormat::asgn_byte, "asgn_byte", Element::uint8, 4},
    {VoxelFormat::muamus_short, "muamus_short", Element::uint16, 2},
}};

inline constexpr auto voxel_format_names = [] {
    std::array<std::string_view, voxel_layouts.size()> names;
    std::ranges::transform(voxel_layouts, names.begin(), &VoxelLayout::name);
    return names;
}();

const VoxelLayout& layout_of(VoxelFormat format);

inline bool is_label_format(VoxelFormat format) {
    return format <= VoxelFormat::integer;
}

/// A format's name or number; nothing if the place is empty.
std::optional<VoxelFormat> read_voxel_format(const Node& node);

using GridSize = std::array<std::uint32_t, 3>;

/// A volume's numbers as stored, with the axes sorted out.
struct StoredVolume {
    StoredArray array;
    GridSize size{};
    std::size_t components = 1;
    std::array<std::size_t, 4> strides{};  ///< along x, y, z and the components, in elements
    std::optional<Vec3> edges_mm;          ///< of a voxel, if the file says
    std::optional<Frame> frame;
    double rounding = 0;  ///< the step between the values that a file of scaled integers can hold
};

/// Takes the axes of `array` as x, y, z and the component. Throws InputError.
StoredVolume arrange_axes(StoredArray array);

/// Throws InputError unless a grid of this size is within the limits and fits in memory.
GridSize checked_grid(const std::array<std::size_t, 3>& size, double bytes_per_voxel);

/// Three whole numbers that make a possible grid; zeros if the place is empty or a problem was reported.
GridSize read_grid_size(const Node& node);

/// The format that an array has when the input names none.
VoxelFormat natural_format(const StoredVolume& stored);

/// `media` supply what a format leaves out. Throws InputError.
Volume decode_volume(const StoredVolume& stored, VoxelFormat format, const std::vector<Medium>& media,
                     const Grid& grid);

}  // namespace mcsim

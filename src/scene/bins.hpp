#pragma once
// A volume tally of less than every voxel: a box, coarser bins, or rings about the beam (Session.Tally).

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "scene/grid.hpp"
#include "scene/volume.hpp"

namespace mcsim {

/// What the input asks for.
struct Binning {
    std::array<std::uint32_t, 3> first{}, end{};   ///< of the box, in voxels; `end` is left out
    std::array<std::uint32_t, 3> voxels{1, 1, 1};  ///< in a bin
    double ring_width_mm = 0;                      ///< above 0: bins are rings about the beam
    int beam_axis = 2;
    Vec3 beam_point{};

    /// The slices of the box's bin `bin` along an axis: the first, and the one after the last.
    std::array<std::uint32_t, 2> slices_of(int axis, std::uint32_t bin) const;
};

/// A bin is made of whole voxels, so its sums are exactly theirs. It has a cell for each label of its tissue.
struct Bins {
    /// Throws InputError if there is no tissue in them, or a ring has no voxel.
    Bins(const Binning& asked, const Volume& volume, const Grid& grid);

    bool are_rings() const { return binning.ring_width_mm > 0; }

    /// Of a voxel within the box. A ring has the voxels whose centres it holds.
    std::optional<std::size_t> bin_of(const Grid& grid, const std::array<std::int64_t, 3>& voxel) const;

    Binning binning;
    std::array<std::uint32_t, 3> size{};  ///< along x, y and z; or the rings, 1 and the slices along the beam
    std::vector<double> volumes, tissue_volumes;  ///< of each bin, in grid units
    std::vector<std::uint32_t> first_cells;       ///< of each bin, and the end
    std::vector<std::uint32_t> cell_labels;
    /// The cell of each voxel's own label, and then of each Part; `no_cell` outside the box or the tissue.
    std::vector<std::uint32_t> cells;
    static constexpr std::uint32_t no_cell = UINT32_MAX;
};

/// The share of a voxel over which its fluence is a mean. MCX's split voxels count whole.
double tissue_share(const Volume& volume, std::size_t voxel, std::span<const Part> parts);

}  // namespace mcsim

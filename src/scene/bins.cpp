#include "scene/bins.hpp"

#include <algorithm>
#include <numeric>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace mcsim {
namespace {

/// Calls `visit(at, voxel)` for the voxels of the box.
template <class Visit>
void for_box(const Binning& binning, const Volume& volume, const Visit& visit) {
    for (std::int64_t z = binning.first[2]; z < binning.end[2]; ++z) {
        for (std::int64_t y = binning.first[1]; y < binning.end[1]; ++y) {
            for (std::int64_t x = binning.first[0]; x < binning.end[0]; ++x) {
                visit(std::array{x, y, z}, volume.index(x, y, z));
            }
        }
    }
}

/// Out to the further side of the box, along the axis where that is nearer, and at least one.
std::uint32_t ring_count(const Binning& binning, const Volume& volume, const Grid& grid) {
    double reach = INFINITY;
    for (const int axis : {(binning.beam_axis + 1) % 3, (binning.beam_axis + 2) % 3}) {
        if (axis != volume.flat_axis()) {
            reach =
                std::min(reach, std::max(binning.beam_point[axis] - grid.position(axis, binning.first[axis]),
                                         grid.position(axis, binning.end[axis]) - binning.beam_point[axis]));
        }
    }
    return static_cast<std::uint32_t>(
        std::clamp(reach / grid.from_mm(binning.ring_width_mm) + 1e-6, 1.0, 65536.0));
}

}  // namespace

std::array<std::uint32_t, 2> Binning::slices_of(int axis, std::uint32_t bin) const {
    const std::uint32_t start = first[axis] + bin * voxels[axis];
    return {start, std::min(start + voxels[axis], end[axis])};
}

double tissue_share(const Volume& volume, std::size_t voxel, std::span<const Part> parts) {
    double others = 0;
    double tissue = 0;
    for (const Part& part : parts) {
        others += part.share;
        tissue += part.label != 0 ? part.share : 0;
    }
    const double share = volume.labels[voxel] != 0 ? 1 - (others - tissue) : tissue;
    return share > 0 && volume.is_split() ? 1 : share;
}

std::optional<std::size_t> Bins::bin_of(const Grid& grid, const std::array<std::int64_t, 3>& voxel) const {
    const auto along = [&](int axis) { return (voxel[axis] - binning.first[axis]) / binning.voxels[axis]; };
    if (!are_rings()) {
        return along(0) + size[0] * (along(1) + size[1] * along(2));
    }
    Vec3 radial = grid.position(to_vec3(voxel) + Vec3{0.5, 0.5, 0.5}) - binning.beam_point;
    radial[binning.beam_axis] = 0;
    const double ring = norm(radial) / grid.from_mm(binning.ring_width_mm) + 1e-9;
    return ring < size[0] ? std::optional(static_cast<std::size_t>(ring) + size[0] * along(binning.beam_axis))
                          : std::nullopt;
}

Bins::Bins(const Binning& asked, const Volume& volume, const Grid& grid) : binning(asked) {
    for (int axis = 0; axis < 3; ++axis) {
        size[axis] = (binning.end[axis] - binning.first[axis] - 1) / binning.voxels[axis] + 1;
    }
    if (are_rings()) {
        size = {ring_count(binning, volume, grid), 1, size[binning.beam_axis]};
    }
    const std::size_t count = std::size_t{size[0]} * size[1] * size[2];
    const auto refuse_rings = [&] {
        throw InputError(concat("rings of ", binning.ring_width_mm,
                                " mm are narrower than the voxels, so some hold none; ",
                                "raise RingWidth, or limit Box to where the voxels are fine"));
    };
    if (count > volume.voxels()) {
        refuse_rings();
    }
    volumes.resize(count);
    tissue_volumes.resize(count);
    // Calls `visit(bin, label, its place in cells)` for all tissue in a bin.
    const auto for_tissue = [&](const auto& visit) {
        for_box(binning, volume, [&](const std::array<std::int64_t, 3>& at, std::size_t voxel) {
            const std::optional bin = bin_of(grid, at);
            if (bin && volume.labels[voxel] != 0) {
                visit(*bin, volume.labels[voxel], voxel);
            }
            for (const Part& part : volume.parts_of(voxel)) {
                if (bin && part.label != 0) {
                    visit(*bin, part.label, volume.voxels() + volume.cuts->index_of(part));
                }
            }
        });
    };
    for_box(binning, volume, [&](const std::array<std::int64_t, 3>& at, std::size_t voxel) {
        if (const std::optional bin = bin_of(grid, at)) {
            const Vec3 edges = grid.voxel_size(at);
            volumes[*bin] += edges[0] * edges[1] * edges[2];
            tissue_volumes[*bin] +=
                edges[0] * edges[1] * edges[2] * tissue_share(volume, voxel, volume.parts_of(voxel));
        }
    });
    if (std::ranges::count(volumes, 0) > 0) {
        refuse_rings();
    }

    std::vector<std::pair<std::uint32_t, std::uint32_t>> pairs;  // of a bin and a label
    std::vector<std::uint32_t> last_labels(count);               // spares most repeats
    for_tissue([&](std::size_t bin, std::uint32_t label, std::size_t /*place*/) {
        if (std::exchange(last_labels[bin], label) != label) {
            pairs.emplace_back(bin, label);
        }
    });
    if (pairs.empty()) {
        throw InputError("there is no tissue in that box");
    }
    std::ranges::sort(pairs);
    pairs.erase(std::unique(pairs.begin(), pairs.end()), pairs.end());
    first_cells.resize(count + 1);
    for (const auto& [bin, label] : pairs) {
        ++first_cells[bin + 1];
        cell_labels.push_back(label);
    }
    std::partial_sum(first_cells.begin(), first_cells.end(), first_cells.begin());
    cells.assign(volume.voxels() + (volume.cuts ? volume.cuts->parts.size() : 0), no_cell);
    for_tissue([&](std::size_t bin, std::uint32_t label, std::size_t place) {
        cells[place] = std::lower_bound(cell_labels.begin() + first_cells[bin],
                                        cell_labels.begin() + first_cells[bin + 1], label) -
                       cell_labels.begin();
    });
}

}  // namespace mcsim

#include "engine/walk_grid.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <numbers>

#include "base/parallel.hpp"
#include "engine/brick_grid.hpp"

namespace mcsim {
namespace {

/// Calls `row(from, to)` with the index of each row's first voxel in the volume and in the padded grid.
template <class Row>
void for_each_row(const Volume& volume, const PaddedGrid& grid, const Row& row) {
    const std::size_t rows = std::size_t{volume.size[1]} * volume.size[2];
    parallel_for(rows, 1 + 500'000 / volume.size[0], [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) {
            const auto y = static_cast<std::int64_t>(i % volume.size[1]);
            row(i * volume.size[0], grid.index(0, y, static_cast<std::int64_t>(i / volume.size[1])));
        }
    });
}

template <class Code>
void write_labels(const Volume& volume, const PaddedGrid& grid, std::size_t labels, Code* codes) {
    const std::uint32_t nx = volume.size[0], ny = volume.size[1], nz = volume.size[2];
    const auto face = [&](int number) { return static_cast<Code>(labels + number); };
    std::fill(codes, codes + grid.stride_z, face(2));
    std::fill(codes + grid.index(-1, -1, nz), codes + grid.cells, face(5));
    for (std::int64_t z = 0; z < nz; ++z) {
        std::fill_n(codes + grid.index(-1, -1, z), grid.stride_y, face(1));
        std::fill_n(codes + grid.index(-1, ny, z), grid.stride_y, face(4));
    }
    for_each_row(volume, grid, [&](std::size_t from, std::size_t to) {
        std::copy_n(volume.labels.begin() + static_cast<std::ptrdiff_t>(from), nx, codes + to);
        if (const auto& cuts = volume.cuts) {
            // Backwards, so that a voxel is left with its first part.
            for (std::size_t part = cuts->row_starts[from / nx + 1]; part-- > cuts->row_starts[from / nx];) {
                codes[to + (cuts->parts[part].voxel - from)] = static_cast<Code>(labels + 6 + part);
            }
        }
        codes[to - 1] = face(0);
        codes[to + nx] = face(3);
    });
}

void relax(std::uint8_t* __restrict into, const std::uint8_t* __restrict from, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) {
        into[i] = std::min<std::uint8_t>(into[i], from[i] + 1);
    }
}

/// Both sweeps along one axis: `steps` runs of `count` cells, `stride` apart.
void relax_along(std::uint8_t* first, std::size_t steps, std::size_t stride, std::size_t count) {
    for (std::size_t i = 1; i < steps; ++i) {
        relax(first + i * stride, first + (i - 1) * stride, count);
    }
    for (std::size_t i = steps - 1; i > 0; --i) {
        relax(first + (i - 1) * stride, first + i * stride, count);
    }
}

/// Each voxel's Manhattan distance, up to `most`, to the nearest one that touches another code.
template <class Code>
std::vector<std::uint8_t> clearances(const Volume& volume, const PaddedGrid& grid, const Code* codes,
                                     std::uint8_t most) {
    std::vector<std::uint8_t> distances(grid.cells);
    for_each_row(volume, grid, [&, nx = volume.size[0], most](std::size_t /*from*/, std::size_t to) {
        const Code* __restrict row = codes + to;
        std::uint8_t* __restrict distance = distances.data() + to;
        const auto dy = static_cast<std::ptrdiff_t>(grid.stride_y);
        const auto dz = static_cast<std::ptrdiff_t>(grid.stride_z);
        for (std::ptrdiff_t x = 0; x < nx; ++x) {
            const Code code = row[x];
            const Code differs = (code ^ row[x - 1]) | (code ^ row[x + 1]) | (code ^ row[x - dy]) |
                                 (code ^ row[x + dy]) | (code ^ row[x - dz]) | (code ^ row[x + dz]);
            distance[x] = differs == 0 ? most : 0;
        }
        relax_along(distance, nx, 1, 1);
    });
    parallel_for(volume.size[2], 1 + 2'000'000 / grid.stride_z, [&](std::size_t begin, std::size_t end) {
        for (std::size_t z = begin; z < end; ++z) {
            relax_along(&distances[(z + 1) * grid.stride_z], volume.size[1] + 2, grid.stride_y,
                        grid.stride_y);
        }
    });
    relax_along(distances.data(), volume.size[2] + 2, grid.stride_z, grid.stride_z);
    return distances;
}

std::size_t part_count(const Volume& volume) {
    return volume.cuts ? volume.cuts->parts.size() : 0;
}

template <class Code>
std::vector<Code> encode(const Volume& volume, std::size_t labels) {
    const PaddedGrid grid(volume);
    std::vector<Code> codes(2 * grid.cells);
    const Code* plain = codes.data() + grid.cells;
    write_labels(volume, grid, labels, codes.data() + grid.cells);
    const std::size_t last_plain = labels + 6 + part_count(volume);
    const auto most =
        static_cast<std::uint8_t>(std::min<std::size_t>(std::numeric_limits<Code>::max() - last_plain, 254));
    const std::vector<std::uint8_t> distances = clearances(volume, grid, plain, most);
    parallel_for(grid.cells, 1 << 20, [&](std::size_t begin, std::size_t end) {
        std::transform(&distances[begin], distances.data() + end, plain + begin, &codes[begin],
                       [=](std::uint8_t distance, Code code) {
                           return distance == 0 ? code : static_cast<Code>(last_plain + distance);
                       });
    });
    return codes;
}

}  // namespace

kernel::Optics kernel_optics(double mua, double mus, double g, double n, const Grid& grid) {
    // From single precision, so that a table and the same values voxel by voxel give the same numbers.
    const auto per_voxel = [&](double coefficient) {
        return grid.per_voxel(static_cast<float>(coefficient));
    };
    return {
        static_cast<float>(per_voxel(mua)),
        static_cast<float>(std::min<double>(std::numbers::ln2 / std::abs(per_voxel(mus)), CLEAR_FREE_PATH)),
        static_cast<float>(g), static_cast<float>(n)};
}

WalkGrid::WalkGrid(const Scene& scene)
    : column_labels(recorded_labels(scene)),
      volume_(scene.volume),
      bins_(scene.bins),
      labels_(scene.media.size()),
      grid_(scene.grid) {
    const Volume& volume = *volume_;
    constexpr std::size_t spare_codes = 16;  // six faces, and a useful range of clearances
    const std::size_t needed = labels_ + part_count(volume) + spare_codes;
    // Cuts get two bytes at least, so that fewer kernels are compiled.
    if (needed <= 256 && !volume.cuts) {
        codes_ = encode<std::uint8_t>(volume, labels_);
    } else if (needed <= 65536) {
        codes_ = encode<std::uint16_t>(volume, labels_);
    } else {
        codes_ = encode<std::uint32_t>(volume, labels_);
    }
    const PaddedGrid grid(volume);
    if (!volume.optics.empty()) {
        pack_optics();
    }
    if (bins_) {
        bin_cells.resize(grid.cells, NO_CELL);
        for_each_row(volume, grid, [&](std::size_t from, std::size_t to) {
            std::copy_n(&bins_->cells[from], volume.size[0], &bin_cells[to]);
        });
        bin_cells.insert(bin_cells.end(), bins_->cells.data() + volume.voxels(),
                         bins_->cells.data() + bins_->cells.size());
    }
    if (!volume.mix.empty()) {
        mix.resize(grid.cells);
        for_each_row(volume, grid, [&](std::size_t from, std::size_t to) {
            for (std::size_t x = 0; x < volume.size[0]; ++x) {
                mix[to + x] = volume.mix[from + x].other | std::uint32_t{volume.mix[from + x].share} << 16;
            }
        });
    }
}

void WalkGrid::pack_optics() {
    const Volume& volume = *volume_;
    const auto tissue = std::ranges::find_if(volume.labels, [](std::uint32_t label) { return label != 0; });
    shared_optics = volume.optics[(tissue - volume.labels.begin()) % volume.voxels()];
    const auto is_alike = [&](std::size_t i) {
        const VoxelOptics& voxel = volume.optics[i];
        return volume.labels[i] == 0 || (voxel.g == shared_optics.g && voxel.n == shared_optics.n) ? 1 : 0;
    };
    optics_per_voxel = parallel_min(volume.voxels(), 1, is_alike) == 1 ? 2 : 4;
    const float most_mus = -parallel_min(volume.voxels(), 0.0F, [&](std::size_t i) {
        return volume.labels[i] != 0 ? -volume.optics[i].mus : 0.0F;
    });
    shortest_free_path = kernel_optics(0, most_mus, 0, 1, grid_).median_free_path;
    const BrickGrid bricks(volume);
    grow(optics, bricks.cells * optics_per_voxel);
    for_each_row(volume, PaddedGrid(volume), [&](std::size_t from, std::size_t /*to*/) {
        const std::array row = volume.coordinates(from);
        for (std::size_t x = 0; x < volume.size[0]; ++x) {
            const VoxelOptics& voxel = volume.optics[from + x];
            const auto numbers = std::bit_cast<std::array<float, 4>>(
                kernel_optics(voxel.mua, voxel.mus, voxel.g, voxel.n, grid_));
            std::copy_n(numbers.begin(), optics_per_voxel,
                        &optics[bricks.cell(x, row[1], row[2]) * optics_per_voxel]);
        }
    });
}

bool WalkGrid::serves(const Scene& scene) const {
    return volume_ == scene.volume && bins_ == scene.bins && labels_ == scene.media.size() &&
           grid_.spacing_mm == scene.grid.spacing_mm;
}

std::span<const std::byte> WalkGrid::codes() const {
    return std::visit([](const auto& codes) { return std::as_bytes(std::span(codes)); }, codes_);
}

std::uint32_t WalkGrid::code_bytes() const {
    return std::visit([](const auto& codes) -> std::uint32_t { return sizeof(codes[0]); }, codes_);
}

}  // namespace mcsim

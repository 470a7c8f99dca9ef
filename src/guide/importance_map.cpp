#include "guide/importance_map.hpp"

#include <algorithm>
#include <bit>
#include <memory>
#include <numeric>

#include "base/clock.hpp"
#include "base/parallel.hpp"
#include "guide/importance.hpp"

namespace mcsim {
namespace guide {
namespace {

// A rough solve on the whole volume finds the part that matters, and a finer one covers just that.
constexpr std::size_t rough_cells = 8'000, fine_cells = 30'000;
constexpr std::size_t volume_cells = 100'000;  // in place of the finer, where the goal is all of it
constexpr double neglected_traffic = 5e-4;     // beyond each face of that part

constexpr std::size_t time_steps = 128, steps_per_slice = 4;
constexpr std::size_t most_map_bytes = 32 << 20;

/// In steps above the least importance: 2^53. A lighter photon than that allows would leave nothing in a
/// tally.
constexpr float most_steps = 224;

/// The voxels through which nearly all light passes on its way to the goal.
VoxelBox busy_part(const CellMedia& media, const Field& traffic) {
    const CellGrid& grid = media.grid;
    std::array<std::vector<double>, 3> profiles;
    for (int axis = 0; axis < 3; ++axis) {
        profiles[axis].resize(grid.counts[axis]);
    }
    for (std::size_t z = 0; z < grid.counts[2]; ++z) {
        grid.for_layer(z, [&](std::size_t cell, const Counts& at) {
            for (int axis = 0; axis < 3; ++axis) {
                profiles[axis][at[axis]] += traffic[cell];
            }
        });
    }
    VoxelBox part = grid.box;
    for (int axis = 0; axis < 3; ++axis) {
        std::vector<double>& sums = profiles[axis];
        std::partial_sum(sums.begin(), sums.end(), sums.begin());
        const auto cells_before = [&](double share) {
            return static_cast<double>(std::ranges::lower_bound(sums, share * sums.back()) - sums.begin());
        };
        // Half a cell more, since a sliver of tissue may have escaped the samples.
        const double first =
            std::floor(grid.voxels.index(axis, (cells_before(neglected_traffic) - 0.5) * grid.widths[axis]));
        const double end = std::ceil(
            grid.voxels.index(axis, (cells_before(1 - neglected_traffic) + 1.5) * grid.widths[axis]));
        const auto length = static_cast<double>(grid.box.length(axis));
        if (sums.back() > 0 && !(media.cyclic[axis] && (first <= 0 || end >= length))) {
            part.first[axis] = static_cast<std::size_t>(std::max(first, 0.0));
            part.end[axis] = static_cast<std::size_t>(std::min(end, length));
        }
    }
    return part;
}

/// Null unless the scene is of an emitted wavelength.
std::unique_ptr<Excitation> excitation_of(const Scene& scene, const Problem& problem, const CellGrid& grid) {
    return scene.excitation ? std::make_unique<Excitation>(scene, grid, problem.duration, problem.steps)
                            : nullptr;
}

/// Finds the part of the volume that needs a map, and gives the problem steps of time if it needs those.
VoxelBox survey(const Scene& scene, Problem& problem) {
    const auto [nx, ny, nz] = scene.volume->size;
    const CellMedia media(scene, CellGrid({{}, {nx, ny, nz}}, rough_cells, scene.grid));
    std::vector<VoxelBox> parts(problem.emission.by_map.size());
    std::vector<double> flight_times(parts.size());
    const auto solve = [&] {
        const Diffusion diffusion(media, problem.duration, problem.steps);
        const auto excitation = excitation_of(scene, problem, media.grid);
        parallel_for(parts.size(), 1, [&](std::size_t map, std::size_t /*end*/) {
            const Field traffic = Importance(problem, media, diffusion, map, excitation.get()).traffic;
            parts[map] = busy_part(media, traffic);
            flight_times[map] =
                std::accumulate(traffic.begin(), traffic.end(), excitation ? excitation->lifetime : 0.0);
        });
    };
    const bool wants_late_light = problem.window_start > 0 || problem.bin_time < 0.75 * problem.duration;
    if (!wants_late_light) {
        solve();
    }
    // A steady map also fails where the window ends before most of the light has arrived.
    if (wants_late_light || std::ranges::max(flight_times) > 0.5 * problem.duration) {
        problem.steps = time_steps;
        solve();
    }
    return std::accumulate(parts.begin(), parts.end(), parts[0], std::mem_fn(&VoxelBox::joined));
}

/// A float's bits are nearly its logarithm, and the kernel undoes them exactly.
float steps_of(float importance) {
    const std::int32_t bits =
        std::bit_cast<std::int32_t>(importance) - std::bit_cast<std::int32_t>(LEAST_IMPORTANCE);
    return std::clamp(static_cast<float>(bits) / (1 << IMPORTANCE_SHIFT), -16.0F, most_steps);
}

/// Cells without tissue take after their neighbours: a hole beside a surface would cull the photons that are
/// about to be detected.
Field steps_without_holes(const CellMedia& media, const Field& importance) {
    const CellGrid& grid = media.grid;
    Field steps(grid.size);
    std::vector<std::size_t> holes;
    std::vector<char> known(grid.size);
    for (std::size_t z = 0; z < grid.counts[2]; ++z) {
        grid.for_layer(z, [&](std::size_t cell, const Counts& /*at*/) {
            known[cell] = media.tissue[cell] > 0 ? 1 : 0;
            if (known[cell] != 0) {
                steps[cell] = steps_of(importance[cell]);
            } else {
                holes.push_back(cell);
            }
        });
    }
    for (int layer = 0; layer < 4; ++layer) {
        const std::vector<char> was_known = known;
        std::erase_if(holes, [&](std::size_t cell) {
            float sum = 0;
            float count = 0;
            for (const std::size_t stride : grid.strides) {
                sum += steps[cell - stride] * was_known[cell - stride] +
                       steps[cell + stride] * was_known[cell + stride];
                count += static_cast<float>(was_known[cell - stride] + was_known[cell + stride]);
            }
            steps[cell] = sum / std::max(count, 1.0F);
            known[cell] = count > 0 ? 1 : 0;
            return count > 0;
        });
    }
    return steps;
}

Counts map_size(const kernel::MapParams& params) {
    const auto along = [&](int axis) {
        return std::size_t{(params.last[axis] - params.first[axis]) >> params.shift} + 1;
    };
    return {along(0), along(1), along(2)};
}

kernel::MapParams lay_out(const VoxelBox& box, const Problem& problem, std::size_t blocks) {
    kernel::MapParams params{};
    for (int axis = 0; axis < 3; ++axis) {
        params.first[axis] = box.first[axis] + 1;
        params.last[axis] = box.end[axis];
    }
    params.slices = problem.steps > 1 ? problem.steps / steps_per_slice + 1 : 1;
    params.start_time = static_cast<float>(problem.emission.time);
    params.slices_per_time = static_cast<float>((params.slices - 1) / problem.duration);
    for (;; ++params.shift) {
        const auto [nx, ny, nz] = map_size(params);
        if (nx * ny * nz <= std::max<std::size_t>(most_map_bytes / params.slices / blocks, 1)) {
            params.stride_y = nx;
            params.stride_z = nx * ny;
            params.slice_cells = nx * ny * nz;
            return params;
        }
    }
}

/// Interpolates the steps, and so the logarithm, to the cells of one slice of the map.
void fill_slice(const CellGrid& grid, const Field& steps, const kernel::MapParams& params,
                std::uint8_t* slice) {
    const Counts size = map_size(params);
    std::array<std::vector<CellGrid::Between>, 3> places;
    for (int axis = 0; axis < 3; ++axis) {
        for (std::size_t i = 0; i < size[axis]; ++i) {
            places[axis].push_back(grid.between(
                axis, grid.voxels.position(axis, static_cast<double>(grid.box.first[axis]) +
                                                     (static_cast<double>(i) + 0.5) * (1U << params.shift))));
        }
    }
    const auto mix = [](float from, float to, float share) { return from + share * (to - from); };
    parallel_for(size[2], 1 + 32'768 / params.stride_z, [&](std::size_t first, std::size_t end) {
        std::vector<float> row(grid.counts[0] + 1);
        for (std::size_t z = first; z < end; ++z) {
            for (std::size_t y = 0; y < size[1]; ++y) {
                const float* near = &steps[grid.index(0, places[1][y].cell, places[2][z].cell)];
                const float* far = near + grid.strides[2];
                for (std::size_t x = 0; x < row.size(); ++x) {
                    row[x] =
                        mix(mix(near[x], near[x + grid.strides[1]], places[1][y].share),
                            mix(far[x], far[x + grid.strides[1]], places[1][y].share), places[2][z].share);
                }
                std::ranges::transform(
                    places[0], slice + y * params.stride_y + z * params.stride_z, [&](CellGrid::Between at) {
                        return static_cast<std::uint8_t>(
                            std::floor(std::max(mix(row[at.cell], row[at.cell + 1], at.share), 0.0F) + 0.5F));
                    });
            }
        }
    });
}

}  // namespace
}  // namespace guide

ImportanceMap::ImportanceMap(const Scene& scene) {
    using namespace guide;
    const double start = clock_seconds();
    Problem problem(scene);
    const CellMedia media(
        scene, CellGrid(survey(scene, problem),
                        problem.goal.kind == Subject::Kind::volume ? volume_cells : fine_cells, scene.grid));
    const Diffusion diffusion(media, problem.duration, problem.steps);
    const auto excitation = excitation_of(scene, problem, media.grid);
    emitters = problem.emission.by_map.size();
    const std::size_t blocks = (excitation ? 2 : 1) * emitters;
    params = lay_out(media.grid.box, problem, blocks);
    params.table_g = table_cosine(scene);
    params.exciting_cells = emitters * params.slices * params.slice_cells;
    // Whole words, for a CPU's lanes. Where the goal cannot be reached, the importance is 1 everywhere.
    steps.assign((blocks * params.slices * params.slice_cells + 3) / 4 * 4,
                 static_cast<std::uint8_t>(steps_of(1)));
    const auto fill_block = [&](std::size_t block, const std::vector<Field>& by_step) {
        parallel_for(by_step.empty() ? 0 : params.slices, 1, [&](std::size_t slice, std::size_t /*end*/) {
            const Field& importance = by_step[std::min(slice * steps_per_slice, by_step.size() - 1)];
            fill_slice(media.grid, steps_without_holes(media, importance), params,
                       &steps[(block * params.slices + slice) * params.slice_cells]);
        });
    };
    parallel_for(emitters, 1, [&](std::size_t emitter, std::size_t /*end*/) {
        const Importance importance(problem, media, diffusion, emitter, excitation.get());
        fill_block(emitter, importance.by_step);
        fill_block(emitters + emitter, importance.exciting_by_step);
    });
    seconds = clock_seconds() - start;
}

float ImportanceMap::at_launch(std::size_t emitter, std::size_t x, std::size_t y, std::size_t z) const {
    const std::array<std::size_t, 3> padded{x + 1, y + 1, z + 1};
    const std::array<std::size_t, 3> strides{1, params.stride_y, params.stride_z};
    std::size_t cell = emitter % emitters * params.slices * params.slice_cells;
    for (int axis = 0; axis < 3; ++axis) {
        if (padded[axis] < params.first[axis] || padded[axis] > params.last[axis]) {
            return 0;
        }
        cell += ((padded[axis] - params.first[axis]) >> params.shift) * strides[axis];
    }
    return std::bit_cast<float>(std::bit_cast<std::uint32_t>(LEAST_IMPORTANCE) +
                                (std::uint32_t{steps[cell]} << IMPORTANCE_SHIFT));
}

}  // namespace mcsim

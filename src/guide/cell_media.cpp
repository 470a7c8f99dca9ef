#include "guide/cell_media.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "base/parallel.hpp"

namespace mcsim::guide {
namespace {

using Voxel = std::array<std::int64_t, 3>;

/// A cell is known by so many voxels along each axis, at most.
constexpr double most_samples = 3;

bool lets_light_out(Face face) {
    return face != Face::mirror && face != Face::cyclic;
}

/// The rate k at which light far from its source decays, as exp(-k x depth): the least root of the transport
/// equation in 16 Legendre moments. Diffusion's own rate is far off where absorption matches scattering.
double decay_rate(double mua, double mus, double g) {
    std::array<double, 16> loss{};  // of each moment
    double power = 1;
    for (double& one : loss) {
        one = mua + mus * (1 - power);
        power *= g;
    }
    const auto is_too_slow = [&](double rate) {
        double fraction = 1;
        for (std::size_t order = loss.size() - 1; order > 0 && fraction > 0; --order) {
            const auto square = static_cast<double>(order * order);
            fraction =
                1 - square * rate * rate / ((4 * square - 1) * loss[order - 1] * loss[order] * fraction);
        }
        return fraction > 0;
    };
    const double most = std::sqrt(3 * loss[0] * loss[1]);
    double rate = most / 2;
    for (double step = most / 4; step > most / 1000; step /= 2) {
        rate += is_too_slow(rate) ? step : -step;
    }
    return rate;
}

class CellSampler {
public:
    CellSampler(const Scene& scene, const CellGrid& grid)
        : scene_(scene), volume_(*scene.volume), grid_(grid) {
        for (int axis = 0; axis < 3; ++axis) {
            samples_[axis] = static_cast<std::size_t>(
                std::min(std::ceil(grid.widths[axis] / scene.grid.least_edge()), most_samples));
            spacing_[axis] = grid.widths[axis] / static_cast<double>(samples_[axis]);
            for (std::size_t i = 0; i < grid.counts[axis] * samples_[axis] + 2; ++i) {
                const double place = grid.low[axis] + (static_cast<double>(i) - 0.5) * spacing_[axis];
                coordinates_[axis].push_back(
                    static_cast<std::int64_t>(std::floor(scene.grid.index(axis, place))));
            }
        }
    }

    void fill(CellMedia& media, std::size_t cell, const Counts& at) const {
        Sums sums;
        for (std::size_t z = at[2] * samples_[2]; z < (at[2] + 1) * samples_[2]; ++z) {
            for (std::size_t y = at[1] * samples_[1]; y < (at[1] + 1) * samples_[1]; ++y) {
                for (std::size_t x = at[0] * samples_[0]; x < (at[0] + 1) * samples_[0]; ++x) {
                    add_sample({x + 1, y + 1, z + 1}, sums);
                }
            }
        }
        if (sums.tissue == 0) {
            return;
        }
        const auto count = static_cast<double>(samples_[0] * samples_[1] * samples_[2]);
        const double volume = spacing_[0] * spacing_[1] * spacing_[2];
        const double share = sums.tissue / count;
        double escape = 0;
        for (int axis = 0; axis < 3; ++axis) {
            // Light must first diffuse from the middle of the cell's tissue to the surface.
            const double resistance = share * grid_.widths[axis] / 2 / (sums.diffusion / sums.tissue);
            const double area = sums.faces[axis] * volume / spacing_[axis];
            escape += area > 0 ? area / (sums.faces[axis] / sums.transmission[axis] + resistance) : 0;
        }
        media.tissue[cell] = static_cast<float>(share);
        media.diffusion[cell] = static_cast<float>(sums.diffusion / count);
        media.absorption[cell] = static_cast<float>(sums.absorption * volume);
        media.capacity[cell] = static_cast<float>(sums.capacity * volume);
        media.escape[cell] = static_cast<float>(escape);
    }

private:
    struct Sums {
        double tissue = 0, diffusion = 0, absorption = 0, capacity = 0;
        Vec3 faces{}, transmission{};  ///< of the surfaces that are normal to each axis
        double chord = 0;              ///< of the first clear voxel
        VoxelOptics absorber;          ///< the last strong one, since most cells have only one
        double absorber_transport = 0;
    };

    bool is_tissue(const Voxel& voxel) const { return volume_.label_at(voxel[0], voxel[1], voxel[2]) != 0; }
    VoxelOptics optics(const Voxel& voxel) const {
        return diffuse_optics(scene_, volume_.index(voxel[0], voxel[1], voxel[2]), table_g_);
    }

    /// 1 / 3D, for the D that gives the true rate of decay. This is within 2 % while mua is under a fifth of
    /// mus'.
    double transport(const VoxelOptics& own) const {
        return scene_.grid.per_voxel(own.mus * (1.0 - own.g) + own.mua / 3.0);
    }

    /// The same for any medium.
    double exact_transport(const VoxelOptics& own, Sums& sums) const {
        if (own.mua <= own.mus * (1.0 - own.g) / 5) {
            return transport(own);
        }
        if (std::tie(own.mua, own.mus, own.g) !=
            std::tie(sums.absorber.mua, sums.absorber.mus, sums.absorber.g)) {
            const double rate = decay_rate(own.mua, own.mus, own.g);
            sums.absorber = own;
            sums.absorber_transport = scene_.grid.per_voxel(rate * rate / (3.0 * own.mua));
        }
        return sums.absorber_transport;
    }

    /// How far light flies between the walls of a clear region: three times a layer's thickness, or a cube's
    /// edge. Diffusion would let it fly a whole free path.
    double chord_at(const Voxel& voxel, double own_transport) const {
        const double wall = std::max(4 * own_transport, 1.0 / std::ranges::max(scene_.extent()));
        double inverse = 0;
        for (int axis = 0; axis < 3; ++axis) {
            std::int64_t run = 1;
            for (const int sign : {-1, 1}) {
                std::int64_t clear = 0;
                for (Voxel next = voxel;; clear += 1 + clear / 2) {
                    next[axis] = voxel[axis] + sign * (clear + 1 + clear / 2);
                    if (!is_tissue(next) || transport(optics(next)) > wall) {
                        const bool goes_on =
                            (next[axis] < 0 || next[axis] >= volume_.size[axis]) && !is_surface(axis, sign);
                        run += goes_on ? std::int64_t{1} << 16 : clear;
                        break;
                    }
                }
            }
            inverse += 1 / (static_cast<double>(run) * scene_.grid.thickness(axis, voxel[axis]));
        }
        return 3 / inverse;
    }

    /// Whether light can leave by this face of the box.
    bool is_surface(int axis, int sign) const {
        return axis != volume_.flat_axis() &&
               lets_light_out(scene_.boundaries.faces[axis + (sign > 0 ? 3 : 0)]);
    }

    /// The current through a surface for a unit of fluence, 1 / 2A. A = n^3.5 is within 15 % of Fresnel's law
    /// for ratios of the indices up to 1.6.
    double transmission(double n, Face face) const {
        const bool reflects = face == Face::fresnel || (face == Face::follow && scene_.boundaries.fresnel);
        const double ratio = reflects ? std::max(n / scene_.media[0].n, 1.0) : 1;
        return 0.5 / (ratio * ratio * ratio * std::sqrt(ratio));
    }

    void add_sample(const Counts& sample, Sums& sums) const {
        const Voxel voxel{coordinates_[0][sample[0]], coordinates_[1][sample[1]], coordinates_[2][sample[2]]};
        if (!is_tissue(voxel)) {
            return;
        }
        const VoxelOptics own = optics(voxel);
        const double n = own.n;
        const double square = scene_.boundaries.fresnel ? n * n : 1;
        double coefficient = exact_transport(own, sums);
        if (coefficient * scene_.grid.least_edge() < 1.0 / 3) {
            sums.chord = sums.chord > 0 ? sums.chord : chord_at(voxel, coefficient);
            coefficient = std::max(coefficient, 1 / sums.chord);
        }
        sums.tissue += 1;
        sums.diffusion += square / ((volume_.flat_axis() >= 0 ? 2 : 3) * std::min(coefficient, 1e6));
        sums.absorption += square * std::min(scene_.grid.per_voxel(own.mua), 1e3);
        sums.capacity += square * n;
        for (int side = 0; side < 6; ++side) {
            const int axis = side % 3;
            Voxel next = voxel;
            next[axis] = coordinates_[axis][side < 3 ? sample[axis] - 1 : sample[axis] + 1];
            const bool on_box = next[axis] < 0 || next[axis] >= volume_.size[axis];
            if (on_box ? is_surface(axis, side < 3 ? -1 : 1) : !is_tissue(next)) {
                sums.faces[axis] += 1;
                sums.transmission[axis] +=
                    square * transmission(n, on_box ? scene_.boundaries.faces[side] : Face::follow);
            }
        }
    }

    const Scene& scene_;
    const Volume& volume_;
    const CellGrid& grid_;
    float table_g_ = table_cosine(scene_);
    Counts samples_{};
    Vec3 spacing_{};
    std::array<std::vector<std::int64_t>, 3> coordinates_;  ///< of the samples, with one more at each end
};

}  // namespace

// The table leaves out its ends, -1 and 1, which cancel.
float table_cosine(const Scene& scene) {
    const std::vector<double>& table = scene.phase_table;
    return static_cast<float>(std::accumulate(table.begin(), table.end(), 0.0) /
                              static_cast<double>(table.size() + 1));
}

VoxelOptics diffuse_optics(const Scene& scene, std::size_t voxel, float table_g) {
    const std::span parts = scene.volume->parts_of(voxel);
    const std::uint32_t label = scene.volume->labels[voxel];
    VoxelOptics optics = scene.optics_at(voxel, label == 0 && !parts.empty() ? parts[0].label : label);
    // After --gscatter's events the medium's own g applies again.
    constexpr std::uint64_t most_of_a_path = 1000;
    if (!scene.phase_table.empty() && !scene.media[label].phase &&
        (scene.isotropic_after == 0 || scene.isotropic_after > most_of_a_path)) {
        optics.g = table_g;
    }
    return optics;
}

CellMedia::CellMedia(const Scene& scene, const CellGrid& cells)
    : grid(cells),
      tissue(grid.size),
      diffusion(grid.size),
      absorption(grid.size),
      escape(grid.size),
      capacity(grid.size) {
    for (int axis = 0; axis < 3; ++axis) {
        cyclic[axis] =
            scene.boundaries.faces[axis] == Face::cyclic && grid.box.length(axis) == scene.volume->size[axis];
    }
    const CellSampler sampler(scene, grid);
    parallel_for(grid.counts[2], 1, [&](std::size_t z, std::size_t /*end*/) {
        grid.for_layer(z, [&](std::size_t cell, const Counts& at) { sampler.fill(*this, cell, at); });
    });
}

}  // namespace mcsim::guide

#include "kernel/staircase_survey.hpp"

#include <algorithm>

#include "kernel/host_physics.hpp"

namespace mcsim {
namespace {

/// Walks photons through the equivalent isotropic media, without reflection, until they leave the tissue.
class StaircaseWalk {
public:
    explicit StaircaseWalk(const Scene& scene)
        : scene_(scene),
          volume_(*scene.volume),
          light_(kernel_light(scene)),
          world_(kernel::world_of(scene, light_)) {}

    double exposure() {
        constexpr int photons = 128;
        double exposed = 0;
        int walked = 0;
        for (kernel::uint draw = 0; walked < photons && draw < MOST_DRAWS; ++draw) {
            const kernel::Ray ray =
                kernel::draw_ray(&world_, light_.params.source_type, draw % light_.params.sources, &random_);
            const kernel::Entry entry = ray.weight > 0
                                            ? kernel::find_entry(&world_, ray.position, ray.direction)
                                            : kernel::no_entry();
            if (entry.label != 0) {
                exposed += std::max(at_entry(entry, ray.direction),
                                    scene_.boundaries.fresnel ? walk(entry, ray.direction) : 0);
                ++walked;
            }
        }
        return exposed / std::max(walked, 1);
    }

private:
    using Voxel = std::array<std::int64_t, 3>;

    static Voxel voxel_of(const kernel::Entry& entry) { return {entry.x, entry.y, entry.z}; }

    /// NaN beyond the grid, whose faces are truly flat.
    float n_at(const Voxel& at) const {
        if (kernel::label_at(&world_, at[0], at[1], at[2]) >= light_.params.labels) {
            return NAN;
        }
        const std::size_t voxel = volume_.index(at[0], at[1], at[2]);
        return volume_.labels[voxel] != 0 ? scene_.optics_at(voxel).n : static_cast<float>(scene_.media[0].n);
    }

    /// For the face between a voxel and the next along `axis`: 0 unless n steps there, and within a few
    /// voxels that step moves on by one layer, which the side of a box does not.
    double contrast_of(Voxel at, int axis) const {
        const auto steps = [&, first = n_at(at)](Voxel voxel, int shift) {
            voxel[axis] += shift;
            const float before = n_at(voxel);
            ++voxel[axis];
            return before == first ? std::abs(n_at(voxel) - before) : 0.0F;
        };
        const float step = steps(at, 0);
        for (int way = 0; way < 4 && step > 0; ++way) {
            Voxel beside = at;
            for (int distance = 0; distance < terrace && steps(beside, 0) > 0; ++distance) {
                beside[(axis + 1 + way / 2) % 3] += way % 2 == 0 ? 1 : -1;
            }
            if (!(steps(beside, 0) > 0) && (steps(beside, 1) > 0 || steps(beside, -1) > 0)) {
                return std::min(step / 0.3, 1.0);
            }
        }
        return 0;
    }

    /// Of the face by which the entry came into its voxel.
    double contrast_behind(const kernel::Entry& entry, const kernel::Vector& direction) const {
        Voxel lower = voxel_of(entry);
        lower[entry.axis] -= kernel::component(direction, entry.axis) > 0 ? 1 : 0;
        return contrast_of(lower, entry.axis);
    }

    double at_entry(const kernel::Entry& entry, const kernel::Vector& direction) const {
        return scene_.boundaries.specular && entry.axis >= 0 ? contrast_behind(entry, direction) : 0;
    }

    double walk(kernel::Entry entry, kernel::Vector direction) {
        double weight = 1;
        double exposed = 0;
        for (int step = 0; step < 2000 && weight > std::max(exposed, 0.02); ++step) {
            const VoxelOptics optics = scene_.optics_at(volume_.index(entry.x, entry.y, entry.z));
            const double transport = scene_.grid.per_voxel(optics.mus * (1.0 - optics.g));
            const kernel::Vector heading = kernel::heading_at(&world_, &entry, direction);
            const double to_face = kernel::next_crossing(entry.offset, heading).distance;
            const double to_scatter =
                kernel::exponential2(kernel::random_bits(&random_)) * LN2 / std::max(transport, 1e-20);
            weight *= kernel::decay(
                static_cast<float>(scene_.grid.per_voxel(optics.mua) * std::min(to_face, to_scatter)));
            if (to_scatter < to_face) {
                entry.offset = kernel::along(entry.offset, static_cast<float>(to_scatter), heading);
                direction = kernel::at_polar_angle(
                    direction, kernel::angle_of_cosine(kernel::uniform_signed(&random_)), &random_);
                if (const int flat = volume_.flat_axis(); flat >= 0) {
                    direction = kernel::normalised(kernel::with_component(direction, flat, 0));
                }
                continue;
            }
            kernel::step_to_next_voxel(&entry, heading);
            if (n_at(voxel_of(entry)) != optics.n) {
                exposed = std::max(exposed, weight * contrast_behind(entry, direction));
            }
            if (volume_.label_at(entry.x, entry.y, entry.z) == 0) {
                break;
            }
        }
        return exposed;
    }

    static constexpr int terrace = 12;  // voxels: the widest that is taken for a slope

    const Scene& scene_;
    const Volume& volume_;
    KernelLight light_;
    kernel::World world_;
    kernel::Random random_ = kernel::random_stream(kernel::mix_bits(1), 0);
};

}  // namespace

double staircase_exposure(const Scene& scene) {
    const auto differs = [&](const Medium& medium) { return medium.n != scene.media.back().n; };
    const bool has_steps = !scene.volume->optics.empty() ||
                           std::any_of(scene.media.begin() + 1, scene.media.end(), differs) ||
                           (differs(scene.media[0]) && scene.volume->has_label(0));
    return has_steps && (scene.boundaries.fresnel || scene.boundaries.specular)
               ? StaircaseWalk(scene).exposure()
               : 0;
}

}  // namespace mcsim

// What the choice between voxel and smooth surfaces does to a scene.

#include <algorithm>

#include "base/text.hpp"
#include "kernel/staircase_survey.hpp"
#include "scene/validate/validate.hpp"

namespace mcsim {
namespace {

/// On balls and rods, with all their light at sloping steps of n, voxels lose 7 to 19 % of the absorbed
/// light.
void warn_of_staircases(const Scene& scene, Problems& problems) {
    constexpr double worst_percent = 20;
    const double percent = worst_percent * staircase_exposure(scene);
    if (percent < 1) {
        return;
    }
    const bool can_smooth = scene.volume->optics.empty() && scene.volume->mix.empty();
    problems.warn(
        "Domain.Surfaces",
        concat(
            "light meets sloping or curved steps of n, which voxels turn into staircases. The absorbed light "
            "may be wrong by up to about ",
            fixed(percent, 0),
            "% and a signal by more, beyond their errors and "
            "however fine the voxels; --surfaces smooth follows the true surfaces",
            can_smooth ? "" : ", given shapes or a volume of plain labels"));
}

/// An optode that was placed on the voxels may be on the other side of the true surface.
void warn_of_sides(const Scene& scene, Problems& problems) {
    const Volume& volume = *scene.volume;
    const std::vector<Source> sources = scene.active_sources();
    for (std::size_t i = 0; i < sources.size(); ++i) {
        if ((sources[i].is_detector ? scene.light.type : scene.light.type_of(sources[i])) >
            SourceType::ring) {
            continue;
        }
        const auto is_tissue = [&](double ahead, bool of_voxels) {
            Vec3 at = scene.grid.indices(sources[i].position +
                                         sources[i].direction * (ahead * scene.grid.least_edge()));
            for (double& index : at) {
                index = of_voxels ? std::floor(index) + 0.5 : index;
            }
            return volume.label_at_point(at) != 0;
        };
        // One that is on the true surface was put there on purpose, or by Snap.
        const double near = 0.01 * scene.grid.longest_edge() / scene.grid.least_edge();
        const bool is_buried = is_tissue(-near, false);
        if (is_buried == is_tissue(near, false) && is_buried != is_tissue(is_buried ? -near : 0, true)) {
            problems.warn(
                "Optode.Source.Pos",
                concat(
                    scene.light.sources.size() > 1 ? concat("source ", scene.source_number(i), " ") : "",
                    "is ",
                    is_buried
                        ? "outside the voxels of tissue but within the smooth surface, so its light starts "
                          "inside"
                        : "in a voxel of tissue but outside the smooth surface, so its light starts outside",
                    R"(; move it, or add "Snap": true)"));
        }
    }
}

}  // namespace

void validate_surfaces(const Scene& scene, Problems& problems) {
    if (scene.surfaces == Surfaces::smooth) {
        warn_of_sides(scene, problems);
    } else if (!scene.volume->is_split()) {
        warn_of_staircases(scene, problems);
    }
}

}  // namespace mcsim

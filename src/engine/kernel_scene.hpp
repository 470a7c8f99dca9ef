#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/walk_grid.hpp"
#include "guide/importance_map.hpp"
#include "kernel/features.hpp"
#include "kernel/light.hpp"
#include "tally/layout.hpp"

namespace mcsim {

/// The files of cl/, joined.
extern const char* const kernel_source;

/// One wavelength of a scene in the kernel's terms. It is made once, and each device copies it.
struct KernelScene {
    KernelScene(Scene one_stage, std::shared_ptr<const WalkGrid> walk_grid);

    SceneFeatures features() const;

    /// Whether all deposits go to one sheet, whatever their time. Patterns that are `interleaved` share one.
    bool has_plain_sheet(bool interleaved) const {
        return (interleaved ? layout.gates : layout.volume_sheets()) <= 1 && scene.time.start == 0;
    }

    /// From about two events in a voxel length, photons stay near their source and make few deposits.
    bool mostly_scatters() const { return scattering_share > 0.6; }

    Scene scene;
    TallyLayout layout;
    std::shared_ptr<const WalkGrid> grid;
    KernelLight light;  ///< with all of its params and tables set
    ImportanceMap map;  ///< empty in a plain run
    std::vector<kernel::Optics> media;
    std::vector<kernel::DetectorParams> detectors;
    /// The share of steps that are scattering events where the light enters: a first guess for the schedule.
    double scattering_share = 0.5;
    bool beam_hits = false;     ///< the middle ray of the first source meets the tissue
    bool detects_much = false;  ///< by a rough guess, a fifth of the photons or more are detected
};

}  // namespace mcsim

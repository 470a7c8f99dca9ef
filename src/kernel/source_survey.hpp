#pragma once

#include <vector>

#include "kernel/light.hpp"

namespace mcsim {

/// Where one source's light goes, from a sample drawn with the kernel's own launch code.
struct SourceSurvey {
    bool emits = false;        ///< false if every draw had zero weight
    double hit_share = 0;      ///< of the weight drawn, the part that reaches a non-zero voxel
    double outward_share = 0;  ///< of that part, what starts on the surface and leaves at once
    double buried_share =
        0;  ///< of that part, what starts in tissue or on its surface, whose n is not the outside's
    /// Of that part, what starts nearly at right angles to the source's direction, across a real gap.
    double grazing_share = 0;
    bool flies = false;       ///< some of it covers a distance before it enters
    Vec3 entry{};             ///< the mean point of entry, in grid coordinates
    std::uint32_t label = 0;  ///< of the first voxel entered
};

/// One survey for each of the scene's active sources. The rest of the scene must be valid.
std::vector<SourceSurvey> survey_sources(const Scene& scene);

/// For each of the scene's emitters, the weight that it is expected to draw over the weight that all packets
/// do.
std::vector<double> drawn_shares(const Scene& scene, const KernelLight& light);

}  // namespace mcsim

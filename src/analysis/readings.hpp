#pragma once
// What a camera and isotropic probes read.

#include "analysis/array_builder.hpp"
#include "analysis/tally_view.hpp"
#include "scene/probes.hpp"

namespace mcsim {

/// Over all gates.
struct Reading {
    std::uint32_t emitter_number = 0;  ///< by which users know it
    std::size_t probe = 0;
    Estimate
        value;  ///< for each unit of light entered: a probe's fluence in 1/mm^2, or all that a camera takes
    double dose = 0;  ///< what turns a probe's value into the unit of /dose/fluence
};

/// /camera/...; gives a reading for each emitter.
std::vector<Reading> add_images(const TallyView& view, ArrayBuilder& arrays);

/// In 1/mm^2, times the weight that entered.
Batches probed_fluence(const TallyView& view, std::span<const ProbedVoxel> voxels, std::size_t emitter,
                       std::size_t gate);

/// /probes/...; gives a reading for each emitter and probe.
std::vector<Reading> add_probes(const TallyView& view, ArrayBuilder& arrays);

/// The light in each pixel of an emitter's image, over all gates.
std::vector<Batches> pixel_sums(const TallyView& view, std::size_t emitter);

}  // namespace mcsim

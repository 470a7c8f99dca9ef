#include "engine/kernel_form.hpp"

#include <algorithm>

namespace mcsim {
namespace {

bool is_recent_nvidia(const DeviceInfo& device) {
    return device.ptx_capability >= 50;
}

bool gains_from_interleaving(const KernelScene& scene, const DeviceInfo& device) {
    constexpr std::size_t most_patterns = 2048;  // for which a pool's division is exact
    const std::size_t patterns = scene.light.pattern_scales.size();
    return is_recent_nvidia(device) && device.long_atomics && patterns > 1 && patterns <= most_patterns &&
           scene.layout.quantities == 1 && !scene.scene.bins && scene.grid->optics.empty();
}

/// Short of interleaving, long words are faster unless the light spreads over more of them than the cache
/// holds; then bricks are.
bool suits_bricks(const KernelScene& scene, const DeviceInfo& device) {
    const TallyLayout& layout = scene.layout;
    const bool compact = layout.sheet_cells * layout.volume_sheets() * sizeof(std::uint64_t) <= cache_bytes ||
                         scene.mostly_scatters();
    return !scene.grid->optics.empty() || (!device.is_cpu() && layout.quantities > 0 && !scene.scene.bins &&
                                           (!compact || !device.long_atomics));
}

std::uint32_t deposits_to_gather(const KernelScene& scene, const DeviceInfo& device) {
    if (!device.takes_ptx || scene.layout.quantities == 0 || !scene.light.pattern_scales.empty()) {
        return 0;
    }
    // Only the A100, H100, B200 and their kin have the local memory for sixteen.
    const int chip = device.ptx_capability;
    return chip == 80 || (chip >= 90 && chip < 110) ? 16 : 8;
}

/// A step with several deposits, a search or an emission is not vectorised, and then lanes only cost.
std::uint32_t lanes_for(const KernelScene& scene, const DeviceInfo& device) {
    const bool one_deposit = scene.layout.quantities <= 1 && scene.light.pattern_scales.empty();
    const bool is_plain = !scene.scene.has_medium_phases() && !scene.scene.excitation;
    return device.is_cpu() && one_deposit && is_plain ? MOST_LANES : 1;
}

/// On a CPU a diary slows the walk by two fifths, and a second pass costs each detected photon over three
/// times its first. A GPU has no registers to spare. A guided photon would have to copy its visits at each
/// split, and each launch of a photon clears one for every medium.
bool suits_one_pass(const KernelScene& scene, const DeviceInfo& device) {
    return device.is_cpu() && scene.detects_much && !scene.scene.is_guided() &&
           scene.light.params.path_columns <= 64;
}

bool has_one_ray(const SceneFeatures& features) {
    return features.source_type == kernel::SOURCE_PENCIL && features.aimed == 0 && features.many_sources == 0;
}

/// NVIDIA's GPUs from Maxwell on, which add in local memory without a lock. Others' were not measured.
bool can_hold_hotspot(const DeviceInfo& device) {
    return is_recent_nvidia(device) && device.local_memory > HOTSPOT_CELLS(false) * sizeof(std::uint32_t) &&
           device.largest_group >= HOTSPOT_GROUP(false);
}

/// A wide beam gains too, and one much wider than the hotspot loses nothing. Guided photons work far from it.
bool gains_from_hotspot(const KernelScene& scene) {
    const bool one_spot =
        scene.beam_hits && scene.light.sources.size() == 1 && scene.light.pattern_scales.empty();
    return one_spot && !scene.scene.is_guided() && !scene.scene.bins && scene.layout.quantities > 0 &&
           scene.layout.volume_sheets() == scene.layout.gates && scene.scene.time.start == 0 &&
           !scene.mostly_scatters() && std::ranges::max(scene.scene.volume->size) <= HOTSPOT_LONGEST_SIDE;
}

/// The small hotspot only relieves the voxels that nearly all light passes through.
bool has_narrow_beam(const KernelScene& scene) {
    const kernel::SourceParams& source = scene.light.sources.front();
    const auto length = [](const kernel::Vector& edge) { return std::hypot(edge.x, edge.y, edge.z); };
    const float width =
        std::max({2 * source.outer_radius, 2 * source.waist, length(source.edge_u), length(source.edge_v)});
    return width <= 0.5F * HOTSPOT_WIDTH(true) && source.glow_voxels <= 64;
}

bool wants_hotspot(const KernelScene& scene, const DeviceInfo& device, bool bricks) {
    return can_hold_hotspot(device) && gains_from_hotspot(scene) && (!bricks || has_narrow_beam(scene));
}

/// More work-items hide more waiting, but each has fewer registers. Gathering and the search among a voxel's
/// surfaces need some more, and yet more with any further state. A small hotspot's groups do not divide 896.
std::size_t work_items_on_gpu(const KernelScene& scene, bool gathers, bool hotspot) {
    const SceneFeatures features = scene.features();
    const bool has_more_state = features.cuts != 0 || features.uneven != 0 || features.guided != 0;
    if (scene.scene.polarised || scene.scene.excitation || (gathers && (has_more_state || hotspot))) {
        return 768;
    }
    return gathers || features.cut_trees != 0 ? 896 : 1024;
}

}  // namespace

KernelForm::KernelForm(const KernelScene& scene, const DeviceInfo& device, bool may_interleave)
    : suits_interleaving(may_interleave && gains_from_interleaving(scene, device)),
      bricks(!suits_interleaving && suits_bricks(scene, device)),
      gathered(bricks ? deposits_to_gather(scene, device) : 0),
      lanes(lanes_for(scene, device)),
      one_pass(suits_one_pass(scene, device)),
      fixed_ray(!device.is_cpu() && has_one_ray(scene.features())),
      work_items_per_unit(
          device.is_cpu() ? 1 : work_items_on_gpu(scene, gathered > 0, wants_hotspot(scene, device, bricks))),
      suits_hotspot(work_items_per_unit % HOTSPOT_GROUP(bricks) == 0 &&
                    wants_hotspot(scene, device, bricks)) {}

}  // namespace mcsim

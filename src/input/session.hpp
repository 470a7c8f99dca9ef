#pragma once

#include "input/json/node.hpp"
#include "scene/scene.hpp"

namespace mcsim {

/// In the order of Format.
inline constexpr std::array<std::string_view, 8> format_keywords{"h5",  "mc2", "nii",  "hdr",
                                                                 "tx3", "ubj", "jnii", "bnii"};

/// The bits of MCX's DebugFlag.
enum DebugFlag : int {
    debug_random = 1,
    debug_trajectories = 2,
    debug_progress = 4,
    debug_only_trajectories = 8
};

/// Session, apart from a replay and the plain options, which must have been read. `needs_photons` is false if
/// a replay sets the count. Returns the DebugFlag.
int read_session(const Node& session, bool needs_photons, Scene& scene);

/// Polarised light forces some columns on, and other light has no Stokes vector. The media must have been
/// read.
void settle_stokes_columns(const Node& session, Scene& scene);

/// Session.Guide. Its default goal depends on the detectors, so those must have been read.
void read_guide(const Node& node, Scene& scene);

void read_time_window(const Node& forward, TimeWindow& time);

}  // namespace mcsim

#pragma once
// The sizes past which a scene is refused.

#include <cstdint>

namespace mcsim::limits {

inline constexpr std::uint64_t photons = std::uint64_t{1} << 60;
inline constexpr std::uint32_t voxels_per_axis = 65'536;
/// With the layer that surrounds the grid: a photon's voxel is a signed 32-bit index.
inline constexpr std::uint64_t padded_voxels = (std::uint64_t{1} << 31) - 1;
inline constexpr std::uint32_t media = 1 << 24;
inline constexpr std::uint64_t triangles = 20'000'000;  ///< of one mesh
/// Of spheres, planes and triangles that pass through one voxel.
inline constexpr std::uint32_t surfaces_per_voxel = 1000;
inline constexpr std::uint32_t labels_per_voxel = 128;
inline constexpr std::uint32_t cuts = 1 << 29;  ///< parts of cut voxels, and their surfaces
/// The longest edge of any voxel over the shortest.
inline constexpr double edge_ratio = 1e4;
inline constexpr std::uint32_t gates = 1 << 20;
inline constexpr std::uint32_t sources = 65'535;
inline constexpr std::uint32_t detectors = 65'535;
inline constexpr std::uint32_t patterns = 4096;
inline constexpr std::uint32_t wavelengths = 4096;
inline constexpr std::uint32_t frequencies = 256;
inline constexpr std::uint32_t rings = 65'536;
inline constexpr std::uint32_t curve_bins = 65'536;
inline constexpr std::uint32_t channels = 1 << 20;
inline constexpr std::uint32_t stages = 1 << 20;
inline constexpr std::uint32_t vertices = 1 << 24;
inline constexpr std::uint32_t delays = 4096;
inline constexpr std::uint32_t pixels_per_side = 2048;
inline constexpr std::uint32_t probes = 4096;
inline constexpr std::uint32_t dose_levels = 1024;
inline constexpr std::uint32_t table_rows = 1 << 20;  ///< of a spectrum or a phase function
inline constexpr std::uint32_t medium_phases = 1024;  ///< media with a phase function of their own
/// A sphere's circumference over the wavelength in its medium.
inline constexpr double least_sphere_size = 1e-4, most_sphere_size = 1000;
inline constexpr double two_term_g = 0.999;
inline constexpr std::uint32_t response_points = 1 << 20;
/// Volumes of more values (voxels x gates x sources or patterns x wavelengths) get standard errors only if
/// memory holds them, and got none in the first release.
inline constexpr std::uint64_t values_with_errors = 1 << 24;
/// Past so many media times sources or patterns, absorption by medium needs the whole volume.
inline constexpr std::uint64_t medium_sums = 1 << 18;
/// mus x voxel size. Beyond it a free path nears the precision of a position.
inline constexpr double scatterings_per_voxel = 1e5;
/// mua x voxel size. Beyond it deposits near the floor of the tally.
inline constexpr double absorption_per_voxel = 1e6;
inline constexpr double refractive_index = 100;
/// The longest flight, in voxel lengths at the vacuum speed of light. Past it a float clock would stall, so a
/// photon expires there even if the window is longer.
inline constexpr double flight_voxels = 1 << 20;
/// The least share of a source's light that must reach the tissue.
inline constexpr double least_hit_share = 1e-4;

}  // namespace mcsim::limits

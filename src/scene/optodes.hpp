#pragma once
// Sources and detectors. Positions and lengths are in voxels, with the volume's corner at (0, 0, 0).

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cl/source/types.h"
#include "scene/vec3.hpp"
#include "scene/volume.hpp"

namespace mcsim {

#define SOURCE_ENUMERATOR(name, constant) name,
#define SOURCE_NAME(name, constant) std::string_view(#name),
enum class SourceType { SOURCE_TYPES(SOURCE_ENUMERATOR) };
inline constexpr std::array source_type_names{SOURCE_TYPES(SOURCE_NAME)};

/// Whether its rays go every way, wherever it points.
inline bool is_undirected(SourceType type) {
    return type == SourceType::diffuser || type == SourceType::glow;
}

/// Whether its position is the middle of its light, and not a corner or an end.
inline bool is_centred(SourceType type) {
    return type <= SourceType::ring;
}

struct Source {
    Vec3 position{};
    Vec3 direction{0, 0, 1};  ///< of unit length
    double weight = 1;        ///< at launch; positive
    double focal_length = 0;  ///< NaN: isotropic; -infinity: Lambertian
    Vec4 param1{};            ///< MCX's Param1 and Param2, whose meaning depends on the type
    Vec4 param2{};
    double numerical_aperture = 0;  ///< above 0: rays fill this aperture about their direction
    std::string name;
    bool is_detector = false;        ///< it stands for one, and is a disk whatever the light's type
    std::optional<SourceType> type;  ///< where it is not the light's
    double strength = 0;             ///< its own power in mW or pulse energy in mJ; 0 if it has none
    double exposure_s = 0;           ///< for how long it has its power; 0 if no source says
    std::uint32_t label = 0;         ///< that glows; 0: all tissue

    /// In mW or mJ.
    double own_dose() const { return strength * (exposure_s > 0 ? exposure_s : 1); }
};

/// All the light of a scene.
struct Light {
    SourceType type =
        SourceType::pencil;  ///< of several types, the one that has the pattern, or else the first
    std::vector<Source> sources;
    /// MCX's Source.ID: 0 sums the sources, -1 keeps them apart, k > 0 runs only source k.
    int selection = 0;
    /// The selection that keeps them apart, and has each detector shine as one more source.
    static constexpr int with_detectors = -2;
    /// Patterns that share each photon's path. The pattern index varies fastest in `pattern`, then x.
    std::uint32_t pattern_count = 1;
    std::vector<float> pattern;
    /// MCX's AngleInverseCDF: launch polar angles over pi.
    std::vector<double> angle_table;
    /// Modulation in Hz. Detectors give amplitude and phase at each; replay uses the first.
    std::vector<double> frequencies;
    /// What the light carries before any loss at entry; 0 if not given. At most one is set. If sources
    /// have their own, it is their sum.
    double power_mw = 0;
    double pulse_energy_mj = 0;
    double wavelength_nm = 0;  ///< in vacuum; 0 if it is not known

    Vec3 stokes{};           ///< Q, U and V over I, of polarised light
    VoxelValues brightness;  ///< of sources that glow

    SourceType type_of(const Source& source) const {
        return source.is_detector ? SourceType::disk : source.type.value_or(type);
    }
    /// The first that is of `type`.
    const Source& leading_source() const {
        return *std::ranges::min_element(sources, {}, [](const Source& one) { return one.type.has_value(); });
    }
    bool has_own_types() const {
        return std::ranges::any_of(sources, [](const Source& one) { return one.type.has_value(); });
    }
    bool has_parallel_rays(const Source& source) const {
        using enum SourceType;
        constexpr std::array spreading{isotropic,   cone, arcsine,  zgaussian,
                                       hyperboloid, line, diffuser, glow};
        return std::ranges::count(spreading, type_of(source)) == 0 && angle_table.empty() &&
               source.numerical_aperture == 0 &&
               (source.focal_length == 0 || source.focal_length == INFINITY) &&
               (type_of(source) != slit || (source.param2[0] == 0 && source.param2[1] == 0));
    }
    bool has_own_strengths() const { return !sources.empty() && sources[0].strength > 0; }
    bool has_dose() const { return power_mw + pulse_energy_mj > 0; }
    /// Whether doses are powers, in mW, rather than energies, in mJ.
    bool has_dose_rate() const { return power_mw > 0 && (sources.empty() || sources[0].exposure_s == 0); }
};

/// Takes photons as they leave the tissue. The first detector that matches gets the photon.
struct Detector {
    enum class Shape { disk, rectangle };

    Shape shape = Shape::disk;
    Vec3 position{};  ///< the centre
    /// Disk: exit points nearer than this to the centre count. Rectangle: those this near its plane.
    double radius = 0;
    Vec3 edge_u{};  ///< a rectangle's two whole edges, at right angles
    Vec3 edge_v{};
    Vec3 direction{};  ///< where it looks, into the tissue; of unit length, or zero if not given
    /// Above 0 (a fibre): only light with n_outside sin(angle to its axis) up to this counts.
    double numerical_aperture = 0;
    std::string name;
    double inner_radius =
        0;  ///< above 0 (an annulus): exit points nearer than this to the centre do not count
    double focal_length = 0;  ///< as a source's, for when it shines
    int number = 0;           ///< by which users know it, if its scene has only some of the input's detectors

    /// To its centre, or from within an annulus's hole to the middle of its band.
    double distance_from(const Vec3& point) const {
        const double distance = norm(position - point);
        return distance < inner_radius ? (inner_radius + radius) / 2 : distance;
    }
};

/// MCX's adjoint source.
inline Source shining(const Detector& detector) {
    return {.position = detector.position,
            .direction = detector.direction,
            .focal_length = detector.focal_length,
            .param1 = {detector.radius, detector.inner_radius},
            .name = detector.name,
            .is_detector = true};
}

/// A distant, telecentric camera.
struct Camera {
    std::uint32_t columns = 0, rows = 0;  ///< 0: there is none
    Vec3 position{};                      ///< any point behind the middle of the image
    Vec3 direction{}, up{};               ///< where it looks, and across that; of unit length
    double width = 0, height = 0;
    double numerical_aperture = 0;

    std::size_t pixels() const { return std::size_t{columns} * rows; }
};

/// A ball within the tissue, which reads its mean fluence and does not disturb it.
struct IsotropicProbe {
    Vec3 position{};
    double radius = 0;
    std::string name;
};

/// Rings about the first source's axis, which collect the light that leaves back towards the source.
struct ReflectanceRings {
    std::uint32_t count = 0;  ///< 0: none
    double width = 1;
    double numerical_aperture = 0;  ///< as a detector's, about the source's axis
};

}  // namespace mcsim

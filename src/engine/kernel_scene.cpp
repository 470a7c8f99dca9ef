#include "engine/kernel_scene.hpp"

#include <algorithm>
#include <numbers>

#include "base/text.hpp"

namespace mcsim {
namespace {

/// The cosine of the widest angle that an aperture accepts; below -1 where there is none.
float least_cosine(double numerical_aperture, double n) {
    const double sine = std::min(numerical_aperture / n, 1.0);
    return numerical_aperture > 0 ? static_cast<float>(std::sqrt(1 - sine * sine)) : -2.0F;
}

kernel::DetectorParams detector_params(const Detector& detector, double outside_n) {
    const auto inverse_half = [](const Vec3& edge) {
        return to_kernel(edge * (2 / std::max(dot(edge, edge), 1e-30)));
    };
    return {.position = to_kernel(detector.position),
            .radius_squared = static_cast<float>(detector.radius * detector.radius),
            .across = inverse_half(detector.edge_u),
            .up = inverse_half(detector.edge_v),
            .normal = to_kernel(unit(cross(detector.edge_u, detector.edge_v))),
            .rectangle = detector.shape == Detector::Shape::rectangle ? 1U : 0U,
            .axis = to_kernel(detector.direction * -1),
            .least_cosine = least_cosine(detector.numerical_aperture, outside_n)};
}

kernel::uint face_rule(Face face, bool fresnel) {
    switch (face) {
        case Face::mirror:
            return kernel::FACE_MIRROR;
        case Face::cyclic:
            return kernel::FACE_CYCLIC;
        default:
            return face == Face::fresnel || (face == Face::follow && fresnel) ? kernel::FACE_FRESNEL
                                                                              : kernel::FACE_OPEN;
    }
}

void set_boundaries(const Scene& scene, kernel::SceneParams& params) {
    const Boundaries& boundaries = scene.boundaries;
    params.outside_n = static_cast<float>(scene.media[0].n);
    params.fresnel = boundaries.fresnel ? 1 : 0;
    params.specular = boundaries.specular ? 1 : 0;
    for (std::size_t face = 0; face < 6; ++face) {
        params.face_rules |= face_rule(boundaries.faces[face], boundaries.fresnel) << 2 * face;
        params.detecting_faces |= (boundaries.detecting[face] ? 1U : 0U) << face;
    }
}

void set_times(const Scene& scene, const TallyLayout& layout, KernelLight& light) {
    kernel::SceneParams& params = light.params;
    const double per_second = light_speed_mm_per_s / scene.voxel_mm;
    params.gates = layout.gates;
    params.curve_bins = layout.curve_bins;
    params.window_start = static_cast<float>(scene.time.start * per_second);
    params.time_limit = static_cast<float>(std::min(scene.time.end(), scene.longest_flight()) * per_second);
    params.gates_per_time = static_cast<float>(1 / (scene.time.step * per_second));
    params.bins_per_time =
        static_cast<float>(layout.curve_bins / (scene.time.step * layout.gates * per_second));
    params.frequency_table = light.tables.size();
    params.frequencies = layout.frequencies;
    for (const double hertz : scene.light.frequencies) {
        light.tables.push_back(static_cast<float>(hertz / per_second));
    }
}

void set_scattering(const Scene& scene, KernelLight& light) {
    light.params.isotropic_after = std::min<std::uint64_t>(scene.isotropic_after, UINT32_MAX);
    // A threshold above the launch weight would only add noise, and let weights pass the kernel's bound
    // of 10.
    light.params.roulette_weight =
        static_cast<float>(std::min(scene.roulette_weight / light.weight_scale, 1.0));
    if (!scene.phase_table.empty()) {
        light.params.phase_table = light.tables.size();
        light.params.phases = scene.phase_table.size() + 2;
        light.tables.push_back(-1);
        light.tables.insert(light.tables.end(), scene.phase_table.begin(), scene.phase_table.end());
        light.tables.push_back(1);
    }
}

void set_counters(const Scene& scene, const TallyLayout& layout, const BeamAxis& beam,
                  kernel::SceneParams& params) {
    params.detectors = scene.detectors.size();
    params.receivers = layout.receivers;
    params.path_columns = layout.path_columns;
    params.ring_centre = to_kernel(beam.entry);
    params.ring_face = beam.near_face();
    params.rings = layout.rings;
    params.rings_per_length = static_cast<float>(1 / scene.rings.width);
    params.ring_least_cosine = least_cosine(scene.rings.numerical_aperture, scene.media[0].n);
    params.channel_counters = TallyLayout::channel_counter(0);
    params.ring_counters = layout.ring_counter(0);
    params.receiver_counters = layout.receiver_counter(0, 0);
    params.receiver_stride = layout.receiver_stride();
    params.counters = layout.counters();
    params.first_moment = layout.moments[0];
    params.second_moment = layout.moments[1];
}

}  // namespace

KernelScene::KernelScene(Scene one_wavelength, std::shared_ptr<const WalkGrid> walk_grid)
    : scene(std::move(one_wavelength)),
      layout(scene),
      grid(std::move(walk_grid)),
      light(kernel_light(scene)) {
    for (const Medium& medium : scene.media) {
        media.push_back(kernel_optics(medium.mua, medium.mus, medium.g, medium.n, scene.voxel_mm));
    }
    for (const Detector& detector : scene.detectors) {
        detectors.push_back(detector_params(detector, scene.media[0].n));
    }
    const BeamAxis beam = beam_axis(scene, scene.active_sources().front());
    light.params.brick_stride_y = (light.params.size_x + 3) / 2 * 8;
    light.params.brick_stride_z = (light.params.size_y + 3) / 2 * light.params.brick_stride_y;
    set_boundaries(scene, light.params);
    set_times(scene, layout, light);
    set_scattering(scene, light);
    set_counters(scene, layout, beam, light.params);
    if (beam.hits) {
        constexpr double faces_per_length = 1.5;  // for isotropic light
        const double mus = scene.optics_at(beam.voxel).mus * scene.voxel_mm;
        scattering_share = mus / (mus + faces_per_length);
    }
}

std::string KernelScene::feature_options() const {
    const kernel::SceneParams& params = light.params;
    const auto aimed = [](const kernel::SourceParams& s) {
        return s.aim != kernel::AIM_NONE || s.aperture_sine > 0;
    };
    const auto built = [](const kernel::DetectorParams& d) {
        return d.rectangle != 0 || d.least_cosine > -1;
    };
    const std::initializer_list<std::pair<const char*, bool>> features{
        {"AIMED", std::ranges::any_of(light.sources, aimed)},
        {"MANY_SOURCES", params.sources > 1},
        {"SOURCES_APART", params.sources > 1 && params.channels > 1},
        {"PATTERN_FACTORS", !light.pattern_scales.empty()},
        {"REPLAY", scene.replay != nullptr},
        {"FLAT", params.flat_axis >= 0},
        {"VOXEL_OPTICS", !grid->optics.empty()},
        {"MIXED_LABELS", !grid->mix.empty()},
        {"PHASE_TABLE", params.phases > 0},
        {"ISOTROPIC_LATER", params.isotropic_after > 0},
        {"ROULETTE", params.roulette_weight > 0},
        {"VOLUME", layout.quantities > 0},
        {"SHEETS", layout.volume_sheets() > 1 || scene.time.start > 0},
        {"LENGTH_SHEETS", layout.has_length},
        {"DETECTS", layout.receivers > 0},
        {"BUILT_DETECTORS", std::ranges::any_of(detectors, built)},
        {"RINGS", layout.rings > 0},
        {"SENSITIVITIES", layout.moment_count > 0},
        {"TRAJECTORIES", scene.recording.trajectories},
    };
    std::string options = concat("-DCODE=", grid->code_type(), " -DSOURCE_TYPE=", params.source_type);
    for (const auto& [name, used] : features) {
        options += concat(" -D", name, "=", used ? 1 : 0);
    }
    return options;
}

}  // namespace mcsim

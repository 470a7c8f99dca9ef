#include "engine/kernel_scene.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <numbers>

#include "base/text.hpp"
#include "engine/brick_grid.hpp"
#include "engine/detector_filter.hpp"
#include "kernel/tables.hpp"
#include "scene/camera.hpp"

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
            .inner_radius_squared = static_cast<float>(detector.inner_radius * detector.inner_radius),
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
    const double per_second = scene.grid.time_per_second();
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
    // of 10. The guide's window takes its place.
    light.params.roulette_weight =
        scene.is_guided() ? 0 : static_cast<float>(std::min(scene.roulette_weight / light.weight_scale, 1.0));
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
    params.ring_centre = to_kernel(beam.entry);
    params.ring_face = beam.near_face();
    params.rings = layout.rings;
    params.rings_per_length = static_cast<float>(1 / scene.rings.width);
    params.ring_least_cosine = least_cosine(scene.rings.numerical_aperture, scene.media[0].n);
    params.emitter_counters = TallyLayout::emitter_counter(0);
    params.ring_counters = layout.ring_counter(0);
    params.receiver_counters = layout.receiver_counter(0, 0);
    params.receiver_stride = layout.receiver_stride();
    params.medium_counters = layout.medium_counter(0, 0);
    params.emission_counter = layout.emission_counter();
    params.counters = layout.counters();
    params.first_moment = layout.moments[0];
    params.second_moment = layout.moments[1];
}

void set_path_columns(const std::vector<std::uint32_t>& labels, KernelLight& light) {
    kernel::SceneParams& params = light.params;
    params.path_columns = labels.size();
    params.label_columns = light.tables.size();
    params.column_labels = params.label_columns + params.labels;
    light.tables.resize(params.column_labels + labels.size());
    for (kernel::uint column = 0; column < labels.size(); ++column) {
        light.tables[params.label_columns + labels[column]] = std::bit_cast<float>(column);
        light.tables[params.column_labels + column] = std::bit_cast<float>(labels[column]);
    }
}

void set_correlation(const Scene& scene, const std::vector<std::uint32_t>& labels, KernelLight& light) {
    light.params.delay_table = light.tables.size();
    light.params.delays = scene.delays.size();
    light.tables.insert(light.tables.end(), scene.delays.begin(), scene.delays.end());
    for (std::size_t column = 0; column < labels.size(); ++column) {
        const Medium& medium = scene.media[labels[column]];
        const double per_mm = 2 * std::numbers::pi * medium.n / (scene.light.wavelength_nm * 1e-6);
        light.tables.push_back(static_cast<float>(2 * per_mm * per_mm * medium.flow));
    }
}

/// The rows of the kernel's `media`.
std::vector<Medium> medium_rows(const Scene& scene) {
    std::vector<Medium> rows = scene.media;
    if (scene.excitation) {
        rows.insert(rows.end(), scene.excitation->media.begin(), scene.excitation->media.end());
    }
    return rows;
}

void set_medium_phases(const std::vector<Medium>& rows, KernelLight& light) {
    light.params.medium_phases = light.tables.size();
    light.tables.resize(light.tables.size() + rows.size());
    std::map<const PhaseFunction*, kernel::uint> starts{{nullptr, 0}};
    for (std::size_t row = 0; row < rows.size(); ++row) {
        const auto [start, is_new] = starts.try_emplace(rows[row].phase.get(), light.tables.size());
        if (is_new) {
            append_phase_table(*rows[row].phase, light.tables);
        }
        light.tables[light.params.medium_phases + row] = std::bit_cast<float>(start->second);
    }
}

void set_fluorophores(const Scene& scene, const std::vector<Medium>& rows, const PaddedGrid& grid,
                      KernelLight& light) {
    light.params.fluorophores = light.tables.size();
    const std::size_t labels = scene.media.size();
    for (std::size_t row = 0; row < rows.size(); ++row) {
        const Fluorophore dye = rows[row].fluorophore.value_or(Fluorophore());
        std::array<double, kernel::FLUOROPHORE_NUMBERS> numbers{};
        numbers[kernel::FLUOROPHORE_MUA] = scene.grid.per_voxel(dye.mua);
        numbers[kernel::FLUOROPHORE_EMISSION] =
            row < labels ? 0 : scene.grid.per_voxel(scene.emission_coefficient(row - labels));
        numbers[kernel::FLUOROPHORE_LIFETIME] = dye.lifetime * scene.grid.time_per_second();
        light.tables.insert(light.tables.end(), numbers.begin(), numbers.end());
    }
    if (!scene.concentration) {
        return;
    }
    const Volume& volume = *scene.volume;
    light.params.concentrations = light.tables.size();
    light.tables.resize(light.tables.size() + grid.cells);
    for (std::size_t first = 0; first < volume.voxels(); first += volume.size[0]) {
        const std::array at = volume.coordinates(first);
        std::copy_n(&(*scene.concentration)[first], volume.size[0],
                    &light.tables[light.params.concentrations + grid.index(0, at[1], at[2])]);
    }
}

kernel::CameraParams camera_params(const Scene& scene, const TallyLayout& layout) {
    const Camera& camera = scene.camera;
    return {.centre = to_kernel(camera.position),
            .across = to_kernel(camera_right(scene) * (camera.columns / camera.width)),
            .down = to_kernel(camera.up * -(camera.rows / camera.height)),
            .axis = to_kernel(camera.direction * -1),
            .least_cosine = least_cosine(camera.numerical_aperture, scene.media[0].n),
            .clearance = static_cast<float>(camera_clearance(scene)),
            .columns = camera.columns,
            .rows = camera.rows,
            .counters = static_cast<kernel::uint>(layout.image_counter(0, 0))};
}

void set_slices(const Scene& scene, KernelLight& light) {
    for (int axis = 0; scene.grid.is_uneven() && axis < 3; ++axis) {
        light.params.slice_tables[axis] = light.tables.size();
        for (std::int64_t slice = -1; slice <= scene.volume->size[axis]; ++slice) {
            light.tables.push_back(static_cast<float>(scene.grid.position(axis, static_cast<double>(slice))));
            light.tables.push_back(static_cast<float>(1 / scene.grid.thickness(axis, slice)));
        }
    }
}

/// The hotspot (cl/forms/hotspot.cl) is centred across the beam, and starts where the tissue does.
void place_hotspot(const Volume& volume, const PaddedGrid& grid, const BeamAxis& beam, bool is_small,
                   kernel::SceneParams& params) {
    const std::size_t size = is_small ? 1 : 0;
    std::array behind = volume.coordinates(beam.voxel);
    const std::int64_t backwards = beam.forward ? -1 : 1;
    const auto is_buried = [&](std::array<std::int64_t, 3> at) {
        at[beam.axis] += backwards;
        return volume.label_at(at[0], at[1], at[2]) != 0;
    };
    for (int layer = 0; layer < HOTSPOT_DEPTH(is_small) / 2 && is_buried(behind); ++layer) {
        behind[beam.axis] += backwards;
    }
    const std::array steps{HOTSPOT_STEP_ACROSS, HOTSPOT_STEP_UP, HOTSPOT_STEP_ALONG};
    const std::array strides{std::size_t{1}, grid.stride_y, grid.stride_z};
    for (int side = 0; side < 3; ++side) {
        const int axis = (beam.axis + 1 + side) % 3;
        const std::int64_t before = axis != beam.axis ? HOTSPOT_WIDTH(is_small) / 2
                                    : beam.forward    ? 0
                                                      : HOTSPOT_DEPTH(is_small) - 1;
        const auto first = static_cast<kernel::uint>(behind[axis] + 1 - before);  // may wrap, as places do
        params.hotspot_steps[axis] = steps[side];
        params.hotspot_strides[side] = strides[axis];
        params.hotspot_origin[size] += first * steps[side];
        params.hotspot_voxel[size] += first * strides[axis];
    }
}

/// Most light leaves within a few transport lengths of where it enters, and all that is not absorbed leaves
/// somewhere.
bool has_wide_receiver_near(const Scene& scene, const BeamAxis& beam) {
    const auto optics = scene.optics_at(beam.voxel, beam.label);
    const double transport_length = 1 / scene.grid.per_voxel(optics.mus * (1 - optics.g) + optics.mua);
    const auto covers_entry = [&](const Detector& detector) {
        const double reach = detector.shape == Detector::Shape::disk
                                 ? detector.radius
                                 : std::min(norm(detector.edge_u), norm(detector.edge_v)) / 2;
        return detector.numerical_aperture == 0 && detector.inner_radius < 2 * transport_length &&
               reach > norm(detector.position - beam.entry) + 2 * transport_length;
    };
    const auto& size = scene.volume->size;
    const Vec3 extent = scene.grid.position(Vec3{1.0 * size[0], 1.0 * size[1], 1.0 * size[2]});
    for (std::size_t face = 0; face < 6; ++face) {
        const double depth = face < 3 ? beam.entry[face] : extent[face - 3] - beam.entry[face - 3];
        if (scene.boundaries.detecting[face] && depth < 4 * transport_length) {
            return true;
        }
    }
    return std::ranges::any_of(scene.detectors, covers_entry) ||
           std::ranges::all_of(scene.boundaries.detecting, std::identity());
}

}  // namespace

KernelScene::KernelScene(Scene one_stage, std::shared_ptr<const WalkGrid> walk_grid)
    : scene(std::move(one_stage)),
      layout(scene),
      grid(std::move(walk_grid)),
      light(kernel_light(scene)),
      map(scene.is_guided() ? ImportanceMap(scene) : ImportanceMap()) {
    light.params.map = map.params;
    const std::vector<Medium> rows = medium_rows(scene);
    for (const Medium& medium : rows) {
        media.push_back(kernel_optics(medium.mua, medium.mus, medium.g, medium.n, scene.grid));
    }
    for (const Detector& detector : scene.detectors) {
        detectors.push_back(detector_params(detector, scene.media[0].n));
    }
    const BeamAxis beam = beam_axis(scene, scene.active_sources().front());
    const BrickGrid bricks(*scene.volume);
    light.params.brick_stride_y = static_cast<int>(bricks.stride_y);
    light.params.brick_stride_z = static_cast<int>(bricks.stride_z);
    light.params.brick_cells = bricks.cells;
    light.params.voxel_g = grid->shared_optics.g;
    light.params.voxel_n = grid->shared_optics.n;
    light.params.per_patterns = UINT32_MAX / light.params.patterns + 1;
    for (const bool is_small : {false, true}) {
        place_hotspot(*scene.volume, layout.grid, beam, is_small, light.params);
    }
    set_boundaries(scene, light.params);
    set_slices(scene, light);
    set_times(scene, layout, light);
    set_scattering(scene, light);
    set_counters(scene, layout, beam, light.params);
    set_path_columns(grid->column_labels, light);
    if (layout.receivers > 0) {
        light.params.detector_filter = light.tables.size();
        std::ranges::transform(detector_filter(scene), std::back_inserter(light.tables),
                               [](std::uint32_t word) { return std::bit_cast<float>(word); });
    }
    if (scene.has_medium_phases()) {
        set_medium_phases(rows, light);
    }
    if (scene.fluoresces) {
        set_fluorophores(scene, rows, layout.grid, light);
    }
    if (layout.pixels > 0) {
        light.params.camera = camera_params(scene, layout);
    }
    if (layout.delays > 0) {
        set_correlation(scene, grid->column_labels, light);
    }
    if (beam.hits) {
        const Vec3 per_size =
            quotient({1, 1, 1}, scene.grid.voxel_size(scene.volume->coordinates(beam.voxel)));
        const double faces_per_length = dot(per_size, {0.5, 0.5, 0.5});  // for isotropic light
        const double mus = scene.grid.per_voxel(scene.optics_at(beam.voxel, beam.label).mus);
        scattering_share = mus / (mus + faces_per_length);
        beam_hits = true;
        detects_much = layout.receivers > 0 && has_wide_receiver_near(scene, beam);
    }
}

SceneFeatures KernelScene::features() const {
    const kernel::SceneParams& params = light.params;
    const auto aimed = [](const kernel::SourceParams& s) {
        return s.aim != kernel::AIM_NONE || s.aperture_sine > 0;
    };
    const auto built = [](const kernel::DetectorParams& d) {
        return d.rectangle != 0 || d.least_cosine > -1 || d.inner_radius_squared > 0;
    };
    constexpr float dense_free_path = 1e-3F * std::numbers::ln2_v<float>;  // 1,000 events in a voxel length
    const float free_path = grid->optics.empty() ? std::ranges::min(std::span(media).subspan(1), {},
                                                                    &kernel::Optics::median_free_path)
                                                       .median_free_path
                                                 : grid->shortest_free_path;
    return {.source_type = params.source_type,
            .aimed = std::ranges::any_of(light.sources, aimed),
            .many_sources = params.sources > 1,
            .sources_apart = params.sources > 1 && params.emitters > 1,
            .pattern_factors = !light.pattern_scales.empty(),
            .replay = scene.replay != nullptr,
            .flat = params.flat_axis >= 0,
            .cyclic = std::ranges::count(scene.boundaries.faces, Face::cyclic) > 0,
            .code_bytes = grid->code_bytes(),
            .voxel_optics = grid->optics_per_voxel,
            .mixed_labels = !grid->mix.empty(),
            .cuts = scene.volume->cuts != nullptr,
            .cut_trees = scene.volume->cuts && !scene.volume->cuts->nodes.empty(),
            .uneven = scene.grid.is_uneven(),
            .dense_media = (free_path < dense_free_path * scene.grid.longest_edge()),
            .phase_table = params.phases > 0,
            .medium_phases = scene.has_medium_phases(),
            .polarised = scene.polarised,
            .fluorescent = scene.excitation != nullptr,
            .concentrations = scene.concentration != nullptr,
            .isotropic_later = params.isotropic_after > 0,
            .roulette = params.roulette_weight > 0,
            .guided = scene.is_guided(),
            .timed_map = map.params.slices > 1,
            .volume = layout.quantities > 0,
            .length_sheets = layout.has_length,
            .absorbed_sheets = layout.has_absorbed,
            .complex_sheets = layout.has_complex,
            .binned = scene.bins != nullptr,
            .medium_sums = layout.has_medium_sums,
            .detects = layout.receivers > 0,
            .built_detectors = std::ranges::any_of(detectors, built),
            .time_squares = layout.time_squares > 0,
            .correlation = layout.delays > 0,
            .rings = layout.rings > 0,
            .camera = layout.pixels > 0,
            .sensitivities = layout.moment_count > 0,
            .trajectories = scene.recording.trajectories};
}

}  // namespace mcsim

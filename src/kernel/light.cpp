#include "kernel/light.hpp"

#include <algorithm>
#include <complex>
#include <map>
#include <numbers>

#include "kernel/host_physics.hpp"
#include "kernel/padded_grid.hpp"
#include "kernel/tables.hpp"
#include "scene/glow.hpp"
#include "scene/surface.hpp"

namespace mcsim {
namespace {

using std::numbers::pi;

bool is_parallelogram(SourceType type) {
    return type >= SourceType::planar && type <= SourceType::pencilarray && type != SourceType::pattern3d;
}

Vec3 second_edge(SourceType type, const Source& source) {
    if (type == SourceType::fourierx || type == SourceType::fourierx2d) {
        return cross(source.direction, unit(xyz(source.param1))) * source.param1[3];
    }
    return xyz(source.param2);
}

Vec3 centre_of(SourceType type, const Source& source) {
    if (is_parallelogram(type)) {
        return source.position + (xyz(source.param1) + second_edge(type, source)) * 0.5;
    }
    const bool extended = type == SourceType::line || type == SourceType::slit ||
                          type == SourceType::pattern3d || type == SourceType::diffuser;
    return extended ? source.position + xyz(source.param1) * 0.5 : source.position;
}

std::pair<Vec3, Vec3> source_frame(SourceType type, const Source& source) {
    const Vec3 line = unit(xyz(source.param1));
    if (type == SourceType::slit) {
        return {unit(cross(line, source.direction)), line};
    }
    if (type == SourceType::diffuser) {
        return beam_frame(line);
    }
    if (type == SourceType::line) {
        const Vec3 normal = source.direction - line * dot(line, source.direction);
        return norm(normal) > 1e-9 ? std::pair(unit(normal), cross(line, unit(normal))) : beam_frame(line);
    }
    return beam_frame(source.direction);
}

kernel::uint aim_of(const Light& light, const Source& source) {
    const SourceType type = light.type_of(source);
    const double focal_length = source.focal_length;
    const bool focusable =
        type == SourceType::pencil || (type >= SourceType::gaussian && type != SourceType::hyperboloid &&
                                       type != SourceType::line && !is_undirected(type));
    if (!light.angle_table.empty() && !source.is_detector && !is_undirected(type)) {
        return kernel::AIM_TABLE;
    }
    if (!focusable || focal_length == 0 || focal_length == INFINITY) {
        return kernel::AIM_NONE;
    }
    if (!std::isfinite(focal_length)) {
        return std::isnan(focal_length) ? kernel::AIM_ISOTROPIC : kernel::AIM_LAMBERTIAN;
    }
    return focal_length > 0 ? kernel::AIM_AT_FOCUS : kernel::AIM_FROM_FOCUS;
}

/// The sine of a fibre's widest ray, in the medium where the kernel takes its direction to hold.
double aperture_sine(const Scene& scene, const Source& source) {
    if (source.numerical_aperture <= 0) {
        return 0;
    }
    const BeamAxis beam = beam_axis(scene, source);
    const bool refracted_later = beam.starts_outside && scene.boundaries.specular;
    const double n =
        beam.hits && !refracted_later ? scene.optics_at(beam.voxel, beam.label).n : scene.media[0].n;
    return std::min(source.numerical_aperture / n, 1.0);
}

/// Gives MCX's Param1 and Param2 the names that they have for this type.
void set_shape(SourceType type, const Source& source, kernel::SourceParams& params) {
    const Vec4& first = source.param1;
    const Vec4& second = source.param2;
    const auto fraction = [](double value) { return value - std::floor(value); };
    switch (type) {
        case SourceType::cone:
            params.half_angle = first[0];
            params.versine = 2 * std::pow(std::sin(first[0] / 2), 2);
            params.uniform_in_angle = static_cast<float>(first[1]) > 0;
            break;
        case SourceType::zgaussian:
            params.spread = first[0];
            break;
        case SourceType::gaussian: {
            // With a wavelength, Param1 gives the waist at the focus, and the beam is wider at the source.
            const double waist = first[0];
            const bool widened = waist != 0 && first[1] != 0 && std::isfinite(source.focal_length);
            const double ranges = widened ? source.focal_length * first[1] / (pi * waist * waist) : 0;
            params.waist = waist * std::sqrt(1 + std::pow(ranges, 2));
            break;
        }
        case SourceType::hyperboloid:
            params.waist = first[0];
            params.waist_distance = first[1];
            params.rayleigh_range = first[2];
            break;
        case SourceType::disk:
        case SourceType::ring: {
            const bool whole = first[2] <= 0 && first[3] <= 0;
            params.outer_radius = first[0];
            params.inner_radius = first[1];
            params.first_angle = whole ? 0 : first[2];
            params.last_angle = whole ? 2 * pi : first[3];
            break;
        }
        case SourceType::pattern:
            params.columns = first[3];
            params.rows = second[3];
            break;
        case SourceType::pattern3d:
            params.columns = first[0];
            params.rows = first[1];
            break;
        case SourceType::fourier:
            params.frequency_u = std::floor(first[3]);
            params.frequency_v = std::floor(second[3]);
            params.phase = fraction(first[3]);
            params.unmodulated = fraction(second[3]);
            break;
        case SourceType::fourierx:
        case SourceType::fourierx2d:
            params.frequency_u = second[0];
            params.frequency_v = second[1];
            params.phase = second[2];
            (type == SourceType::fourierx ? params.unmodulated : params.phase_v) = second[3];
            break;
        case SourceType::pencilarray:
            params.columns = std::max(first[3], 1.0);
            params.rows = std::max(second[3], 1.0);
            params.edge_u = to_kernel(xyz(first) * (1 / std::max(std::floor(first[3]) - 1, 1.0)));
            params.edge_v = to_kernel(xyz(second) * (1 / std::max(std::floor(second[3]) - 1, 1.0)));
            break;
        case SourceType::line:
            params.half_angle = second[0] <= 0 ? pi : second[0];
            break;
        case SourceType::slit:
            params.spread = second[0];
            params.spread_up = second[1];
            break;
        case SourceType::diffuser:
            params.outer_radius = second[0];
            break;
        default:
            break;
    }
}

kernel::SourceParams source_params(const Scene& scene, const Source& source, double heaviest) {
    const SourceType type = scene.light.type_of(source);
    const auto [across, up] = source_frame(type, source);
    const double focal_length = std::isfinite(source.focal_length) ? source.focal_length : 0;
    kernel::SourceParams params{.position = to_kernel(source.position),
                                .direction = to_kernel(source.direction),
                                .across = to_kernel(across),
                                .up = to_kernel(up),
                                .edge_u = to_kernel(xyz(source.param1)),
                                .edge_v = to_kernel(second_edge(type, source)),
                                .weight = static_cast<float>(source.weight / heaviest),
                                .aim = aim_of(scene.light, source),
                                .focus = to_kernel(centre_of(type, source) + source.direction * focal_length),
                                .focal_length = static_cast<float>(focal_length),
                                .aperture_sine = static_cast<float>(aperture_sine(scene, source)),
                                .type = static_cast<kernel::uint>(type)};
    set_shape(type, source, params);
    if (type == SourceType::diffuser && scene.volume->cuts) {
        // Light starts just within it, and so meets the wall of a catheter that has the same radius.
        params.outer_radius -= std::min<float>(contact_gap(scene.grid), params.outer_radius / 10);
    }
    return params;
}

/// One pattern sets the packet's weight, and only its sign is a factor. Several share a packet of weight 1.
void add_pattern(const Light& light, KernelLight& packed) {
    const std::size_t count = light.pattern_count;
    const std::size_t pixels = light.pattern.size() / count;
    std::vector<double> peaks(count, 1e-300);
    for (std::size_t i = 0; i < light.pattern.size(); ++i) {
        peaks[i % count] = std::max<double>(peaks[i % count], std::abs(light.pattern[i]));
    }
    packed.params.lit_pixels = packed.tables.size();
    for (kernel::uint pixel = 0; pixel < pixels; ++pixel) {
        // An all-dark pattern keeps its last pixel, and validation refuses it.
        if (count > 1 || light.pattern[pixel] != 0 || (pixel + 1 == pixels && packed.params.lit_count == 0)) {
            packed.tables.push_back(kernel::as_float(pixel));
            ++packed.params.lit_count;
        }
    }
    packed.params.pixel_weights = packed.tables.size();
    for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
        packed.tables.push_back(count > 1 ? 1.0F
                                          : static_cast<float>(std::abs(light.pattern[pixel]) / peaks[0]));
    }
    packed.weight_scale *= count > 1 ? 1 : peaks[0];
    if (count == 1 && std::ranges::none_of(light.pattern, [](float value) { return value < 0; })) {
        return;
    }
    packed.pattern_scales = count > 1 ? peaks : std::vector{1.0};
    packed.params.pixel_factors = packed.tables.size();
    for (std::size_t i = 0; i < light.pattern.size(); ++i) {
        const float value = light.pattern[i];
        packed.tables.push_back(count > 1 ? static_cast<float>(value / peaks[i % count])
                                          : std::copysign(1.0F, value));
    }
}

void add_glow(const GlowingVoxels& glow, std::uint32_t label, kernel::SourceParams& params,
              std::vector<float>& tables) {
    params.glow_table = tables.size();
    params.glow_voxels = glow.voxels.size();
    params.glow_label = label;
    append_bounds(glow.lights, tables);
    std::ranges::transform(glow.voxels, std::back_inserter(tables), kernel::as_float);
}

/// The mean of exp(2 pi i (frequency u + phase)) for u from 0 to 1.
std::complex<double> mean_wave(double frequency, double phase) {
    return std::polar(1.0, pi * (frequency + 2 * phase)) *
           (frequency == 0 ? 1 : std::sin(pi * frequency) / (pi * frequency));
}

/// Over the source's own weight.
double mean_ray_weight(const KernelLight& light, const kernel::SourceParams& source) {
    const std::complex along_u = mean_wave(source.frequency_u, source.phase);
    const std::complex along_v = mean_wave(source.frequency_v, source.phase_v);
    switch (static_cast<SourceType>(source.type)) {
        case SourceType::fourier:
        case SourceType::fourierx:
            return 0.5 + 0.5 * (1 - source.unmodulated) * (along_u * along_v).real();
        case SourceType::fourierx2d:
            return 0.5 + 0.5 * along_u.imag() * along_v.imag();
        case SourceType::pattern:
        case SourceType::pattern3d: {
            double sum = 0;
            for (const float pixel :
                 std::span(light.tables).subspan(light.params.lit_pixels, light.params.lit_count)) {
                sum += light.tables[light.params.pixel_weights + kernel::as_uint(pixel)];
            }
            return sum / light.params.lit_count;
        }
        default:
            return 1;
    }
}

/// Gives the heaviest, which becomes 1.
double set_weights(const std::vector<double>& weights, KernelLight& light) {
    const double heaviest = std::ranges::max(weights);
    for (std::size_t i = 0; i < weights.size(); ++i) {
        light.sources[i].weight = static_cast<float>(weights[i] / heaviest);
    }
    return heaviest;
}

/// Sources are drawn equally often, and a glow keeps only some of its draws. So where they are summed, their
/// weights must give each its share: by its own strength, or else by its part of a volume of brightness.
void add_glows_and_weigh(const Scene& scene, const std::vector<Source>& sources, KernelLight& packed) {
    const Light& light = scene.light;
    std::vector<double> kept_shares(sources.size(), 1);
    std::map<std::size_t, double> glows;  // the light of each
    double sum_of_glows = 0;
    for (std::size_t i = 0; i < sources.size(); ++i) {
        if (light.type_of(sources[i]) == SourceType::glow) {
            const GlowingVoxels glow(*scene.volume, scene.grid, light.brightness, sources[i].label);
            add_glow(glow, sources[i].label, packed.sources[i], packed.tables);
            kept_shares[i] = glow.kept_share;
            sum_of_glows += glows[i] = light.brightness ? glow.light : 1;
        }
    }
    std::vector<double> weights;
    if (scene.emitters() == 1 && light.has_own_strengths()) {
        for (std::size_t i = 0; i < sources.size(); ++i) {
            const double mean = kept_shares[i] * mean_ray_weight(packed, packed.sources[i]);
            weights.push_back(sources[i].own_dose() / std::max(mean, 1e-9));
        }
        set_weights(weights, packed);
    } else if (scene.emitters() == 1 && sources.size() > 1 && sum_of_glows > 0) {
        std::ranges::transform(packed.sources, std::back_inserter(weights), &kernel::SourceParams::weight);
        for (const auto& [i, own] : glows) {
            weights[i] *=
                own * static_cast<double>(glows.size()) / sum_of_glows / std::max(kept_shares[i], 1e-9);
        }
        packed.weight_scale *= set_weights(weights, packed);
    }
}

kernel::SceneParams grid_params(const Scene& scene) {
    const PaddedGrid grid(*scene.volume);
    kernel::SceneParams params{};
    params.size_x = static_cast<int>(scene.volume->size[0]);
    params.size_y = static_cast<int>(scene.volume->size[1]);
    params.size_z = static_cast<int>(scene.volume->size[2]);
    params.stride_y = static_cast<int>(grid.stride_y);
    params.stride_z = static_cast<int>(grid.stride_z);
    params.per_stride_y = UINT64_MAX / grid.stride_y + 1;
    params.per_stride_z = UINT64_MAX / grid.stride_z + 1;
    params.grid_cells = grid.cells;
    params.cells_per_sheet = cells_per_sheet(scene);
    params.flat_axis = scene.volume->flat_axis();
    params.labels = scene.media.size();
    params.first_interior = params.labels + 7;
    if (const auto& cuts = scene.volume->cuts) {
        params.first_interior += cuts->parts.size();
        params.widest_gap = cuts->widest_gap;
        params.split_entry = scene.volume->is_split() ? 1 : 0;
    }
    params.void_clock = scene.timed_void ? static_cast<float>(scene.media[0].n) : 0;
    params.longest_void_path = scene.max_void_path > 0 ? static_cast<float>(scene.max_void_path) : INFINITY;
    return params;
}

}  // namespace

KernelLight kernel_light(const Scene& scene) {
    if (scene.excitation) {
        return kernel_light(scene.at_launch());
    }
    const Light& light = scene.light;
    const std::vector<Source> sources = scene.active_sources();
    KernelLight packed{.params = grid_params(scene)};
    packed.weight_scale = std::ranges::max(sources, {}, &Source::weight).weight;
    for (const Source& source : sources) {
        packed.sources.push_back(source_params(scene, source, packed.weight_scale));
    }
    packed.params.seed = kernel::mix_bits(scene.seed | std::uint64_t{scene.stream} << 32);
    const kernel::uint first_type = packed.sources[0].type;
    const bool is_one_type =
        std::ranges::count(packed.sources, first_type, &kernel::SourceParams::type) == std::ssize(sources);
    packed.params.source_type = is_one_type ? first_type : kernel::uint{kernel::SOURCE_MIXED};
    const kernel::Vector stokes = to_kernel(light.stokes * (1 / std::max(norm(light.stokes), 1.0)));
    packed.params.launch_stokes = {stokes.x, stokes.y, stokes.z};
    packed.params.sources = sources.size();
    packed.params.patterns = light.pattern_count;
    packed.params.emitters = scene.emitters();
    packed.params.angles = light.angle_table.size();
    packed.tables.assign(light.angle_table.begin(), light.angle_table.end());
    if (light.type == SourceType::pattern || light.type == SourceType::pattern3d) {
        add_pattern(light, packed);
    }
    add_glows_and_weigh(scene, sources, packed);
    return packed;
}

BeamAxis beam_axis(const Scene& scene, const Source& source) {
    const KernelLight unlit{.params = grid_params(scene)};
    const kernel::World world = kernel::world_of(scene, unlit);
    const Vec3& direction = source.direction;
    BeamAxis beam{.entry = centre_of(scene.light.type_of(source), source)};
    if (world.scene.flat_axis >= 0) {
        beam.entry[world.scene.flat_axis] = scene.grid.position(world.scene.flat_axis, 0.5);
    }
    const auto size = [](double value) { return std::abs(value); };
    beam.axis = static_cast<int>(std::ranges::max_element(direction, {}, size) - direction.begin());
    beam.forward = direction[beam.axis] > 0;
    const kernel::Entry entry = kernel::find_entry(&world, to_kernel(beam.entry), to_kernel(direction));
    if (entry.label != 0) {
        beam.hits = true;
        beam.starts_outside = entry.axis >= 0;
        beam.entry = position_of(world, entry);
        beam.label = entry.label;
        beam.voxel = scene.volume->index(entry.x, entry.y, entry.z);
    }
    return beam;
}

}  // namespace mcsim

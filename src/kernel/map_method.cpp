#include "kernel/map_method.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "kernel/light.hpp"
#include "scene/surface.hpp"

namespace mcsim {
namespace {

/// What a product of two steady fluences in voxels cannot give; empty if nothing.
std::string obstacle_to_products(const Scene& scene) {
    const auto is_no_disk = [&](const Channels::Member& detector) {
        const Detector& one = scene.detectors[detector.place];
        return one.shape != Detector::Shape::disk || one.inner_radius > 0;
    };
    return scene.channels->matrix.with_mus                               ? "the matrix of mus"
           : scene.bins                                                  ? "the bins of Session.Tally"
           : scene.fluoresces                                            ? "fluorescence"
           : scene.polarised                                             ? "polarised light"
           : scene.time.start > 0                                        ? "a time window that starts after 0"
           : scene.volume->flat_axis() >= 0                              ? "a run in two dimensions"
           : !scene.volume->optics.empty() || !scene.volume->mix.empty() ? "properties in each voxel"
           : std::ranges::any_of(scene.channels->detectors, is_no_disk)  ? "rectangles or annuli"
                                                                         : "";
}

/// By the medium in which its light enters: the optodes are small, the light is diffuse nearly all the way,
/// and the window holds it.
bool is_diffuse(const Scene& scene, const Channel& channel, const BeamAxis& beam) {
    const Detector& detector = scene.detectors[channel.detector];
    const double distance = scene.grid.mm(norm(detector.position - beam.entry));
    const VoxelOptics optics = scene.optics_at(beam.voxel, beam.label);
    const double reduced = optics.mus * (1.0 - optics.g);
    const double mean_path =
        distance * distance * 1.5 * reduced / (1 + distance * std::sqrt(3 * optics.mua * reduced));
    return beam.hits && distance * reduced >= 10 && optics.mua <= 0.1 * reduced &&
           distance >= 5 * scene.grid.mm(detector.radius) &&
           scene.time.end() >= 3 * mean_path * optics.n / light_speed_mm_per_s;
}

bool suits_products(const Scene& scene) {
    const Channels& channels = *scene.channels;
    if (scene.light.type > SourceType::ring || scene.light.has_own_types() || !scene.phase_table.empty()) {
        return false;
    }
    std::size_t diffuse = 0;
    for (const Channels::Member& source : channels.sources) {
        const BeamAxis beam = beam_axis(scene, scene.light.sources[source.place]);
        for (const std::uint32_t channel : source.channels) {
            diffuse += is_diffuse(scene, channels.pairs[channel], beam) ? 1 : 0;
        }
    }
    return 2 * diffuse > channels.pairs.size();
}

/// By reciprocity it sends light into the tissue from where, and along the ways in which, it takes light.
Source returning(const Scene& scene, const Detector& detector) {
    const SurfacePoint surface = nearest_surface(scene, detector.position).value_or(SurfacePoint());
    const double height = norm(surface.position - detector.position);
    const bool is_fibre = detector.numerical_aperture > 0;
    return {.position = surface.position - surface.inward * (1e-3 * scene.grid.longest_edge()),
            .direction = is_fibre ? detector.direction : surface.inward,
            .focal_length = is_fibre ? 0 : -INFINITY,
            .param1 = {std::sqrt(std::max(detector.radius * detector.radius - height * height, 0.0))},
            .numerical_aperture = detector.numerical_aperture};
}

/// It need only draw the light towards the source.
Detector attracting(const Scene& scene, const Source& source) {
    const Vec3 entry = beam_axis(scene, source).entry;
    return {.position = nearest_surface(scene, entry).value_or(SurfacePoint()).position,
            .radius = 1.5 * scene.grid.longest_edge()};
}

}  // namespace

void settle_map_method(Scene& scene) {
    Channels channels = *scene.channels;
    MapMethod& method = channels.matrix.method;
    const std::string obstacle = obstacle_to_products(scene);
    if (method == MapMethod::product && !obstacle.empty()) {
        throw InputError("products of fluences do not serve " + obstacle + "; give exact");
    }
    if (method == MapMethod::automatic) {
        method = obstacle.empty() && suits_products(scene) ? MapMethod::product : MapMethod::exact;
    }
    if (method == MapMethod::product) {
        for (const Channels::Member& detector : channels.detectors) {
            channels.detectors_as_sources.push_back(returning(scene, scene.detectors[detector.place]));
        }
        for (const Channels::Member& source : channels.sources) {
            channels.sources_as_detectors.push_back(attracting(scene, scene.light.sources[source.place]));
        }
    }
    scene.channels = std::make_shared<Channels>(std::move(channels));
}

}  // namespace mcsim

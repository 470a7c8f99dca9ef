#include "kernel/source_survey.hpp"

#include <algorithm>

#include "kernel/host_physics.hpp"
#include "kernel/light.hpp"
#include "scene/surface.hpp"

namespace mcsim {
namespace {

bool leaves_at_once(const kernel::World& world, kernel::Entry entry, const kernel::Vector& direction) {
    const float flown = entry.distance;
    kernel::step_to_next_voxel(&entry, kernel::heading_at(&world, &entry, direction));
    const kernel::uint ahead = kernel::label_at(&world, entry.x, entry.y, entry.z);
    return entry.distance == flown && (ahead == 0 || ahead == world.scene.labels);
}

SourceSurvey survey_source(const Scene& scene, const kernel::World& world, kernel::uint source) {
    constexpr int enough_hits = 400;  // the share is then known to 5 %
    const bool one_ray = world.scene.source_type == kernel::SOURCE_PENCIL &&
                         world.sources[source].aim == kernel::AIM_NONE &&
                         world.sources[source].aperture_sine == 0;
    kernel::Random random = kernel::random_stream(kernel::mix_bits(1), source);
    SourceSurvey survey;
    double drawn = 0;
    double arrived = 0;
    for (int draws = 0, hits = 0; draws < (one_ray ? 1 : MOST_DRAWS) && hits < enough_hits; ++draws) {
        const kernel::Ray ray = kernel::draw_ray(&world, world.scene.source_type, source, &random);
        if (!(ray.weight > 0)) {
            continue;
        }
        drawn += ray.weight;
        const kernel::Entry entry = kernel::find_entry(&world, ray.position, ray.direction);
        if (entry.label != 0) {
            survey.label = hits++ == 0 ? entry.label : survey.label;
            arrived += ray.weight;
            survey.entry = survey.entry + position_of(world, entry) * ray.weight;
            survey.outward_share += leaves_at_once(world, entry, ray.direction) ? ray.weight : 0;
            const float n = scene.optics_at(scene.volume->index(entry.x, entry.y, entry.z), entry.label).n;
            survey.buried_share +=
                entry.axis < 0 && n != static_cast<float>(scene.media[0].n) ? ray.weight : 0;
            const double cosine = kernel::inner(ray.direction, world.sources[source].direction);
            const bool grazes = cosine < 0.3 && entry.distance * cosine > 5 * contact_gap(scene.grid);
            survey.grazing_share += grazes ? ray.weight : 0;
            survey.flies = survey.flies || entry.distance > 0;
        }
    }
    survey.emits = drawn > 0;
    if (arrived > 0) {
        survey.hit_share = arrived / drawn;
        survey.outward_share /= arrived;
        survey.grazing_share /= arrived;
        survey.buried_share /= arrived;
        survey.entry = survey.entry * (1 / arrived);
    }
    return survey;
}

}  // namespace

std::vector<SourceSurvey> survey_sources(const Scene& scene) {
    const KernelLight light = kernel_light(scene);
    const kernel::World world = kernel::world_of(scene, light);
    std::vector<SourceSurvey> surveys;
    for (kernel::uint source = 0; source < light.sources.size(); ++source) {
        surveys.push_back(survey_source(scene, world, source));
    }
    return surveys;
}

std::vector<double> drawn_shares(const Scene& scene, const KernelLight& light) {
    const kernel::SceneParams& params = light.params;
    std::vector<double> shares(params.emitters);
    if (params.patterns > 1) {
        for (std::size_t i = 0; i < scene.light.pattern.size(); ++i) {
            shares[i % params.patterns] +=
                std::abs(light.tables[params.pixel_factors + i]) / static_cast<double>(params.lit_count);
        }
        return shares;
    }
    // All sources draw from one stream, so the shares are exact unless their weights vary in different ways.
    const kernel::World world = kernel::world_of(scene, light);
    double total = 0;
    for (kernel::uint source = 0; source < params.sources; ++source) {
        kernel::Random random = kernel::random_stream(kernel::mix_bits(1), 0);
        for (kernel::uint draw = 0; draw < (1U << 20) / params.sources; ++draw) {
            const float weight = kernel::draw_ray(&world, params.source_type, source, &random).weight;
            shares[source % params.emitters] += weight;
            total += weight;
        }
    }
    std::ranges::for_each(shares, [&](double& share) { share /= total; });
    return shares;
}

}  // namespace mcsim

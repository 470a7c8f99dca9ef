#include "model/source_survey.hpp"

#include "model/kernel_light.hpp"
#include "model/kernel_physics.hpp"

namespace mcsim {
namespace {

bool leaves_at_once(const kernel::World& world, kernel::Entry entry, const kernel::Vector& direction) {
    const float flown = entry.distance;
    kernel::step_to_next_voxel(&entry, direction);
    const kernel::uint ahead = kernel::label_at(&world, entry.x, entry.y, entry.z);
    return entry.distance == flown && (ahead == 0 || ahead >= world.scene.labels);
}

SourceSurvey survey_source(const kernel::World& world, kernel::uint source) {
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
            survey.entry =
                survey.entry + entry_position(entry.x, entry.y, entry.z, entry.offset) * ray.weight;
            survey.outward_share += leaves_at_once(world, entry, ray.direction) ? ray.weight : 0;
        }
    }
    survey.emits = drawn > 0;
    if (arrived > 0) {
        survey.hit_share = arrived / drawn;
        survey.outward_share /= arrived;
        survey.entry = survey.entry * (1 / arrived);
    }
    return survey;
}

}  // namespace

std::vector<SourceSurvey> survey_sources(const Scene& scene) {
    const KernelLight light = kernel_light(scene);
    const kernel::World world{light.params, scene.volume.get(), light.sources.data(), light.tables.data()};
    std::vector<SourceSurvey> surveys;
    for (kernel::uint source = 0; source < light.sources.size(); ++source) {
        surveys.push_back(survey_source(world, source));
    }
    return surveys;
}

}  // namespace mcsim

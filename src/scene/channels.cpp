// Channels, and the stages into which they cut a scene.

#include <algorithm>
#include <numeric>

#include "scene/scene.hpp"

namespace mcsim {
namespace {

std::vector<Channels::Member> members_of(const std::vector<Channel>& pairs, std::uint32_t Channel::*end) {
    std::vector<std::uint32_t> order(pairs.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::uint32_t i) {
        return std::array{pairs[i].*end, pairs[i].source, pairs[i].detector};
    });
    std::vector<Channels::Member> members;
    for (const std::uint32_t channel : order) {
        if (members.empty() || members.back().place != pairs[channel].*end) {
            members.push_back({pairs[channel].*end});
        }
        members.back().channels.push_back(channel);
    }
    return members;
}

std::size_t stages_per_wavelength(const Scene& scene) {
    return scene.channels ? scene.channels->sources.size() + scene.channels->detectors_as_sources.size() : 1;
}

/// For a volume tally that serves only the matrix.
void keep_least_volume(Scene& scene) {
    scene.recording.errors = scene.recording.complex = false;
    scene.recording.curve_bins = scene.curve_bins();
    scene.time.step *= std::exchange(scene.time.gates, 1);
}

void shine_source(const Scene& whole, const Channels::Member& source, Scene& scene) {
    const Channels& channels = *whole.channels;
    scene.light.selection = static_cast<int>(source.place) + 1;
    scene.stream = 2 * source.place;
    for (const std::uint32_t channel : source.channels) {
        const std::uint32_t place = channels.pairs[channel].detector;
        scene.detectors.emplace_back(whole.detectors[place]).number = static_cast<int>(place) + 1;
    }
    scene.recording.complex = whole.has_complex_volume();
    scene.recording.mus_map = channels.matrix.with_mus;
    if (!channels.detectors_as_sources.empty()) {
        scene.recording.quantity = Quantity::fluence;
    }
    if (!whole.saves_volumes()) {
        scene.recording.volume = whole.has_matrix();
        keep_least_volume(scene);
    }
}

/// Its detectors only guide the light.
void shine_detector(const Channels& channels, std::size_t member, Scene& scene) {
    const Channels::Member& detector = channels.detectors[member];
    scene.light = {.type = SourceType::disk, .sources = {channels.detectors_as_sources[member]}};
    scene.stream = 2 * detector.place + 1;
    for (const std::uint32_t channel : detector.channels) {
        scene.detectors.push_back(
            channels.sources_as_detectors[Channels::find(channels.sources, channels.pairs[channel].source)]);
    }
    scene.guide = scene.is_guided() ? "detectors" : "";
    scene.boundaries.specular = scene.boundaries.fresnel;
    scene.timed_void = false;
    scene.max_void_path = 0;
    scene.rings = {};
    scene.camera = {};
    scene.probes = {};
    scene.recording = {.detect = false};
    keep_least_volume(scene);
}

}  // namespace

Channels::Channels(std::vector<Channel> listed)
    : pairs(std::move(listed)),
      sources(members_of(pairs, &Channel::source)),
      detectors(members_of(pairs, &Channel::detector)) {}

std::size_t Channels::find(const std::vector<Member>& members, std::uint32_t place) {
    const auto found = std::ranges::lower_bound(members, place, {}, &Member::place);
    return found != members.end() && found->place == place ? found - members.begin() : members.size();
}

std::size_t Scene::stages() const {
    return wavelengths() * stages_per_wavelength(*this);
}

Stage Scene::stage(std::size_t index) const {
    const std::size_t within = index % stages_per_wavelength(*this);
    const bool is_reversed = channels && within >= channels->sources.size();
    return {index / stages_per_wavelength(*this), within - (is_reversed ? channels->sources.size() : 0),
            is_reversed};
}

std::size_t Scene::index_of(const Stage& stage) const {
    return stage.wavelength * stages_per_wavelength(*this) +
           (stage.is_reversed ? channels->sources.size() : 0) + stage.member;
}

Scene Scene::at_stage(std::size_t index) const {
    const auto [wavelength, member, is_reversed] = stage(index);
    Scene scene = at_wavelength(wavelength);
    if (channels) {
        scene.channels = nullptr;
        scene.detectors.clear();
        if (is_reversed) {
            shine_detector(*channels, member, scene);
        } else {
            shine_source(*this, channels->sources[member], scene);
        }
    }
    return scene;
}

Scene Scene::largest_stage() const {
    const auto load = [](const Channels::Member& source) { return source.channels.size(); };
    return at_stage(
        channels ? std::ranges::max_element(channels->sources, {}, load) - channels->sources.begin() : 0);
}

}  // namespace mcsim

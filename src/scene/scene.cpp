#include "scene/scene.hpp"

#include <algorithm>

#include "base/digest.hpp"
#include "base/parallel.hpp"
#include "scene/limits.hpp"

namespace mcsim {
namespace {

/// Values enter in single precision, as the kernel sees them, so that a trip through a file changes nothing.
void add_numbers(Digest& digest, std::initializer_list<double> numbers) {
    for (const double number : numbers) {
        digest.add(std::isnan(number) ? NAN : static_cast<float>(number) + 0.0F);
    }
}

template <class Numbers>
void add_list(Digest& digest, const Numbers& numbers) {
    digest.add_word(numbers.size());
    for (const double number : numbers) {
        add_numbers(digest, {number});
    }
}

void add_light(Digest& digest, const Scene& scene) {
    const Light& light = scene.light;
    digest.add(light.type, light.pattern_count, light.pattern, scene.timed_void, scene.max_void_path);
    add_list(digest, light.angle_table);
    for (const Source& source : scene.active_sources()) {
        add_list(digest, source.position);
        add_list(digest, source.direction);
        add_list(digest, source.param1);
        add_list(digest, source.param2);
        add_numbers(digest, {source.weight, source.focal_length, source.numerical_aperture});
        if (source.type || source.strength > 0 || source.label > 0) {
            digest.add(light.type_of(source), source.label);
            add_numbers(digest, {source.own_dose()});
        }
    }
    if (light.brightness) {
        digest.add(*light.brightness);
    }
    if (scene.polarised) {
        add_list(digest, light.stokes);
    }
}

void add_phase(Digest& digest, const PhaseFunction& phase) {
    if (const auto* spheres = std::get_if<Spheres>(&phase)) {
        add_numbers(digest, {spheres->size, spheres->relative_n});
    } else if (const auto* terms = std::get_if<TwoTerms>(&phase)) {
        add_numbers(digest, {terms->first_g, terms->second_g, terms->share});
    } else {
        add_list(digest, std::get<AngleTable>(phase).degrees);
        add_list(digest, std::get<AngleTable>(phase).values);
    }
}

void add_medium(Digest& digest, const Medium& medium) {
    add_numbers(digest, {medium.mua, medium.mus, medium.g, medium.n});
    if (const auto& dye = medium.fluorophore) {
        add_numbers(digest, {dye->mua, dye->yield, dye->lifetime});
    }
    if (medium.phase) {
        add_phase(digest, *medium.phase);
    }
}

}  // namespace

Scene Scene::at_wavelength(std::size_t index) const {
    Scene scene = *this;
    if (!spectrum.empty()) {
        scene.media = spectrum[index].media;
        scene.light.wavelength_nm = spectrum[index].nm;
        scene.spectrum = {};
        if (fluoresces && index != launched_wavelength()) {
            scene.excitation = std::make_shared<Wavelength>(spectrum[launched_wavelength()]);
        }
    }
    return scene;
}

std::size_t Scene::launched_wavelength() const {
    const auto exciting = std::ranges::find(spectrum, light.wavelength_nm, &Wavelength::nm);
    return fluoresces && exciting != spectrum.end() ? exciting - spectrum.begin() : 0;
}

Scene Scene::at_launch() const {
    Scene scene = *this;
    if (excitation) {
        scene.media = excitation->media;
        scene.light.wavelength_nm = excitation->nm;
        scene.excitation = nullptr;
    }
    return scene;
}

double Scene::emission_coefficient(std::size_t label) const {
    return excitation->media[label].fluorophore.value_or(Fluorophore()).mua *
           media[label].fluorophore.value_or(Fluorophore()).yield * excitation->nm / light.wavelength_nm;
}

bool Scene::is_dark() const {
    for (std::size_t label = 1; excitation && label < media.size(); ++label) {
        if (emission_coefficient(label) > 0) {
            return false;
        }
    }
    return excitation != nullptr;
}

bool Scene::has_medium_phases() const {
    const auto has_own = [](const Medium& medium) { return medium.phase != nullptr; };
    return polarised || std::ranges::any_of(media, has_own);
}

std::vector<double> Scene::emitted_doses() const {
    const std::vector<Source> sources = active_sources();
    if (!light.has_own_strengths()) {
        const Source whole{.strength = light.power_mw + light.pulse_energy_mj,
                           .exposure_s = sources[0].exposure_s};
        std::vector<double> doses(emitters(), whole.own_dose());
        return doses;
    }
    std::vector<double> doses(emitters());
    for (std::size_t i = 0; i < sources.size(); ++i) {
        doses[i % doses.size()] += sources[i].own_dose();
    }
    return doses;
}

std::vector<Source> Scene::active_sources() const {
    if (light.selection > 0) {
        return {light.sources.at(light.selection - 1)};
    }
    std::vector<Source> sources = light.sources;
    for (std::size_t i = 0; light.selection == Light::with_detectors && i < detectors.size(); ++i) {
        sources.push_back(shining(detectors[i]));
    }
    return sources;
}

std::uint32_t Scene::emitters() const {
    return light.selection < 0 && source_count() > 1 ? source_count() : light.pattern_count;
}

bool Scene::has_complex_volume() const {
    const bool of_fluence =
        recording.quantity == Quantity::fluence || recording.quantity == Quantity::fluence_rate;
    return saves_volumes() && recording.complex && of_fluence && !replay && light.frequencies.size() == 1 &&
           light.frequencies[0] > 0;
}

std::uint32_t Scene::curve_bins() const {
    return recording.curve_bins > 0 ? recording.curve_bins : time.gates > 1 ? time.gates : 100;
}

bool Scene::detects() const {
    return recording.detect && (!detectors.empty() || std::ranges::count(boundaries.detecting, true) > 0);
}

std::uint32_t Scene::source_number(std::uint32_t active_source) const {
    return light.selection > 0 ? light.selection : active_source + 1;
}

int Scene::receiver_number(std::size_t receiver) const {
    if (receiver >= detectors.size()) {
        return -1;
    }
    return detectors[receiver].number > 0 ? detectors[receiver].number : static_cast<int>(receiver) + 1;
}

double Scene::longest_flight() const {
    // An index below 1 makes the clock's steps smaller, so it stalls sooner.
    const double in_table = std::min(std::ranges::min(media, {}, &Medium::n).n, 1.0);
    const double least_n = parallel_min(volume->optics.size(), in_table, [&](std::size_t voxel) {
        return volume->labels[voxel] != 0 ? volume->optics[voxel].n : in_table;
    });
    return grid.seconds(limits::flight_voxels * least_n * grid.least_edge());
}

VoxelOptics Scene::optics_at(std::size_t voxel) const {
    return optics_at(voxel, volume->labels[voxel]);
}

VoxelOptics Scene::optics_at(std::size_t voxel, std::uint32_t label) const {
    if (!volume->optics.empty()) {
        return volume->optics[voxel];
    }
    const Medium& first = media[label];
    const Medium& second = volume->mix.empty() ? first : media[volume->mix[voxel].other];
    const double share = volume->mix.empty() ? 0 : volume->mix[voxel].share / 32767.0;
    const auto mean = [&](double Medium::*property) {
        return static_cast<float>(first.*property + share * (second.*property - first.*property));
    };
    const auto dye = [](const Medium& medium) { return medium.fluorophore ? medium.fluorophore->mua : 0; };
    const double of_dye =
        concentration ? (*concentration)[voxel] * std::lerp(dye(first), dye(second), share) : 0;
    return {mean(&Medium::mua) + static_cast<float>(of_dye), mean(&Medium::mus), mean(&Medium::g),
            mean(&Medium::n)};
}

std::vector<std::uint32_t> recorded_labels(const Scene& scene) {
    constexpr std::size_t short_table = 32;
    const std::vector<char> recorded = scene.media.size() <= short_table
                                           ? std::vector<char>(scene.media.size(), 1)
                                           : scene.volume->labels_in_use(scene.media.size());
    std::vector<std::uint32_t> labels;
    for (std::uint32_t label = 1; label < recorded.size(); ++label) {
        if (recorded[label] != 0) {
            labels.push_back(label);
        }
    }
    return labels;
}

std::uint64_t physics_fingerprint(const Scene& scene) {
    Digest digest;
    const Volume& volume = *scene.volume;
    digest.add(volume.size, volume.labels, volume.optics, volume.mix, scene.isotropic_after);
    add_numbers(digest, {scene.grid.spacing_mm, scene.roulette_weight});
    add_list(digest, scene.phase_table);
    for (std::size_t wavelength = 0; wavelength < scene.wavelengths(); ++wavelength) {
        for (const Medium& medium : scene.spectrum.empty() ? scene.media : scene.spectrum[wavelength].media) {
            add_medium(digest, medium);
        }
    }
    add_light(digest, scene);
    const Boundaries& boundaries = scene.boundaries;
    digest.add(boundaries.fresnel, boundaries.specular, boundaries.faces, boundaries.detecting);
    for (const Detector& detector : scene.detectors) {
        digest.add(detector.shape);
        for (const Vec3& vector : {detector.position, detector.edge_u, detector.edge_v, detector.direction}) {
            add_list(digest, vector);
        }
        add_numbers(digest, {detector.radius, detector.numerical_aperture});
        if (detector.inner_radius > 0) {
            add_numbers(digest, {detector.inner_radius});
        }
    }
    if (scene.is_guided()) {
        digest.add_bytes(scene.guide);
    }
    if (scene.fluoresces) {
        add_numbers(digest, {scene.light.wavelength_nm});
    }
    if (scene.concentration) {
        digest.add(*scene.concentration);
    }
    if (volume.cuts) {
        digest.add(volume.cuts->cuts, volume.cuts->nodes, volume.is_split());
    }
    for (int axis = 0; scene.grid.is_uneven() && axis < 3; ++axis) {
        add_list(digest, (*scene.grid.slices)[axis].thicknesses);
    }
    return digest.value();
}

}  // namespace mcsim

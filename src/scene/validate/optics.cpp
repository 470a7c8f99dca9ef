// Fluorescence, polarisation and the media's own phase functions.

#include <algorithm>

#include "base/text.hpp"
#include "scene/limits.hpp"
#include "scene/validate/validate.hpp"

namespace mcsim {
namespace {

/// Gives the quantum yield.
double validate_fluorophore(const Scene& scene, std::size_t label, Problems& problems) {
    const std::string place = concat("Domain.Media[", label, "].Fluorophore");
    const auto dye_at = [&](std::size_t index) {
        return scene.spectrum[index].media[label].fluorophore.value_or(Fluorophore());
    };
    const double densest = scene.concentration ? std::ranges::max(*scene.concentration) : 1;
    const double most_mua = scene.grid.most_coefficient(limits::absorption_per_voxel);
    double yield = 0;
    for (std::size_t i = 0; i < scene.wavelengths(); ++i) {
        const Fluorophore dye = dye_at(i);
        if (!(dye.mua >= 0 && dye.mua * densest <= most_mua && dye.host_mua >= 0 && dye.yield >= 0)) {
            problems.error(place, concat("at ", scene.spectrum[i].nm,
                                         " nm, its Yield and each mua must be 0 or more, and mua at most ",
                                         most_mua, " per mm"));
            return 0;
        }
        yield += dye.yield;
    }
    const Fluorophore exciting = dye_at(scene.launched_wavelength());
    if (exciting.yield > 0) {
        problems.error(place + ".Yield",
                       concat("must be 0 at the exciting wavelength, ", scene.light.wavelength_nm,
                              " nm; give one number for each of Domain.Wavelengths, as in [0, 0.1]"));
    } else if (yield > 1 + 1e-6) {
        problems.error(place + ".Yield", concat("adds up to ", yield,
                                                ", but that sum is the quantum yield, which is at most 1"));
    }
    if (!(exciting.lifetime >= 0 && exciting.lifetime <= 1e10)) {
        problems.error(place + ".Lifetime", "must be from 0 to 1e10, in seconds");
    } else if (exciting.lifetime > scene.time.end() / 5 && scene.time.end() > 0) {
        problems.warn(
            place + ".Lifetime",
            concat("is ", exciting.lifetime, " s, so at least ",
                   fixed(100 * std::exp(-scene.time.end() / exciting.lifetime), 1),
                   "% of the light is emitted after the time window; for all of it, raise Forward.T1"));
    }
    return exciting.mua > 0 ? yield : 0;
}

void validate_fluorescence(const Scene& scene, Problems& problems) {
    if (scene.wavelengths() < 2) {
        problems.error("Domain.Wavelengths",
                       "must list the exciting and the emitted wavelengths, as in [750, 830], since a medium "
                       "has a Fluorophore");
        return;
    }
    if (scene.spectrum[scene.launched_wavelength()].nm != scene.light.wavelength_nm) {
        problems.error(
            "Optode.Source.WaveLength",
            "must be the one of Domain.Wavelengths that excites, since a medium has a Fluorophore");
        return;
    }
    if (!scene.delays.empty()) {
        problems.error("Optode.Correlation",
                       "cannot be used with a Fluorophore, whose light is not coherent");
    }
    if (scene.output.seeds) {
        problems.error("Session.DoSaveSeed",
                       "cannot be used with a Fluorophore; -O J and its kin need no seeds");
    }
    if (scene.roulette_weight > 0 && !scene.is_guided()) {
        problems.warn(
            "Session.MinEnergy",
            "also ends emitted light, which may start far below it, so a faint dye gets much noisier; "
            "leave it out");
    }
    const std::size_t errors = problems.error_count();
    const std::vector<char> used = scene.volume->labels_in_use(scene.media.size());
    bool emits = false;
    for (std::size_t label = 1; label < scene.media.size(); ++label) {
        if (scene.media[label].fluorophore) {
            emits = (validate_fluorophore(scene, label, problems) > 0 && used[label] != 0) || emits;
        }
    }
    if (!emits && problems.error_count() == errors) {
        problems.warn("Domain.Media",
                      "no voxel has a Fluorophore with a Yield and an mua at the exciting wavelength, so "
                      "nothing is emitted");
    }
}

void validate_polarisation(const Scene& scene, Problems& problems) {
    const auto refuse = [&](bool applies, const char* what) {
        if (applies) {
            problems.error("Domain.MieScatter", concat("polarised light cannot be used with ", what));
        }
    };
    refuse(scene.volume->flat_axis() >= 0,
           "a run in two dimensions; make the volume two voxels thick or more");
    refuse(scene.isotropic_after > 0, "--gscatter, which has no Mueller matrix");
    if (norm(scene.light.stokes) > 1 + 1e-4) {
        problems.error("Optode.Source.IQUV",
                       "is more than fully polarised: Q^2 + U^2 + V^2 must be at most I^2");
    }
    const auto has_one_frame = [&](const Source& source) {
        return std::abs(source.direction[2]) < 0.1 || scene.light.has_parallel_rays(source);
    };
    if ((scene.light.stokes[0] != 0 || scene.light.stokes[1] != 0) &&
        !std::ranges::all_of(scene.light.sources, has_one_frame)) {
        problems.warn(
            "Optode.Source.IQUV",
            "refers to each ray's own meridian frame, as in MCX, and these rays are not parallel: "
            "about the z axis Q is then radial polarisation. For a linear one, aim the beam along x or y");
    }
    if (scene.grid.is_turned() && (scene.detects() || scene.traces_stokes())) {
        problems.warn("Domain.MieScatter",
                      "the Stokes vectors of detectors and trajectories refer to the grid's own axes, as in "
                      "MCX, and this volume's frame has others. The camera's refer to its image");
    }
}

}  // namespace

void validate_optics(const Scene& scene, Problems& problems) {
    if (scene.has_medium_phases() && !scene.volume->optics.empty()) {
        problems.error(scene.polarised ? "Domain.MieScatter" : "Domain.Media",
                       "a phase function for each medium needs a volume of labels, and this one has "
                       "properties in each voxel");
    }
    if (std::ranges::count_if(scene.media, [](const Medium& one) { return one.phase != nullptr; }) >
        limits::medium_phases) {
        problems.error("Domain.Media", concat("at most ", limits::medium_phases,
                                              " media may have a phase function of their own"));
    }
    if (scene.polarised) {
        validate_polarisation(scene, problems);
    }
    if (scene.fluoresces) {
        validate_fluorescence(scene, problems);
    }
}

}  // namespace mcsim

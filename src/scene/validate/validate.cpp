#include "scene/validate/validate.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "kernel/source_survey.hpp"
#include "scene/limits.hpp"
#include "scene/subject.hpp"
#include "scene/surface.hpp"

namespace mcsim {
namespace {

void validate_settings(const Scene& scene, Problems& problems) {
    if (scene.photons < 1 || scene.photons > limits::photons) {
        problems.error("Session.Photons", concat("must be from 1 to ", limits::photons));
    }
    if (!(scene.roulette_weight >= 0 && scene.roulette_weight < 1e30)) {
        problems.error("Session.MinEnergy",
                       concat("is ", scene.roulette_weight, ", but must be a weight; 0 is off"));
    }
    if (!(scene.max_void_path >= 0 && scene.max_void_path < 1e30)) {
        problems.error("Session.MaxVoidStep", "must be a number of voxels, or 0 for no limit");
    }
    if (!(scene.time.step >= 1e-20 && std::abs(scene.time.start) <= 1e10 && scene.time.end() <= 1e10)) {
        problems.error("Forward",
                       "Dt must be at least 1e-20 and T0 and T1 at most 1e10; times are in seconds");
    } else if (scene.time.end() <= 0) {
        problems.error("Forward.T1", "must be above 0, the time at which photons start");
    } else if (scene.time.gates > 1 && scene.time.step > 1e-3) {
        problems.warn("Forward.Dt", concat("is ", scene.time.step, " s, so all light falls in one gate; ",
                                           "times are in seconds, and 1 ns is 1e-9"));
    }
}

void validate_outputs(const Scene& scene, Problems& problems) {
    const Recording& recording = scene.recording;
    if (is_sensitivity(recording.quantity) && !scene.detects()) {
        problems.error("Session.OutputType", concat("this output is a sum over detected photons; ",
                                                    recording.detect ? "add a detector to Optode.Detector"
                                                                     : "turn detection on with -d 1"));
    }
    if (recording.sensitivity_detector > static_cast<int>(scene.detectors.size())) {
        problems.error("Session.ReplayDetector",
                       concat("there is no detector ", recording.sensitivity_detector, "; the input has ",
                              scene.detectors.size()));
    }
    if (scene.wavelengths() > 1 && scene.output.format != Format::h5) {
        problems.error("Session.OutputFormat", "has no wavelength axis; write a sweep with -F h5");
    }
    if (scene.bins && scene.output.reflectance && scene.output.format != Format::h5) {
        problems.error("Session.DoSaveRef",
                       "needs every voxel, and Session.Tally has bins; use Optode.Rings");
    }
    if (!recording.volume && is_sensitivity(recording.quantity)) {
        problems.warn("Session.DoSaveVolume", "is off, so the maps of this output type are left out too");
    }
    if (!recording.volume && scene.light.has_dose()) {
        problems.warn("Session.DoSaveVolume", "is off, so the doses in each voxel are left out too");
    }
    const bool modulated = recording.quantity == Quantity::modulated_path ||
                           recording.quantity == Quantity::modulated_scatterings;
    if (modulated && scene.light.frequencies.empty()) {
        problems.warn("Session.OutputType",
                      "is modulated, but Optode.Source.Frequency is not given; using 0 Hz");
    }
}

void validate_guide(const Scene& scene, Problems& problems) {
    const auto refuse = [&](const std::string& cause) {
        problems.error("Session.Guide", concat(scene.guide, ": ", cause));
    };
    if (scene.output.seeds) {
        refuse(
            "seeds (-q) cannot be kept, since a seed does not say which copy of its photon was detected; a "
            "guided run gives -O J and its kin without them");
    }
    if (scene.light.pattern_count > 1 && scene.detects() && scene.output.format != Format::h5) {
        problems.warn("Session.Guide",
                      "with shared patterns, MCX's column W holds the pixel, so the records lack the weights "
                      "of guided photons; -F h5 has both");
    }
    const Subject goal(scene.guide);
    try {
        goal.require_in(scene);
    } catch (const InputError& failure) {
        refuse(failure.what());
        return;
    }
    if (goal.kind == Subject::Kind::absorbed) {
        refuse(
            "a plain run is best for the absorbed share; to guide light into a region, give label:2 or "
            "box:...");
    } else if (goal.is_of_voxels() && !scene.recording.volume) {
        refuse("that goal is in the volume, which is not saved; turn it on with -S 1");
    } else if (goal.is_of_receivers() && goal.lit_receivers(scene).empty()) {
        refuse("no detector of that goal touches a surface, so no light can reach it");
    }
}

/// What a photon absorbs in a voxel is booked to the gate in which it leaves.
void validate_gates(const Scene& scene, Problems& problems) {
    const double n = std::ranges::max(scene.media, {}, &Medium::n).n;
    const double crossing = scene.grid.seconds(n * scene.grid.longest_edge());
    if (scene.time.step < crossing && (scene.time.gates > 1 || scene.time.start > 0)) {
        problems.warn("Forward.Dt",
                      concat("is shorter than the ", crossing, " s that light takes to cross a voxel. ",
                             "A deposit goes to the gate in which the photon leaves its voxel, so ",
                             "the volume does not resolve such gates; use smaller voxels"));
    }
}

/// Light that cannot leave ends only by roulette or with the window.
void validate_closed_box(const Scene& scene, Problems& problems) {
    constexpr double long_flight = 1e5;  // voxel lengths; a hundred times what a usual window allows
    const double flight = scene.time.end() * scene.grid.time_per_second();
    for (int side = 0; side < 6; ++side) {
        const Face face = scene.boundaries.faces[side];
        if (face != Face::mirror && face != Face::cyclic && side % 3 != scene.volume->flat_axis()) {
            return;
        }
    }
    if (flight > long_flight && (scene.roulette_weight == 0 || scene.time.end() > 1e-3) &&
        !scene.volume->has_label(0)) {
        problems.warn(
            "Forward.T1",
            concat("is ", scene.time.end(),
                   " s and no face lets light out, so each photon may be followed for ",
                   fixed(std::min(flight, limits::flight_voxels), 0), " voxel lengths, which is slow. ",
                   "Times are in seconds, and 5 ns is 5e-9; Session.MinEnergy ends faint photons"));
    }
}

/// A source may be too near the tissue for the loss at entry, or too far from it for the detectors.
void validate_gap(const Scene& scene, SourceType type, const SourceSurvey& survey, const std::string& which,
                  Problems& problems) {
    const std::string contact = concat(scene.grid.mm(contact_gap(scene.grid)), " mm",
                                       is_centred(type) ? R"(, as "Snap": true does)" : "");
    if (scene.detects() && survey.grazing_share > 0.01) {
        problems.warn(
            "Optode.Source",
            concat(which,
                   "stands off the tissue and shines sideways too, so rare rays fly along the surface "
                   "and enter beside the detectors. They may outweigh a faint signal, and yet be missing "
                   "from it and from its error. For a source in contact, close the gap to ",
                   contact));
    }
    if (scene.boundaries.specular && survey.buried_share > 0.005) {
        problems.warn(
            "Session.DoSpecular",
            concat(which, "takes nothing from ",
                   survey.buried_share > 0.995
                       ? "the light, which starts"
                       : concat("the ", fixed(100 * survey.buried_share, 0), "% of the light that starts"),
                   " on the surface or inside the tissue. For the loss at entry, move the source back ",
                   "along its Dir until all of it is outside, by ", contact));
    }
}

void validate_contact(const Scene& scene, const SourceSurvey& survey, const std::string& which,
                      Problems& problems) {
    if (scene.boundaries.fresnel && survey.buried_share > 0 && survey.outward_share > 0.05 &&
        survey.outward_share < 0.999) {
        problems.warn("Optode.Source",
                      concat(which,
                             "lies exactly on the surface, and here that counts as inside the tissue, so "
                             "light that heads outward can be reflected. For a source that rests on it, "
                             "move it out by ",
                             scene.grid.mm(contact_gap(scene.grid)), " mm"));
    }
}

void validate_arrival(const Scene& scene, const SourceSurvey& survey, const std::string& which,
                      Problems& problems) {
    const auto& size = scene.volume->size;
    const Vec3 mm = scene.extent() * scene.grid.spacing_mm;
    const std::string extent = concat("The volume spans 0 to ", size[0], ", ", size[1], " and ", size[2],
                                      " voxels from its corner (", mm[0], " x ", mm[1], " x ", mm[2],
                                      " mm); check Pos, Dir and Domain.OriginType");
    const std::string place = "Optode.Source";
    if (!survey.emits) {
        problems.error(place,
                       which + "emits no light: every ray has zero weight; check its pattern and parameters");
    } else if (survey.hit_share < limits::least_hit_share) {
        problems.error(
            place, concat(which, survey.hit_share > 0 ? "nearly all of its light misses" : "no light enters",
                          " the tissue: it points away or passes by. ", extent));
    } else if (survey.outward_share > 0.999) {
        problems.error(place, which + "starts on the surface and points away from the tissue; reverse Dir");
    } else if (const double share = survey.hit_share * (1 - survey.outward_share); share < 0.45) {
        // Just under a half, which is what an isotropic source on a surface gives, within the sample's noise.
        problems.warn(place,
                      concat(which, "mostly misses: only about ", fixed(100 * share, share < 0.01 ? 2 : 0),
                             "% of its light enters the tissue. ", extent));
    }
}

void validate_arrivals(const Scene& scene, Problems& problems) {
    const std::vector<SourceSurvey> surveys = survey_sources(scene);
    const std::vector<Source> active = scene.active_sources();
    for (std::size_t i = 0; i < surveys.size(); ++i) {
        const std::size_t number = scene.light.selection > 0 ? scene.light.selection : i + 1;
        if (scene.channels && Channels::find(scene.channels->sources, i) == scene.channels->sources.size()) {
            continue;
        }
        const std::size_t sources = scene.light.sources.size();
        const std::string which = number > sources ? concat("detector ", number - sources, ", as a source: ")
                                  : sources > 1    ? concat("source ", number, ": ")
                                                   : "";
        validate_arrival(scene, surveys[i], which, problems);
        const SourceType type = scene.light.type_of(active[i]);
        if (!is_undirected(type)) {
            validate_gap(scene, type, surveys[i], which, problems);
        }
        validate_contact(scene, surveys[i], which, problems);
    }
}

}  // namespace

void validate_aperture(const Scene& scene, double aperture, const std::string& place, Problems& problems) {
    const double outside = std::fmax(scene.media.empty() ? 1.0 : scene.media[0].n, 1.0);
    if (!(aperture >= 0 && aperture <= outside)) {
        problems.error(place, concat("is ", aperture, ", but must be from 0 to ", outside,
                                     ", the index outside: it is n times the sine of the half-angle"));
    }
}

void validate(const Scene& scene, Problems& problems, BlindDetector blind) {
    validate_settings(scene, problems);
    const std::size_t errors = problems.error_count();
    validate_domain(scene, problems);
    validate_light(scene, problems);
    validate_instrument(scene, problems);
    const bool complete = scene.volume && !scene.media.empty() && !scene.light.sources.empty();
    if (complete && problems.error_count() == errors) {
        validate_optics(scene, problems);
        validate_readings(scene, problems);
    }
    if (complete && problems.error_count() == errors) {
        validate_arrivals(scene, problems);
        validate_gates(scene, problems);
        validate_closed_box(scene, problems);
        validate_surfaces(scene, problems);
    }
    validate_detectors(scene, problems, blind);
    validate_outputs(scene, problems);
    if (scene.is_guided() && complete && problems.error_count() == errors) {
        validate_guide(scene, problems);
    }
}

}  // namespace mcsim

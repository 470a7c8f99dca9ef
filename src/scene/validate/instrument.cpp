// Channels, correlation, the instrument's response, and detectors that shine.

#include <algorithm>

#include "base/text.hpp"
#include "scene/limits.hpp"
#include "scene/subject.hpp"
#include "scene/validate/validate.hpp"

namespace mcsim {
namespace {

/// Whether two disks or annuli may take the same light. A rectangle counts as the disk within it.
bool overlap(const Detector& first, const Detector& second) {
    const auto radius = [](const Detector& one) {
        return one.shape == Detector::Shape::disk ? one.radius
                                                  : std::min(norm(one.edge_u), norm(one.edge_v)) / 2;
    };
    const double distance = norm(first.position - second.position);
    const double gap =
        std::max({distance - radius(first) - radius(second), first.inner_radius - distance - radius(second),
                  second.inner_radius - distance - radius(first)});
    return gap < -1e-4 * std::min(radius(first), radius(second));
}

void warn_of_overlap(const Scene& scene, Problems& problems) {
    constexpr std::size_t most_compared = 1000;  // of one source's detectors
    const Channels& channels = *scene.channels;
    for (const Channels::Member& source : channels.sources) {
        for (std::size_t i = 0; i < std::min(source.channels.size(), most_compared); ++i) {
            for (std::size_t j = 0; j < i; ++j) {
                const std::uint32_t first = channels.pairs[source.channels[j]].detector;
                const std::uint32_t second = channels.pairs[source.channels[i]].detector;
                if (overlap(scene.detectors[first], scene.detectors[second])) {
                    problems.warn(
                        "Optode.Channels",
                        concat("detectors ", first + 1, " and ", second + 1, " of source ", source.place + 1,
                               " overlap, and the first takes the light that both would, so the second reads "
                               "low; make R smaller"));
                    return;
                }
            }
        }
    }
}

void validate_channels(const Scene& scene, Problems& problems) {
    const Recording& recording = scene.recording;
    const Channels& channels = *scene.channels;
    const auto refuse = [&](bool applies, const char* what) {
        if (applies) {
            problems.error("Optode.Channels", concat("cannot be used with ", what));
        }
    };
    refuse(scene.output.format != Format::h5,
           "MCX's formats, which have no place for them; write them with -F h5");
    refuse(scene.light.pattern_count > 1, "patterns that share photons (SrcNum)");
    refuse(scene.light.selection == Light::with_detectors,
           "the adjoint outputs or Source.ID -2; -O J gives their sensitivities");
    refuse(std::ranges::count(scene.boundaries.detecting, true) > 0, "detecting faces (BCFlags)");
    refuse(recording.stop_when_full, "-d 3; give --until-error");
    refuse(recording.trajectories, "trajectories (-D M); trace one source without them");
    refuse(scene.output.seeds, "seeds (-q); -O J needs none");
    refuse(is_sensitivity(recording.quantity) && recording.quantity != Quantity::jacobian,
           "sums over detected photons other than -O J");
    refuse(
        scene.is_guided() && Subject(scene.guide).is_of_receivers() && !Subject(scene.guide).numbers.empty(),
        "a goal of some detectors; list only their channels");
    if (scene.is_guided() && Subject(scene.guide).is_of_voxels() && !recording.source_volumes) {
        problems.error(
            "Session.Guide",
            "that goal is in the volume; with Optode.Channels it needs Session.DoSaveSourceVolumes");
    }
    if (channels.pairs.size() > limits::channels ||
        scene.wavelengths() * (channels.sources.size() + channels.detectors.size()) > limits::stages) {
        problems.error("Optode.Channels", concat("the limits are ", limits::channels, " channels, and ",
                                                 limits::stages, " optodes times wavelengths"));
    }
    if (scene.bins && !channels.matrix.vertices.empty()) {
        problems.error("Session.Sensitivity.Vertices",
                       "take the place of the bins of Session.Tally; keep one");
    }
    const auto is_present = [&](std::uint32_t label) { return scene.volume->has_label(label); };
    if (!channels.matrix.labels.empty() && std::ranges::none_of(channels.matrix.labels, is_present)) {
        problems.error("Session.Sensitivity.Labels", "no voxel has any of them");
    }
    warn_of_overlap(scene, problems);
    if (recording.volume && !scene.saves_volumes() && scene.light.has_dose()) {
        problems.warn("Optode.Channels",
                      "doses in each voxel are left out; they need Session.DoSaveSourceVolumes");
    }
    if (!scene.saves_volumes() && !scene.has_matrix() && scene.bins) {
        problems.warn("Session.Tally",
                      "is ignored: with Optode.Channels, volumes need Session.DoSaveSourceVolumes");
    }
}

void validate_correlation(const Scene& scene, Problems& problems) {
    const std::string place = "Optode.Correlation";
    if (scene.delays.size() > limits::delays || std::ranges::min(scene.delays) < 0 ||
        std::ranges::max(scene.delays) > 1e3) {
        problems.error(place + ".Delays",
                       concat("takes up to ", limits::delays, " times from 0 to 1000, in seconds"));
    }
    const double nm = scene.spectrum.empty() ? scene.light.wavelength_nm : scene.spectrum[0].nm;
    if (!(nm >= 10 && nm <= 1e6)) {
        problems.error(scene.spectrum.empty() ? "Optode.Source.WaveLength" : "Domain.Wavelengths",
                       "must be the light's wavelength in nm, such as 785, for Optode.Correlation");
    }
    const auto [least, most] = std::ranges::minmax(scene.media, {}, &Medium::flow);
    if (least.flow < 0 || most.flow > 1e3) {
        problems.error("Domain.Media", "Db must be from 0 to 1000, in mm^2/s");
    } else if (most.flow == 0) {
        problems.error(place, R"(needs a flow: give some medium a "Db" in mm^2/s, such as 1e-6)");
    }
    if (scene.volume && !scene.volume->optics.empty()) {
        problems.error(place, "needs a volume of labels, since each medium has its own flow and n");
    }
    if (!scene.detects()) {
        problems.error(place, "needs a detector at work");
    }
}

void validate_response(const Scene& scene, Problems& problems) {
    const Response& response = scene.response;
    const double window = scene.time.end() - scene.time.start;
    const double peak =
        response.times.empty()
            ? 0
            : response.times[std::ranges::max_element(response.values) - response.values.begin()];
    const double length =
        response.times.empty() ? response.width : response.times.back() - response.times.front();
    if (response.width > window || std::abs(peak) > window || length > 1000 * window ||
        length < 1e-9 * window) {
        problems.error("Optode.Response", concat("does not suit the time window of ", window,
                                                 " s; times are in seconds, and 0 is when the light starts"));
    }
    if (!scene.detects()) {
        problems.error("Optode.Response", "needs a detector at work");
    }
}

void validate_shining(const Scene& scene, Problems& problems) {
    const bool is_adjoint = scene.recording.adjoint != 0;
    const char* place = is_adjoint ? "Session.OutputType" : "Optode.Source.ID";
    const auto refuse = [&](bool applies, const char* cause) {
        if (applies) {
            problems.error(place, concat(is_adjoint ? "an adjoint output" : "-2",
                                         " lets the detectors shine, and ", cause));
        }
    };
    refuse(scene.detectors.empty(), "there are none");
    refuse(scene.light.has_own_strengths(), "they have no power of their own; give one Power for all");
    refuse(is_adjoint && scene.fluoresces,
           "a Fluorophore would change their wavelength; -O J has no such limit");
    refuse(scene.light.pattern_count > 1 ||
               std::ranges::any_of(scene.light.pattern, [](float value) { return value < 0; }),
           "they cannot share a run with several patterns or a negative one");
    refuse(is_adjoint && (scene.bins || scene.grid.is_uneven()),
           "needs every voxel, as a cube; -O J has no such limit");
    refuse(is_adjoint && !scene.recording.volume, "needs their volumes; turn those on with -S 1");
    refuse(is_adjoint && scene.light.frequencies.size() > 1, "takes one Frequency");
    for (std::size_t i = 0; i < scene.detectors.size(); ++i) {
        if (const Detector& detector = scene.detectors[i];
            norm(detector.direction) == 0 || detector.shape != Detector::Shape::disk) {
            problems.error(
                concat("Optode.Detector[", i, "]"),
                R"(is to shine, so it must be a disk with a direction into the tissue; give Dir (detdir) or "Snap": true)");
        }
    }
}

}  // namespace

void validate_instrument(const Scene& scene, Problems& problems) {
    if (scene.channels) {
        validate_channels(scene, problems);
    }
    if (!scene.delays.empty() && !scene.media.empty()) {
        validate_correlation(scene, problems);
    }
    if (scene.response && !problems.has_errors()) {
        validate_response(scene, problems);
    }
    if (scene.light.selection == Light::with_detectors && !scene.channels) {
        validate_shining(scene, problems);
    }
}

}  // namespace mcsim

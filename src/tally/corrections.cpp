#include "tally/corrections.hpp"

#include <algorithm>

#include "kernel/source_survey.hpp"
#include "scene/limits.hpp"

namespace mcsim {

bool flies_through_medium(const Scene& scene) {
    const auto is_slower = [](const Wavelength& wavelength) { return wavelength.media[0].n != 1; };
    return scene.timed_void && (scene.media[0].n != 1 || std::ranges::any_of(scene.spectrum, is_slower)) &&
           std::ranges::any_of(survey_sources(scene), &SourceSurvey::flies);
}

Scene in_layout(int layout, Scene scene) {
    if (layout < 1 && scene.has_complex_volume()) {
        scene.recording.complex = false;
    }
    if (layout < 1 && scene.has_volume_errors() && scene.volume_values() > limits::values_with_errors) {
        scene.recording.errors = false;
    }
    return scene;
}

std::string corrected_since(int revision, const Scene& scene) {
    std::string faults;
    const auto note = [&](bool applies, const char* fault) {
        faults += applies ? (faults.empty() ? "" : ", and ") + std::string(fault) : "";
    };
    if (revision < 1) {
        const Recording& recording = scene.recording;
        note(scene.isotropic_after > 0 && recording.volume && recording.quantity == Quantity::jacobian,
             "/jacobian/mus with --gscatter");
        note(recording.volume && !scene.volume->mix.empty(), "the absorption by medium of mixed labels");
        note(scene.time.start > 0 && (scene.detects() || scene.rings.count > 0),
             "what detectors and rings take in before T0");
        note(flies_through_medium(scene), "the time of flight through the medium outside");
    }
    return faults;
}

}  // namespace mcsim

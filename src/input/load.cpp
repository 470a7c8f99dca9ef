#include "input/load.hpp"

#include "base/text.hpp"
#include "input/domain.hpp"
#include "input/instrument.hpp"
#include "input/json/document.hpp"
#include "input/json/jdata.hpp"
#include "input/mcx/idle_settings.hpp"
#include "input/mcx/replay.hpp"
#include "input/options/plain.hpp"
#include "input/optodes.hpp"
#include "input/readings.hpp"
#include "input/tally_region.hpp"
#include "kernel/map_method.hpp"
#include "scene/limits.hpp"
#include "scene/validate/validate.hpp"

namespace mcsim {
namespace {

/// Nothing can be read from a section that is not an object, or from an input that lacks a needed one.
void require_sections(const Node& root) {
    const std::size_t errors = root.problems().error_count();
    const Node optode = root.required("Optode", R"({"Source": {"Pos": [30, 30, 0], "Dir": [0, 0, 1]}})");
    const Node source =
        optode ? optode.required("Source", R"({"Pos": [30, 30, 0], "Dir": [0, 0, 1]})") : optode;
    const Node domain = root.required("Domain", R"({"Media": [[0, 0, 1, 1], [0.005, 1, 0.01, 1.37]]})");
    for (const Node& section : {root["Session"], root["Forward"], domain, optode, source}) {
        if (!section.is_object()) {
            section.mismatch("an object, in braces");
        }
    }
    if (root.problems().error_count() > errors) {
        root.problems().throw_errors();
    }
}

void fold_repeats(std::int64_t repeat, Scene& scene, Problems& problems) {
    if (repeat > 1 && scene.photons > limits::photons / repeat) {
        problems.error("Session.Photons",
                       concat("times -r ", repeat, " is above the limit of ", limits::photons));
    } else if (repeat > 1) {
        scene.photons *= repeat;
    }
}

/// The maps of a replay are sums over detected photons, so there -d 0 only asks that no records be kept.
void detect_without_records(Recording& recording) {
    if (!recording.detect && recording.volume && is_sensitivity(recording.quantity)) {
        recording.detect = true;
        recording.max_records = 0;
    }
}

/// In a run that is made for its fluence or its rings, a detector may well be a placeholder.
bool is_made_for_detectors(const Scene& scene) {
    return is_sensitivity(scene.recording.quantity) ||
           (!scene.recording.volume && scene.rings.count == 0 && scene.camera.pixels() == 0);
}

void read_replay(const InputRequest& request, const Document& document, const Node& seeds, Scene& scene) {
    if (!request.replay_file.empty()) {
        try {
            replay_from_file(find_file(request.replay_file, document.surroundings.base_folder), scene);
        } catch (const InputError& error) {
            throw InputError(concat("-E ", request.replay_file, ": cannot replay: ", error.what()));
        }
    } else if (const auto array = read_jdata(seeds, document.surroundings)) {
        seeds.attempt([&] { replay_from_seeds(*array, scene); });
    }
}

/// All the shapes as one list that paints the same voxels when OriginType is 1.
Json joined_shapes(const Node& shapes, const std::vector<Json>& extra_shapes, double origin) {
    if (!shapes.is_list()) {
        return nullptr;
    }
    const Json reset = {{"Origin", {origin, origin, origin}}};
    Json list = shapes.json();
    if (origin != 0) {
        list.insert(list.begin(), reset);
    }
    for (const Json& extra : extra_shapes) {
        list.push_back(reset);
        list.insert(list.end(), extra.begin(), extra.end());
    }
    return list;
}

LoadedScene interpret(const InputRequest& request, const Document& document, Problems& problems) {
    const Node root(document.root, problems);
    require_sections(root);
    const Node session = root["Session"];
    const Node optode = root["Optode"];
    std::vector<Node> extra_shapes;
    for (const Json& list : document.extra_shapes) {
        extra_shapes.emplace_back(list, problems, "-P Shapes");
    }
    LoadedScene loaded{.format_given = static_cast<bool>(session["OutputFormat"]),
                       .quantity_given = static_cast<bool>(session["OutputType"]),
                       .photons_flagged = request.flag_names.contains("Session.Photons")};
    Scene& scene = loaded.scene;
    read_plain_options(root, scene);
    const bool replays = !request.replay_file.empty() || session["Replay"];
    loaded.debug_flags = read_session(session, !replays, scene);
    if (replays) {
        detect_without_records(scene.recording);
    }
    fold_repeats(request.repeat, scene, problems);
    read_time_window(root["Forward"], scene.time);
    const double origin = read_origin(root);
    const bool is_mcx_list = read_domain(root, extra_shapes, origin, document.surroundings, scene);
    const OptodeUnits units = OptodeUnits(scene, origin).within(optode);
    scene.light = read_light(optode["Source"], units, scene, document.surroundings);
    read_detectors(optode, units, scene);
    read_tally_region(session["Tally"], scene);
    read_channels(root, units, document.surroundings, scene);
    read_timing(optode, scene);
    read_readings(root, units, scene);
    settle_stokes_columns(session, scene);
    // In MCX this type is the complex fluence rate, unless it is a sum over detected photons.
    if (Quantity& quantity = scene.recording.quantity;
        quantity == Quantity::modulated_path && !scene.detects() && !scene.light.frequencies.empty()) {
        quantity = Quantity::fluence_rate;
    }
    read_guide(session["Guide"], scene);
    if (scene.is_guided() && replays) {
        session["Guide"].error(
            "cannot be used with a replay (-E FILE); a guided run gives -O J and its kin by itself");
    }
    if (scene.fluoresces && replays) {
        root["Domain"]["Media"].error(
            "a Fluorophore cannot be used with a replay (-E FILE); -O J needs none");
    }
    if (scene.channels && replays) {
        optode["Channels"].error("cannot be used with a replay (-E FILE); it gives -O J by itself");
    }
    const bool needs_detectors = is_made_for_detectors(scene) && !document.inherited_detectors;
    validate(scene, problems, needs_detectors ? BlindDetector::refuse : BlindDetector::warn);
    if (replays && !problems.has_errors()) {
        read_replay(request, document, session["Replay"], scene);
    }
    if (scene.has_matrix() && !problems.has_errors()) {
        session["Sensitivity"]["Method"].attempt([&] { settle_map_method(scene); });
    }
    problems.throw_errors();
    warn_of_idle_settings(root, request, scene);
    loaded.shape_list = is_mcx_list ? joined_shapes(root["Shapes"], document.extra_shapes, origin) : Json();
    return loaded;
}

}  // namespace

LoadedScene load_scene(const InputRequest& request) {
    Problems problems(origin_of(request));
    try {
        FoundFiles found;
        LoadedScene loaded = interpret(request, gather_document(request, problems, &found), problems);
        loaded.files = std::move(found.paths);
        loaded.warnings = request.notes;
        loaded.warnings.insert(loaded.warnings.end(), found.warnings.begin(), found.warnings.end());
        loaded.warnings.insert(loaded.warnings.end(), problems.warnings().begin(), problems.warnings().end());
        return loaded;
    } catch (const std::bad_alloc&) {
        throw InputError(origin_of(request) +
                         ": there is not enough memory to load it; use a smaller volume");
    }
}

}  // namespace mcsim

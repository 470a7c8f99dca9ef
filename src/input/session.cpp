#include "input/session.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <random>

#include "base/text.hpp"
#include "scene/limits.hpp"
#include "scene/subject.hpp"

namespace mcsim {
namespace {

constexpr std::int64_t largest_count = limits::photons;

/// A number, or letters of which the first in `letters` is bit 0.
std::uint32_t read_mask(const Node& node, std::string_view letters, std::uint32_t fallback) {
    const std::int64_t all = (1 << letters.size()) - 1;
    if (!node.is_text()) {
        return static_cast<std::uint32_t>(node.integer(fallback, 0, all));
    }
    if (const auto number = parse_integer(node.text()); number && *number >= 0 && *number <= all) {
        return static_cast<std::uint32_t>(*number);
    }
    std::uint32_t mask = 0;
    std::string unknown;
    for (const char letter : lower_case(node.text())) {
        const std::size_t bit = lower_case(letters).find(letter);
        if (bit != std::string::npos) {
            mask |= 1U << bit;
        } else if (letter >= 'a' && letter <= 'z') {
            unknown += static_cast<char>(letter - 'a' + 'A');
        } else if (letter != ' ' && letter != ',') {
            node.mismatch(concat("made of the letters ", letters, ", or a number up to ", all));
            return fallback;
        }
    }
    if (!unknown.empty()) {
        node.warn(concat("ignores ", in_quotes(unknown), ", as MCX does; its letters are ", letters));
    }
    return mask;
}

void read_seed(const Node& node, Scene& scene) {
    const std::int64_t seed = node.integer(-1, -largest_count, UINT32_MAX);
    scene.seed_from_clock = seed <= 0 || seed == UINT32_MAX;
    // Not the clock itself, so that jobs which start together still differ.
    scene.seed =
        scene.seed_from_clock ? 1 + std::random_device()() % INT32_MAX : static_cast<std::uint32_t>(seed);
}

void read_faces(const Node& node, Boundaries& boundaries) {
    const std::string letters = lower_case(node.text());
    for (std::size_t i = 0; i < letters.size(); ++i) {
        const std::string_view allowed = i < 6 ? "_ramc" : i < 12 ? "01_" : "";
        if (allowed.find(letters[i]) == std::string::npos) {
            node.error(concat(
                "character ", i + 1, " of ", in_quotes(node.text()), " is not allowed. The first six, ",
                "for the faces -x -y -z +x +y +z, are _ (follow DoMismatch), r (Fresnel), a (absorb), ",
                "m (mirror) or c (cyclic); up to six more are 0 or 1 (the face detects)"));
            return;
        }
        if (i < 6) {
            boundaries.faces[i] = static_cast<Face>(letters[i]);
        } else {
            boundaries.detecting[i - 6] = letters[i] == '1';
        }
    }
}

/// The letter of an adjoint output, or else 0.
char read_adjoint(const Node& node) {
    constexpr std::array<std::string_view, 6> words{"adjoint",      "adjoint_dcoeff", "adjoint_mus",
                                                    "adjoint_musp", "adjoint_mua_d",  "adjoint_mua_musp"};
    constexpr std::string_view letters = "aduvwq";
    const std::string word = node.is_text() ? lower_case(node.text()) : "";
    if (word.size() == 1 && letters.find(word[0]) != std::string_view::npos) {
        return word[0];
    }
    return word.starts_with("adj") ? letters[node.choice(words, 0)] : '\0';
}

Quantity read_quantity(const Node& node) {
    // clang-format off
    constexpr std::array<std::string_view, 26> words{
        "X", "F", "E", "L", "J", "P", "M", "R", "S", "T", "B", "flux", "fluence", "fluence_rate", "energy",
        "length", "jacobian", "wl", "nscat", "wp", "wm", "momentum", "rf", "rfmus", "wltof", "wptof"};
    // clang-format on
    constexpr std::string_view letters = "xfeljpmrstbffxeljjppmmrstb";
    static_assert(letters.size() == words.size());
    const std::string word = node.is_text() ? lower_case(node.text()) : "";
    if (word == "flux") {
        node.warn(
            R"("flux" gives fluence, as in MCX, which reads only the first letter; X is the fluence rate)");
    }
    return static_cast<Quantity>(letters[node.choice(words, 0)]);
}

Codec read_codec(const Node& node) {
    // By MCX's numbers for -Z.
    constexpr std::array<std::string_view, 7> numbered{"zlib", "gzip", "base64", "lzip",
                                                       "lzma", "lz4",  "lz4hc"};
    std::string word = !node || node.is_text() ? node.text("zlib") : std::to_string(node.integer(0, 0, 6));
    if (word.size() == 1 && word[0] >= '0' && word[0] <= '6') {
        word = numbered[word[0] - '0'];
    }
    const auto index = find_name(word, codec_names);
    if (!index) {
        node.error(lower_case(word) == "lzip" ? "lzip is not supported; lzma packs as tightly"
                                              : unknown_name_message(word, codec_names));
    }
    return static_cast<Codec>(index.value_or(0));
}

std::uint32_t read_columns(const Node& session, bool detect) {
    std::uint32_t columns = read_mask(session["SaveDataMask"], "DSPMXVWI", Output{}.columns);
    if ((columns & ~column_stokes) == 0 && detect) {
        columns |= Output{}.columns;
    }
    columns |= session["DoSaveExit"].toggle(false) ? column_position | column_direction : 0U;
    return columns | (session["DoDCS"].toggle(false) ? column_momentum : 0U);
}

void read_recording(const Node& session, int debug_flags, Recording& recording) {
    const bool only_trajectories = (debug_flags & debug_only_trajectories) != 0;
    const std::int64_t detection = session["DoPartialPath"].integer(1, 0, 3);
    recording.volume = recording.volume && !only_trajectories;
    recording.adjoint = read_adjoint(session["OutputType"]);
    recording.quantity = recording.adjoint != 0 ? Quantity::fluence : read_quantity(session["OutputType"]);
    recording.detect = detection != 0 && !only_trajectories;
    recording.stop_when_full = detection == 3;
    recording.trajectories = only_trajectories || (debug_flags & debug_trajectories) != 0;
}

void read_output(const Node& session, bool detect, Output& output) {
    const Node id = session["ID"];
    const std::string name = id && id.json().is_number_integer() ? id.json().dump() : id.text();
    output.name = name.empty() ? output.name : name;
    output.codec = read_codec(session["ZipType"]);
    output.columns = read_columns(session, detect);
}

}  // namespace

int read_session(const Node& session, bool needs_photons, Scene& scene) {
    if (needs_photons && !session["Photons"]) {
        session["Photons"].error(R"(is missing; add "Photons": 1e6, or pass -n 1e6)");
    }
    scene.photons = needs_photons ? session["Photons"].integer(1, 1, largest_count) : 1;
    read_seed(session["RNGSeed"], scene);
    read_faces(session["BCFlags"], scene.boundaries);

    const auto debug_flags = static_cast<int>(read_mask(session["DebugFlag"], "RMPT", 0));
    if ((debug_flags & debug_random) != 0) {
        session["DebugFlag"].error("R, the test of MCX's random generator, is not supported; remove it");
    }
    read_recording(session, debug_flags, scene.recording);
    scene.light.selection = scene.recording.adjoint != 0 ? Light::with_detectors : scene.light.selection;
    read_output(session, scene.recording.detect, scene.output);
    return debug_flags;
}

void settle_stokes_columns(const Node& session, Scene& scene) {
    if (scene.polarised) {
        scene.output.columns |= column_path | column_direction | column_launch_weight | column_stokes;
        return;
    }
    if ((scene.output.columns & column_stokes) != 0) {
        session["SaveDataMask"].warn(
            "I, the Stokes vector, is left out: polarised light needs Domain.MieScatter");
    }
    scene.output.columns &= ~column_stokes;
}

void read_guide(const Node& node, Scene& scene) {
    const std::string word = node.is_text()                           ? lower_case(node.text())
                             : node.toggle(scene.channels != nullptr) ? "on"
                                                                      : "off";
    const auto is_among = [&](std::initializer_list<std::string_view> words) {
        return std::ranges::count(words, word) > 0;
    };
    if (is_among({"", "off", "0", "false"})) {
        return;
    }
    const char* usual = scene.detects()             ? "detectors"
                        : scene.recording.volume    ? "volume"
                        : scene.rings.count > 0     ? "rings"
                        : scene.camera.pixels() > 0 ? "camera"
                                                    : "volume";
    node.attempt([&] { scene.guide = Subject(is_among({"on", "1", "true"}) ? usual : word).text(); });
    scene.output.columns |= column_launch_weight;
}

void read_time_window(const Node& forward, TimeWindow& time) {
    if (!forward.is_object()) {
        return;
    }
    const std::size_t errors = forward.problems().error_count();
    const double start = forward["T0"].number();
    const double end = forward.required("T1", "5e-9").number();
    const double step = forward.required("Dt", "5e-9").number();
    if (forward.problems().error_count() > errors) {
        return;
    }
    const double exact = (end - start) / step;
    const double gates = std::floor(exact + 0.5);
    if (step <= 0) {
        forward["Dt"].mismatch("above 0, in seconds");
    } else if (end <= start) {
        forward["T1"].mismatch(concat("later than T0 = ", start, " s"));
    } else if (gates > limits::gates) {
        forward["Dt"].error(
            concat("makes ", gates, " gates, and the limit is ", limits::gates, "; times are in seconds"));
    } else if (gates < 1 || std::abs(exact - gates) > 1e-3 + 1e-6 * gates) {  // files hold rounded times
        const double whole = std::max(gates, 1.0);
        forward["Dt"].error(concat("does not divide the window: (T1 - T0) / Dt is ", exact, "; set Dt to ",
                                   (end - start) / whole, ", or T1 to ", start + whole * step));
    } else {
        time.start = start;
        time.step = step;
        time.gates = static_cast<std::uint32_t>(gates);
    }
}

}  // namespace mcsim

#include "input/mcx/replay.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "input/json/jdata.hpp"
#include "input/json/text.hpp"
#include "input/load.hpp"
#include "input/volume/hdf5_arrays.hpp"
#include "scene/limits.hpp"
#include "scene/path_fingerprint.hpp"
#include "tally/records.hpp"

namespace mcsim {
namespace {

const char* const no_seeds = "it holds no seeds; make the first run with -q 1";
const char* const foreign_seeds =
    "the seeds are not from one run of mcsim, and those of MCX mean nothing here; make the first run with "
    "mcsim and -q 1";

/// What a file tells of each detected photon. `detectors` and `times` are empty if it does not have them.
struct SavedPhotons {
    std::vector<ReplaySeed> seeds;
    std::vector<double> detectors;
    std::vector<double> times;
    bool times_are_whole = false;  ///< those from partial paths lack the flight to the tissue
    std::filesystem::path result;  ///< the file, if it also holds the first run's input
};

std::vector<double> all_values(const StoredArray& array) {
    std::vector<double> values(array.count());
    for (std::size_t i = 0; i < values.size(); ++i) {
        values[i] = array[i];
    }
    return values;
}

void add_seeds(std::string_view bytes, SavedPhotons& saved) {
    for (std::size_t i = 0; i < bytes.size() / sizeof(ReplaySeed); ++i) {
        saved.seeds.push_back(load<ReplaySeed>(bytes.data(), i));
    }
}

void add_seeds(const StoredArray& seeds, SavedPhotons& saved) {
    if (seeds.element != Element::uint8 || seeds.shape.size() != 2 || seeds.shape[1] != sizeof(ReplaySeed) ||
        seeds.first_fastest) {
        throw InputError("the seeds must be a row-major uint8 array [photons, 16], but are " +
                         shape_text(seeds.shape));
    }
    add_seeds(seeds.bytes(), saved);
}

/// The time of flight from the partial paths that start at `first`, where the media alone decide it.
void add_time(const StoredArray& table, std::size_t first, std::size_t columns, const Scene& scene,
              SavedPhotons& saved) {
    if (columns + 1 != scene.media.size() || !scene.volume->optics.empty()) {
        return;
    }
    double optical_path = 0;
    for (std::size_t i = 0; i < columns; ++i) {
        optical_path += table[first + i] * scene.media[i + 1].n;
    }
    saved.times.push_back(scene.grid.seconds(optical_path));
}

/// Reads one block of a .mch file, and returns what follows it.
std::string_view read_mch_block(std::string_view bytes, const Scene& scene, SavedPhotons& saved) {
    constexpr std::size_t header_size = 64;
    if (bytes.size() < header_size || !bytes.starts_with("MCXH")) {
        throw InputError("it is not a whole .mch file");
    }
    const auto field = [&](std::size_t offset) -> std::size_t {
        return load<std::uint32_t>(&bytes[offset], 0);
    };
    const std::size_t media = field(8);
    const std::size_t columns = field(16);
    const std::size_t rows = field(28);
    const std::size_t mask = field(52);
    if (field(36) != sizeof(ReplaySeed)) {
        throw InputError(no_seeds);
    }
    bytes.remove_prefix(header_size);
    const std::size_t first_path = (mask & column_detector) + ((mask & column_scatterings) != 0 ? media : 0);
    const std::size_t paths = (mask & column_path) != 0 ? media : 0;
    if (rows > bytes.size() / (columns * sizeof(float) + sizeof(ReplaySeed)) ||
        first_path + paths > columns) {
        throw InputError("it is cut short, or its header is damaged");
    }
    const StoredArray table{.element = Element::float32,
                            .borrowed = bytes.substr(0, rows * columns * sizeof(float))};
    for (std::size_t row = 0; row < rows; ++row) {
        if ((mask & column_detector) != 0) {
            saved.detectors.push_back(
                std::fmod(table[row * columns], 65'536));  // the rest numbers the source
        }
        add_time(table, row * columns + first_path, paths, scene, saved);
    }
    bytes.remove_prefix(table.borrowed.size());
    add_seeds(bytes.substr(0, rows * sizeof(ReplaySeed)), saved);
    return bytes.substr(rows * sizeof(ReplaySeed));
}

SavedPhotons read_mch(const std::filesystem::path& file, const Scene& scene) {
    const std::string bytes = read_file(file);
    SavedPhotons saved;
    for (std::string_view rest = bytes; !rest.empty();) {
        rest = read_mch_block(rest, scene, saved);
    }
    return saved;
}

SavedPhotons read_jdat(const std::filesystem::path& file, const Scene& scene) {
    Problems problems(file.string());
    const std::string text = read_file(file);
    // Binary JSON opens with a key's length as a typed integer. Only MCX writes its photons so.
    if (text.starts_with("{U") || text.starts_with("{i")) {
        throw InputError(foreign_seeds);
    }
    const Json document = parse_json(text, file.string(), problems);
    const Node fields = Node(document, problems)["MCXData"]["PhotonData"];
    const auto field = [&](std::string_view name) {
        return fields[name] ? read_jdata(fields[name], {}) : std::nullopt;
    };
    const auto seeds = field("seed");
    const auto detectors = field("detid");
    const auto paths = field("ppath");
    problems.throw_errors();
    if (!seeds) {
        throw InputError(no_seeds);
    }
    SavedPhotons saved;
    add_seeds(*seeds, saved);
    saved.detectors = detectors ? all_values(*detectors) : std::vector<double>{};
    const std::size_t columns = paths && paths->shape.size() == 2 ? paths->shape[1] : 0;
    for (std::size_t first = 0; paths && columns > 0 && first < paths->count(); first += columns) {
        add_time(*paths, first, columns, scene, saved);
    }
    return saved;
}

SavedPhotons read_result(const std::filesystem::path& file) {
    SavedPhotons saved;
    try {
        add_seeds(read_hdf5_array(file, "/detected/seed"), saved);
    } catch (const InputError& error) {
        throw InputError(concat(error.what(), "; make the first run with -q 1"));
    }
    saved.detectors = all_values(read_hdf5_array(file, "/detected/detector"));
    saved.times = all_values(read_hdf5_array(file, "/detected/time"));
    saved.times_are_whole = true;
    saved.result = file;
    return saved;
}

/// Older seeds hold the fingerprint that includes absorption. A result's own input can vouch for those.
bool takes_same_paths(const SavedPhotons& saved, const Scene& scene) {
    const std::uint32_t check = saved.seeds[0].check;
    const std::uint64_t paths = path_fingerprint(scene);
    return check == replay_check(paths) || check == replay_check(physics_fingerprint(scene)) ||
           (!saved.result.empty() &&
            paths == path_fingerprint(load_scene({.input = saved.result.string()}).scene));
}

void check_seeds(const SavedPhotons& saved, const Scene& scene) {
    const std::vector<ReplaySeed>& seeds = saved.seeds;
    if (seeds.empty()) {
        throw InputError("it holds no detected photons; make the first run with more photons");
    }
    const ReplaySeed& first = seeds[0];
    const auto alike = [&](const ReplaySeed& seed) {
        return seed.seed == first.seed && seed.check == first.check && seed.number < limits::photons;
    };
    if (!std::ranges::all_of(seeds, alike) || first.seed == 0 || first.seed == UINT32_MAX) {
        throw InputError(foreign_seeds);
    }
    if (first.check >> 24 != transport_version) {
        throw InputError(concat("the seeds are of transport version ", first.check >> 24,
                                ", and this program has ", transport_version,
                                "; repeat the first run with this program"));
    }
    if (!takes_same_paths(saved, scene)) {
        throw InputError(concat(
            "the input has changed since these photons were detected, so they would take other paths; "
            "use the first run's volume, media, source, detectors and boundaries, or repeat that run. ",
            scene.roulette_weight > 0 ? "With roulette (MinEnergy), not even mua may change"
                                      : "Only mua may change"));
    }
}

void choose_photons(const SavedPhotons& saved, Scene& scene) {
    if (scene.wavelengths() > 1) {
        throw InputError("a sweep cannot be replayed; -O J gives its Jacobians without a seed file");
    }
    check_seeds(saved, scene);
    const int wanted = scene.recording.sensitivity_detector;
    // Without that column, the run itself leaves out the photons of other detectors.
    const bool by_detector = wanted > 0 && saved.detectors.size() == saved.seeds.size();
    const bool timed = saved.times.size() == saved.seeds.size();
    constexpr double rounding = 1 + 1e-4;
    // The run itself leaves out those that arrive too early.
    const double earliest = saved.times_are_whole ? scene.time.start : 0;
    Replay replay;
    for (std::size_t i = 0; i < saved.seeds.size(); ++i) {
        const bool in_window = !timed || (saved.times[i] * rounding >= earliest &&
                                          saved.times[i] <= scene.time.end() * rounding);
        if (in_window && (!by_detector || saved.detectors[i] == wanted)) {
            replay.numbers.push_back(saved.seeds[i].number);
        }
    }
    std::ranges::sort(replay.numbers);
    replay.numbers.erase(std::unique(replay.numbers.begin(), replay.numbers.end()), replay.numbers.end());
    if (replay.numbers.empty()) {
        throw InputError(concat("none of its ", saved.seeds.size(), " photons arrived within the time window",
                                by_detector ? concat(" at detector ", wanted) : ""));
    }
    scene.seed = saved.seeds[0].seed;
    scene.seed_from_clock = false;
    scene.photons = replay.numbers.size();
    scene.replay = std::make_shared<const Replay>(std::move(replay));
}

}  // namespace

void replay_from_file(const std::filesystem::path& file, Scene& scene) {
    const std::string name = lower_case(file.filename().string());
    if (has_hdf5_name(file)) {
        choose_photons(read_result(file), scene);
    } else if (name.find(".mch") != std::string::npos) {
        choose_photons(read_mch(file, scene), scene);
    } else if (name.find(".jdat") != std::string::npos || name.find(".jdt") != std::string::npos ||
               name.find(".jdb") != std::string::npos) {
        choose_photons(read_jdat(file, scene), scene);
    } else {
        throw InputError("a replay takes a .h5, .mch or .jdat file that a run with -q 1 wrote");
    }
}

void replay_from_seeds(const StoredArray& seeds, Scene& scene) {
    SavedPhotons saved;
    add_seeds(seeds, saved);
    choose_photons(saved, scene);
}

}  // namespace mcsim

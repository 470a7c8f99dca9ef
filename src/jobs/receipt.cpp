#include "jobs/receipt.hpp"

#include <fstream>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "jobs/merge.hpp"
#include "jobs/results.hpp"
#include "output/files.hpp"
#include "output/hdf5_file.hpp"

namespace mcsim {
namespace {

namespace fs = std::filesystem;

/// Of all that decides a result. A seed from the clock is as good as any other.
std::string fingerprint_of(Scene scene, const Plan& plan) {
    scene.seed = scene.seed_from_clock ? 1 : scene.seed;
    const std::string settings =
        concat(scene.seed_from_clock, plan.portable, plan.with_quantity, plan.keep_state == true, plan.shard,
               "/", plan.shards, " ", plan.until_error, " ", plan.error_of);
    return hexadecimal(Digest().add_word(input_fingerprint(std::move(scene))).add_bytes(settings).value());
}

Json sizes_of(const std::vector<fs::path>& files) {
    Json sizes = Json::array();
    for (const fs::path& file : files) {
        std::error_code missing;
        sizes.push_back(fs::file_size(file, missing));
    }
    return sizes;
}

/// A result that changed after its receipt was written is kept if `resume` took it further.
Receipt::Standing standing_if_extended(const Run& run) {
    if (!ends_as_hdf5(run)) {
        return {};
    }
    const fs::path file = hdf5_path(run.scene);
    try {
        const Result result = read_hdf5(file, [](const std::string&) { return false; });
        if (!continues(stored_scene(file, result), run.scene)) {
            return {};
        }
        if (stored_ending(result.summary) >= Ending::time) {
            return {.resumable = true};
        }
        return {.figures = std::make_optional(Receipt::figures_of(result.summary))};
    } catch (const std::exception&) {
        return {};
    }
}

}  // namespace

Receipt::Receipt(const Run& run)
    : path_(path_of(run.scene.output.folder, run.scene.output.name)),
      fingerprint_(fingerprint_of(run.scene, run.plan)) {}

fs::path Receipt::path_of(const fs::path& folder, const std::string& name) {
    return folder / ".mcsim" / (name + ".receipt");
}

Json Receipt::figures_of(const Json& summary) {
    return {{"photons", summary.at("photons")},
            {"absorbed", summary.at("energy").at("absorbed")},
            {"absorbed_error", summary.at("energy_error").at("absorbed")},
            {"detected", summary.at("detected")},
            {"seconds", summary.at("seconds").at("total")},
            {"tally_hash", summary.at("tally_hash")},
            {"warnings", summary.at("warnings")}};
}

Receipt::Standing Receipt::standing(const Run& run) const {
    const Json stored = Json::parse(std::ifstream(path_), nullptr, false);
    if (!stored.is_object() || stored.value("input", Json()) != fingerprint_) {
        return {};
    }
    if (stored.value("finished", Json()) != true) {
        return {.resumable = fs::exists(hdf5_path(run.scene))};
    }
    if (stored.value("sizes", Json()) != sizes_of(output_paths(run))) {
        return standing_if_extended(run);
    }
    return {.figures = std::make_optional(stored.value("figures", Json::object()))};
}

void Receipt::write(bool finished, const std::vector<fs::path>& files, const Json& figures) const {
    const Json stored{
        {"input", fingerprint_}, {"finished", finished}, {"sizes", sizes_of(files)}, {"figures", figures}};
    write_text(path_, stored.dump(-1, ' ', false, Json::error_handler_t::replace));
}

}  // namespace mcsim

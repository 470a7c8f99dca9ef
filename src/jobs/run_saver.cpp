#include "jobs/run_saver.hpp"

#include <utility>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "output/hdf5_file.hpp"

namespace mcsim {
namespace {

namespace fs = std::filesystem;

bool is_checkpoint(const fs::path& file) {
    try {
        return stored_ending(read_hdf5(file, [](const std::string&) { return false; }).summary) >=
               Ending::time;
    } catch (const InputError&) {
        return false;
    }
}

}  // namespace

void RunSaver::make_room() {
    const fs::path& file = options_.hdf5_file;
    if (!fs::exists(file) || is_checkpoint(file)) {
        return;
    }
    for (int number = 1; set_aside_.empty() || fs::exists(set_aside_); ++number) {
        set_aside_ = fs::path(file).replace_extension(concat(".earlier", number, ".h5"));
    }
    fs::rename(file, set_aside_);
}

Saved RunSaver::save(const Run& run, const fs::path& picture) {
    const bool ends_as_hdf5 =
        options_.in_place || run.scene.output.format == Format::h5 || run.plan.shards > 1;
    if (!ends_as_hdf5 && run.is_unfinished() && !has_checkpoint_) {
        make_room();
    }
    Saved saved =
        save_run(run, {options_.hdf5_file, options_.in_place || (ends_as_hdf5 && has_checkpoint_), picture});
    if (!ends_as_hdf5 && !run.is_unfinished() && has_checkpoint_) {
        fs::remove(options_.hdf5_file);
        if (!set_aside_.empty()) {
            fs::rename(std::exchange(set_aside_, {}), options_.hdf5_file);
        }
    }
    has_checkpoint_ = run.is_unfinished();
    if (!set_aside_.empty()) {
        saved.summary["warnings"].push_back(concat("the checkpoint needs the name ",
                                                   options_.hdf5_file.string(), ", so what had it is now ",
                                                   set_aside_.string()));
    }
    return saved;
}

}  // namespace mcsim

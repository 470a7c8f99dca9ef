#include "cli/run_commands.hpp"

#include <iostream>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "cli/common_steps.hpp"
#include "cli/log.hpp"
#include "input/describe.hpp"
#include "input/dump.hpp"
#include "jobs/merge.hpp"
#include "jobs/run_saver.hpp"
#include "output/files.hpp"
#include "output/hdf5_file.hpp"
#include "output/mcx_files.hpp"
#include "output/picture.hpp"

namespace mcsim {
namespace {

namespace fs = std::filesystem;

/// A checkpoint goes to the HDF5 file whatever the format.
void refuse_rerun_in_place(const std::string& input, const Scene& scene) {
    if (std::error_code absent; fs::equivalent(input, hdf5_path(scene), absent)) {
        throw InputError(concat(hdf5_path(scene).string(), " is the input, and this run would replace it; ",
                                "name a new result with -s, or extend this one with `mcsim resume ", input,
                                " -n COUNT`"));
    }
}

/// `told` of the warnings were printed before the run.
int save_and_tell(const Arguments& arguments, const Run& run, RunSaver& saver, std::size_t told) {
    const fs::path& hdf5_file = saver.hdf5_file();
    const Saved saved = saver.save(run, arguments.plot ? beside(hdf5_file, ".png") : fs::path());
    write_side_files(arguments, saved.summary, run.record);
    for (std::size_t i = told; i < saved.summary["warnings"].size(); ++i) {
        print_problem("warning", saved.summary["warnings"][i]);
    }
    if (arguments.log == 1) {
        write_text(beside(hdf5_file, ".log"), describe_run(saved.summary, saved.files));
    } else if (!arguments.log) {
        std::cout << describe_run(saved.summary, saved.files);
    }
    if (run.is_unfinished()) {
        print_problem("note", concat("the run is not finished; `mcsim resume ", hdf5_file.string(),
                                     "` goes on with it"));
    }
    return run.ending == Ending::interrupt ? exit_interrupted : exit_done;
}

int finish_run(const Arguments& arguments, Machine& machine, Run& run, const SaveOptions& options) {
    run.started = 0;
    run.command_line = arguments.command_line;
    std::ranges::for_each(
        with_side_files(options.in_place ? std::vector{options.hdf5_file} : output_paths(run), arguments),
        require_writable);
    RunSaver saver(options, false);
    {
        ProgressBar bar(arguments.log != 0);
        Control control = control_for(arguments, bar);
        control.checkpoint = [&](const Run& so_far) { saver.save(so_far); };
        advance(run, machine.runner(run.plan.portable), control);
    }
    machine.release();
    return save_and_tell(arguments, run, saver, run.warnings.size());
}

void check(const Arguments& arguments, const Run& run) {
    for (const fs::path& file : with_side_files(output_paths(run), arguments)) {
        // A check makes no folders, so it tries the nearest that is there.
        fs::path place = fs::absolute(file);
        while (!fs::exists(place.parent_path())) {
            place = place.parent_path();
        }
        require_writable(place);
    }
    const Scene& scene = run.scene;
    const double result = scene.recording.volume ? static_cast<double>(scene.volume_values()) *
                                                       (scene.has_volume_errors() ? 8 : 4)
                                                 : 0;
    std::cout << describe_scene(scene) << "memory       "
              << byte_size(static_cast<double>(device_bytes(scene)))
              << " on each device, or more for speed; on the host up to "
              << byte_size(host_tally_bytes(scene)) << " of tallies, and " << byte_size(result)
              << " of fluence\n";
    if (arguments.plot) {
        const fs::path picture = beside(hdf5_path(scene), ".png");
        require_writable(picture);
        write_picture(picture, scene, nullptr);
        std::cout << "wrote " << picture.string() << "\n";
    }
}

}  // namespace

int run_or_check(const Arguments& arguments, Machine& machine) {
    const LoadedScene loaded = load(arguments);
    if (arguments.dump_json == "-") {
        std::cout << dump_input(loaded) << "\n";
    } else if (arguments.dump_json) {
        require_apart({*arguments.dump_json}, files_read(arguments, loaded));
        write_text(*arguments.dump_json, dump_input(loaded) + "\n");
    } else if (arguments.dump_mask > 0) {
        require_writable(hdf5_path(loaded.scene));
        std::cout << "wrote " << write_mask(loaded.scene).string() << "\n";
    }
    if (arguments.dump_json || arguments.dump_mask == 1) {
        return exit_done;
    }
    Run run(loaded, arguments.plan);
    for (const std::string& warning : std::span(run.warnings).subspan(loaded.warnings.size())) {
        print_problem("warning", warning);
    }
    if (arguments.command == Command::check) {
        check(arguments, run);
        return exit_done;
    }
    refuse_rerun_in_place(arguments.input.input, run.scene);
    require_apart(with_side_files(output_paths(run), arguments), files_read(arguments, loaded));
    for (const std::string& warning : protect_earlier_work(run, arguments.input.replay_file)) {
        print_problem("warning", warning);
    }
    return finish_run(arguments, machine, run, {hdf5_path(run.scene)});
}

int resume(const Arguments& arguments, Machine& machine) {
    const fs::path file = arguments.files[0];
    require_apart(with_side_files({}, arguments), {file});
    const bool goes_further = arguments.new_total || !arguments.plan.until_error.empty();
    bool has_state = false;
    const auto note_state = [&](const std::string& path) {
        has_state = has_state || path.starts_with("state/");
        return false;
    };
    const Json summary = read_hdf5(file, note_state).summary;
    if (!goes_further && stored_ending(summary) < Ending::time) {
        write_side_files(arguments, summary, {});
        const char* extension =
            has_state ? "-n extends it\n" : "it did not keep its state, so it cannot go on\n";
        std::cout << file.string() << " is already finished; "
                  << (summary.value("partial", false) ? "`mcsim merge` adds it to the other shards\n"
                                                      : extension);
        return exit_done;
    }
    Run run = open_run(file);
    if (arguments.new_total) {
        extend_run(run, *arguments.new_total);
    }
    if (!arguments.plan.until_error.empty()) {
        run.plan.until_error = arguments.plan.until_error;
        run.plan.error_of = arguments.plan.error_of;
        run.plan = Run(run.scene, run.plan).plan;
        std::ranges::fill(run.looks, 0);
    }
    run.plan.portable = arguments.math_given ? arguments.plan.portable : run.plan.portable;
    run.plan.checkpoint_seconds =
        arguments.checkpoint_given ? arguments.plan.checkpoint_seconds : run.plan.checkpoint_seconds;
    run.plan.keep_state = arguments.plan.keep_state ? arguments.plan.keep_state : run.plan.keep_state;
    run.scene.output.folder = file.parent_path();
    run.scene.output.name = file.stem();
    return finish_run(arguments, machine, run, {file, true});
}

int merge(const Arguments& arguments) {
    const fs::path file = arguments.name + (arguments.name.ends_with(".h5") ? "" : ".h5");
    std::ranges::for_each(with_side_files({file}, arguments), require_writable);
    const std::vector<fs::path> parts(arguments.files.begin(), arguments.files.end());
    require_apart(with_side_files({file}, arguments), {});  // the sum may take the place of a part
    require_apart(with_side_files({}, arguments), parts);
    Run run = merge_runs(parts, arguments.allow_gaps);
    run.command_line = arguments.command_line;
    run.scene.output.folder = file.parent_path();
    run.scene.output.name = file.stem();
    run.plan.keep_state = arguments.plan.keep_state ? arguments.plan.keep_state : run.plan.keep_state;
    RunSaver saver({file, true}, false);
    return save_and_tell(arguments, run, saver, 0);
}

}  // namespace mcsim

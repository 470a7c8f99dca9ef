#include "cli/run_commands.hpp"

#include <iostream>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "cli/common_steps.hpp"
#include "cli/launcher.hpp"
#include "cli/log.hpp"
#include "input/describe.hpp"
#include "input/dump.hpp"
#include "jobs/merge.hpp"
#include "jobs/run_saver.hpp"
#include "output/files.hpp"
#include "output/hdf5/file.hpp"
#include "output/mcx/files.hpp"
#include "output/picture/picture.hpp"
#include "tally/memory_needs.hpp"

namespace mcsim {
namespace {

namespace fs = std::filesystem;

InputFiles only(const fs::path& file) {
    return InputFiles(std::vector{file});
}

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
        print_problem("note", concat("the run is not finished; `mcsim resume ", saver.checkpoint().string(),
                                     "` goes on with it"));
    }
    return run.ending == Ending::interrupt ? exit_interrupted : exit_done;
}

int finish_run(const Arguments& arguments, Machine& machine, Run& run, RunSaver& saver) {
    const std::size_t told = run.warnings.size();
    run.started = 0;
    run.command_line = arguments.command_line;
    {
        ProgressBar bar(arguments.log != 0);
        Control control = control_for(arguments, bar);
        control.checkpoint = [&](const Run& so_far) { saver.save(so_far); };
        control.progress = [&, show = control.progress](std::uint64_t done, std::uint64_t total) {
            if (done > 0) {  // the set-up no longer needs the host's cores
                saver.start_packing(run);
            }
            return show(done, total);
        };
        advance(run, machine.runner(run.plan.portable), control);
    }
    machine.release();
    return save_and_tell(arguments, run, saver, told);
}

/// A check makes no folders, so it tries the nearest that is there.
void try_place(const fs::path& file, Content content) {
    fs::path place = fs::absolute(file);
    while (!fs::exists(place.parent_path())) {
        place = place.parent_path();
    }
    require_writable(place, content);
}

void check(const Arguments& arguments, const Run& run, const InputFiles& inputs) {
    // An input is often checked before its output has a name, so a clash of the two is left to the run.
    for (const fs::path& file : output_paths(run)) {
        if (!inputs.contains(file)) {
            try_place(file, file == hdf5_path(run.scene) ? Content::result : Content::other);
        }
    }
    for (const fs::path& file : side_files(arguments)) {
        try_place(file, Content::other);
    }
    const Scene& scene = run.scene;
    std::cout << describe_scene(scene) << "memory       "
              << byte_size(static_cast<double>(device_bytes(scene)))
              << " on each device, or more for speed; on the host up to "
              << byte_size(host_tally_bytes(scene)) << " of tallies, "
              << (scene.detects() ? byte_size(record_need(scene).bytes) + " of records, " : "") << "and "
              << byte_size(total_bytes(array_needs(scene))) << " of results\n";
    if (arguments.plot) {
        const fs::path picture = beside(hdf5_path(scene), ".png");
        prepare_files({picture}, inputs);
        write_picture(picture, scene, nullptr);
        std::cout << "wrote " << picture.string() << "\n";
    }
}

}  // namespace

int run_or_check(const Arguments& arguments, Machine& machine) {
    const LoadedScene loaded = load(arguments);
    const InputFiles inputs(files_read(arguments.input, loaded));
    if (arguments.dump_json == "-") {
        std::cout << dump_input(loaded) << "\n";
    } else if (arguments.dump_json) {
        prepare_files({*arguments.dump_json}, inputs);
        write_text(*arguments.dump_json, dump_input(loaded) + "\n");
    } else if (arguments.dump_mask > 0) {
        prepare_files({mask_path(loaded.scene)}, inputs);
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
        check(arguments, run, inputs);
        return exit_done;
    }
    refuse_rerun_in_place(arguments.input.input, run.scene);
    require_joined_tasks(run.plan);
    RunSaver saver({hdf5_path(run.scene)});
    const std::vector<fs::path> others = side_files(arguments, saver.hdf5_file());
    require_apart(others, only(arguments.input.replay_file));
    saver.prepare(run, inputs, others);
    for (const std::string& warning : protect_earlier_work(run, arguments.input.replay_file)) {
        print_problem("warning", warning);
    }
    return finish_run(arguments, machine, run, saver);
}

int resume(const Arguments& arguments, Machine& machine) {
    const fs::path file = arguments.files[0];
    prepare_files(side_files(arguments), only(file));
    const bool goes_further = arguments.new_total || !arguments.plan.until_error.empty();
    bool has_state = false;
    const auto note_state = [&](const std::string& path) {
        has_state = has_state || path.starts_with("state/");
        return false;
    };
    const Json summary = read_hdf5(file, note_state).summary;
    if (const StoredSummary stored = stored_summary(file, summary);
        !goes_further && !stored.is_unfinished()) {
        write_side_files(arguments, summary, {});
        const char* extension =
            has_state ? "-n extends it\n" : "it did not keep its state, so it cannot go on\n";
        std::cout << file.string() << " is already finished; "
                  << (stored.partial ? "`mcsim merge` adds it to the other shards\n" : extension);
        if (const fs::path waiting = waiting_name(file); fs::exists(waiting)) {
            print_problem("note", concat("another run of that name is not; `mcsim resume ", waiting.string(),
                                         "` goes on with it"));
        }
        return exit_done;
    }
    Run run = open_run(file);
    require_joined_tasks(run.plan);
    const fs::path destination = destination_of(file, run);
    if (arguments.new_total) {
        extend_run(run, *arguments.new_total);
    }
    if (!arguments.plan.until_error.empty()) {
        run.plan.until_error = arguments.plan.until_error;
        run.plan.error_of = arguments.plan.error_of;
        run.plan = Run(run.scene, run.plan).plan;
        std::ranges::fill(run.looks, 0);
        if (!arguments.new_total) {
            run.lift_ceiling();
        }
    }
    run.plan.portable = arguments.math_given ? arguments.plan.portable : run.plan.portable;
    run.plan.checkpoint_seconds =
        arguments.checkpoint_given ? arguments.plan.checkpoint_seconds : run.plan.checkpoint_seconds;
    run.plan.keep_state = arguments.plan.keep_state ? arguments.plan.keep_state : run.plan.keep_state;
    run.scene.output.folder = file.parent_path().string();
    run.scene.output.name = destination.stem().string();
    RunSaver saver({destination, destination == file}, file);
    saver.prepare(run, {}, side_files(arguments, destination));
    start_again_if_corrected(run, file);
    for (const std::string& warning : run.warnings) {
        print_problem("warning", warning);
    }
    return finish_run(arguments, machine, run, saver);
}

int merge(const Arguments& arguments) {
    const std::vector<fs::path> parts(arguments.files.begin(), arguments.files.end());
    const InputFiles inputs(parts);
    const fs::path file = names_a_folder(arguments.name)
                              ? fs::path(arguments.name) / "merged.h5"
                              : fs::path(arguments.name + (arguments.name.ends_with(".h5") ? "" : ".h5"));
    require_writable(file, Content::result);
    prepare_files(side_files(arguments, file), inputs);
    Run run = merge_runs(parts, arguments.allow_gaps);
    run.command_line = arguments.command_line;
    run.scene.output.folder = file.parent_path().string();
    run.scene.output.name = file.stem().string();
    run.plan.keep_state = arguments.plan.keep_state ? arguments.plan.keep_state : run.plan.keep_state;
    // The sum may take the place of a part, which is then an earlier stage of it.
    RunSaver saver({file, true}, inputs.contains(file) ? file : fs::path());
    saver.prepare(run, {}, side_files(arguments, file));
    return save_and_tell(arguments, run, saver, 0);
}

}  // namespace mcsim

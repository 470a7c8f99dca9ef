#include "cli/commands.hpp"

#include <fstream>
#include <iostream>

#include "base/errors.hpp"
#include "base/system.hpp"
#include "base/text.hpp"
#include "cli/log.hpp"
#include "cli/progress_bar.hpp"
#include "input/describe.hpp"
#include "input/dump.hpp"
#include "jobs/batch.hpp"
#include "jobs/merge.hpp"
#include "jobs/results.hpp"
#include "jobs/scale.hpp"
#include "jobs/trace.hpp"
#include "output/csv.hpp"
#include "output/files.hpp"
#include "output/hdf5_file.hpp"
#include "output/mcx_files.hpp"
#include "output/picture.hpp"
#include "output/report.hpp"

namespace mcsim {
namespace {

namespace fs = std::filesystem;

fs::path beside(fs::path hdf5_file, const char* extension) {
    return hdf5_file.replace_extension(extension);
}

LoadedScene load(const Arguments& arguments) {
    LoadedScene loaded = load_scene(arguments.input);
    if (arguments.called_as_mcx && !loaded.format_given && loaded.scene.wavelengths() == 1) {
        loaded.scene.output.format = Format::jnii;
    }
    for (const std::string& warning : loaded.warnings) {
        print_problem("warning", warning);
    }
    return loaded;
}

Run start_run(const Arguments& arguments, const LoadedScene& loaded) {
    Run run(loaded.scene, arguments.plan);
    run.plan.with_quantity = loaded.quantity_given;
    run.warnings = loaded.warnings;
    return run;
}

/// The files that the flags add to a run's own.
std::vector<fs::path> with_side_files(std::vector<fs::path> files, const Arguments& arguments) {
    for (const std::string& file : {arguments.summary_file, arguments.trace_file}) {
        if (!file.empty()) {
            files.emplace_back(file);
        }
    }
    return files;
}

void write_side_files(const Arguments& arguments, const Json& summary, const RunRecord& record) {
    if (!arguments.summary_file.empty()) {
        write_text(arguments.summary_file, json_text(summary));
    }
    if (!arguments.trace_file.empty()) {
        write_text(arguments.trace_file, trace_json(record, 0));
    }
}

Control control_for(const Arguments& arguments, ProgressBar& bar) {
    catch_interrupts();
    return {arguments.time_limit, [&bar](std::uint64_t done, std::uint64_t total) {
                bar.show(done, total);
                return !interrupted();
            }};
}

/// `told` of the warnings were printed before the run.
int save_and_tell(const Arguments& arguments, const Run& run, SaveOptions options, std::size_t told) {
    options.picture = arguments.plot ? beside(options.hdf5_file, ".png") : fs::path();
    const Saved saved = save_run(run, options);
    write_side_files(arguments, saved.summary, run.record);
    for (std::size_t i = told; i < saved.summary["warnings"].size(); ++i) {
        print_problem("warning", saved.summary["warnings"][i]);
    }
    if (arguments.log == 1) {
        write_text(beside(options.hdf5_file, ".log"), describe_run(saved.summary, saved.files));
    } else if (!arguments.log) {
        std::cout << describe_run(saved.summary, saved.files);
    }
    if (run.is_unfinished() && std::ranges::count(saved.files, options.hdf5_file) > 0) {
        print_problem("note", concat("the run is not finished; `mcsim resume ", options.hdf5_file.string(),
                                     "` goes on with it"));
    }
    return run.ending == Ending::interrupt ? exit_interrupted : exit_done;
}

int finish_run(const Arguments& arguments, Machine& machine, Run& run, SaveOptions options) {
    run.started = 0;
    run.command_line = arguments.command_line;
    std::ranges::for_each(
        with_side_files(options.in_place ? std::vector{options.hdf5_file} : output_paths(run), arguments),
        require_writable);
    bool has_checkpoint = false;
    {
        ProgressBar bar(arguments.log != 0);
        Control control = control_for(arguments, bar);
        control.checkpoint = [&](const Run& so_far) {
            save_run(so_far, options);
            has_checkpoint = true;
        };
        advance(run, machine.runner(run.plan.portable), control);
    }
    // A result in MCX's formats takes the place of its checkpoint; one in HDF5 overwrites it.
    const bool checkpoint_goes =
        has_checkpoint && !options.in_place && !run.is_partial() && run.scene.output.format != Format::h5;
    options.in_place = options.in_place || (has_checkpoint && !checkpoint_goes);
    const int status = save_and_tell(arguments, run, options, run.warnings.size());
    if (checkpoint_goes) {
        fs::remove(options.hdf5_file);
    }
    return status;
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
    std::cout << describe_scene(scene) << "memory: " << byte_size(static_cast<double>(device_bytes(scene)))
              << " on each device, at most as much for the tallies on the host, and " << byte_size(result)
              << " for the fluence\n";
    if (arguments.plot) {
        const fs::path picture = beside(hdf5_path(scene), ".png");
        require_writable(picture);
        write_picture(picture, scene, nullptr);
        std::cout << "wrote " << picture.string() << "\n";
    }
}

int run_or_check(const Arguments& arguments, Machine& machine) {
    const LoadedScene loaded = load(arguments);
    if (arguments.dump_json == "-") {
        std::cout << dump_input(loaded) << "\n";
    } else if (arguments.dump_json) {
        write_text(*arguments.dump_json, dump_input(loaded) + "\n");
    } else if (arguments.dump_mask > 0) {
        require_writable(hdf5_path(loaded.scene));
        std::cout << "wrote " << write_mask(loaded.scene).string() << "\n";
    }
    if (arguments.dump_json || arguments.dump_mask == 1) {
        return exit_done;
    }
    Run run = start_run(arguments, loaded);
    if (arguments.command == Command::check) {
        check(arguments, run);
        return exit_done;
    }
    return finish_run(arguments, machine, run, {hdf5_path(run.scene)});
}

int resume(const Arguments& arguments, Machine& machine) {
    const fs::path file = arguments.files[0];
    const bool goes_further = arguments.new_total || !arguments.plan.until_error.empty();
    const Json summary = read_hdf5(file, [](const std::string&) { return false; }).summary;
    const std::string ending = summary.value("stopped_by", "");
    if (!goes_further && (ending == "photons" || ending == "error" || ending == "records")) {
        write_side_files(arguments, summary, {});
        std::cout << file.string() << " is already finished; -n extends it\n";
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
    const fs::path stem = arguments.name;
    const fs::path file = arguments.name + ".h5";
    std::ranges::for_each(with_side_files({file}, arguments), require_writable);
    Run run = merge_runs({arguments.files.begin(), arguments.files.end()}, arguments.allow_gaps);
    run.command_line = arguments.command_line;
    run.scene.output.folder = stem.parent_path();
    run.scene.output.name = stem.filename();
    run.plan.keep_state = arguments.plan.keep_state ? arguments.plan.keep_state : run.plan.keep_state;
    return save_and_tell(arguments, run, {file, true}, 0);
}

int scale(const Arguments& arguments, Machine& machine) {
    if (arguments.plan.shards > 1 || !arguments.plan.until_error.empty() || arguments.time_limit > 0 ||
        arguments.plot) {
        throw InputError(
            "`mcsim scale` times whole runs and keeps no result, so it takes no --shard, --until-error, "
            "--time-limit or --plot");
    }
    const Scene scene = load(arguments).scene;
    std::ranges::for_each(with_side_files({}, arguments), require_writable);
    Scaling scaling;
    {
        ProgressBar bar(true);
        scaling = measure_scaling(scene, machine.devices().get(), {arguments.shares, arguments.plan.portable},
                                  control_for(arguments, bar));
    }
    if (scaling.summary.is_null()) {
        return exit_interrupted;
    }
    write_side_files(arguments, scaling.summary, scaling.together);
    std::cout << describe_scaling(scaling.summary);
    return exit_done;
}

int batch(const Arguments& arguments, Machine& machine) {
    if (!arguments.input.input.empty() || !arguments.input.bench.empty() ||
        arguments.input.flag_names.contains("Session.ID")) {
        throw InputError(
            "`mcsim batch` takes its inputs as plain arguments and names results after them; leave out -f, "
            "--bench and -s");
    }
    catch_interrupts();
    const std::vector<BatchRow> rows =
        run_batch(find_batch_inputs(arguments.files, arguments.input), machine.devices(),
                  {arguments.out,
                   arguments.plan,
                   {arguments.shares, arguments.plan.portable},
                   arguments.time_limit,
                   arguments.command_line,
                   interrupted,
                   [](const std::string& line) { std::cerr << line + "\n"; }});
    auto table = batch_table(rows);
    const fs::path csv = fs::path(arguments.out) / "batch.csv";
    write_text(csv, to_csv(table));
    const auto count = [&](BatchRow::Status status) {
        return std::ranges::count(rows, status, &BatchRow::status);
    };
    const auto warned = std::ranges::count_if(rows, [](const BatchRow& row) {
        return row.status == BatchRow::Status::done && !row.message.empty();
    });
    for (auto& cells : table) {
        cells.resize(cells.size() - 2);
    }
    const auto failed = count(BatchRow::Status::failed) + count(BatchRow::Status::refused);
    std::cout << aligned(table) << count(BatchRow::Status::done) << " done"
              << (warned > 0 ? concat(" (", warned, " with warnings)") : "") << ", "
              << count(BatchRow::Status::skipped) << " skipped, " << failed << " failed; see " << csv.string()
              << "\n";
    return interrupted()                         ? exit_interrupted
           : count(BatchRow::Status::failed) > 0 ? exit_failed
           : failed > 0                          ? exit_bad_input
                                                 : exit_done;
}

std::string page_of(const fs::path& file) {
    if (file.extension() == ".json") {
        const Json summary = Json::parse(std::ifstream(file), nullptr, false);
        if (!summary.is_object() || !summary.contains("runs")) {
            throw InputError(concat(file.string(),
                                    ": this is no summary of `mcsim scale`; give that, or a run's .h5 file"));
        }
        return scale_report_html(summary);
    }
    const Result result = read_hdf5(file, [](const std::string& path) {
        return !path.starts_with("state/") && !path.starts_with("detected/");
    });
    return report_html(stored_scene(file, result), result);
}

int report(const Arguments& arguments) {
    const fs::path page =
        arguments.out.empty() ? beside(arguments.files[0], ".html") : fs::path(arguments.out);
    const std::string html = page_of(arguments.files[0]);
    require_writable(page);
    write_text(page, html);
    std::cout << "wrote " << page.string() << "\n";
    return exit_done;
}

}  // namespace

int run_command(const Arguments& arguments, Machine& machine) {
    if (arguments.input.list_benchmarks) {
        for (const std::string& name : builtin_names()) {
            std::cout << name << "\n";
        }
        return exit_done;
    }
    if (arguments.list_devices || arguments.print_devices) {
        if (machine.devices().valid()) {
            machine.devices().wait();  // drivers do not start safely on two threads at once
        }
        std::cout << describe_devices(list_devices(arguments.devices.split_cpu));
    }
    if (arguments.list_devices) {
        return exit_done;
    }
    switch (arguments.command) {
        case Command::scale:
            return scale(arguments, machine);
        case Command::batch:
            return batch(arguments, machine);
        case Command::resume:
            return resume(arguments, machine);
        case Command::merge:
            return merge(arguments);
        case Command::report:
            return report(arguments);
        default:
            return run_or_check(arguments, machine);
    }
}

}  // namespace mcsim

#include "cli/commands.hpp"

#include <fstream>
#include <iostream>

#include "base/errors.hpp"
#include "base/platform/system.hpp"
#include "base/text.hpp"
#include "cli/launcher.hpp"
#include "cli/log.hpp"
#include "cli/run_commands.hpp"
#include "jobs/job_list.hpp"
#include "jobs/run_saver.hpp"
#include "jobs/scale.hpp"
#include "jobs/selftest/selftest.hpp"
#include "jobs/stored_run.hpp"
#include "output/csv.hpp"
#include "output/files.hpp"
#include "output/hdf5/file.hpp"
#include "output/mat_file.hpp"
#include "output/report/report.hpp"

namespace mcsim {
namespace {

namespace fs = std::filesystem;

int scale(const Arguments& arguments, Machine& machine) {
    if (arguments.plan.shards > 1 || !arguments.plan.until_error.empty() || arguments.time_limit > 0 ||
        arguments.plot) {
        throw InputError(
            "`mcsim scale` times whole runs and keeps no result, so it takes no --shard, --until-error, "
            "--time-limit or --plot");
    }
    const LoadedScene loaded = load(arguments);
    prepare_files(side_files(arguments), InputFiles(files_read(arguments.input, loaded)));
    Scaling scaling;
    {
        ProgressBar bar(true);
        scaling = measure_scaling(loaded.scene, machine.devices().get(),
                                  {arguments.shares, arguments.plan.portable, interrupted_twice},
                                  control_for(arguments, bar));
    }
    if (scaling.summary.empty()) {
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
    require_joined_tasks(arguments.plan);
    catch_interrupts();
    const std::vector<JobRow> rows =
        run_job_list(find_job_inputs(arguments.files, arguments.input), machine.devices(),
                     {arguments.out,
                      arguments.plan,
                      {arguments.shares, arguments.plan.portable, interrupted_twice},
                      arguments.time_limit,
                      arguments.command_line,
                      interrupted,
                      [](const std::string& line) { std::cerr << line + "\n"; }});
    auto table = job_table(rows);
    const fs::path csv = job_table_path(arguments.out);
    write_text(csv, to_csv(table));
    const auto count = [&](JobRow::Status status) {
        return std::ranges::count(rows, status, &JobRow::status);
    };
    const auto warned = std::ranges::count_if(
        rows, [](const JobRow& row) { return row.status == JobRow::Status::done && !row.message.empty(); });
    for (auto& cells : table) {
        cells.resize(cells.size() - 2);
    }
    const auto failed = count(JobRow::Status::failed) + count(JobRow::Status::refused);
    std::cout << aligned(table) << count(JobRow::Status::done) << " done"
              << (warned > 0 ? concat(" (", warned, " with warnings)") : "") << ", "
              << (count(JobRow::Status::stopped) > 0 ? concat(count(JobRow::Status::stopped), " partial, ")
                                                     : "")
              << count(JobRow::Status::skipped) << " skipped, " << failed << " failed; see " << csv.string()
              << "\n";
    return interrupted()                       ? exit_interrupted
           : count(JobRow::Status::failed) > 0 ? exit_failed
           : failed > 0                        ? exit_bad_input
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
        return !path.starts_with("state/") && !path.starts_with("detected/") &&
               !path.starts_with("sensitivity/mu");
    });
    return report_html(stored_scene(file, result), result);
}

int report(const Arguments& arguments) {
    const fs::path page =
        arguments.out.empty() ? beside(arguments.files[0], ".html") : fs::path(arguments.out);
    require_apart({page}, InputFiles(std::vector<fs::path>{arguments.files[0]}));
    const std::string html = page_of(arguments.files[0]);
    require_writable(page);
    write_text(page, html);
    std::cout << "wrote " << page.string() << "\n";
    return exit_done;
}

int convert(const Arguments& arguments) {
    const fs::path file =
        arguments.out.empty() ? beside(arguments.files[0], ".mat") : fs::path(arguments.out);
    require_apart({file}, InputFiles(std::vector<fs::path>{arguments.files[0]}));
    const Result result = read_hdf5(arguments.files[0], [&](const std::string& path) {
        const auto names_it = [&](const std::string& name) {
            return (path + "/").starts_with(name + "/") || ("/" + path + "/").starts_with(name + "/");
        };
        return !path.starts_with("state/") &&
               (arguments.only.empty() || std::ranges::any_of(arguments.only, names_it));
    });
    if (result.arrays.empty()) {
        throw InputError(concat("--only: ", arguments.files[0], " has none of those datasets"));
    }
    require_writable(file);
    write_mat_file(file, result.arrays);
    std::cout << "wrote " << file.string() << "\n";
    return exit_done;
}

int selftest(const Arguments& arguments, Machine& machine) {
    const auto tell = [](const std::string& line) { std::cout << line << std::endl; };
    tell(concat(version_line(), " on ", MCSIM_SYSTEM));
    return run_selftest(machine.devices().get(), arguments.all_pins, tell) ? exit_done : exit_failed;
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
        case Command::convert:
            return convert(arguments);
        case Command::selftest:
            return selftest(arguments, machine);
        default:
            return run_or_check(arguments, machine);
    }
}

}  // namespace mcsim

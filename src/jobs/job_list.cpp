#include "jobs/job_list.hpp"

#include <atomic>
#include <deque>
#include <mutex>
#include <utility>

#include "base/errors.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "jobs/merge.hpp"
#include "jobs/receipt.hpp"
#include "jobs/run_saver.hpp"
#include "output/files.hpp"

namespace mcsim {
namespace {

namespace fs = std::filesystem;
using Status = JobRow::Status;

/// Below these counts, sharing a job costs more in set-up and merging than it saves.
constexpr std::uint64_t small_on_gpu = 30'000'000;
constexpr std::uint64_t small_on_cpu = 300'000;

std::string warnings_in(const Json& figures) {
    std::string lines;
    for (const Json& warning : figures.value("warnings", Json::array())) {
        lines += (lines.empty() ? "" : "\n") + warning.get<std::string>();
    }
    return lines;
}

class JobList {
public:
    JobList(const std::vector<JobInput>& inputs, const JobListOptions& options)
        : inputs_(inputs), options_(options), rows_(inputs.size()), checks_(inputs.size()) {}

    /// Scenes are not kept, so memory does not grow with the batch.
    void check_all() {
        parallel_for(inputs_.size(), (inputs_.size() + 3) / 4, [&](std::size_t begin, std::size_t end) {
            for (std::size_t job = begin; job < end && !options_.interrupted(); ++job) {
                attempt(job, [&] { check(job); });
            }
        });
        for (std::size_t job = 0; job < rows_.size(); ++job) {
            rows_[job].name = inputs_[job].name;
            rows_[job].source = inputs_[job].source;
            // Even an input that was refused is a file of the user's.
            files_read_.add({inputs_[job].request.input, inputs_[job].request.replay_file});
            files_read_.add(checks_[job].files_read);
        }
        require_apart({job_table_path(options_.folder)}, files_read_);
    }

    bool has_work() const { return std::ranges::count(rows_, Status::waiting, &JobRow::status) > 0; }

    void run_all(const Devices& devices) {
        // Only like devices take jobs of their own: a slow one would hold up the end.
        Devices lanes;
        std::ranges::copy_if(devices, std::back_inserter(lanes), [&](const auto& device) {
            return info_of(*device).is_like(info_of(*devices[0]));
        });
        const std::uint64_t small = info_of(*devices[0]).is_cpu() ? small_on_cpu : small_on_gpu;
        std::vector<std::size_t> alone;
        std::vector<std::size_t> shared;
        for (std::size_t job = 0; job < rows_.size(); ++job) {
            if (rows_[job].status == Status::waiting) {
                (checks_[job].photons <= small && options_.engine.shares.empty() ? alone : shared)
                    .push_back(job);
            }
        }
        std::atomic<std::size_t> next = 0;
        std::vector<std::future<void>> threads;
        for (const auto& device : lanes) {
            threads.push_back(
                std::async(std::launch::async, [&, device] { run_lane({device}, alone, next); }));
        }
        threads.clear();
        // What failed on one device gets a second chance on all.
        std::ranges::copy_if(alone, std::back_inserter(shared), [&](std::size_t job) {
            return devices.size() > 1 && rows_[job].status == Status::failed;
        });
        next = 0;
        run_lane(devices, shared, next);
    }

    const std::vector<JobRow>& rows() const { return rows_; }

private:
    struct Check {
        Receipt receipt;
        std::uint64_t photons = 0;
        std::vector<fs::path> files_read;
        RunSaver saver;
    };

    Run load(std::size_t job) {
        if (!inputs_[job].error.empty()) {
            throw InputError(inputs_[job].error);
        }
        LoadedScene loaded = load_scene(inputs_[job].request);
        loaded.scene.output.name = inputs_[job].name;
        loaded.scene.output.folder = options_.folder.string();
        checks_[job].files_read = files_read(inputs_[job].request, loaded);
        return {loaded, options_.plan};
    }

    void check(std::size_t job) {
        const Run run = load(job);
        output_paths(run);  // It throws if the format cannot hold the result.
        Check& check = checks_[job];
        check.receipt = Receipt(run);
        check.photons = run.scene.photons * run.scene.stages();
        const Receipt::Standing standing = check.receipt.standing(run);
        check.saver = RunSaver({hdf5_path(run.scene)}, standing.checkpoint);
        if (standing.figures) {
            rows_[job].status = Status::skipped;
            rows_[job].figures = *standing.figures;
            rows_[job].message = warnings_in(*standing.figures);
        }
    }

    /// Results are written on other threads while the next job runs.
    void run_lane(const Devices& devices, const std::vector<std::size_t>& jobs,
                  std::atomic<std::size_t>& next) {
        constexpr std::size_t most_unwritten = 2;
        std::deque<std::future<void>> writes;
        for (std::size_t i = 0; !options_.interrupted() && (i = next++) < jobs.size();) {
            const std::size_t job = jobs[i];
            attempt(job, [&] {
                Check& check = checks_[job];
                auto run = std::make_shared<Run>(check.saver.checkpoint().empty() ? load(job) : reopen(job));
                check.saver.prepare(*run, files_read_, {},
                                    check.receipt.exists() ? Content::rebuilt_result : Content::result);
                simulate(job, *run, devices);
                writes.push_back(std::async(std::launch::async, [this, job, run = std::move(run)]() mutable {
                    attempt(job, [&] { save(job, *std::exchange(run, nullptr)); });
                }));
            });
            if (writes.size() > most_unwritten) {
                writes.pop_front();
            }
        }
    }

    Run reopen(std::size_t job) {
        Run fresh = load(job);
        const fs::path checkpoint = checks_[job].saver.checkpoint();
        try {
            Run run = open_run(checkpoint);
            if (!continues(run.scene, fresh.scene)) {
                throw InputError(concat(checkpoint.string(), " is now the result of another input"));
            }
            if (const std::string faults = run.known_faults(); !faults.empty()) {
                throw InputError(
                    concat(checkpoint.string(), " is from an earlier release, which got wrong ", faults));
            }
            run.scene.output = fresh.scene.output;
            return run;
        } catch (const InputError& error) {
            fresh.warnings.push_back(concat("it starts again: ", error.what()));
            checks_[job].saver = RunSaver({hdf5_path(fresh.scene)});
            return fresh;
        }
    }

    void simulate(std::size_t job, Run& run, const Devices& devices) {
        run.command_line = options_.command_line;
        Engine engine(devices, options_.engine);
        advance(run, engine,
                {options_.time_limit, [&](std::uint64_t, std::uint64_t) { return !options_.interrupted(); },
                 [&](const Run& so_far) { store(job, so_far); }});
    }

    /// While the files change there is no receipt, so a crash cannot leave one that vouches for the wrong
    /// ones.
    Saved store(std::size_t job, const Run& run) {
        if (checks_[job].saver.checkpoint().empty()) {
            checks_[job].receipt.withdraw();
        }
        Saved saved = checks_[job].saver.save(run);
        rows_[job].figures = Receipt::figures_of(saved.summary);
        checks_[job].receipt.write(checks_[job].saver.checkpoint(), saved.files, rows_[job].figures);
        return saved;
    }

    void save(std::size_t job, const Run& run) {
        const Saved saved = store(job, run);
        JobRow& row = rows_[job];
        row.status = run.is_unfinished() ? Status::stopped : Status::done;
        row.message = warnings_in(row.figures);
        for (const Json& warning : saved.summary["warnings"]) {
            tell(concat("warning: ", row.name, ": ", warning.get<std::string>()));
        }
        tell(concat(row.name, run.is_unfinished() ? ": stopped, and saved so far" : ": done"));
    }

    template <class Work>
    void attempt(std::size_t job, const Work& work) {
        try {
            work();
        } catch (const std::exception& error) {
            rows_[job].status =
                dynamic_cast<const InputError*>(&error) != nullptr ? Status::refused : Status::failed;
            rows_[job].message = error.what();
            const bool named = rows_[job].message.starts_with(inputs_[job].source);
            tell(concat("error: ", named ? "" : inputs_[job].source + ": ", error.what()));
        }
    }

    void tell(const std::string& line) {
        const std::lock_guard lock(telling_);
        options_.tell(line);
    }

    const std::vector<JobInput>& inputs_;
    const JobListOptions& options_;
    std::vector<JobRow> rows_;  ///< each job's is touched by one thread at a time, as is its check
    std::vector<Check> checks_;
    InputFiles files_read_;  ///< by any job
    std::mutex telling_;
};

}  // namespace

fs::path job_table_path(const fs::path& folder) {
    return folder / "batch.csv";
}

std::vector<JobRow> run_job_list(const std::vector<JobInput>& inputs,
                                 const std::shared_future<Devices>& devices, const JobListOptions& options) {
    require_writable(Receipt::path_of(options.folder, "any"));
    require_writable(job_table_path(options.folder));
    JobList batch(inputs, options);
    batch.check_all();
    if (batch.has_work()) {
        batch.run_all(devices.get());
    }
    return batch.rows();
}

std::vector<std::vector<std::string>> job_table(const std::vector<JobRow>& rows) {
    constexpr std::array statuses{"not run", "done", "skipped", "partial", "failed", "failed"};
    const std::vector<std::string> figures{"photons",  "absorbed", "absorbed_error",
                                           "detected", "seconds",  "tally_hash"};
    std::vector<std::vector<std::string>> table{{"name", "status"}};
    table[0].insert(table[0].end(), figures.begin(), figures.end());
    table[0].insert(table[0].end(), {"input", "message"});
    for (const JobRow& row : rows) {
        auto& cells = table.emplace_back(
            std::vector<std::string>{row.name, statuses.at(static_cast<std::size_t>(row.status))});
        for (const std::string& key : figures) {
            const Json value = row.figures.value(key, Json(""));
            cells.push_back(value.is_string()         ? value.get<std::string>()
                            : value.is_number_float() ? concat(value.get<double>())
                                                      : value.dump());
        }
        cells.insert(cells.end(), {row.source, row.message});
    }
    return table;
}

}  // namespace mcsim

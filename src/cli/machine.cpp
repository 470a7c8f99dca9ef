#include "cli/machine.hpp"

#include <algorithm>
#include <thread>

#include "base/errors.hpp"
#include "base/platform/system.hpp"

#ifdef MCSIM_HAS_MPI
#include "cluster/cluster_runner.hpp"
#endif

namespace mcsim {
namespace {

/// Launchers say so in the environment. Without one, MPI is never started.
bool launched_as_rank() {
    const auto several = [](const char* variable) {
        return !environment(variable).empty() && environment(variable) != "1";
    };
    return several("OMPI_COMM_WORLD_SIZE") || several("PMI_SIZE") ||
           (!environment("PMIX_RANK").empty() && several("SLURM_STEP_NUM_TASKS"));
}

bool only_prints(const Arguments& arguments) {
    return arguments.list_devices || arguments.input.list_benchmarks || arguments.dump_json ||
           arguments.dump_mask == 1;
}

}  // namespace

#ifdef MCSIM_HAS_MPI

struct Machine::Cluster {
    Ranks ranks;
};

bool Machine::is_follower() const {
    return cluster_ && cluster_->ranks.rank != 0;
}

Runner& Machine::runner(bool portable) {
    if (cluster_) {
        runner_ = std::make_unique<ClusterRunner>(cluster_->ranks, devices_.get(), portable);
    } else {
        runner_ =
            std::make_unique<Engine>(devices_.get(), EngineOptions{shares_, portable, interrupted_twice});
    }
    return *runner_;
}

int Machine::follow() {
    catch_interrupts();  // rank 0 decides when all stop
    return dynamic_cast<ClusterRunner&>(runner(false)).follow();
}

void Machine::finish(int status) {
    if (cluster_ && status != 0 && status != 130) {
        Ranks::abort(status);
    }
    if (cluster_ && !is_follower()) {
        if (!runner_) {
            runner(false);
        }
        ClusterRunner::dismiss(status);
    }
    cluster_.reset();
}

#else

struct Machine::Cluster {
    Cluster() {
        throw InputError(
            "this mcsim was built without MPI; use --shard, or install Open MPI and build again");
    }
};

bool Machine::is_follower() const {
    return false;
}

Runner& Machine::runner(bool portable) {
    runner_ = std::make_unique<Engine>(devices_.get(), EngineOptions{shares_, portable, interrupted_twice});
    return *runner_;
}

int Machine::follow() {
    return 0;
}

void Machine::finish(int /*status*/) {}

#endif

Machine::Machine(const Arguments& arguments) : shares_(arguments.shares) {
    const Command command = arguments.command;
    const bool simulates = (command == Command::run || command == Command::resume) && !only_prints(arguments);
    if (launched_as_rank() && !only_prints(arguments)) {
        if (!simulates || !shares_.empty()) {
            throw InputError("under mpirun, only a plain run and `mcsim resume` work, and without -W");
        }
        cluster_ = std::make_unique<Cluster>();
    }
    if (simulates || command == Command::scale || command == Command::batch || command == Command::selftest) {
        devices_ = std::async(std::launch::async, open_devices, arguments.devices);
    }
}

Machine::~Machine() = default;

void Machine::release() {
    if (!cluster_ &&
        std::ranges::all_of(devices_.get(), [](const auto& device) { return info_of(*device).is_gpu(); })) {
        std::thread([devices = std::move(devices_), runner = std::move(runner_)]() mutable {
            runner.reset();
            devices = {};
        }).detach();
    }
}

}  // namespace mcsim

#pragma once

#include <future>
#include <memory>

#include "cli/arguments.hpp"

namespace mcsim {

/// What this process runs on: its devices and, under mpirun, the other ranks.
class Machine {
public:
    /// Starts the drivers in the background if the command will need them, since that takes longer than
    /// reading most inputs.
    explicit Machine(const Arguments& arguments);
    ~Machine();

    const std::shared_future<Devices>& devices() const { return devices_; }
    Runner& runner(bool portable);

    /// Gives GPUs back in the background. Their drivers take a tenth of a second over it, which would
    /// otherwise come after the result is written.
    void release();

    /// Whether this is a rank other than 0, which only `follow`s.
    bool is_follower() const;
    /// Gives the exit status.
    int follow();
    /// Lets the other ranks end with this status. After a failure they are ended by force.
    void finish(int status);

private:
    struct Cluster;

    std::vector<double> shares_;
    std::shared_future<Devices> devices_;
    std::unique_ptr<Cluster> cluster_;
    std::unique_ptr<Runner> runner_;
};

}  // namespace mcsim

#include <iostream>
#include <optional>

#include "base/clock.hpp"
#include "base/errors.hpp"
#include "base/platform/system.hpp"
#include "cli/commands.hpp"
#include "cli/log.hpp"
#include "device/opencl.hpp"

namespace {

int run(const std::vector<std::string>& words, std::optional<mcsim::Machine>& machine) {
    using namespace mcsim;
    try {
        const Arguments arguments = parse_arguments(words);
        int status = exit_done;
        if (arguments.text.empty()) {
            machine.emplace(arguments);
            status = machine->is_follower() ? machine->follow() : run_command(arguments, *machine);
        }
        if (!(std::cout << arguments.text).flush()) {
            throw RunError("cannot write to standard output");
        }
        return status;
    } catch (const InputError& error) {
        print_problem("error", error.what());
        return exit_bad_input;
    } catch (const std::exception& error) {
        print_problem("error", describe_failure(error));
        return exit_failed;
    }
}

}  // namespace

int main(int argc, char** argv) {
    mcsim::clock_seconds();
    mcsim::prepare_streams();
    std::optional<mcsim::Machine> machine;
    const int status = run({argv, argv + argc}, machine);
    if (machine) {
        machine->finish(status);
    }
    // Every file is closed. Waiting for a device that is still compiling, or for drivers to unload, gains
    // nothing.
    std::cout.flush();
    mcsim::end_process(status);
}

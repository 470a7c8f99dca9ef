#pragma once

#include <optional>
#include <string>
#include <vector>

#include "device/discovery.hpp"
#include "engine/engine.hpp"
#include "input/load.hpp"
#include "jobs/run.hpp"

namespace mcsim {

enum class Command { run, check, scale, batch, resume, merge, report, convert, selftest };

/// The command line, understood.
struct Arguments {
    Command command = Command::run;
    std::string command_line;
    bool called_as_mcx = false;  ///< through a link named mcx or mcxcl
    std::string text;            ///< help, the version or the like: print it, and do nothing else

    InputRequest input;
    std::vector<std::string> files;
    std::string out;                         ///< batch: the folder; report, convert: the file
    std::vector<std::string> only;           ///< convert
    std::string name;                        ///< merge
    std::optional<std::uint64_t> new_total;  ///< resume -n
    bool allow_gaps = false;
    bool all_pins = false;  ///< selftest --all

    DeviceRequest devices;
    std::vector<double> shares;
    bool list_devices = false;
    bool print_devices = false;

    Plan plan;
    bool math_given = false;
    bool checkpoint_given = false;
    double time_limit = 0;

    std::string summary_file, trace_file;
    bool plot = false;
    std::optional<int> log;  ///< -l: 0 quiet, 1 to NAME.log
    int dump_mask = 0;
    std::optional<std::string> dump_json;
};

std::string version_line();

/// `words` starts with the program's name. Throws InputError.
Arguments parse_arguments(const std::vector<std::string>& words);

}  // namespace mcsim

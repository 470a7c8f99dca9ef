#include "cli/arguments.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <filesystem>
#include <sstream>

#include "analysis/result.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"
#include "cli/scene_flags.hpp"
#include "input/json/words.hpp"
#include "input/options/cfg_fields.hpp"
#include "input/options/schema.hpp"
#include "scene/limits.hpp"

namespace mcsim {
namespace {

constexpr const char* overview = R"(mcsim: Monte Carlo photon transport in voxel volumes, on OpenCL devices

Examples:
  mcsim --bench cube60 -n 1e7              run a built-in case, and write cube60.h5
  mcsim -f head.json -n 1e8 -F h5 --plot   run an MCX input, and draw it
  mcsim --bench cube60 -G 11 -n 1e7        use devices 1 and 2 (-L lists them)
  mcsim -f head.json --guide --until-error 1%   steer the photons to the detectors

Wavelengths, powers, doses, dyes and all else that has no flag are keys of the input: see the
examples folder, and docs/tutorial.md in the manual.

Commands, each with its own --help:
  mcsim check FLAGS              check an input and describe it, without running
  mcsim scale FLAGS              compare each device alone with all together
  mcsim batch FILES --out DIR    run many inputs
  mcsim resume FILE.h5           finish or extend a run
  mcsim merge FILES -s NAME      add up shards, or runs with different seeds
  mcsim report FILE.h5           write FILE.html
  mcsim convert FILE.h5          write FILE.mat, for Octave and MATLAB
  mcsim selftest                 check each device against known answers
)";

struct CommandText {
    const char* name;
    const char* description;
};

/// In the order of Command.
constexpr std::array<CommandText, 9> commands{{
    {"", overview},
    {"check",
     "Checks an input as a run would, and describes the scene in mm.\n\n  mcsim check -f head.json --plot\n"},
    {"scale",
     "Runs a job on each device alone, then on all together.\n\n  mcsim scale --bench cube60 --split-cpu 2 "
     "-G 11 -n 1e6\n"},
    {"batch",
     "Runs input files, folders of them and manifests. Flags apply to every input.\n\n  mcsim batch inputs/ "
     "--out results\n"},
    {"resume", "Finishes a run in place, or extends it.\n\n  mcsim resume head.h5 -n 1e10\n"},
    {"merge",
     "Adds up shards of one run, or runs of one scene with different seeds.\n\n  mcsim merge part*.h5 -s "
     "head\n"},
    {"report",
     "Writes a result, or a summary of `mcsim scale`, as one self-contained page.\n\n  mcsim report "
     "head.h5\n"},
    {"convert",
     "Writes a result's arrays as a MAT-file.\n\n  mcsim convert head.h5 --only detectors,fluence\n"},
    {"selftest",
     "Checks each device against known answers and pinned bits, and prints a verdict for a bug report.\n\n  "
     "mcsim selftest -G 11\n"},
}};

using Apply = std::function<void(const std::string&)>;

void add(CLI::App& app, const char* group, const char* names, const char* value, const char* help,
         const Apply& apply) {
    app.add_option_function<std::string>(names, apply, help)->type_name(value)->take_last()->group(group);
}

double seconds_of(const char* flag, const std::string& text, bool may_be_zero) {
    const std::optional<double> seconds = parse_number(text);
    if (!seconds || !(*seconds > 0 || (may_be_zero && *seconds == 0))) {
        throw InputError(concat(flag, " ", text, ": give a number of seconds, such as 600"));
    }
    return *seconds;
}

std::uint64_t count_of(const char* flag, const std::string& text, std::uint64_t least, std::uint64_t most) {
    const auto count = parse_integer(text);
    if (!count || *count < static_cast<std::int64_t>(least) || static_cast<std::uint64_t>(*count) > most) {
        throw InputError(concat(flag, " ", text, ": give a whole number from ", least, " to ", most));
    }
    return *count;
}

/// True for the second word.
bool either(const char* flag, const std::string& text, const char* first, const char* second) {
    if (text != first && text != second) {
        throw InputError(concat(flag, " ", text, ": give ", first, " or ", second));
    }
    return text == second;
}

std::vector<double> shares_of(const std::string& text) {
    std::vector<double> shares;
    for (const std::string& part : split(text, ',')) {
        shares.push_back(parse_number(part).value_or(-1));
    }
    if (std::ranges::any_of(shares, [](double share) { return !(share >= 0 && share < 1e30); }) ||
        std::ranges::none_of(shares, [](double share) { return share > 0; })) {
        throw InputError(concat("-W ", text, ": give one share for each device, such as 70,30"));
    }
    return shares;
}

void add_device_choice(CLI::App& app, Arguments& a) {
    const char* group = "Devices";
    app.add_flag("-L,--listgpu", a.list_devices, "List the devices")->group(group);
    app.add_flag("-I,--printgpu", a.print_devices, "List them, then run")->group(group);
    add(app, group, "-G,--gpu", "N|MASK",
        "A device, or a mask such as 11; by default every GPU, or else the CPU",
        [&](const std::string& text) { a.devices.choice = text; });

    add(app, group, "--split-cpu", "N", "Replace the devices with N parts of the CPU",
        [&](const std::string& text) { a.devices.split_cpu = count_of("--split-cpu", text, 1, 1024); });
    add(app, group, "--contexts", "shared|per-device",
        "One OpenCL context for each platform (default), or each device", [&](const std::string& text) {
            a.devices.shared_contexts = either("--contexts", text, "per-device", "shared");
        });
}

void add_device_flags(CLI::App& app, Arguments& a) {
    const char* group = "Devices";
    add_device_choice(app, a);
    add(app, group, "-W,--workload", "SHARES", "Fixed shares such as 70,30; by default by measured speed",
        [&](const std::string& text) { a.shares = shares_of(text); });
    add(app, group, "--math", "fast|portable", "The same bits on devices of one kind (default), or on any",
        [&](const std::string& text) {
            a.plan.portable = either("--math", text, "fast", "portable");
            a.math_given = true;
        });
}

void add_stopping_flags(CLI::App& app, Arguments& a) {
    const char* group = "When to stop and save";
    add(app, group, "--until-error", "ERROR", "Stop at this relative error, such as 1%; -n is then a ceiling",
        [&](const std::string& text) { a.plan.until_error = text; });
    add(app, group, "--error-of", "WHAT",
        "absorbed, or any goal of --guide; by default that goal, or else the detectors",
        [&](const std::string& text) { a.plan.error_of = text; });
    add(app, group, "--time-limit", "SECONDS", "Stop by the clock",
        [&](const std::string& text) { a.time_limit = seconds_of("--time-limit", text, false); });
    add(app, group, "--checkpoint", "SECONDS", "Save NAME.h5 this often (default 300; 0 never)",
        [&](const std::string& text) {
            a.plan.checkpoint_seconds = seconds_of("--checkpoint", text, true);
            a.checkpoint_given = true;
        });
    if (a.command != Command::resume) {
        add(app, group, "--shard", "I/N", "Run part I of N, for `mcsim merge`", [&](const std::string& text) {
            const std::size_t slash = text.find('/');
            const auto shard = parse_integer(text.substr(0, slash));
            const auto shards =
                slash == std::string::npos ? std::nullopt : parse_integer(text.substr(slash + 1));
            if (!shard || !shards || *shard < 1 || *shard > *shards || *shards > 1'000'000) {
                throw InputError(concat("--shard ", text, ": give I/N with I from 1 to N, such as 2/8"));
            }
            a.plan.shard = *shard;
            a.plan.shards = *shards;
        });
    }
}

void add_telling_flags(CLI::App& app, Arguments& a) {
    const char* group = "Summaries and logs";
    add(app, group, "--keep-state", "[0|1]",
        "Keep what `resume -n` and `merge` need; by default if it is small or --until-error was missed",
        [&](const std::string& text) { a.plan.keep_state = count_of("--keep-state", text, 0, 1) == 1; });
    if (a.command == Command::batch) {
        return;
    }
    app.add_option("--summary", a.summary_file, "Write the summary as JSON")
        ->type_name("FILE")
        ->take_last()
        ->group(group);
    app.add_option("--trace", a.trace_file, "Write a timeline for Perfetto")
        ->type_name("FILE")
        ->take_last()
        ->group(group);
    app.add_flag("--plot", a.plot, "Draw three slices in NAME.png")->group(group);
    add(app, group, "-l,--log", "[0|1]", "1: log to NAME.log; 0: print no log",
        [&](const std::string& text) { a.log = count_of("-l", text, 0, 1); });
    if (a.command == Command::run || a.command == Command::check) {
        add(app, group, "-M,--dumpmask", "[0|1|2]", "Write the labels to NAME_vol.jnii; 2 also runs",
            [&](const std::string& text) { a.dump_mask = static_cast<int>(count_of("-M", text, 0, 2)); });
        add(app, group, "--dumpjson", "[FILE]", "Print the resolved input, or write it to FILE",
            [&](const std::string& text) {
                a.dump_json = text.size() == 1 && std::isdigit(text[0]) != 0 ? "-" : text;
            });
    }
}

void add_flags(CLI::App& app, Arguments& a) {
    if (a.command == Command::selftest) {
        add_device_choice(app, a);
        app.add_flag("--all", a.all_pins, "Try every feature of the kernel, which takes a minute or two");
        return;
    }
    if (a.command == Command::run) {
        app.add_flag_callback(
            "--schema", [&] { a.text = input_schema(); }, "Print the input's JSON Schema");
        // mcsimlab asks for these.
        app.add_flag_callback("--cfg-fields", [&] { a.text = cfg_fields() + "\n"; })->group("");
    }
    if (a.command <= Command::batch) {
        add_scene_flags(app, a.input);
    }
    if (a.command <= Command::resume) {
        add_device_flags(app, a);
        add_stopping_flags(app, a);
    }
    if (a.command < Command::report) {
        add_telling_flags(app, a);
    }
    if (a.command >= Command::batch) {
        const bool several = a.command == Command::batch || a.command == Command::merge;
        app.add_option("FILES", a.files, several ? "The files" : "The file")
            ->required()
            ->expected(1, several ? -1 : 1);
    }
    if (a.command == Command::batch) {
        app.add_option("--out", a.out, "The folder for the results")->type_name("DIR")->required();
    } else if (a.command == Command::report) {
        app.add_option("--out", a.out, "The page; by default FILE.html")->type_name("FILE");
    } else if (a.command == Command::convert) {
        app.add_option("--out", a.out, "By default FILE.mat")->type_name("FILE");
        app.add_option("--only", a.only, "These datasets or groups, where the result has them")
            ->type_name("NAMES")
            ->delimiter(',');
    } else if (a.command == Command::merge) {
        app.add_option("-s,--session", a.name, "The result is NAME.h5")->type_name("NAME")->required();
        app.add_flag("--partial", a.allow_gaps,
                     "Merge even if shards are missing; `mcsim resume` then runs them");
    } else if (a.command == Command::resume) {
        add(app, "Options", "-n,--photon", "COUNT", "Go on to this many photons in all",
            [&](const std::string& text) { a.new_total = count_of("-n", text, 1, limits::photons); });
    }
}

/// Gives a value to this file's flags that may stand without one.
std::vector<std::string> complete_switches(const std::vector<std::string>& words) {
    std::vector<std::string> complete;
    for (std::size_t i = 0; i < words.size(); ++i) {
        const std::string& word = complete.emplace_back(words[i]);
        const std::string next = i + 1 < words.size() ? words[i + 1] : "";
        const bool is_switch =
            word == "-l" || word == "--log" || word == "-M" || word == "--dumpmask" || word == "--keep-state";
        if ((is_switch && (next.size() != 1 || std::isdigit(next[0]) == 0)) ||
            (word == "--dumpjson" && (next.empty() || (next.size() > 1 && next[0] == '-')))) {
            complete.emplace_back("1");
        }
    }
    return complete;
}

/// A stray word, on a line that names no input, was probably meant as the input.
std::string input_hint(const CLI::App& app, const Arguments& a) {
    const std::vector<std::string> stray = app.remaining();
    const bool lacks_input = a.command < Command::batch && a.input.input.empty() && a.input.bench.empty();
    if (!lacks_input || stray.empty() || stray[0].starts_with('-')) {
        return "";
    }
    return concat("; if that is the input, give it as -f ", stray[0]);
}

std::string in_shell_quotes(const std::string& word) {
    std::string quoted = "'";
    for (const char letter : word) {
        quoted += letter == '\'' ? R"('\'')" : std::string(1, letter);
    }
    return quoted + "'";
}

/// As a shell would need it.
std::string quoted_line(const std::vector<std::string>& words) {
    std::string line;
    for (const std::string& word : words) {
        const bool plain = !word.empty() && std::ranges::all_of(word, [](unsigned char c) {
            return std::isalnum(c) != 0 ||
                   std::string_view("-_./,:%=+").find(static_cast<char>(c)) != std::string_view::npos;
        });
        line += concat(line.empty() ? "" : " ", plain ? word : in_shell_quotes(word));
    }
    return line;
}

constexpr std::size_t help_column = 36;  // where a flag's description starts
constexpr std::size_t help_width = 100;

/// Continues long descriptions under their start.
std::string wrapped(const std::string& help) {
    std::string text;
    std::istringstream lines(help);
    for (std::string line; std::getline(lines, line); text += line + "\n") {
        while (line.size() > help_width && line.starts_with("  ")) {
            const std::size_t gap = line.rfind(' ', help_width);
            if (gap < help_column) {
                break;
            }
            text += line.substr(0, gap) + "\n";
            line.replace(0, gap + 1, help_column, ' ');
        }
    }
    return text;
}

}  // namespace

std::string version_line() {
    return concat("mcsim ", MCSIM_VERSION, " (format ", format_version, ", transport ", transport_version,
                  ")");
}

Arguments parse_arguments(const std::vector<std::string>& words) {
    Arguments arguments{.command_line = quoted_line(words)};
    const std::string program = std::filesystem::path(words.at(0)).stem().string();
    arguments.called_as_mcx = program == "mcx" || program == "mcxcl";
    std::vector<std::string> rest(words.begin() + 1, words.end());
    const auto* named = std::find_if(commands.begin() + 1, commands.end(), [&](const CommandText& command) {
        return !rest.empty() && rest[0] == command.name;
    });
    if (named != commands.end()) {
        arguments.command = static_cast<Command>(named - commands.begin());
        rest.erase(rest.begin());
    }
    const CommandText& command = commands.at(static_cast<std::size_t>(arguments.command));
    const std::string name = arguments.command == Command::run ? "mcsim" : concat("mcsim ", command.name);
    CLI::App app(command.description, name);
    app.allow_windows_style_options(false);  // or /data/head.h5 would be a flag there
    app.get_formatter()->column_width(help_column);
    app.set_version_flag("-v,--version", version_line());
    add_flags(app, arguments);
    rest = complete_switches(arguments.command <= Command::batch ? normalise_arguments(rest) : rest);
    if (words.size() == 1) {
        rest = {"--help"};
    }
    std::ranges::reverse(rest);
    try {
        app.parse(rest);
    } catch (const CLI::CallForHelp&) {
        arguments.text = wrapped(app.help());
    } catch (const CLI::CallForVersion& version) {
        arguments.text = concat(version.what(), "\n");
    } catch (const CLI::ParseError& error) {
        throw InputError(concat(error.what(), input_hint(app, arguments), "; see `", name, " --help`"));
    }
    if (!arguments.plan.error_of.empty() && arguments.plan.until_error.empty()) {
        throw InputError("--error-of needs --until-error");
    }
    return arguments;
}

}  // namespace mcsim

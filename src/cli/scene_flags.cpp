#include "cli/scene_flags.hpp"

#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>

#include "base/text.hpp"
#include "input/options.hpp"
#include "scene/subject.hpp"

namespace mcsim {
namespace {

/// How a flag's argument is read.
enum class Kind { text, toggle, integer, number, refused };

using Special = void (*)(InputRequest&, const std::string& flag, const Json& value);

struct Flag {
    FlagHeading heading;
    std::string names;
    Kind kind;
    std::string argument;  ///< as --help shows it
    std::string help;
    Special special = nullptr;
    /// The key of the input that it sets, whose reader checks the value; empty if `special` does the work.
    std::string key;
};

/// In the order of FlagHeading.
constexpr std::array heading_titles{
    "Input", "Photons and physics", "Detected photons", "Output", "MCX's tuning flags, accepted and ignored",
    ""};

void set_key(InputRequest& request, const std::string& key, const std::string& flag, const Json& value) {
    std::string pointer = "/" + key;
    std::ranges::replace(pointer, '.', '/');
    request.flags[Json::json_pointer(pointer)] = value;
    request.flag_names[key] = flag;
}

template <std::string InputRequest::*Field>
void set_text(InputRequest& request, const std::string& /*flag*/, const Json& value) {
    request.*Field = value.get<std::string>();
}

template <std::vector<std::string> InputRequest::*Field>
void add_text(InputRequest& request, const std::string& /*flag*/, const Json& value) {
    (request.*Field).push_back(value.get<std::string>());
}

void set_order(InputRequest& request, const std::string& /*flag*/, const Json& value) {
    request.z_fastest = value != 0;
}

void set_repeat(InputRequest& request, const std::string& flag, const Json& value) {
    if (value == 0) {
        throw InputError(flag + ": must not be 0; above 0 it multiplies the photons");
    }
    request.repeat = value.get<std::int64_t>();
}

/// Scripts for newer MCX name the file of photons .jdt or .jdb, where mcsim has written a .jdat.
void set_replay_file(InputRequest& request, const std::string& flag, const std::filesystem::path& file) {
    const std::string extension = lower_case(file.extension().string());
    const auto own = std::filesystem::path(file).replace_extension(".jdat");
    std::error_code unreachable;
    const bool renamed = (extension == ".jdt" || extension == ".jdb") && !exists(file, unreachable) &&
                         exists(own, unreachable);
    request.replay_file = (renamed ? own : file).string();
    if (renamed) {
        request.notes.push_back(concat(flag, ": replaying ", in_quotes(own.string()),
                                       ", as mcsim calls MCX's ", extension, " file"));
    }
}

void set_seed(InputRequest& request, const std::string& flag, const Json& value) {
    const auto text = value.get<std::string>();
    if (const auto seed = parse_integer(text)) {
        set_key(request, "Session.RNGSeed", flag, *seed);
    } else if (parse_number(text) || text.find('.') == std::string::npos) {
        throw InputError(
            concat(flag, ": ", in_quotes(text), " is neither a whole number nor a file to replay"));
    } else {
        set_replay_file(request, flag, text);
    }
}

/// Asking for a column turns detection on, unless -d itself was given.
void turn_detection_on(InputRequest& request, const std::string& flag, const Json& value) {
    if (value != 0 && !request.flag_names.contains("Session.DoPartialPath")) {
        set_key(request, "Session.DoPartialPath", flag, 1);
    }
}

void ignore(InputRequest& request, const std::string& flag, const Json& /*value*/) {
    request.notes.push_back(flag + " is ignored: it tunes MCX, and mcsim needs no such setting");
}

/// In MCX -k is --voidtime, and in MCX-CL it names a kernel file.
void void_time_or_kernel(InputRequest& request, const std::string& flag, const Json& value) {
    if (const auto setting = parse_integer(value.get<std::string>())) {
        set_key(request, "Session.VoidTime", flag, *setting);
    } else {
        ignore(request, flag, value);
    }
}

/// The flags that are not in the table of options, because they set no key or do more than that.
std::vector<Flag> special_flags() {
    using enum Kind;
    using enum FlagHeading;
    // clang-format off
    return {
        {input, "-f,--input", text, "FILE", "JSON or .inp file, inline {...}, - for stdin, or a result .h5",
         set_text<&InputRequest::input>},
        {input, "-Q,--bench", text, "[NAME]", "A built-in case; alone, lists them", set_text<&InputRequest::bench>},
        {input, "-j,--json", text, "JSON", "Change keys of the input; may be repeated", add_text<&InputRequest::overlays>},
        {input, "-P,--shapes", text, "JSON", R"(Paint {"Shapes": [...]} over the volume)", add_text<&InputRequest::shapes>},
        {input, "-a,--array", toggle, "[0|1]", "1: z runs fastest in the volume file (NumPy's order)", set_order},
        {physics, "-r,--repeat", integer, "COUNT", "Multiply the photons", set_repeat},
        {physics, "-E,--seed", text, "SEED|FILE", "The seed (0: a new one), or a file of photons to replay", set_seed},
        {output, "--root", text, "FOLDER", "The folder of the outputs and of VolumeFile", set_text<&InputRequest::root>},
        {tuning, "-A,--autopilot", toggle, "[0|1]", "", ignore},
        {tuning, "-t,--thread", integer, "N", "", ignore},
        {tuning, "-T,--blocksize", integer, "N", "", ignore},
        {tuning, "-g,--gategroup", integer, "N", "", ignore},
        {tuning, "-p,--printlen", integer, "N", "", ignore},
        {tuning, "-R,--skipradius", number, "N", "", ignore},
        {tuning, "-o,--optlevel", integer, "N", "", ignore},
        {tuning, "-J,--compileropt", text, "TEXT", "", ignore},
        {tuning, "-k,--kernel", text, "FILE", "With 0 or 1: --voidtime", void_time_or_kernel},
        {tuning, "--atomic", toggle, "[0|1]", "", ignore},
        {tuning, "--internalsrc", toggle, "[0|1]", "", ignore},
        {hidden, "-N,--net", refused, "", "mcsim downloads nothing; save the input, and pass it with -f"},
        {hidden, "-i,--interactive", refused, "", "mcsim does not prompt; write an input file, and pass it with -f"},
        {hidden, "-y,--lang", refused, "", "messages are in English only; remove the flag"},
    };
    // clang-format on
}

Kind kind_of(const Form& form) {
    switch (form.type) {
        case Form::Type::toggle:
        case Form::Type::level:
            return Kind::toggle;
        case Form::Type::whole:
            return Kind::integer;
        case Form::Type::number:
            return Kind::number;
        default:
            return Kind::text;
    }
}

Flag flag_of(const Section& section, const Option& option) {
    std::string help(option.description);
    const bool shows_choices = option.flag.argument.find('|') != std::string_view::npos;
    for (std::size_t i = 0; i < option.form.choices.size() && !shows_choices; ++i) {
        help.append(i == 0 ? ": " : ", ").append(option.form.choices[i]);
    }
    const bool adds_columns = option.key == "DoSaveExit" || option.key == "DoDCS";
    return {option.flag.heading,
            std::string(option.flag.names),
            kind_of(option.form),
            std::string(option.flag.argument),
            help,
            adds_columns ? turn_detection_on : nullptr,
            section.place_of(option)};
}

/// In the order of --help, where the flags that name the input come first.
std::vector<Flag> gather_flags() {
    std::vector<Flag> flags = special_flags();
    auto place = std::ranges::find(flags, FlagHeading::physics, &Flag::heading);
    for (const Section& section : input_sections()) {
        for (const Option& option : section.options) {
            if (!option.flag.names.empty()) {
                place = flags.insert(place, flag_of(section, option)) + 1;
            }
        }
    }
    std::ranges::stable_sort(flags, {}, &Flag::heading);
    return flags;
}

const std::vector<Flag>& scene_flags() {
    static const std::vector<Flag> flags = gather_flags();
    return flags;
}

const Flag* find_flag(const std::string& argument) {
    for (const Flag& flag : scene_flags()) {
        const std::vector<std::string> names = split(flag.names, ',');
        if (std::ranges::find(names, argument) != names.end()) {
            return &flag;
        }
    }
    return nullptr;
}

/// What follows a bare --guide may be a flag, or a file or folder of `mcsim batch`.
bool names_a_goal(const std::string& argument) {
    std::error_code unreachable;
    return !argument.empty() && !argument.starts_with('-') &&
           argument.find_first_of("./") == std::string::npos &&
           (!std::filesystem::exists(argument, unreachable) || Subject::has_known_kind(argument));
}

Json read_argument(Kind kind, const std::string& name, const std::string& text) {
    if (kind == Kind::text) {
        return text;
    }
    if (const auto whole = parse_integer(text)) {
        return *whole;
    }
    if (const auto number = parse_number(text); number && kind == Kind::number) {
        return *number;
    }
    throw InputError(concat(name, ": ", in_quotes(text),
                            kind == Kind::number ? " is not a number; write it as in 0.5 or 1e-4"
                            : kind == Kind::toggle
                                ? " is not a setting; write 0 or 1"
                                : " is not a whole number that fits; write it as in 10000 or 1e7"));
}

void add_flag(CLI::App& app, const Flag& flag, InputRequest& request) {
    const auto apply = [&flag, &request](const CLI::results_t& arguments) {
        const std::string name = split(flag.names, ',')[0];
        for (const std::string& argument : arguments) {
            const Json value = read_argument(flag.kind, name, argument);
            if (!flag.key.empty()) {
                set_key(request, flag.key, name, value);
            }
            if (flag.special != nullptr) {
                flag.special(request, name, value);
            }
        }
        return true;
    };
    app.add_option(flag.names, apply, flag.help)
        ->type_name(flag.argument)
        ->take_all()
        ->group(heading_titles.at(static_cast<std::size_t>(flag.heading)));
}

}  // namespace

void add_scene_flags(CLI::App& app, InputRequest& request) {
    for (const Flag& flag : scene_flags()) {
        if (flag.kind != Kind::refused) {
            add_flag(app, flag, request);
        }
    }
    const auto without_errors = [&request] { set_key(request, "Session.DoSaveError", "--no-errors", false); };
    app.add_flag_callback("--no-errors", without_errors, "Leave out the volume's standard errors")
        ->group("Output");
    app.add_flag("--list-benchmarks", request.list_benchmarks)->group("");
}

std::vector<std::string> normalise_arguments(const std::vector<std::string>& arguments) {
    std::vector<std::string> normal;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        normal.push_back(arguments[i]);
        const Flag* flag = find_flag(arguments[i]);
        if (flag == nullptr) {
            continue;
        }
        const bool last = i + 1 == arguments.size();
        const std::string next = last ? "" : arguments[i + 1];
        if (flag->kind == Kind::refused) {
            throw InputError(concat(arguments[i], " is not supported: ", flag->help));
        }
        if (flag->kind == Kind::toggle && next.find_first_of("0123456789") != 0) {
            normal.emplace_back("1");
        } else if (flag->key == "Session.Guide" && !names_a_goal(next)) {
            normal.emplace_back("on");
        } else if (flag->special == set_text<&InputRequest::bench> && (last || next.starts_with('-'))) {
            normal.back() = "--list-benchmarks";
        } else if (last) {
            throw InputError(concat(arguments[i], " needs a value: ", flag->argument));
        } else {
            normal.push_back(arguments[++i]);
        }
    }
    return normal;
}

}  // namespace mcsim

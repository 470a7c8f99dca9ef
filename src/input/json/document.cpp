#include "input/json/document.hpp"

#include "base/text.hpp"
#include "input/json/placeholders.hpp"
#include "input/json/probe.hpp"
#include "input/json/text.hpp"
#include "input/keys.hpp"
#include "input/mcx/builtin.hpp"
#include "input/mcx/inp.hpp"
#include "input/volume/hdf5_arrays.hpp"

namespace mcsim {
namespace {

bool begins_as_json(std::string_view text) {
    const std::size_t first = text.find_first_not_of(" \t\r\n\xef\xbb\xbf");
    return first != std::string::npos && (text[first] == '{' || text.substr(first).starts_with("/*") ||
                                          text.substr(first).starts_with("// "));
}

bool is_inline(const std::string& input) {
    const std::size_t first = input.find_first_not_of(" \t\r\n");
    return first != std::string::npos &&
           (input[first] == '{' || (begins_as_json(input) && input.find('{') != std::string::npos));
}

bool has_json_name(const std::string& name) {
    return lower_case(std::filesystem::path(name).filename().string()).find(".json") != std::string::npos;
}

/// Parses and tidies JSON that is not the input's own, so that its problems carry its `origin`.
Json read_fragment(std::string_view text, const std::string& origin, Problems& problems) {
    Problems own(origin);
    Json fragment = parse_json(text, origin, own);
    tidy_keys(fragment, own);
    problems.take(own);
    return fragment;
}

/// The text of a flag that takes JSON, or the name of a file of it.
Json read_flag_json(const std::string& argument, const std::string& flag, Problems& problems) {
    if (!is_inline(argument) && has_json_name(argument) && argument.find('{') == std::string::npos) {
        return read_fragment(read_file(find_file(argument, {})), argument, problems);
    }
    return read_fragment(argument, flag, problems);
}

/// In an overlay null removes a key. In the input itself it is more likely a NaN that an exporter gave up on.
void warn_of_nulls(const Node& object) {
    for (const std::string& key : object.keys()) {
        if (const Node member = object[key]) {
            warn_of_nulls(member);
        } else {
            member.warn("is null, and counts as not given");
        }
    }
}

Json read_json_input(std::string_view text, const std::string& origin, const std::string& name,
                     Problems& problems) {
    Json root = parse_json(text, origin, problems);
    if (root.contains("Jobs") && !root.contains("Optode")) {
        throw InputError(origin +
                         R"(: has "Jobs", so it is a manifest; run it with `mcsim batch FILE --out DIR`)");
    }
    tidy_input_keys(root, problems);
    warn_of_nulls(Node(root, problems));
    if (!Node(root, problems)["Session"]) {
        root["Session"] = {{"ID", name}, {"RNGSeed", 1648335518}};
    }
    return root;
}

bool was_asked_for_quantity(const std::filesystem::path& file) {
    const std::string text = read_stored_summary(file);
    const Json summary = Json::parse(std::string_view(text), nullptr, false);
    Problems unused("");
    return Node(summary, unused)["plan"]["with_quantity"].toggle(false);
}

/// A result's /input names output type X whether or not it was asked for. Its summary tells which.
Json read_result_input(const std::filesystem::path& file, const std::string& origin, Problems& problems) {
    Json root = read_json_input(read_stored_input(file), origin, file.filename().string(), problems);
    const Node type = Node(root, problems)["Session"]["OutputType"];
    if (type && type.json() == "x" && !was_asked_for_quantity(file)) {
        root["Session"].erase("OutputType");
    }
    return root;
}

Json read_input(const InputRequest& request, Surroundings& surroundings, Problems& problems) {
    const std::string origin = origin_of(request);
    if (!request.bench.empty()) {
        if (!request.input.empty()) {
            throw InputError("-f and --bench both name an input; give one");
        }
        return builtin_case(request.bench);
    }
    if (request.input.empty() || request.input == "-") {
        const std::string text = read_standard_input();
        if (text.empty()) {
            throw InputError("no input: give -f FILE or --bench NAME, or send JSON to standard input");
        }
        return read_json_input(text, origin, "", problems);
    }
    if (is_inline(request.input)) {
        return read_json_input(request.input, origin, "", problems);
    }
    const std::filesystem::path file = find_file(request.input, request.base_folder);
    surroundings.base_folder = file.parent_path();
    if (has_hdf5_name(file)) {
        return read_result_input(file, origin, problems);
    }
    const std::string text = read_file(file);
    if (has_json_name(request.input) || begins_as_json(text)) {
        return read_json_input(text, origin, file.filename().string(), problems);
    }
    Json root = read_inp(text, origin, problems);
    root["Session"]["ID"] = file.filename().string();
    return root;
}

/// Two flags yield to the input, as in MCX, where they would move or drop a source.
void yield_to_input(const Node& root, const InputRequest& request, Json& flags) {
    const Node origin = root["Domain"]["OriginType"];
    const Node source = root["Optode"]["Source"]["ID"];
    if (request.flag_names.contains("Domain.OriginType") && flags["Domain"]["OriginType"] == 0 && origin &&
        (origin.json() == 1 || origin.json() == true)) {
        origin.warn("is 1, and -z 0 does not undo that, as in MCX; change it with -j");
        flags["Domain"].erase("OriginType");
    }
    if (request.flag_names.contains("Optode.Source.ID") && source) {
        if (source.json() != flags["Optode"]["Source"]["ID"]) {
            source.warn("beats --srcid, as in MCX; change it with -j");
        }
        flags["Optode"]["Source"].erase("ID");
    }
}

void apply_flags(const InputRequest& request, Json& root, Problems& problems) {
    Json flags = request.flags.is_object() ? request.flags : Json::object();
    tidy_keys(flags, problems);
    yield_to_input(Node(root, problems), request, flags);
    if (request.replay_detector != 0) {
        flags["Session"]["ReplayDetector"] = request.replay_detector;
        problems.relabel("Session.ReplayDetector", "-Y");
    }
    if (!request.root.empty()) {
        flags["Session"]["RootPath"] = request.root;
    }
    for (const std::string& place : overlay(root, std::move(flags))) {
        if (request.flag_names.contains(place)) {
            problems.relabel(place, request.flag_names.at(place));
        }
    }
}

/// A VolumeFile that is JSON holds Shapes, which then stand in its place.
void inline_shapes_file(Document& document, Problems& problems) {
    const Node root(document.root, problems);
    const Node name = root["Domain"]["VolumeFile"];
    if (!name.is_text() || !has_json_name(name.text()) || root["Shapes"]) {
        return;
    }
    Json shapes;
    name.attempt([&] {
        const auto file = document.surroundings.find(document.surroundings.root / name.text());
        shapes = std::move(read_fragment(read_file(file), file.string(), problems)["Shapes"]);
        if (shapes.is_null()) {
            throw InputError(in_quotes(file.string()) + R"( must hold {"Shapes": [...]})");
        }
        problems.relabel("Shapes", file.string() + ": Shapes");
    });
    if (shapes.is_null()) {
        problems.throw_errors();
    }
    document.root["Domain"].erase("VolumeFile");
    document.root["Shapes"] = std::move(shapes);
}

}  // namespace

std::string origin_of(const InputRequest& request) {
    if (!request.origin.empty() || !request.bench.empty()) {
        return request.origin.empty() ? request.bench : request.origin;
    }
    const bool piped = request.input.empty() || request.input == "-";
    return piped ? "standard input" : is_inline(request.input) ? "input" : request.input;
}

Document gather_document(const InputRequest& request, Problems& problems, FoundFiles* found) {
    Document document{
        .surroundings = {request.base_folder, request.root, request.z_fastest, &request.arrays, found}};
    document.root = read_input(request, document.surroundings, problems);
    document.inherited_detectors = !request.bench.empty();
    for (const std::string& text : request.overlays) {
        for (const std::string& place : overlay(document.root, read_flag_json(text, "-j", problems))) {
            problems.relabel(place, concat(origin_of(request), " with -j: ", place));
            document.inherited_detectors =
                document.inherited_detectors && !place.starts_with("Optode.Detector");
        }
    }
    apply_flags(request, document.root, problems);
    drop_placeholders(document.root, problems);
    inline_shapes_file(document, problems);
    inline_probe(document, problems);
    for (const std::string& text : request.shapes) {
        document.extra_shapes.push_back(std::move(read_flag_json(text, "-P", problems)["Shapes"]));
        if (!document.extra_shapes.back().is_array()) {
            throw InputError(R"(-P: must be {"Shapes": [...]}, a list of shapes)");
        }
    }
    return document;
}

}  // namespace mcsim

#include "input/json/probe.hpp"

#include "base/text.hpp"
#include "input/json/node.hpp"
#include "input/snirf.hpp"

namespace mcsim {
namespace {

void move_to_frame(const Node& frame, Probe& probe) {
    for (std::vector<Vec3>* points : {&probe.sources, &probe.detectors}) {
        const std::vector<Vec3> given = *points;
        for (std::size_t axis = 0; axis < 3 && frame.has_length(3, 4) && frame.at(axis).has_length(4, 4);
             ++axis) {
            const std::vector<double> row = frame.at(axis).numbers();
            for (std::size_t i = 0; i < given.size() && row.size() == 4; ++i) {
                (*points)[i][axis] = dot({row[0], row[1], row[2]}, given[i]) + row[3];
            }
        }
    }
}

/// The input's own are kept.
std::vector<double> wavelengths_for(const Node& domain, const Node& node, std::vector<double> of_probe) {
    const bool were_rising = std::ranges::is_sorted(of_probe);
    std::ranges::sort(of_probe);
    of_probe.erase(std::unique(of_probe.begin(), of_probe.end()), of_probe.end());
    const Node own = domain["Wavelengths"];
    if (own) {
        if (!own.is_object() && !std::ranges::includes(of_probe, own.numbers())) {
            own.warn(concat("is used, although the probe has ", Json(of_probe), " nm"));
        }
        return {};
    }
    for (const Node& row :
         domain["Media"].is_list() && !were_rising ? domain["Media"].items(SIZE_MAX) : std::vector<Node>()) {
        if (std::ranges::any_of(row.json(), &Json::is_array)) {
            node.error(
                concat("does not list its wavelengths in rising order, so the order of the media's lists is "
                       "in doubt; add \"Wavelengths\": ",
                       Json(of_probe), " to Domain"));
            break;
        }
    }
    return of_probe;
}

/// A slip of the unit or of the frame would put all optodes on one spot, or far from any body.
void require_sensible_size(const Node& node, const Probe& probe, double radius) {
    constexpr double longest_mm = 3000;
    double size = 0;
    for (const std::vector<Vec3>* points : {&probe.sources, &probe.detectors}) {
        for (const Vec3& point : *points) {
            size = std::max(size, norm(point - probe.sources[0]));
        }
    }
    if (size < radius / 2 || size > longest_mm) {
        node.error(concat("its optodes span ", size, " mm, and R is ", radius,
                          " mm; check the file's LengthUnit", node["Frame"] ? ", and Frame" : ""));
    }
}

void place_sources(const Probe& probe, Json& source) {
    // Snap replaces the direction, and keeps its 4th number, the focal length.
    const Json& aim = source["Dir"].is_array() && !source["Dir"].empty() && source["Dir"][0].is_array()
                          ? source["Dir"][0]
                          : source["Dir"];
    const Json directions = aim.is_array() && aim.size() == 4 ? Json(probe.sources.size(), aim) : Json();
    source.update(
        {{"Pos", probe.sources}, {"Snap", true}, {"Unit", "mm"}, {"Dir", directions}, {"Name", nullptr}});
    if (!probe.source_names.empty()) {
        source["Name"] = probe.source_names;
    }
    for (const char* key : {"Param1", "Param2"}) {
        if (Json& given = source[key];
            given.is_number() || (given.is_array() && !given.empty() && !given[0].is_array())) {
            given = Json(probe.sources.size(), given.is_number() ? Json::array({given}) : given);
        }
    }
}

}  // namespace

void inline_probe(Document& document, Problems& problems) {
    const Node root(document.root, problems);
    const Node node = root["Optode"]["Probe"];
    const Node source = root["Optode"]["Source"];
    if (!node || !root["Domain"].is_object() || (source && !source.is_object())) {
        return;
    }
    const Node name = node.is_object() ? node.required("File", R"("cap.snirf")") : node;
    Probe probe;
    const std::string file = name.text();
    problems.throw_errors();
    name.attempt([&] {
        const auto found = document.surroundings.find(file);
        try {
            probe = read_snirf(found);
        } catch (const InputError& failure) {
            throw InputError(concat(in_quotes(found.string()), ": ", failure.what()));
        }
    });
    move_to_frame(node["Frame"], probe);
    const Json detector{
        {"R", node["R"].number(1.5)}, {"NA", node["NA"].number()}, {"Snap", true}, {"Unit", "mm"}};
    if (!(detector["R"] > 0 && detector["NA"] >= 0)) {
        node.error("R must be above 0, in mm, and NA 0 or more");
    }
    require_sensible_size(node, probe, detector["R"]);
    const std::vector wavelengths = wavelengths_for(root["Domain"], node, probe.wavelengths);
    const bool has_channels = static_cast<bool>(root["Optode"]["Channels"]);
    if (!problems.has_errors() && !has_channels && probe.channels.empty()) {
        node.error(R"(lists no measurements; add "Channels": {"MaxDistance": 45} to Optode)");
    }
    problems.throw_errors();

    if (!wavelengths.empty()) {
        document.root["Domain"]["Wavelengths"] = wavelengths;
    }
    Json& optode = document.root["Optode"];
    optode.erase("Probe");
    place_sources(probe, optode["Source"]);
    optode["Detector"] = Json(probe.detectors.size(), detector);
    for (std::size_t i = 0; i < probe.detectors.size(); ++i) {
        optode["Detector"][i].update({{"Pos", probe.detectors[i]},
                                      {"Name", probe.detector_names.empty() ? "" : probe.detector_names[i]}});
    }
    if (!has_channels) {
        optode["Channels"] = probe.channels;
    }
    problems.relabel("Optode.Detector", concat(file, ": Detector"));
    problems.relabel("Optode.Source.Snap", concat(file, ": a source"));
    document.inherited_detectors = false;
}

}  // namespace mcsim

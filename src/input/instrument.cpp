#include "input/instrument.hpp"

#include <nlohmann/json.hpp>
#include <set>

#include "base/jdata_array.hpp"
#include "base/text.hpp"
#include "input/json/jdata.hpp"
#include "input/volume/files.hpp"
#include "kernel/light.hpp"
#include "scene/limits.hpp"
#include "scene/validate/validate.hpp"

namespace mcsim {
namespace {

std::vector<Channel> listed_pairs(const Node& node, const Scene& scene) {
    std::vector<Channel> pairs;
    std::set<Channel> seen;
    for (const Node& row : node.rows(limits::channels)) {
        if (row.size() != 2) {
            row.mismatch(R"(pairs [source, detector], as in [[1, 1], [1, 2]], or {"MaxDistance": 45})");
            break;
        }
        const std::size_t errors = node.problems().error_count();
        const auto place = [&](std::size_t end, std::size_t count, const char* name) {
            const std::int64_t number = row.at(end).integer(1, 0, limits::sources);
            if (number < 1 || std::cmp_greater(number, count)) {
                row.error(concat("there is no ", name, " ", number, "; the input's are numbered from 1 to ",
                                 count));
            }
            return static_cast<std::uint32_t>(number - 1);
        };
        pairs.push_back(
            {place(0, scene.light.sources.size(), "source"), place(1, scene.detectors.size(), "detector")});
        if (node.problems().error_count() == errors && !seen.insert(pairs.back()).second) {
            row.error("is listed twice; a channel serves all wavelengths, so keep one");
        }
    }
    return pairs;
}

/// From where each source's light enters.
std::vector<Channel> near_pairs(const Node& node, const Scene& scene) {
    const std::size_t errors = node.problems().error_count();
    const double most = node.required("MaxDistance", "45").number(INFINITY);
    const double least = node["MinDistance"].number();
    std::vector<Channel> pairs;
    double nearest = INFINITY;
    for (std::uint32_t source = 0; source < scene.light.sources.size() && pairs.size() <= limits::channels;
         ++source) {
        const Vec3 entry = beam_axis(scene, scene.light.sources[source]).entry;
        for (std::uint32_t detector = 0; detector < scene.detectors.size(); ++detector) {
            const double distance = scene.grid.mm(scene.detectors[detector].distance_from(entry));
            nearest = std::min(nearest, distance);
            // Positions in single precision must not decide about a pair that is just that far apart.
            if (distance >= least * (1 - 1e-5) && distance <= most * (1 + 1e-5)) {
                pairs.push_back({source, detector});
            }
        }
    }
    if (pairs.empty() && node.problems().error_count() == errors) {
        node.error(concat("no source and detector are from ", least, " to ", most,
                          " mm apart; the nearest are ", fixed(nearest, 1), " mm apart"));
    }
    return pairs;
}

std::vector<Vec3> points_in(const StoredArray& array) {
    if (array.shape.size() != 2 || array.shape[1] != 3 || array.shape[0] < 1 ||
        array.shape[0] > limits::vertices) {
        throw InputError(concat("is ", shape_text(array.shape), ", but must be N x 3, with N from 1 to ",
                                limits::vertices));
    }
    const std::vector strides = array.strides();
    std::vector<Vec3> points(array.shape[0]);
    for (std::size_t i = 0; i < array.count(); ++i) {
        points[i / 3][i % 3] = array[i / 3 * strides[0] + i % 3 * strides[1]];
    }
    return points;
}

std::vector<Vec3> read_vertices(const Node& node, const OptodeUnits& units, const Surroundings& surroundings,
                                const Scene& scene) {
    std::vector<Vec3> points;
    if (node.is_text()) {
        node.attempt([&] { points = points_in(read_npy_array(surroundings.find(node.text()))); });
    } else if (!node.is_object()) {
        for (const Node& row : node.items(limits::vertices)) {
            points.push_back(row.vec3());
        }
    } else if (const auto array = read_jdata(node, surroundings)) {
        node.attempt([&] { points = points_in(*array); });
    }
    std::size_t outside = 0;
    for (Vec3& point : points) {
        point = units.position(point);
        outside += std::ranges::min(point) < 0 || std::ranges::min(scene.extent() - point) < 0 ? 1 : 0;
    }
    if (!std::ranges::all_of(points, within_reach<Vec3>)) {
        node.error("holds a number that is not finite, or above 1e7 voxels");
    } else if (points.size() > 1 && std::ranges::all_of(points, [&](const Vec3& point) {
                   return norm(point - points[0]) < scene.grid.least_edge();
               })) {
        node.warn("are all within one voxel; if they are in metres, multiply them by 1000");
    } else if (2 * outside > points.size()) {
        node.warn(concat(outside, " of the ", points.size(),
                         " are outside the volume; check their Unit and frame"));
    }
    return points;
}

MatrixSettings read_matrix(const Node& node, const OptodeUnits& units, const Surroundings& surroundings,
                           const Scene& scene) {
    if (!node.is_object()) {
        node.mismatch(R"(an object such as {"Labels": [4]})");
    }
    MatrixSettings matrix{
        .method = static_cast<MapMethod>(node["Method"].choice(map_method_names, 0)),
        .with_mus = node["Mus"].toggle(false),
        .vertices = read_vertices(node["Vertices"], units.in(Unit::mm).within(node), surroundings, scene)};
    matrix.cut = node["Cut"].number(matrix.cut);
    if (!(matrix.cut >= 0 && matrix.cut <= 0.1)) {
        node["Cut"].mismatch("a share from 0 to 0.1");
    }
    std::set<std::uint32_t> labels;
    for (const Node& label : node["Labels"].is_list() || !node["Labels"] ? node["Labels"].items(limits::media)
                                                                         : std::vector{node["Labels"]}) {
        labels.insert(label.integer(1, 1, std::max<std::int64_t>(std::ssize(scene.media) - 1, 1)));
    }
    matrix.labels.assign(labels.begin(), labels.end());
    return matrix;
}

/// A measured table may dip a little below 0.
bool is_mostly_positive(const Response& table) {
    double area = 0;
    double size = 0;
    for (std::size_t i = 1; i < table.times.size(); ++i) {
        area += (table.times[i] - table.times[i - 1]) * (table.values[i - 1] + table.values[i]);
        size += (table.times[i] - table.times[i - 1]) *
                (std::abs(table.values[i - 1]) + std::abs(table.values[i]));
    }
    return area > size / 2;
}

void read_response(const Node& node, Response& response) {
    if (!node.is_object()) {
        node.mismatch(R"({"FWHM": 1e-10}, or {"Time": [...], "Value": [...]})");
        return;
    }
    const std::size_t errors = node.problems().error_count();
    response = {node["FWHM"].number(), node["Time"].numbers(), node["Value"].numbers()};
    const std::vector<double>& times = response.times;
    if (node.problems().error_count() > errors) {
        return;
    }
    if (static_cast<bool>(node["FWHM"]) == (node["Time"] || node["Value"])) {
        node.error("needs either FWHM, or Time and Value");
    } else if (node["FWHM"] && !(response.width >= 1e-20)) {
        node["FWHM"].mismatch("a time above 0, in seconds");
    } else if (!node["FWHM"] && (times.size() < 2 || times.size() > limits::response_points ||
                                 times.size() != response.values.size() ||
                                 std::ranges::adjacent_find(times, std::greater_equal()) != times.end())) {
        node.error(concat("a table needs 2 to ", limits::response_points,
                          " rising numbers in Time, and as many in Value"));
    } else if (!node["FWHM"] && !is_mostly_positive(response)) {
        node["Value"].error(
            "must be mostly above 0; take no logarithm, and take off no more than the background");
    }
}

void read_flows(const Node& node, Scene& scene) {
    const std::vector<double> flows = node.numbers();
    if (node && flows.size() != 1 && flows.size() + 1 != scene.media.size()) {
        node.mismatch(
            concat("one number, or one for each of the ", scene.media.size() - 1, " media after row 0"));
    } else if (node && !(std::ranges::min(flows) >= 0 && std::ranges::max(flows) <= 1e3)) {
        node.error("must be from 0 to 1000, in mm^2/s");
    } else if (node) {
        std::vector<Wavelength> wavelengths(scene.spectrum.begin(), scene.spectrum.end());
        for (std::size_t label = 1; label < scene.media.size(); ++label) {
            scene.media[label].flow = flows[(label - 1) % flows.size()];
            for (Wavelength& wavelength : wavelengths) {
                wavelength.media[label].flow = scene.media[label].flow;
            }
        }
        scene.spectrum = Spectrum(std::move(wavelengths));
    }
}

}  // namespace

void read_channels(const Node& root, const OptodeUnits& units, const Surroundings& surroundings,
                   Scene& scene) {
    const Node node = root["Optode"]["Channels"];
    const Node matrix = root["Session"]["Sensitivity"];
    if (matrix && !(node && scene.recording.quantity == Quantity::jacobian)) {
        matrix.warn("is ignored: it needs Optode.Channels and -O J");
    }
    Problems& problems = root.problems();
    const auto is_placed = [](const Source& source) {
        return within_reach(source.position) && within_reach(source.param1) && within_reach(source.param2);
    };
    if (!node || problems.has_errors() || !scene.volume ||
        !std::ranges::all_of(scene.light.sources, is_placed)) {
        return;
    }
    if (!scene.detects() || scene.detectors.empty()) {
        node.error(scene.recording.detect ? "needs detectors; list them in Optode.Detector"
                                          : "needs detection; turn it on with -d 1");
        return;
    }
    std::vector pairs = node.is_object() ? near_pairs(node, scene) : listed_pairs(node, scene);
    const int only = scene.light.selection;
    if (only > 0 &&
        std::erase_if(pairs, [&](const Channel& pair) { return std::cmp_not_equal(pair.source + 1, only); }) >
            0 &&
        pairs.empty()) {
        node.error(concat("has none of source ", only, ", which Optode.Source.ID chooses"));
    }
    if (problems.has_errors()) {
        return;
    }
    Channels channels(std::move(pairs));
    if (scene.recording.quantity == Quantity::jacobian) {
        channels.matrix = read_matrix(matrix, units, surroundings, scene);
    }
    scene.channels = std::make_shared<Channels>(std::move(channels));
    scene.light.selection = only == Light::with_detectors ? only : -1;
    scene.recording.max_records = root["Session"]["MaxDetPhoton"] ? scene.recording.max_records : 0;
}

void read_timing(const Node& optode, Scene& scene) {
    read_response(optode["Response"], scene.response);
    const Node correlation = optode["Correlation"];
    if (!correlation.is_object()) {
        correlation.mismatch(R"(an object such as {"Delays": [1e-6, 1e-5]})");
        return;
    }
    const Node delays = correlation.required("Delays", "[1e-6, 1e-5]");
    if (delays.is_object()) {
        delays.mismatch("a list of times in seconds");
        return;
    }
    scene.delays = delays.numbers();
    read_flows(correlation["Db"], scene);
}

void dump_instrument(const Scene& scene, Json& session, Json& optode) {
    if (const Response& response = scene.response) {
        optode["Response"] = response.width > 0 ? Json{{"FWHM", response.width}}
                                                : Json{{"Time", response.times}, {"Value", response.values}};
    }
    if (!scene.delays.empty()) {
        optode["Correlation"]["Delays"] = scene.delays;
    }
    if (!scene.channels) {
        return;
    }
    for (const auto& [source, detector] : scene.channels->pairs) {
        optode["Channels"].push_back(Json::array({source + 1, detector + 1}));
    }
    optode["Source"].erase("ID");
    session["Guide"] = scene.is_guided() ? scene.guide : "off";
    session["MaxDetPhoton"] = scene.recording.max_records;
    if (const MatrixSettings& matrix = scene.channels->matrix;
        scene.recording.quantity == Quantity::jacobian) {
        Json& json = session["Sensitivity"] = {
            {"Method", map_method_names.at(static_cast<std::size_t>(matrix.method))},
            {"Labels", matrix.labels},
            {"Cut", matrix.cut},
            {"Mus", matrix.with_mus}};
        if (!matrix.vertices.empty()) {
            json["Vertices"] =
                packed_array(bytes_of(matrix.vertices), "double", {matrix.vertices.size(), 3}, Codec::zlib);
            json["Unit"] = unit_names[static_cast<int>(scene.grid.is_uneven() ? Unit::grid_mm : Unit::voxel)];
        }
    }
}

}  // namespace mcsim

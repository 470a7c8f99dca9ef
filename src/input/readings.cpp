#include "input/readings.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "scene/limits.hpp"

namespace mcsim {
namespace {

/// From above or below, the image's columns run along x. From the side, z is up.
Vec3 usual_up(const Vec3& direction, const OptodeUnits& units) {
    const double along_z = dot(direction, units.direction({0, 0, 1}));
    return units.direction(std::abs(along_z) > 0.9 ? Vec3{0, along_z > 0 ? -1.0 : 1.0, 0} : Vec3{0, 0, 1});
}

/// One number serves for both sides.
std::array<Node, 2> two_sides(const Node& node) {
    return node.is_list() && node.has_length(2, 2) ? std::array{node.at(0), node.at(1)}
           : node.is_list()                        ? std::array{node.at(SIZE_MAX), node.at(SIZE_MAX)}
                                                   : std::array{node, node};
}

Camera read_camera(const Node& node, const OptodeUnits& units, const Scene& scene) {
    if (!node.is_object()) {
        node.mismatch(R"(an object such as {"Dir": [0, 0, 1], "NA": 0.3})");
        return {};
    }
    const std::size_t errors = node.problems().error_count();
    Camera camera{.position = node["Pos"] ? units.position(node["Pos"].vec3()) : scene.extent() * 0.5,
                  .direction = units.direction(node.required("Dir", "[0, 0, 1]").vec3({0, 0, 1})),
                  .numerical_aperture = node.required("NA", "0.3").number()};
    const Vec3 up = node["Up"] ? units.direction(node["Up"].vec3()) : usual_up(camera.direction, units);
    if (!(norm(cross(up, camera.direction)) > 1e-3)) {
        node.error("needs a Dir in which it looks, and an Up that does not lie along it");
    }
    // Making it perpendicular twice could change the last bit, and a dump must load as it was.
    const double along = dot(up, camera.direction);
    camera.up = std::abs(along) < 1e-14 ? up : unit(up - camera.direction * along);

    const auto [width, height] = two_sides(node["Size"]);
    camera.width = width ? units.length(width.number(1))
                         : dot(scene.extent(), magnitudes(cross(camera.direction, camera.up)));
    camera.height = height ? units.length(height.number(1)) : dot(scene.extent(), magnitudes(camera.up));
    constexpr double most_usual_pixels = 128;
    const double usual_pixel =
        std::max(scene.grid.least_edge(), std::max(camera.width, camera.height) / most_usual_pixels);
    const auto pixels = [&](const Node& count, double length) {
        return count.integer(std::llround(std::clamp(length / usual_pixel, 1.0, most_usual_pixels)), 1,
                             limits::pixels_per_side);
    };
    const auto [columns, rows] = two_sides(node["Pixels"]);
    camera.columns = pixels(columns, camera.width);
    camera.rows = pixels(rows, camera.height);
    return node.problems().error_count() == errors ? camera : Camera();
}

IsotropicProbe read_probe(const Node& node, const OptodeUnits& units, const Grid& grid) {
    if (!node.is_object() && node.size() != 3 && node.size() != 4) {
        node.mismatch(R"({"Pos": [x, y, z], "R": r}, or a list of the three or four numbers)");
    }
    const Vec3 position = node.is_object()
                              ? node.required("Pos", "[30, 30, 10]").vec3()
                              : Vec3{node.at(0).number(), node.at(1).number(), node.at(2).number()};
    const Node radius = node.is_object() ? node["R"] : node.at(3);
    return {units.position(position), radius ? units.length(radius.number(1)) : grid.least_edge() / 2,
            node["Name"].text()};
}

}  // namespace

void read_readings(const Node& root, const OptodeUnits& units, Scene& scene) {
    const std::vector<double> levels = root["Session"]["DoseLevels"].numbers();
    const std::set<double> rising(levels.begin(), levels.end());
    scene.dose_levels.assign(rising.begin(), rising.end());
    if (const Node camera = root["Optode"]["Camera"]; camera && scene.volume) {
        scene.camera = read_camera(camera, units.within(camera), scene);
    }
    const Node list = root["Optode"]["IsotropicProbes"];
    const bool is_single = list.is_object() || (list.size() > 0 && list.at(0).json().is_number());
    const std::size_t errors = root.problems().error_count();
    for (const Node& node : is_single ? std::vector{list} : list.items(limits::probes)) {
        scene.probes.push_back(read_probe(node, units.within(node), scene.grid));
    }
    if (root.problems().error_count() > errors) {
        scene.probes.clear();
    }
}

void dump_readings(const Scene& scene, Json& session, Json& optode) {
    if (!scene.dose_levels.empty()) {
        session["DoseLevels"] = scene.dose_levels;
    }
    if (const Camera& camera = scene.camera; camera.pixels() > 0) {
        optode["Camera"] = {{"Dir", camera.direction},
                            {"NA", camera.numerical_aperture},
                            {"Pos", camera.position},
                            {"Up", camera.up},
                            {"Size", {camera.width, camera.height}},
                            {"Pixels", {camera.columns, camera.rows}}};
    }
    for (const IsotropicProbe& probe : scene.probes) {
        optode["IsotropicProbes"].push_back(
            {{"Pos", probe.position}, {"R", probe.radius}, {"Name", probe.name}});
    }
}

}  // namespace mcsim

#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "input/optodes.hpp"
#include "scene/limits.hpp"
#include "scene/validate/validate.hpp"

namespace mcsim {
namespace {

/// A snap that is longer than both is more likely a slip than a fit.
constexpr double long_snap_mm = 5;
constexpr double long_snap_voxels = 3;

/// Size gives a rectangle across its direction. The first edge is as near to x as it can be, or else to y.
void read_size(const Node& size, const OptodeUnits& units, Detector& detector) {
    if (!size.has_length(2, 2)) {
        return;
    }
    const Vec3& axis = detector.direction;
    const double width = size.at(0).number(1);
    const double height = size.at(1).number(1);
    if (norm(axis) == 0 || width <= 0 || height <= 0) {
        size.error(
            R"(takes two lengths above 0, and needs Dir or "Snap": true to set the rectangle's plane)");
    }
    const Vec3 x = units.direction({1, 0, 0});
    const Vec3 guide = std::abs(dot(x, axis)) < 0.9 ? x : units.direction({0, 1, 0});
    const Vec3 across = unit(guide - axis * dot(guide, axis));
    detector.edge_u = across * units.length(width);
    detector.edge_v = cross(axis, across) * units.length(height);
}

void read_rectangle(const Node& node, const OptodeUnits& units, const Grid& grid, Detector& detector) {
    detector.shape = Detector::Shape::rectangle;
    // By default deep enough for the steps of a surface of voxels.
    detector.radius = node["R"] ? units.length(node["R"].number(1)) : grid.longest_edge();
    if (node["Size"] && node["Edges"]) {
        node.error("has both Size and Edges; keep one");
    } else if (node["Edges"].has_length(2, 2)) {
        detector.edge_u = units.vector(node["Edges"].at(0).vec3());
        detector.edge_v = units.vector(node["Edges"].at(1).vec3());
    }
    read_size(node["Size"], units, detector);
}

/// MCX allows a focal length as a 4th number, for when the detector shines.
void read_aim(const Node& given, const OptodeUnits& units, Detector& detector) {
    if (given.has_length(3, 4)) {
        detector.direction =
            units.direction({given.at(0).number(), given.at(1).number(), given.at(2).number()});
        const double focus = given.at(3).any_number();
        detector.focal_length = focus == INFINITY                    ? 0
                                : std::isfinite(focus) && focus != 0 ? units.length(focus)
                                                                     : focus;
    }
}

Detector read_detector(const Node& node, const OptodeUnits& units, const Scene& scene) {
    Detector detector;
    if (!node.is_object()) {
        if (node.size() != 4) {
            node.mismatch(R"({"Pos": [x, y, z], "R": r} or the list [x, y, z, r])");
        }
        detector.position = units.position({node.at(0).number(), node.at(1).number(), node.at(2).number()});
        detector.radius = units.length(node.at(3).number());
        return detector;
    }
    detector.position = units.position(node.required("Pos", "[30, 20, 0]").vec3());
    read_aim(node["Dir"], units, detector);
    if (const auto surface = snapped(node["Snap"], detector.position, scene)) {
        detector.position = surface->position;
        detector.direction = surface->inward;
    }
    detector.numerical_aperture = node["NA"].number();
    detector.name = node["Name"].text();
    detector.inner_radius = node["InnerR"] ? units.length(node["InnerR"].number()) : 0;
    if (node["Size"] || node["Edges"]) {
        read_rectangle(node, units, scene.grid, detector);
    } else {
        detector.radius = units.length(node.required("R", "1").number());
    }
    return detector;
}

ReflectanceRings read_rings(const Node& node, const OptodeUnits& units) {
    if (!node.is_object()) {
        node.mismatch(R"(an object such as {"Count": 50, "Width": 0.5})");
        return {};
    }
    return {static_cast<std::uint32_t>(node.required("Count", "50").integer(1, 1, limits::rings)),
            units.length(node.required("Width", "0.5").number(1)), node["NA"].number()};
}

}  // namespace

std::optional<SurfacePoint> snapped(const Node& snap, const Vec3& position, const Scene& scene) {
    if (!snap.toggle(false)) {
        return std::nullopt;
    }
    if (!scene.volume || !within_reach(position)) {
        return SurfacePoint{position, {0, 0, 1}};  // that problem is reported on its own
    }
    const auto surface = nearest_surface(scene, position);
    if (!surface) {
        snap.error("the tissue has no surface through which light could leave");
    } else if (const double voxels = norm(surface->position - position);
               voxels > long_snap_voxels * scene.grid.longest_edge() &&
               scene.grid.mm(voxels) > long_snap_mm) {
        snap.warn(concat("moves the optode by ", fixed(scene.grid.mm(voxels), 1),
                         " mm to reach the surface; check Pos and its Unit"));
    }
    return surface;
}

void read_detectors(const Node& optode, const OptodeUnits& units, Scene& scene) {
    const Node list = optode["Detector"];
    // MATLAB writes a list of one detector as that detector.
    const bool single = list.is_object() || (list.size() == 4 && list.at(0).json().is_number());
    for (const Node& node : single ? std::vector{list} : list.items(limits::detectors)) {
        const std::size_t errors = node.problems().error_count();
        scene.detectors.push_back(read_detector(node, units.within(node), scene));
        if (node.problems().error_count() > errors) {
            scene.detectors.back() = {.radius = largest_length};  // valid, so that nothing is reported twice
        }
    }
    // Scripts for MCX may set it for every run, and only a detector that shines needs it.
    if (const Node table = optode["DetectorDir"]; table && scene.light.selection == Light::with_detectors) {
        const std::vector<Node> rows = table.rows(limits::detectors);
        if (rows.size() != scene.detectors.size()) {
            table.mismatch(concat("a row for each of the ", scene.detectors.size(), " detectors"));
        }
        for (std::size_t i = 0; i < std::min(rows.size(), scene.detectors.size()); ++i) {
            read_aim(rows[i], units, scene.detectors[i]);
        }
    }
    scene.rings = read_rings(optode["Rings"], units.within(optode["Rings"]));
}

}  // namespace mcsim

#include "input/volume/solids.hpp"

#include <nlohmann/json.hpp>

#include "base/jdata_array.hpp"
#include "base/text.hpp"
#include "input/json/jdata.hpp"
#include "input/volume/stl.hpp"
#include "scene/limits.hpp"

namespace mcsim {
namespace {

constexpr double largest_coordinate = 1e9;

Vec3 read_three(const Node& node) {
    return node.has_length(3, 3)
               ? Vec3{read_coordinate(node.at(0)), read_coordinate(node.at(1)), read_coordinate(node.at(2))}
               : Vec3{};
}

Vec3 read_place(const Node& shape, std::string_view key) {
    return read_three(shape.required(key, "[10, 10, 10]"));
}

double read_exact_radius(const Node& shape) {
    const double radius = read_coordinate(shape.required("R", "10"));
    if (radius < 0) {
        shape["R"].mismatch("0 or more");
    }
    return radius;
}

Vec3 unit_along(int axis) {
    Vec3 direction{};
    direction[axis] = 1;
    return direction;
}

/// Adds the two planes through `first` and `last`, which is further along `normal`.
void add_between(std::vector<Quadric>& sides, const Vec3& normal, const Vec3& first, const Vec3& last) {
    sides.push_back(Quadric::plane(normal * -1, -dot(normal, first)));
    sides.push_back(Quadric::plane(normal, dot(normal, last)));
}

std::vector<geometry::Triangle> triangles_in(const StoredArray& array) {
    if (array.shape.size() != 3 || array.shape[1] != 3 || array.shape[2] != 3) {
        throw InputError(
            concat("is ", shape_text(array.shape), ", but must be [triangle, corner, xyz]: N x 3 x 3"));
    }
    const std::vector strides = array.strides();
    std::vector<geometry::Triangle> triangles(array.shape[0]);
    for (std::size_t i = 0; i < array.count(); ++i) {
        triangles[i / 9][i / 3 % 3][i % 3] =
            array[i / 9 * strides[0] + i / 3 % 3 * strides[1] + i % 3 * strides[2]];
    }
    return triangles;
}

void require_usable(const std::vector<geometry::Triangle>& triangles) {
    if (triangles.size() > limits::triangles) {
        throw InputError(
            concat("it has ", triangles.size(), " triangles, and the limit is ", limits::triangles));
    }
    for (std::size_t i = 0; i < triangles.size(); ++i) {
        if (!(norm(triangles[i][0]) + norm(triangles[i][1]) + norm(triangles[i][2]) < largest_coordinate)) {
            throw InputError(concat("triangle ", i + 1, " has a corner that is not finite, or beyond ",
                                    largest_coordinate));
        }
    }
}

std::vector<geometry::Triangle> read_triangles(const Node& shape, const Surroundings& surroundings) {
    std::vector<geometry::Triangle> closed;
    const auto accept = [&](std::vector<geometry::Triangle> triangles) {
        require_usable(triangles);
        geometry::close_seams(triangles);
        closed = std::move(triangles);
    };
    if (static_cast<bool>(shape["File"]) == static_cast<bool>(shape["Data"])) {
        shape.error(R"(needs one of File and Data, as in {"Tag": 2, "File": "finger.stl"})");
    } else if (const Node name = shape["File"]) {
        name.attempt([&] {
            const auto file = surroundings.find(surroundings.root / name.text());
            try {
                accept(read_stl(file));
            } catch (const InputError& failure) {
                throw InputError(concat(in_quotes(file.string()), ": ", failure.what()));
            }
        });
    } else if (const auto array = read_jdata(shape["Data"], surroundings)) {
        shape["Data"].attempt([&] { accept(triangles_in(*array)); });
    }
    return closed;
}

}  // namespace

double read_coordinate(const Node& node) {
    const double value = node.number();
    if (std::abs(value) > largest_coordinate) {
        node.mismatch(concat("at most ", largest_coordinate, " in size"));
        return 0;
    }
    return value;
}

std::vector<Quadric> voxel_box(const Grid& grid, const Vec3& begin, const Vec3& end) {
    const auto corner = [&](Vec3 indices) {
        for (double& index : indices) {
            index = std::min(index, 2.0 * limits::voxels_per_axis);
        }
        return grid.position(indices);
    };
    std::vector<Quadric> sides;
    for (int axis = 0; axis < 3; ++axis) {
        add_between(sides, unit_along(axis), corner(begin), corner(end));
    }
    return sides;
}

std::vector<Quadric> SolidReader::sphere(const Node& shape) const {
    return {
        Quadric::round(units.position(read_place(shape, "O")), {}, units.length(read_exact_radius(shape)))};
}

std::vector<Quadric> SolidReader::box(const Node& shape) const {
    const Vec3 low = read_place(shape, "O") - (units.in_voxels() ? origin : Vec3{});
    const Vec3 high = low + read_place(shape, "Size");
    std::vector<Quadric> sides;
    for (int axis = 0; axis < 3; ++axis) {
        add_between(sides, units.direction(unit_along(axis)), units.position(low), units.position(high));
    }
    return sides;
}

std::vector<Quadric> SolidReader::cylinder(const Node& shape) const {
    const Vec3 shift = units.in_voxels() ? origin : Vec3{};
    const Vec3 first = units.position(read_place(shape, "C0") - shift);
    const Vec3 last = units.position(read_place(shape, "C1") - shift);
    std::vector sides{Quadric::round(first, unit(last - first), units.length(read_exact_radius(shape)))};
    if (first == last) {
        shape.error("has no length; C0 and C1 must differ");
        return {};
    }
    add_between(sides, unit(last - first), first, last);
    return sides;
}

std::vector<Quadric> SolidReader::upper_space(const Node& shape) const {
    const Node numbers = shape.required("Coef", "[1, 0, 0, 30]");
    if (!numbers.has_length(4, 4)) {
        return {};
    }
    const Vec3 normal{read_coordinate(numbers.at(0)), read_coordinate(numbers.at(1)),
                      read_coordinate(numbers.at(2))};
    const double height = read_coordinate(numbers.at(3));
    if (norm(normal) == 0) {
        return {Quadric::plane(normal, height < 0 ? 1 : -1)};
    }
    if (units.in_voxels() && grid.is_graded() && std::ranges::count(normal, 0) < 2) {
        shape.error(R"(is not flat in voxels whose sizes vary; give it in mm, with "Unit": "mm")");
        return {};
    }
    const Vec3 inward =
        units.in_voxels() ? unit(quotient(normal, grid.voxel_size({}))) : units.direction(normal);
    const Vec3 point = units.position(normal * (height / dot(normal, normal)));
    return {Quadric::plane(inward * -1, -dot(inward, point))};
}

std::vector<Quadric> SolidReader::slab(int axis, const Node& limits) const {
    const double first = read_coordinate(limits.at(0));
    const double last = read_coordinate(limits.at(1));
    std::vector<Quadric> sides;
    add_between(sides, units.direction(unit_along(axis)),
                units.position(unit_along(axis) * std::min(first, last)),
                units.position(unit_along(axis) * std::max(first, last)));
    return sides;
}

std::vector<geometry::Triangle> SolidReader::mesh(const Node& shape, const Surroundings& surroundings,
                                                  Json& stored) const {
    std::vector triangles = read_triangles(shape, surroundings);
    if (stored.is_object() && !triangles.empty()) {
        stored.erase("File");
        stored["Data"] = packed_array(bytes_of(triangles), "double", {triangles.size(), 3, 3}, Codec::zlib);
    }
    const std::size_t errors = shape.problems().error_count();
    const double scale = shape["Scale"] ? read_coordinate(shape["Scale"]) : 1;
    if (!(scale > 0) && shape.problems().error_count() == errors) {
        shape["Scale"].mismatch("a number above 0");
    }
    const Vec3 shift = read_three(shape["Shift"]);
    double reach = 0;
    for (geometry::Triangle& triangle : triangles) {
        for (Vec3& corner : triangle) {
            corner = units.position(corner * scale + shift);
            reach = std::max(reach, norm(corner - triangles[0][0]));
        }
    }
    if (reach > 0 && reach < grid.least_edge() && !shape["Scale"]) {
        shape.warn(
            concat("is only about ", grid.mm(reach),
                   " mm across, less than a voxel; if its coordinates are in metres, give \"Scale\": 1000"));
    }
    return triangles;
}

}  // namespace mcsim

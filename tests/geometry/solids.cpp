// Solids keep their exact shape and volume, on any grid.

#include <numbers>

#include "base/errors.hpp"
#include "geometry/shares.hpp"
#include "support.hpp"

using namespace mcsim;
using namespace mcsim::geometry;
using std::numbers::pi;

namespace {

/// 8 grid units along each axis, in cubes or in slices of different thicknesses.
std::pair<Volume, Grid> blank_grid(bool graded) {
    Grid grid;
    if (graded) {
        grid.slices = std::make_shared<std::vector<Slices>>(
            std::vector{Slices({2, 1, 0.25, 0.25, 0.5, 1, 1, 2}), Slices({0.5}), Slices({2})});
    }
    return {graded ? empty_volume({8, 16, 4}) : empty_volume({8, 8, 8}), grid};
}

/// An L, pushed along z and then sheared, so that it is concave and has faces both oblique and on the grid's.
Vec3 on_prism(double x, double y, double z) {
    return {1 + x + 0.25 * z, 1 + y, 2 + z};
}

std::vector<Triangle> prism() {
    const std::vector<std::array<double, 2>> outline{{0, 0}, {5, 0}, {5, 2}, {2, 2}, {2, 5.5}, {0, 5.5}};
    std::vector<Triangle> triangles;
    for (std::size_t i = 0; i < outline.size(); ++i) {
        const auto corner = [&](std::size_t which, double z) {
            return on_prism(outline[which % 6][0], outline[which % 6][1], z);
        };
        triangles.push_back({corner(i, 0), corner(i + 1, 0), corner(i, 4)});
        triangles.push_back({corner(i + 1, 0), corner(i, 4), corner(i + 1, 4)});
        for (const double z : {0.0, 4.0}) {
            triangles.push_back({corner(0, z), corner(i, z), corner(i + 1, z)});
        }
    }
    close_seams(triangles);
    return triangles;
}

bool is_in_prism(const Vec3& point) {
    const double z = point[2] - 2;
    const double x = point[0] - 1 - 0.25 * z;
    const double y = point[1] - 1;
    return z > 0 && z < 4 && x > 0 && y > 0 && ((x < 5 && y < 2) || (x < 2 && y < 5.5));
}

}  // namespace

TEST_CASE("a plane's share of a voxel is that of random points") {
    std::mt19937 random(1);
    for (int trial = 0; trial < 60; ++trial) {
        Vec3 normal = random_point(random, 2) - Vec3{1, 1, 1};
        normal[0] *= trial % 3 == 0 ? 0 : 1;
        normal[1] *= trial % 4 == 0 ? 1e-12 : 1;
        const double height = random_point(random, 1.6)[0] - 0.8;
        constexpr int points = 4000;
        int below = 0;
        for (int i = 0; i < points; ++i) {
            below += dot(normal, random_point(random, 1) - Vec3{0.5, 0.5, 0.5}) <= height ? 1 : 0;
        }
        CHECK(share_below(normal, height) ==
              Approx(1.0 * below / points).margin(4.5 * 0.5 / std::sqrt(points)));
    }
}

TEST_CASE("solids have their volume, however thin") {
    auto [volume, grid] = blank_grid(GENERATE(false, true));
    const Vec3 centre{4.1, 3.8, 4};
    SECTION("a ball, a shell on it, and a ball within one voxel") {
        const std::vector<Solid> solids{{1, {Quadric::round(centre, {}, 3.06)}},
                                        {2, {Quadric::round(centre, {}, 3)}},
                                        {3, {Quadric::round({4.5, 3.7, 4.5}, {}, 0.1)}}};
        carve(volume, grid, solids, true);
        CHECK(volume_of(volume, 1, grid) == Approx(4 * pi / 3 * (std::pow(3.06, 3) - 27)).epsilon(2e-3));
        CHECK(volume_of(volume, 2, grid) == Approx(4 * pi / 3 * (27 - 1e-3)).epsilon(1e-3));
        CHECK(volume_of(volume, 3, grid) == Approx(4 * pi / 3 * 1e-3).epsilon(0.01));
    }
    SECTION("an oblique vessel") {
        const Vec3 axis = unit({1, 2, 0.5});
        const std::vector<Solid> solids{
            {1,
             {Quadric::round(centre, axis, 0.05), Quadric::plane(axis, dot(axis, centre) + 2),
              Quadric::plane(axis * -1, 3 - dot(axis, centre))}}};
        carve(volume, grid, solids, true);
        CHECK(volume_of(volume, 1, grid) == Approx(pi * 0.05 * 0.05 * 5).epsilon(0.01));
    }
    SECTION("a concave mesh") {
        carve(volume, grid, std::vector<Solid>{{1, {}, prism()}}, true);
        CHECK(volume_of(volume, 1, grid) == Approx(17 * 4).epsilon(1e-3));
    }
}

TEST_CASE("every point has the label of the last solid that holds it") {
    std::mt19937 random(GENERATE(1, 2, 3));
    auto [volume, grid] = blank_grid(GENERATE(false, true));
    std::vector<Solid> solids;
    for (std::uint32_t label = 1; label < 12; ++label) {
        const Vec3 point = random_point(random, 8);
        const Vec3 axis = unit(random_point(random, 2) - Vec3{1, 1, 1});
        solids.push_back({label % 5,
                          {Quadric::round(point, label % 2 == 0 ? axis : Vec3{}, 0.1 + point[0] / 3),
                           Quadric::plane(axis, dot(axis, point) + 1)}});
    }
    solids[5] = {7, {}, prism()};
    const auto label_at = [&](const Vec3& point) {
        std::uint32_t label = 0;
        for (const Solid& solid : solids) {
            const auto holds = [&](const Quadric& side) { return side.at(point) <= 0; };
            label = (solid.mesh.empty() ? std::ranges::all_of(solid.sides, holds) : is_in_prism(point))
                        ? solid.label
                        : label;
        }
        return label;
    };
    Volume by_centres = volume;
    carve(volume, grid, solids, true);
    carve(by_centres, grid, solids, false);
    int wrong = 0;
    for (int i = 0; i < 20'000; ++i) {
        const Vec3 point = random_point(random, 8);
        wrong += volume.label_at_point(grid.indices(point)) != label_at(point) ? 1 : 0;
    }
    CHECK(wrong == 0);
    CHECK(by_centres.cuts == nullptr);
    for (std::size_t voxel = 0; voxel < volume.voxels(); ++voxel) {
        const Vec3 centre = grid.position(centre_of(volume, voxel));
        const std::uint32_t label = label_at(centre - Vec3{1e-6, 1e-6, 1e-6});
        const bool is_on_surface = label != label_at(centre + Vec3{1e-6, 1e-6, 1e-6});
        wrong +=
            !is_on_surface && (volume.labels[voxel] != label || by_centres.labels[voxel] != label) ? 1 : 0;
    }
    CHECK(wrong == 0);
}

TEST_CASE("planes on the faces of voxels cut none, and parallel ones need no tree") {
    auto [volume, grid] = blank_grid(false);
    carve(volume, grid,
          std::vector<Solid>{{1, {Quadric::plane({0, 0, 1}, 3.00001), Quadric::plane({-1, 0, 0}, -2)}}},
          true);
    CHECK(volume.cuts == nullptr);
    CHECK(volume_of(volume, 1) == 6 * 8 * 3);
    const Vec3 normal = unit({1, 2, 3});
    volume = empty_volume({8, 8, 8});
    carve(volume, grid,
          std::vector<Solid>{{1, {Quadric::plane(normal, 6)}}, {2, {Quadric::plane(normal, 5.9)}}}, true);
    REQUIRE(volume.cuts != nullptr);
    CHECK(volume.cuts->nodes.empty());
}

TEST_CASE("a mesh is closed across rounding, and refused with a hole") {
    std::vector<Triangle> triangles = prism();
    triangles[3][0][1] += 1e-7;
    CHECK_NOTHROW(close_seams(triangles));
    triangles.pop_back();
    CHECK_THROWS_WITH(close_seams(triangles), ContainsSubstring("not closed, so it has no inside: 3 edges"));
}

// Surfaces from labels alone.

#include <numbers>

#include "support.hpp"

using namespace mcsim;
using namespace mcsim::geometry;

namespace {

/// Also checks that every voxel keeps the label of its centre.
Volume rebuilt(std::array<std::uint32_t, 3> size, const std::function<std::uint32_t(const Vec3&)>& label_at) {
    Volume volume = empty_volume(size);
    for (std::size_t voxel = 0; voxel < volume.voxels(); ++voxel) {
        volume.labels[voxel] = label_at(centre_of(volume, voxel));
    }
    const std::vector labels = volume.labels;
    carve(volume, {}, {}, true, rebuilt_surfaces(size, labels));
    CHECK(volume.labels == labels);
    return volume;
}

}  // namespace

TEST_CASE("balls and rods come back with their normals and their size") {
    const double radius = GENERATE(6.0, 14.0);
    const Quadric body = Quadric::round({16.3, 16.2, 15.6}, GENERATE(Vec3{}, unit({0.05, 1, 0.11})), radius);
    const Volume volume = rebuilt({32, 32, 32}, [&](const Vec3& point) { return body.at(point) <= 0; });
    REQUIRE(volume.cuts != nullptr);
    double turns = 0;
    double heights = 0;
    for (const Part& part : volume.cuts->parts) {
        const kernel::Cut& cut = volume.cuts->cuts[volume.cuts->index_of(part)];
        const Vec3 normal = to_vec3(std::to_array(cut.normal));
        const Vec3 gradient = body.gradient(centre_of(volume, part.voxel) + normal * cut.low);
        turns += std::pow(norm(cross(normal, unit(gradient))), 2);
        heights += std::pow(norm(gradient) / 2 - radius, 2);
    }
    const auto count = static_cast<double>(volume.cuts->parts.size());
    CHECK(std::sqrt(turns / count) < 0.02);
    CHECK(std::sqrt(heights / count) < 0.06);
}

TEST_CASE("a gentle slope is no row of bumps") {
    const Vec3 normal = unit({0.08, 0.03, 1});
    const Volume volume = rebuilt({48, 48, 10}, [&](const Vec3& point) { return dot(normal, point) > 7.3; });
    REQUIRE(volume.cuts != nullptr);
    for (const kernel::Cut& cut : volume.cuts->cuts) {
        REQUIRE(norm(cross(to_vec3(std::to_array(cut.normal)), normal)) < 0.04);
    }
}

TEST_CASE("flat-faced boxes and plates stay as they are") {
    const double thickness = GENERATE(1, 2, 3, 7);
    const double floor = GENERATE(0, 2, 4);  // on the volume's face, in a slab, or on top of it
    const std::uint32_t label = GENERATE(1U, 2U);
    const Volume volume = rebuilt({14, 15, 16}, [&](const Vec3& p) {
        const bool is_in_box =
            p[0] > 3 && p[0] < 11 && p[1] > 4 && p[1] < 10 && p[2] > floor && p[2] < floor + thickness;
        return is_in_box ? label : p[2] < 4 ? 1 : 0;
    });
    CHECK(volume.cuts == nullptr);
}

TEST_CASE("a layer one voxel thick keeps its volume, and has no holes") {
    const Vec3 normal = unit(GENERATE(Vec3{0.2, 0.1, 1}, Vec3{1, 0, 1}, Vec3{0.8, 0.9, 1}));
    const std::uint32_t below = GENERATE(0U, 1U, 3U);
    const double middle = dot(normal, {12.2, 12.1, 12.037});
    const auto label_at = [&](const Vec3& point) {
        const double height = (dot(normal, point) - middle) / normal[2];
        return height < -0.5 ? below : height < 0.5 ? 2U : 1U;
    };
    const Volume volume = rebuilt({24, 24, 24}, label_at);
    CHECK(volume_of(volume, 2) == Approx(std::ranges::count(volume.labels, 2)).epsilon(0.04));
    std::mt19937 random(5);
    for (int line = 0; line < 200; ++line) {
        const Vec3 start = random_point(random, 8) + Vec3{8, 8, 8};
        const Vec3 foot = start - normal * (dot(normal, start) - middle);
        double thickness = 0;
        for (int step = -100; step < 100; ++step) {
            thickness += volume.label_at_point(foot + normal * (0.02 * step)) == 2 ? 0.02 : 0;
        }
        REQUIRE(thickness == Approx(normal[2]).margin(0.3));
    }
}

TEST_CASE("ragged labels keep their volumes") {
    std::mt19937 random(GENERATE(1, 2));
    const Volume volume =
        rebuilt(GENERATE(std::array{15U, 16U, 17U}, std::array{60U, 1U, 60U}),
                [&](const Vec3& p) { return static_cast<std::uint32_t>(p[0] / 4 + random() % 2) % 3; });
    for (std::uint32_t label = 0; label < 3; ++label) {
        CHECK(volume_of(volume, label) == Approx(std::ranges::count(volume.labels, label)).epsilon(0.05));
    }
}

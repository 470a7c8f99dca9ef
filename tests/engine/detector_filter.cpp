#include "engine/detector_filter.hpp"

#include <bit>
#include <random>

#include "kernel/padded_grid.hpp"
#include "support/catch.hpp"
#include "support/simulate.hpp"

using namespace mcsim;

TEST_CASE("the filter passes every point of a detector, and few others") {
    const std::string step = GENERATE("", R"("Step": [0.5, 2, 1],)");
    Scene scene = scene_of(R"({"Session": {"Photons": 1},
        "Domain": {"OriginType": 1, )" +
                           step + R"("Media": [[0, 0, 1, 1], [0.1, 1, 0, 1.37]]},
        "Optode": {"Source": {"Pos": [5, 5, 0], "Dir": [0, 0, 1]}},
        "Shapes": [{"Grid": {"Tag": 1, "Size": [60, 50, 40]}}]})");
    const PaddedGrid grid(*scene.volume);
    std::mt19937 random(1);
    std::uniform_real_distribution<double> uniform(-1, 1);
    const auto any_vector = [&] { return Vec3{uniform(random), uniform(random), uniform(random)}; };
    for (int trial = 0; trial < 50; ++trial) {
        Detector detector{.position = Vec3{15, 15, 15} + any_vector() * 8, .radius = 1.1 + uniform(random)};
        if (trial % 2 == 1) {
            detector.shape = Detector::Shape::rectangle;
            detector.edge_u = any_vector() * 2;
            detector.edge_v = unit(cross(detector.edge_u, any_vector()));
        }
        scene.detectors = {detector};
        const std::vector<std::uint32_t> filter = detector_filter(scene);
        int missed = 0;
        for (int i = 0; i < 200; ++i) {
            const Vec3 on_plane =
                detector.edge_u * (uniform(random) / 2) + detector.edge_v * (uniform(random) / 2);
            const Vec3 at =
                scene.grid.indices(detector.position + on_plane + unit(any_vector()) * detector.radius);
            const std::size_t voxel =
                grid.index(std::lround(at[0] - 0.5), std::lround(at[1] - 0.5), std::lround(at[2] - 0.5));
            missed += (filter[voxel / 32 % FILTER_WORDS] >> voxel % 32 & 1) == 0 ? 1 : 0;
        }
        CHECK(missed == 0);
        int passed = 0;
        for (const std::uint32_t word : filter) {
            passed += std::popcount(word);
        }
        CHECK(passed < 1500);
    }
    scene.detectors = {{.position = {1e9, 0, 0}, .radius = 2e9}, {.radius = 1e300}};
    CHECK(detector_filter(scene) == std::vector<std::uint32_t>(FILTER_WORDS, UINT32_MAX));
}

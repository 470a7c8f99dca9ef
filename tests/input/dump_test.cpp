#include "input/dump.hpp"

#include <random>

#include "input/support.hpp"

using namespace mcsim;

namespace {

/// Valid inputs with awkward numbers, drawn from a seed.
class RandomInput {
public:
    explicit RandomInput(unsigned seed) : random_(seed) {}

    InputRequest request() {
        const bool by_voxel = one_in(3);
        Json root = {{"Session", session()}, {"Domain", domain(by_voxel)}, {"Optode", optode()}};
        const double step = between(1e-10, 1e-9);
        root["Forward"] = {{"T0", step / 3}, {"T1", step / 3 + step * (1 + below(9))}, {"Dt", step}};
        root["Shapes"] = {{"_ArrayRef_", "volume"}};
        return {.input = root.dump(), .arrays = {{"volume", volume(root["Domain"]["MediaFormat"])}}};
    }

private:
    double between(double low, double high) { return std::uniform_real_distribution(low, high)(random_); }
    int below(int count) { return static_cast<int>(random_() % count); }
    bool one_in(int count) { return below(count) == 0; }

    Json session() {
        return {{"Photons", 1 + random_()},         {"RNGSeed", below(3)},
                {"DoMismatch", one_in(2)},          {"BCFlags", one_in(2) ? "mc_ra_01" : ""},
                {"MinEnergy", below(2) * 1e-3},     {"SaveDataMask", below(128)},
                {"DoPartialPath", below(4)},        {"DoNormalize", below(3)},
                {"ZipType", codec_names[below(6)]}, {"GScatter", 1 + below(9)},
                {"DebugFlag", 2 * below(8)},        {"VoidTime", one_in(2)}};
    }

    Json domain(bool by_voxel) {
        constexpr std::array formats{"muamus_float", "labelplus", "mixlabel"};
        Json json = {{"OriginType", below(2)},
                     {"LengthUnit", between(0.1, 2)},
                     {"MediaFormat", by_voxel ? formats[below(3)] : "integer"}};
        const bool swept = !by_voxel && one_in(2);
        for (int row = one_in(9) ? 300 : 3; row > 0; --row) {
            json["Media"].push_back(
                {{"mua", swept ? Json{between(0, 1), between(0, 1)} : Json(between(0, 1))},
                 {"musp", between(0, 2)},
                 {"g", between(-1, 0.99)},
                 {"n", between(1, 2)}});
        }
        json["Wavelengths"] = swept ? Json{between(400, 500), 800} : Json();
        json["InverseCDF"] = one_in(3) ? Json{between(-1, 0), between(0, 1)} : Json();
        return json;
    }

    Json optode() {
        Json source = {{"Type", source_type_names[below(18)]},
                       {"Power", below(2) * between(1, 9)},
                       {"NA", below(2) * 0.1}};
        const std::array<Json, 4> focal_lengths{0, between(-9, 9), "_NaN_", "-_Inf_"};
        for (int count = 1 + below(3); count > 0; --count) {
            source["Pos"].push_back({between(2, 3), between(2, 3), between(2, 3), between(0.5, 2)});
            source["Dir"].push_back({between(-1, 1), between(-1, 1), between(1, 2), focal_lengths[below(4)]});
            source["Param1"].push_back({2, 1, 1, 2});
            source["Param2"].push_back({between(0, 1), between(0, 1), 0, 1});
        }
        source["Pattern"]["Data"] = {between(0.1, 1), between(-1, 1)};
        const Json detector = {{"Pos", {between(2, 4), between(2, 4), between(6, 9)}},
                               {"Snap", true},
                               {"Name", "d"},
                               {"R", between(0.5, 2)},
                               {"Size", one_in(2) ? Json{1.1, 2.3} : Json()}};
        return {{"Source", source},
                {"Detector", {detector, detector}},
                {"Rings", {{"Count", 3}, {"Width", between(0.1, 1)}}}};
    }

    Array volume(const std::string& format) {
        std::vector<float> values;
        for (int i = 0; i < 5 * 6 * 7; ++i) {
            const auto label = static_cast<float>(i == 0 ? 0 : 1 + below(2));
            const auto real = static_cast<float>(between(0, 1));
            const std::map<std::string, std::vector<float>> voxel{
                {"integer", {label}},
                {"muamus_float", {real, i == 0 ? NAN : real * 9}},
                {"labelplus", {real, static_cast<float>(below(3)), label}},
                {"mixlabel", {label, 2, std::floor(label * real * 9999)}}};
            values.insert(values.end(), voxel.at(format).begin(), voxel.at(format).end());
        }
        return array_of(values, {5, 6, 7, values.size() / 210});
    }

    std::mt19937 random_;
};

}  // namespace

TEST_CASE("a dump loads as exactly the same scene") {
    for (unsigned seed = 0; seed < 200; ++seed) {
        INFO("seed " << seed);
        const Scene scene = load_scene(RandomInput(seed).request()).scene;
        const std::string text = scene_to_json(scene);
        const Scene again = load_scene({.input = text}).scene;
        REQUIRE(scene_to_json(again) == text);
        REQUIRE(physics_fingerprint(again) == physics_fingerprint(scene));
        CHECK(again.light.sources.back().direction == scene.light.sources.back().direction);
        CHECK(again.time.end() == scene.time.end());
        CHECK(again.seed == scene.seed);
        CHECK(again.volume->labelled == scene.volume->labelled);
        CHECK(again.output.columns == scene.output.columns);
        CHECK(again.recording.detect == scene.recording.detect);
        CHECK(again.rings.width == scene.rings.width);
    }
}

TEST_CASE("--dumpjson keeps a list of shapes, and its origin") {
    CHECK_THAT(dump_input(load_scene({.bench = "cube60"})), ContainsSubstring(R"("Name": "cubic60")"));
    InputRequest request = changed(R"("Domain.OriginType": 0, "Optode.Source.Pos": [6, 6, 1], "Shapes": [
        {"Grid": {"Tag": 1, "Size": [9, 9, 9]}}, {"Box": {"Tag": 2, "O": [2, 2, 2], "Size": [2, 2, 2]}}, {"Origin": [3, 3, 3]}])");
    request.shapes = {R"({"Shapes": [{"Subgrid": {"Tag": 2, "O": [7, 7, 7], "Size": [1, 1, 1]}}]})"};
    const LoadedScene loaded = load_scene(request);
    const LoadedScene again = load_scene({.input = dump_input(loaded)});
    CHECK(physics_fingerprint(again.scene) == physics_fingerprint(loaded.scene));
    CHECK(dump_input(again) == dump_input(loaded));
}

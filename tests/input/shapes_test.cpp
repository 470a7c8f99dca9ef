// The voxel counts are those of MCX-CL.

#include "input/support.hpp"

using namespace mcsim;

namespace {

Scene painted(const std::string& shapes) {
    return scene_with(R"("Shapes": [{"Grid": {"Tag": 1, "Size": [12, 12, 12]}}, )" + shapes + "]");
}

/// The first voxel of label 2.
std::size_t first_tagged(const Scene& scene) {
    return std::ranges::find(scene.volume->labels, 2U) - scene.volume->labels.begin();
}

}  // namespace

TEST_CASE("each shape tags MCX's voxels") {
    struct Case {
        const char* shape;
        std::size_t voxels;
        std::array<std::size_t, 3> first;
    };
    const std::vector<Case> cases{
        {R"({"Sphere": {"Tag": 2, "O": [6, 6, 6], "R": 3}})", 136, {5, 4, 3}},
        {R"({"Sphere": {"Tag": 2, "O": [6.5, 6.5, 6.5], "R": 3}})", 123, {6, 6, 3}},
        {R"({"Origin": [2, 2, 2]}, {"Sphere": {"Tag": 2, "O": [6, 6, 6], "R": 3}})", 136, {5, 4, 3}},
        {R"({"Box": {"Tag": 2, "O": [3, 3, 3], "Size": [2, 3, 4]}})", 24, {3, 3, 3}},
        {R"({"Box": {"Tag": 2, "O": [3.5, 3.5, 3.5], "Size": [2, 3, 4]}})", 60, {3, 3, 3}},
        {R"({"Origin": [1, 2, 3]}, {"Box": {"Tag": 2, "O": [3, 3, 3], "Size": [2, 3, 4]}})", 24, {2, 1, 0}},
        {R"({"Subgrid": {"Tag": 2, "O": [3, 3, 3], "Size": [2, 3, 4]}})", 60, {2, 2, 2}},
        {R"({"Cylinder": {"Tag": 2, "C0": [6, 6, 2], "C1": [6, 6, 8], "R": 2}})", 72, {5, 4, 2}},
        {R"({"XLayers": [3, 5, 2]})", 432, {2, 0, 0}},
        {R"({"YLayers": [[0, 1, 2], [12, 99, 2]]})", 288, {0, 0, 0}},
        {R"({"ZLayers": [[6, 2, 2]]})", 432, {0, 0, 2}},
        {R"({"ZSlabs": {"Tag": 2, "Bound": [[3, 5], [8.7, 10.2]]}})", 720, {0, 0, 2}},
        {R"({"YSlabs": {"Tag": 2, "Bound": [3, 5]}})", 432, {0, 2, 0}},
        {R"({"UpperSpace": {"Tag": 2, "Coef": [1, 0, 0, 5.5]}})", 864, {6, 0, 0}},
    };
    for (const Case& expected : cases) {
        INFO(expected.shape);
        const Scene scene = painted(expected.shape);
        CHECK(count_label(scene, 2) == expected.voxels);
        CHECK(first_tagged(scene) ==
              scene.volume->index(expected.first[0], expected.first[1], expected.first[2]));
    }
}

TEST_CASE("-P paints over the input's own volume, from the input's origin") {
    InputRequest request = changed(R"("Domain.OriginType": 0, "Optode.Source.Pos": [6, 6, 1])");
    request.shapes = {R"({"Shapes": [{"Box": {"Tag": 2, "O": [3, 3, 3], "Size": [2, 3, 4]}}]})"};
    const Scene scene = load_scene(request).scene;
    CHECK(count_label(scene, 1) == 1728 - 24);
    CHECK(first_tagged(scene) == scene.volume->index(2, 2, 2));
}

TEST_CASE("doubtful shapes are reported") {
    const std::string grid = R"("Shapes": [{"Grid": {"Tag": 1, "Size": [12, 12, 12]}}, )";
    check_refusals({{grid + R"({"sphere": {}}])", "did you mean \"Sphere\""},
                    {grid + R"({"Pyramid": {}}])", "Allowed: Name, Origin, Grid"},
                    {grid + R"({"Sphere": {"Tag": 2, "O": [1, 1, 1]}}])", "Shapes[1].Sphere.R: is missing"},
                    {grid + R"({"ZLayers": [1, 2, 3]}])", "label 3 has no medium"},
                    {R"("Shapes": [{"ZLayers": [1, 2, 1]}])", "has no size"},
                    {R"("Shapes": [{"Grid": {"Tag": 1, "Size": [60000, 60000, 60000]}}])", "too large"},
                    {R"("Shapes": [{"Grid": {"Tag": 1, "Size": [1e12, 1, 1]}}])", "from 1 to 65536"},
                    {R"("Shapes": [{"Grid": {"Size": [9, 9, 9]}}])", "every voxel is outside"}});
    CHECK_THAT(warnings_of(changed(grid + R"({"ZLayers": [20, 30, 2]}])")),
               ContainsSubstring("covers no voxel"));
    CHECK(count_label(scene_with(R"("Domain.Dim": [9, 9, 9], "Shapes": [{"ZLayers": [1, 1, 2]}])"), 1) ==
          648);
}

TEST_CASE("the built-in cases have MCX's voxel counts") {
    const std::map<std::string, std::vector<std::size_t>> counts{
        {"cube60", {0, 216000}},
        {"cubesph60b", {0, 201672, 14328}},
        {"twocube", {0, 8}},
        {"skinvessel", {0, 800000, 251400, 6468600, 480000}},
        {"sphshells", {0, 150248, 14648, 46880, 4224}},
        {"spherebox", {0, 211776, 4224}}};
    for (const std::string& name : builtin_names()) {
        INFO(name);
        const LoadedScene loaded = load_scene({.bench = name});
        CHECK(loaded.warnings.size() == (name == "head" ? 1 : 0));  // of its staircases
        CHECK(loaded.scene.output.name == name);
        CHECK_FALSE(loaded.format_given);
        for (std::uint32_t label = 0; counts.contains(name) && label < counts.at(name).size(); ++label) {
            CHECK(count_label(loaded.scene, label) == counts.at(name)[label]);
        }
    }
    CHECK(load_scene({.bench = "spherebox"}).scene.time.gates == 50);
    CHECK_THAT(refusal({.bench = "cube6"}), ContainsSubstring("did you mean \"cube60\""));
}

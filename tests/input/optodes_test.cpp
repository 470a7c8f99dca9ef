// Sources, detectors, physical units and sweeps.

#include "input/describe.hpp"
#include "input/support.hpp"

using namespace mcsim;

namespace {

std::string source(const std::string& members) {
    return R"("Optode": {"Source": {)" + members + "}}";
}

std::string detector(const std::string& members) {
    return R"("Optode": {"Detector": [{)" + members + "}]}";
}

std::string swept(const std::string& medium) {
    return R"("Domain": {"Wavelengths": {"From": 500, "To": 1000, "Count": 3}, "Media": [[0, 0, 1, 1], {)" +
           medium + "}]}";
}

const std::string jacobian = R"("Session.OutputType": "J", )";

const std::string pattern =
    R"("Type": "pattern", "Pos": [1, 1, 0], "Param1": [8, 0, 0, 3], "Param2": [0, 8, 0, 2], )";

}  // namespace

TEST_CASE("several sources each have a row") {
    const Scene scene =
        scene_with(source(R"("Pos": [[2, 3, 0, 0], [4, 5, 0, 2.5]], "Name": ["a", "b"], "NA": 0.2,
        "Dir": [[0, 0, 2, "-_Inf_"], [0, 0, 1, "_Inf_"]], "ID": -1)"));
    const std::vector<Source>& sources = scene.light.sources;
    CHECK(scene.emitters() == 2);
    CHECK(sources[0].weight == 1);
    CHECK(sources[0].direction == Vec3{0, 0, 1});
    CHECK(sources[0].focal_length == -INFINITY);
    CHECK(sources[1].weight == 2.5);
    CHECK(sources[1].focal_length == 0);
    CHECK(sources[1].name == "b");
    CHECK(sources[1].numerical_aperture == 0.2);
}

TEST_CASE("a pattern may be a list, a file, a JData array or an array in memory") {
    const std::vector<float> expected{1, 2, 3, 4, 5, -6};
    const Scratch scratch;
    scratch.write("p.bin", bytes_of(expected));
    for (const std::string data :
         {R"({"Nx": 3, "Ny": 2, "Data": [1, 2, 3, 4, 5, -6]})", R"({"Data": "p.bin"})",
          R"({"_ArrayType_": "single", "_ArraySize_": [3, 2], "_ArrayData_": [1, 2, 3, 4, 5, -6]})",
          R"({"Data": {"_ArrayRef_": "p"}})"}) {
        InputRequest request = changed(source(pattern + R"("Pattern": )" += data));
        request.base_folder = scratch.folder();
        request.arrays["p"] = array_of<double>({1, 4, 2, 5, 3, -6}, {3, 2});
        CHECK(load_scene(request).scene.light.pattern == expected);
    }
    const Scene shared =
        scene_with(source(pattern + R"("Pattern": {"_ArrayType_": "single", "_ArraySize_": [2, 3, 2],
        "_ArrayData_": [1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 1]})"));
    CHECK(shared.light.pattern_count == 2);
}

TEST_CASE("sources that cannot be what was meant are refused") {
    check_refusals(
        {{source(R"("Dir": [0, 0, 0])"), "Dir: must not be zero"},
         {source(R"("Dir": [0, 0, -1])"), "points away"},
         {source(R"("Pos": [6, 6, -5], "Dir": [0, 0, -1])"), "no light enters"},
         {source(R"("Type": "disk", "Param1": [50000])"), "the tissue"},
         {source(R"("Type": "disk")"), "outer radius above 0"},
         {source(R"("Type": "cone", "Param1": [30])"), "in radians"},
         {source(R"("Type": "hyperboloid", "Param1": [1, 1, 0])"), "Rayleigh range"},
         {source(R"("Type": "planar")"), "one edge here"},
         {source(R"("Type": "line")"), "the other end"},
         {source(R"("Type": "pencilarray", "Param1": [4, 0, 0, 2.5])"), "whole number of cells"},
         {source(R"("Weight": -1)"), "launch weight"},
         {source(R"("ID": 2)"), "no source 2"},
         {source(R"("SrcNum": 2)"), "SrcNum"},
         {source(R"("NA": 22)"), "NA: is 22"},
         {source(R"("Power": 1, "PulseEnergy": 1)"), "keep one"},
         {source(R"("AngleInverseCDF": [0.5, 0.1])"), "rising"},
         {source(R"("Pos": [[1, 1, 0], [2, 2, 0]])"), "Dir[1]: must not be zero"},
         {source(pattern + R"("Pattern": {"Data": [1, 2]})"), "has 2 values, but the source has 6 cells"},
         {source(pattern + R"("Pattern": {"Data": [0, 0, 0, 0, 0, 0]})"), "all zeros"},
         {R"("Shapes": [{"Grid": {"Tag": 1, "Size": [1, 9, 9]}}], )" + source(R"("Dir": [1, 0, 1])"),
          "two-dimensional"}});
}

TEST_CASE("a source that mostly misses runs with a warning") {
    CHECK_THAT(warnings_of(changed(R"("Shapes": [{"Grid": {"Tag": 1, "Size": [20, 20, 20]}}], )" +
                                   source(R"("Type": "disk", "Param1": [500])"))),
               ContainsSubstring("mostly misses: only about 0.0"));
}

TEST_CASE("detectors and settings that cannot work are refused") {
    check_refusals(
        {{jacobian + detector(R"("Pos": [6, 6, 3], "R": 1)"), "the nearest is 3.00 voxels away"},
         {jacobian + detector(R"("Pos": [6, 6, 0], "R": 0)"), "R: must be a radius above 0"},
         {detector(R"("Pos": [6, 6, 0], "R": 1, "NA": 0.2)"), "needs an axis"},
         {detector(R"("Pos": [6, 6, 0], "R": 1, "NA": 0.2, "Dir": [0, 0, -1])"), "points away"},
         {jacobian + detector(R"("Pos": [6, 6, -3], "Size": [4, 4], "Dir": [0, 0, 1])"),
          "touches no surface"},
         {R"("Session.OutputType": "J")", "add a detector"},
         {R"("Forward": {"T1": 5e-9, "Dt": 2e-9})", "does not divide the window"},
         {R"("Forward": {"T1": 5e-9, "Dt": 0})", "Dt: must be above 0"},
         {R"("Domain.LengthUnit": 0)", "LengthUnit: is 0"},
         {R"("Domain.Step": [1, 1, 0])", "three sizes in mm"},
         {R"("Domain.InverseCDF": [0, 2])", "cos(theta)"},
         {R"("Domain.Media": [[0, 0, 1, 1], [0, "_NaN_", 0, 1]])", "finite"},
         {R"("Domain.Media": [[0, 0, 1, 1], {"mua": 0, "mus": 1, "g": 0}])", "Media[1].n: is missing"}});
    CHECK_THAT(warnings_of(changed(R"("Forward": {"T1": 1e-10, "Dt": 1e-12})")),
               ContainsSubstring("to cross a voxel"));
    CHECK(scene_with(detector(R"("Pos": [6, 6, 0], "R": 1, "Dir": [0, 0, -1, 0])"))
              .detectors[0]
              .numerical_aperture == 0);
}

TEST_CASE("detectors that another change has blinded only draw a warning") {
    CHECK_THAT(
        warnings_of(changed(R"("Session.BCFlags": "cccccc", )" + detector(R"("Pos": [6, 6, 0], "R": 1)"))),
        ContainsSubstring("cyclic face"));
    InputRequest flat{.bench = "cube60b",
                      .overlays = {R"({"Shapes": [{"Grid": {"Tag": 1, "Size": [1, 100, 100]}}],
        "Optode.Source.Pos": [0, 50, 0], "Session.DoSaveVolume": false})"}};
    CHECK_THAT(warnings_of(flat), ContainsSubstring("touches no surface"));
    flat.overlays.emplace_back(R"({"Optode.Detector": [[30, 30, 0, 1]]})");
    CHECK_THAT(refusal(flat), ContainsSubstring("touches no surface"));
}

TEST_CASE("millimetres become voxels, whatever the OriginType") {
    const Scene scene = scene_with(R"("Domain": {"LengthUnit": 0.5, "OriginType": 0}, "Optode": {"Unit": "mm",
        "Source": {"Type": "ring", "Pos": [3, 3, 0], "Dir": [0, 0, 1, 4], "Param1": [2, 1, 0.5, 1.5], "Power": 200},
        "Detector": [{"Pos": [1, 2, 0], "Size": [2, 1], "Dir": [0, 0, 1]}, {"Pos": [2, 2, 1], "R": 3, "Unit": "voxel"}],
        "Rings": {"Count": 10, "Width": 0.25}})");
    CHECK(scene.light.sources[0].position == Vec3{6, 6, 0});
    CHECK(scene.light.sources[0].param1 == Vec4{4, 2, 0.5, 1.5});
    CHECK(scene.light.sources[0].focal_length == 8);
    CHECK(scene.detectors[0].position == Vec3{2, 4, 0});
    CHECK(scene.detectors[0].edge_u == Vec3{4, 0, 0});
    CHECK(scene.detectors[0].edge_v == Vec3{0, 2, 0});
    CHECK(scene.detectors[1].position == Vec3{1, 1, 0});
    CHECK(scene.rings.width == 0.5);
    for (const char* phrase : {"6 x 6 x 6 mm", "216 mm^3 (1728 voxels)", "ring at (3, 3, 0) mm",
                               "100% enters", "200 mW", "rectangle 2 x 1 mm at (1, 2, 0) mm"}) {
        CHECK_THAT(describe_scene(scene), ContainsSubstring(phrase));
    }
}

TEST_CASE("optodes snap to the nearest surface and face inward") {
    const Scene flat = scene_with(R"("Optode": {"Source": {"Pos": [5, 7, 40], "Snap": true},
        "Detector": [{"Pos": [2, 6.5, 5], "R": 1, "Snap": true}]})");
    CHECK(near(flat.light.sources[0].position, {5, 7, 12.001}));
    CHECK(flat.light.sources[0].direction == Vec3{0, 0, -1});
    CHECK(flat.detectors[0].position == Vec3{0, 6.5, 5});
    CHECK(flat.detectors[0].direction == Vec3{1, 0, 0});

    for (const Vec3& outward : {unit({1, 2, 3}), unit({-3, 1, 0.2}), unit({1, -1, 1})}) {
        const Vec3 centre{32, 32, 32};
        const Source snapped =
            scene_with(R"("Shapes": [{"Grid": {"Size": [64, 64, 64]}},
            {"Sphere": {"Tag": 1, "O": [32, 32, 32], "R": 30}}], )" +
                       source(R"("Snap": true, "Pos": )" + Json(centre + outward * 33).dump()))
                .light.sources[0];
        CHECK(norm(snapped.position - centre) == Approx(30).margin(0.9));
        CHECK(near(snapped.direction, unit(centre - snapped.position), 0.1));
    }
}

TEST_CASE("a snap of more than 5 mm and 3 voxels draws a warning") {
    const auto warnings = [](double voxel_mm, double gap) {
        return warnings_of(changed(R"("Domain": {"LengthUnit": )" + Json(voxel_mm).dump() + "}, " +
                                   source(R"("Snap": true, "Pos": )" + Json(Vec3{6, 6, -gap}).dump())));
    };
    CHECK_THAT(warnings(2, 4), ContainsSubstring("moves the optode by 8.0 mm"));
    CHECK(warnings(1, 4).empty());
    CHECK(warnings(4, 2).empty());
    CHECK_THAT(warnings_of({.bench = "head"}), !ContainsSubstring("Snap"));
}

TEST_CASE("a source that misses is told the volume's size in voxels and in mm") {
    CHECK_THAT(refusal(changed(R"("Domain": {"LengthUnit": 0.5}, )" + source(R"("Pos": [40, 6, 0])"))),
               ContainsSubstring("12 voxels from its corner (6 x 6 x 6 mm)"));
}

TEST_CASE("a sweep takes lists, tables and power laws") {
    const Scene scene =
        scene_with(swept(R"("Name": "skin", "mua": {"nm": [400, 600, 1000], "Value": [4, 2, 0]},
        "musp": {"Value": 2, "At": 500, "Exponent": 2}, "g": [0.5, 0.8, 0.9], "n": 1.4)"));
    REQUIRE(scene.spectrum.size() == 3);
    CHECK(scene.spectrum[1].nm == 750);
    CHECK(scene.media[1].name == "skin");
    CHECK(scene.media[1].mua == 3);
    CHECK(scene.media[1].mus == 4);
    CHECK(scene.spectrum[1].media[1].mua == 1.25);
    CHECK(scene.spectrum[2].media[1].mus == Approx(5));
    check_refusals(
        {{swept(R"("mua": [1, 2], "mus": 1, "g": 0, "n": 1)"), "each of the 3 wavelengths"},
         {swept(R"("mua": [1, 2, -1], "mus": 1, "g": 0, "n": 1)"), "at 1000 nm is -1"},
         {swept(R"("mua": {"nm": [600, 1000], "Value": [1, 1]}, "mus": 1, "g": 0, "n": 1)"), "not 500 nm"},
         {swept(R"("mua": 0, "mus": 1, "musp": 1, "g": 0, "n": 1)"), "both mus and musp"},
         {swept(R"("mua": 0, "musp": 1, "g": 1, "n": 1)"), "with g = 1"}});
}

TEST_CASE("an overlay's pattern replaces the input's, whatever their forms") {
    const auto forms = [](const std::string& values, const std::string& packed) {
        const std::string array = R"("_ArrayType_": "uint8", "_ArraySize_": [2, 1], )";
        return std::vector{
            R"("Data": )" + values, array + R"("_ArrayData_": )" + values,
            array + R"("_ArrayZipType_": "base64", "_ArrayZipSize_": 2, "_ArrayZipData_": )" + packed};
    };
    for (const std::string& before : forms("[1, 0]", R"("AQA=")")) {
        for (const std::string& after : forms("[0, 1]", R"("AAE=")")) {
            CAPTURE(before, after);
            InputRequest request = changed(R"("Optode.Source": {"Type": "pattern", "Param1": [2, 0, 0, 2],
                "Param2": [0, 2, 0, 1], "Pattern": {)" +
                                           before + "}}");
            request.overlays.push_back(R"({"Optode.Source.Pattern": {)" + after + "}}");
            CHECK(load_scene(request).scene.light.pattern == std::vector<float>{0, 1});
        }
    }
}

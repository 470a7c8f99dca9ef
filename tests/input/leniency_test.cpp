// Inputs that run though they are not tidy: placeholders, unused parts and settings without effect.

#include "input/dump.hpp"
#include "input/support.hpp"

using namespace mcsim;

namespace {

using Cases = std::vector<std::pair<std::string, std::string>>;

/// `small_cube` with `members` at its root. Unlike an overlay, they are part of the input itself.
InputRequest extended(const std::string& members) {
    return {.input = "{" + members + ", " + small_cube.substr(1)};
}

void check_warnings(const Cases& cases) {
    for (const auto& [changes, phrase] : cases) {
        INFO(changes);
        CHECK_THAT(warnings_of(changed(changes)), ContainsSubstring(phrase));
    }
}

bool is_small_cube(const InputRequest& request) {
    return scene_to_json(load_scene(request).scene) == scene_to_json(scene_with(""));
}

}  // namespace

TEST_CASE("the blanks and zeros that wrappers write count as not given") {
    for (
        const char* changes :
        {R"("Domain": {"Dim": [], "VolumeFile": ""})", R"("Domain": {"Dim": [0, 0, 0], "VolumeFile": []})",
         R"("Domain": {"Dim": [12, 12, 12, 1], "Step": [0, 0, 0]})",
         R"("Domain": {"MediaFormat": "", "Step": [], "InverseCDF": [], "MieScatter": {}, "Frame": []})",
         R"("Session": {"OutputType": "", "OutputFormat": "", "DebugFlag": [], "RootPath": [], "BCFlags": []})",
         R"("Session": {"MaxJumpDebug": 0}, "Forward": {})", R"("Optode": {"Detector": {}, "Rings": []})",
         R"("Optode.Detector": [[]])", R"("Optode.Detector": [{"Pos": [], "R": []}])",
         R"("Optode.Source": {"Type": "", "SrcNum": 0, "Pattern": [], "WaveLength": [], "Frequency": []})",
         R"("Optode.Source.Pattern": {"_ArrayType_": "double", "_ArraySize_": [0, 0], "_ArrayData_": []})"}) {
        INFO(changes);
        CHECK(is_small_cube(changed(changes)));
        CHECK(warnings_of(changed(changes)).empty());
    }
    CHECK(scene_with(R"("Session.ID": 12)").output.name == "12");
    CHECK(scene_with(R"("Optode.Detector": [3, 4, 0, 1])").detectors.at(0).position == Vec3{3, 4, 0});
    check_warnings({{R"("Domain.LengthUnit": [])", "LengthUnit: is an empty list"}});
    check_refusals({{R"("Domain.LengthUnit": "")", "LengthUnit: must be a finite number"},
                    {R"("Domain.Dim": [12, 0, 12])", "Dim[1]"},
                    {R"("Optode.Source.Dir": [])", "Dir: is missing"}});
}

TEST_CASE("a misspelt or misplaced key is a warning if what it asks for is in force") {
    for (const char* members :
         {R"("Session.Normalize": 1)", R"("Session.Mismatch": true)", R"("Session.AutoThread": 0)",
          R"("Session.Photon": 100)", R"("Session.LengthUnit": 1)", R"("Session.OriginType": true)",
          R"("Optode.Detectors": [])", R"("Optode.Source.Typ": "Pencil")"}) {
        INFO(members);
        CHECK(is_small_cube(extended(members)));
        CHECK_THAT(warnings_of(extended(members)), ContainsSubstring("would change nothing"));
    }
    for (const char* members : {R"("Session.Normalize": 0)", R"("Session.Photon": 5)",
                                R"("Session.Mismatch": 1, "Session.DoMismatch": 0)"}) {
        CHECK_THAT(refusal(extended(members)), ContainsSubstring("did you mean"));
    }
    CHECK_THAT(refusal(extended(R"("Session.OriginType": 0)")), ContainsSubstring("move it into Domain"));
}

TEST_CASE("a remark is no misplaced key, whatever it is called") {
    for (const char* members : {R"("Label": "run A")", R"("Session.Label": "run A")",
                                R"("Session.Camera": "ours")", R"("Optode.Source.Label": "left fibre")"}) {
        INFO(members);
        CHECK(is_small_cube(extended(members)));
        CHECK_THAT(warnings_of(extended(members)), ContainsSubstring("is ignored"));
    }
    CHECK_THAT(refusal(extended(R"("Session.Photon": "1e5")")), ContainsSubstring("did you mean"));
}

TEST_CASE("unknown letters of a mask are ignored with a warning") {
    CHECK(load_scene(changed(R"("Session.DebugFlag": "DP")")).debug_flags == debug_progress);
    CHECK(scene_with(R"("Session.SaveDataMask": "d, x, q")").output.columns == 17);
    check_warnings({{R"("Session.DebugFlag": "DP")", "ignores \"D\""}});
    check_refusals({{R"("Session.DebugFlag": "-1")", "made of the letters"}});
}

TEST_CASE("a placeholder detector is an error only in a run that needs it") {
    for (const std::string placeholder : {"[6, 6, 6, 1]", "[0, 0, 0, 0]"}) {
        const std::string detectors = R"("Optode.Detector": [[3, 3, 0, 1], )" + placeholder + "]";
        const std::string jacobian = detectors + R"(, "Session.OutputType": "J")";
        check_warnings({{detectors, "results call it detector 2"},
                        {jacobian + R"(, "Session.ReplayDetector": 1)", "results call it detector 2"}});
        check_refusals(
            {{jacobian, "Detector[1]"}, {detectors + R"(, "Session.DoSaveVolume": 0)", "Detector[1]"}});
    }
}

TEST_CASE("media and labels that no photon meets may be impossible") {
    const std::string tissue = "[0.01, 1, 0.5, 1.4]";
    const std::string zero_outside = R"("Domain.Media": [[0, 0, 0, 0], )" + tissue + "]";
    const std::string zero_row = R"("Domain.Media": [[0, 0, 1, 1], )" + tissue + ", [0, 0, 0, 0]]";
    const std::string sphere = R"({"Sphere": {"Tag": 7, "O": [6, 6, 6], "R": 2}})";
    const std::string grid = R"({"Grid": {"Tag": 1, "Size": [12, 12, 12]}})";
    check_warnings({{zero_row, "Media[2]: has impossible properties"},
                    {zero_outside + R"(, "Session.DoMismatch": false)", "row 0 is the outside"},
                    {R"("Shapes": [)" + grid + ", " + sphere + ", " + grid + "]", "no voxel is left"}});
    CHECK(scene_with(R"("Domain.Media": [[-1, 0, 2, 1.33], )" + tissue + "]").media[0].n == 1.33);
    check_refusals({{zero_outside, "Media[0].n"},
                    {zero_row + R"(, "Shapes": [{"Grid": {"Tag": 2, "Size": [12, 12, 12]}}])", "Media[2].n"},
                    {R"("Shapes": [)" + grid + ", " + sphere + "]", "Sphere.Tag: label 7 has no medium"}});
}

TEST_CASE("a beam that is given no width is a pencil") {
    for (const std::string type : {"gaussian", "disk", "ring", "planar", "slit"}) {
        const InputRequest request =
            changed(R"("Optode.Source": {"Param1": [0, 0, 0, 0], "Type": ")" + type + "\"}");
        CHECK(is_small_cube(request));
        CHECK_THAT(warnings_of(request), ContainsSubstring("so it is a pencil beam"));
    }
}

TEST_CASE("a setting that changes nothing is pointed out") {
    const auto source = [](const std::string& members) { return R"("Optode.Source": {)" + members + "}"; };
    const std::string line = R"("Pos": [2, 6, 6], "Param1": [4, 0, 0], "Dir": [0, 0, 1, "_NaN_"], "Type": )";
    const std::string maps = R"("Optode.Detector": [[3, 3, 0, 1], [9, 9, 0, 1]], "Session.OutputType": "J")";
    check_warnings(
        {{source(line + R"("line")"), "the focal length, is ignored: type line"},
         {source(R"("Type": "cone", "Param1": [0.1], "Dir": [0, 0, 1, 5])"), "the focal length, is ignored"},
         {source(R"("Param1": [3])"), "Param1: its number 1 is ignored: type pencil"},
         {source(R"("Type": "disk", "Param1": [3], "Param2": [0, 2])"), "Param2: its number 2 is ignored"},
         {source(R"("Type": "gaussian", "Param1": [2, 0.001])"), "the wavelength, is ignored"},
         {source(R"("AngleInverseCDF": [0, 0.1], "Dir": [0, 0, 1, "_NaN_"])"), "sets the launch angles"},
         {source(R"("Frequency": [1e8, 2e8])"), "Frequency: is ignored"},
         {R"("Domain.VoxelSize": [0.5, 0.5, 0.5])", "voxels are 1 mm"},
         {R"("Domain.Dataset": "labels")", "Dataset: is ignored"},
         {R"("Session.ReplayDetector": -1)", "it needs a sum over detected photons"},
         {maps + R"(, "Session.ReplayDetector": 0)", "keeps each detector's map apart"},
         {maps + R"(, "Session.ReplayDetector": 2)", "keeps each detector's map apart"},
         {R"("Session.DoNormalize": 0)", "always holds normalised values"},
         {R"("Session.DoSaveRef": 1)", "under /escape"}});
    for (const std::string& obeyed :
         {source(line + R"("slit")"), maps, maps + R"(, "Session.ReplayDetector": -1)",
          maps + R"(, "Session": {"ReplayDetector": 2, "OutputFormat": "mc2"})"}) {
        INFO(obeyed);
        CHECK(warnings_of(changed(obeyed)).empty());
    }
}

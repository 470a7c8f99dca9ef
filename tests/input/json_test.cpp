// The text of a JSON input, its keys, and overlays.

#include "input/options.hpp"
#include "input/support.hpp"

using namespace mcsim;

namespace {

InputRequest edited_input(const std::string& from, const std::string& to) {
    std::string text = small_cube;
    return {.input = text.replace(text.find(from), from.size(), to)};
}

Json read_json(const std::string& path) {
    return Json::parse(std::ifstream(MCSIM_SOURCE_DIR + path));
}

}  // namespace

TEST_CASE("JSON is read as people write it") {
    const Scratch scratch;
    const std::string text =
        "\xef\xbb\xbf// a \"comment\" {\n{\"Help\": {\"a\": \"two\n\tlines }\", \"a\": 1}, /* } */" +
        small_cube.substr(1) + " the end";
    const LoadedScene loaded = load_scene({.input = scratch.write("in.json", text)});
    CHECK(loaded.warnings.empty());
    CHECK(loaded.scene.photons == 100);
    CHECK(load_scene(edited_input("\"Photons\": 100", "\"pHOTONS\": 1e10")).scene.photons == 10'000'000'000);
    CHECK(load_scene(edited_input("100", "9007199254740993")).scene.photons == 9'007'199'254'740'993);
    CHECK(load_scene(edited_input("\"Domain\"", R"("domain.lengthunit": 0.25, "Domain")"))
              .scene.grid.spacing_mm == 0.25);
}

TEST_CASE("broken JSON is refused with its line and the likely slip") {
    CHECK_THAT(refusal(edited_input("7}", "7,}")), ContainsSubstring("line 2, column 61"));
    CHECK_THAT(refusal(edited_input("7}", "7,}")), ContainsSubstring("remove the comma"));
    CHECK_THAT(refusal(edited_input("0.01", "NaN")), ContainsSubstring("line 4"));
    CHECK_THAT(refusal(edited_input("7}", "7}}")), ContainsSubstring("a brace too many"));
    CHECK_THAT(refusal(edited_input("\"small\"", R"("C:\data")")), ContainsSubstring("in a path"));
    CHECK_THAT(refusal(edited_input("7}", "7, \"Photons\": 5}")),
               ContainsSubstring("Session.Photons: is given twice"));
    CHECK_THAT(refusal(edited_input("7}", "7, \"photons\": 5}")),
               ContainsSubstring("Session.Photons: is given twice"));
    CHECK_THAT(refusal({.input = "{\"a\": " + std::string(1'000'000, '[')}), ContainsSubstring("nested"));
    CHECK_THAT(refusal({.bench = "cube60", .overlays = {R"({"Domain.Media[1].mua": 1})"}}),
               ContainsSubstring("Domain.Media[1].mua: one item of a list cannot be set alone"));
    CHECK_THAT(refusal({.input = "absent.json"}), ContainsSubstring("no such file: \"absent.json\""));
}

TEST_CASE("a misspelt or misplaced key is an error, and a strange one a warning") {
    check_refusals({{R"("Domain": {"LenghtUnit": 2})",
                     "Domain.LenghtUnit: is not a known key; did you mean \"LengthUnit\""},
                    {R"("Session": {"Mismatch": 0})", "did you mean \"DoMismatch\""},
                    {R"("Session": {"LengthUnit": 2})", "move it into Domain"},
                    {R"("Optode": {"Detectors": []})", "did you mean \"Detector\""},
                    {R"("Optode": {"Source": {"Type": "gausian"}})", "did you mean \"gaussian\""},
                    {R"("Session": {"Photons": "100"})", "remove the quotes"},
                    {R"("Session": 5)", "Session: must be an object"}});
    CHECK_THAT(warnings_of(edited_input("7}", "null}")), ContainsSubstring("Session.RNGSeed: is null"));
    CHECK_THAT(warnings_of(changed(R"("Domain": {"Author": "me"})")), ContainsSubstring("Domain.Author"));
    CHECK(
        warnings_of(changed(R"("MCX_Shape_Command_Help": {}, "Domain": {"CacheBoxP0": [1, 1, 1]})")).empty());
}

TEST_CASE("all the problems of an input are reported at once") {
    const std::string message = refusal(changed(R"(
        "Session": {"BCFlags": "aa-aaa", "OutputFormat": "tiff"}, "Forward": {"T1": 5e-9, "Dt": 2e-9},
        "Domain": {"Media": [[0, 0, 1, 1], [-1, 1, 2, 0]]},
        "Optode": {"Source": {"Dir": [0, 0]}, "Detector": [{"Pos": [6, 6, 6], "R": -1}]})"));
    for (const char* place : {"BCFlags", "OutputFormat", "Forward.Dt", "Media[1].mua", "Media[1].g",
                              "Media[1].n", "Source.Dir", "Detector[0]"}) {
        CHECK_THAT(message, ContainsSubstring(place));
    }
    CHECK(std::ranges::count(message, '\n') == 7);
}

TEST_CASE("overlays change only what they name") {
    InputRequest request = changed(R"("Session": {"DoSpecular": 1}, "Domain": {"OriginType": 0})");
    request.overlays.emplace_back(R"({"Optode": {"Source": {"Pos": [3, 4, 1]}}, "Session.Photons": 5})");
    request.overlays.emplace_back(R"({"Optode": {"Source": {"Dir": [0, 3, 4]}}})");
    const Scene scene = load_scene(request).scene;
    CHECK(scene.photons == 5);
    CHECK(scene.seed == 7);
    CHECK(scene.boundaries.specular);
    CHECK(scene.light.sources[0].position == Vec3{2, 3, 0});
    CHECK(scene.light.sources[0].direction == Vec3{0, 0.6, 0.8});
    request.flags = {{"Session", {{"Photons", 9}}}};
    CHECK(load_scene(request).scene.photons == 9);
}

TEST_CASE("Session has MCX's defaults and settings") {
    const LoadedScene plain = load_scene({.input = small_cube});
    CHECK(plain.scene.boundaries.fresnel);
    CHECK(plain.scene.output.format == Format::h5);
    CHECK(plain.scene.output.columns == 5);
    CHECK(plain.scene.time.end() == 5e-9);
    CHECK_FALSE((plain.format_given || plain.quantity_given || plain.scene.seed_from_clock));

    const Scene scene =
        scene_with(R"("Session": {"BCFlags": "aR_mc_001", "SaveDataMask": "Ws", "DoSaveExit": true,
        "OutputType": "energy", "OutputFormat": "MC2", "DoPartialPath": 3, "DebugFlag": "PM", "ZipType": 4},
        "Forward": {"T0": 1e-9, "T1": 4.99999996961265e-9, "Dt": 1e-10})");
    CHECK(scene.boundaries.faces ==
          std::array{Face::absorb, Face::fresnel, Face::follow, Face::mirror, Face::cyclic, Face::follow});
    CHECK(scene.boundaries.detecting == std::array{false, false, true, false, false, false});
    CHECK(scene.output.columns == 2 + 16 + 32 + 64);
    CHECK(scene.recording.quantity == Quantity::energy);
    CHECK(scene.output.format == Format::mc2);
    CHECK(scene.output.codec == Codec::lzma);
    CHECK((scene.recording.stop_when_full && scene.recording.trajectories));
    CHECK(scene.time.gates == 40);
    for (const std::string seed : {"0", "-1", "4294967295", "null"}) {
        CHECK(scene_with(R"("Session.RNGSeed": )" + seed).seed_from_clock);
    }
}

TEST_CASE("what is not supported is refused by name") {
    check_refusals({{R"("Domain": {"MediaFormat": "svmc"})", "a list of shapes paints labels"},
                    {R"("Session": {"OutputType": "A"})", "lets the detectors shine, and there are none"},
                    {R"("Session": {"ZipType": "lzip"})", "lzip is not supported"}});
    CHECK_THAT(refusal({.bench = "colin27"}), ContainsSubstring("--dumpjson"));
}

TEST_CASE("an input without a Session is named after its file, and has MCX's fixed seed") {
    const Scratch scratch;
    const std::string file =
        scratch.write("bare.json", "{" + small_cube.substr(small_cube.find("\"Domain\"")));
    const Scene scene = load_scene({.input = file, .flags = {{"Session", {{"Photons", 1}}}}}).scene;
    CHECK(scene.output.name == std::filesystem::path(file).filename().string());
    CHECK(scene.seed == 1648335518);
    CHECK_THAT(refusal({.input = file}), ContainsSubstring("pass -n"));
}

TEST_CASE("every reference case loads without a warning") {
    const Json reference = read_json("/tests/reference/mcx-cases.json");
    CHECK(reference.at("cases").size() == 35);
    for (const auto& entry : reference.at("cases").items()) {
        INFO(entry.key());
        const std::string warnings = warnings_of({.input = entry.value().at("input").dump()});
        CHECK(std::ranges::count(warnings, '\n') ==
              (entry.key() == "inner-index-step" ? 1 : 0));  // of staircases
    }
}

TEST_CASE("the schema lists exactly the keys that are read") {
    const Json schema = read_json("/docs/input.schema.json");
    for (const Section& section : input_sections()) {
        const std::string_view kind = section.name;
        const std::vector<std::string_view> keys = section.keys();
        INFO(kind);
        const Json& object = kind.empty() ? schema : schema.at("definitions").at(std::string(kind));
        std::vector<std::string> listed;
        for (const auto& property : object.at("properties").items()) {
            listed.push_back(property.key());
        }
        CHECK(std::is_permutation(listed.begin(), listed.end(), keys.begin(), keys.end()));
    }
}

TEST_CASE("nanoseconds typed as seconds draw a warning") {
    CHECK_THAT(warnings_of(changed(R"("Forward": {"T1": 5, "Dt": 0.1})")),
               ContainsSubstring("times are in seconds"));
    CHECK(warnings_of(changed(R"("Forward": {"T1": 5, "Dt": 5})")).empty());
    CHECK(warnings_of(changed(R"("Forward": {"T1": 5e-9, "Dt": 1e-10})")).empty());
}

TEST_CASE("a manifest given as an input points to batch") {
    CHECK_THAT(refusal({.input = R"({"Base": "dose.json", "Jobs": [{}]})"}),
               ContainsSubstring("mcsim batch"));
}

// The input of true surfaces, uneven voxels and binned tallies.

#include <fstream>
#include <nlohmann/json.hpp>
#include <random>

#include "base/text.hpp"
#include "input/dump.hpp"
#include "support.hpp"

using namespace mcsim;

namespace {

const std::string smooth_ball =
    R"("Domain.Surfaces": "smooth", "Shapes": [{"Grid": {"Tag": 0, "Size": [12, 12, 12]}},
    {"Sphere": {"Tag": 1, "O": [6, 6, 6], "R": 4.7}}])";
const std::string graded_grid = R"("Domain.Step": [0.5, 2, [0.1, 0.1, 0.3, 1, 1, 1, 1, 1, 1, 1, 1, 3]])";

const std::vector<std::array<float, 9>> tetrahedron{{2, 2, 2, 8, 2, 2, 2, 8, 2},
                                                    {2, 2, 2, 8, 2, 2, 2, 2, 8},
                                                    {2, 2, 2, 2, 8, 2, 2, 2, 8},
                                                    {8, 2, 2, 2, 8, 2, 2, 2, 8}};

std::string binary_stl(std::size_t triangles) {
    std::string bytes = "solid, although it is binary";
    bytes.resize(84);
    bytes[80] = static_cast<char>(triangles);
    for (std::size_t i = 0; i < triangles; ++i) {
        bytes += std::string(12, 0) + std::string(bytes_of(tetrahedron[i])) + std::string(2, 0);
    }
    return bytes;
}

std::string text_stl(const std::string& line_end) {
    std::string text = "solid a facet" + line_end;
    for (const auto& corners : tetrahedron) {
        text += concat("FACET normal 0 0 0", line_end, "outer loop", line_end);
        for (std::size_t i = 0; i < 9; i += 3) {
            text +=
                concat("\tvertex ", corners[i], "e0 +", corners[i + 1], " ", corners[i + 2], ".0", line_end);
        }
        text += concat("endloop", line_end, "endfacet", line_end);
    }
    return text + "endsolid";
}

InputRequest with_stl(const Scratch& scratch, const std::string& bytes, const std::string& keys = "") {
    std::ofstream(scratch / "body.stl", std::ios::binary) << bytes;
    return changed(concat(R"("Domain.Surfaces": "smooth", "Domain.Paint": [{"Mesh": {"Tag": 2, )", keys,
                          R"("File": )", Json((scratch / "body.stl").string()), "}}]"));
}

/// A shape of label 1, with a shell between each pair of corners.
std::string box_mesh(const std::vector<std::pair<Vec3, Vec3>>& boxes) {
    std::vector<double> numbers;
    for (const auto& [low, high] : boxes) {
        for (int face = 0; face < 6; ++face) {
            for (const int corner : {0, 1, 2, 1, 2, 3}) {
                const int ends = (face / 3 | corner << 1) * 9 >> (3 - face % 3);
                for (int axis = 0; axis < 3; ++axis) {
                    numbers.push_back((ends >> axis & 1) != 0 ? high[axis] : low[axis]);
                }
            }
        }
    }
    return concat(R"({"Mesh": {"Tag": 1, "Data": {"_ArrayType_": "double", "_ArraySize_": [)",
                  numbers.size() / 9, R"(, 3, 3], "_ArrayData_": )", Json(numbers), "}}}");
}

void check_dump(const Scene& scene) {
    const std::string dump = scene_to_json(scene);
    const Scene again = load_scene({.input = dump}).scene;
    CHECK(physics_fingerprint(again) == physics_fingerprint(scene));
    CHECK(scene_to_json(again) == dump);
}

}  // namespace

TEST_CASE("a dump of surfaces, steps or bins is its own dump") {
    check_dump(scene_with(smooth_ball + R"(, "Domain.OriginType": 0, "Domain.Paint": [{"Unit": "mm"},
        {"ZLayers": [3, 3.06, 2]}, {"Box": {"Unit": "voxel", "Tag": 2, "O": [5.5, 5, 5], "Size": [2, 2, 2]}}])"));
    check_dump(scene_with(graded_grid + R"(, "Optode.Unit": "mm", "Optode.Source.Pos": [3, 12, 0],
        "Optode.Detector": [{"Pos": [1, 12, 0], "R": 0.7}], "Session.Tally": {"Box": [2, 0, 0, 10, 12, 7], "RingWidth": 2})"));
    InputRequest from_labels = {
        .input = scene_to_json(scene_with(smooth_ball + R"(, "Domain": {"LengthUnit": 0.3})"))};
    from_labels.overlays = {R"({"Domain.Surfaces": "voxels"})"};
    from_labels.input = scene_to_json(load_scene(from_labels).scene);
    from_labels.overlays = {R"({"Domain.Surfaces": "smooth"})"};
    check_dump(load_scene(from_labels).scene);
}

TEST_CASE("an STL file means the same in every form, and is kept in the dump") {
    const Scratch scratch;
    const Scene scene = load_scene(with_stl(scratch, binary_stl(4))).scene;
    CHECK(scene.volume->label_at_point({3.9, 4, 4}) == 2);
    CHECK(scene.volume->label_at_point({4.1, 4, 4}) == 1);
    for (const std::string& bytes : {text_stl("\n"), "\xef\xbb\xbf" + text_stl("\r\n"), text_stl("\r")}) {
        CHECK(physics_fingerprint(load_scene(with_stl(scratch, bytes)).scene) == physics_fingerprint(scene));
    }
    const Scene moved =
        load_scene(with_stl(scratch, binary_stl(4), R"("Scale": 0.5, "Shift": [5, 0, 0], )")).scene;
    CHECK(moved.volume->label_at_point({6.9, 2, 2}) == 2);
    CHECK_THAT(refusal(with_stl(scratch, binary_stl(3))),
               ContainsSubstring("body.stl\": the surface is not closed"));
    CHECK_THAT(refusal(with_stl(scratch, binary_stl(4).substr(0, 200))), ContainsSubstring("cut short"));
    CHECK_THAT(refusal(with_stl(scratch, "facet vertex 1,5 2 3")),
               ContainsSubstring("triangle 1 has a corner"));
    CHECK_THAT(refusal(with_stl(scratch, "v 1 2 3")), ContainsSubstring("has no triangles"));
    check_dump(scene);
}

TEST_CASE("on an uneven grid, positions in voxels are fractional indices and directions are physical") {
    const Scene scene =
        scene_with(graded_grid + R"(, "Optode.Source": {"Pos": [6, 2.5, -2], "Dir": [3, 0, 4]},
        "Optode.Detector": [{"Unit": "mm", "Pos": [1, 2, 11.5], "R": 0.4}])");
    CHECK(near(scene.grid.to_mm(scene.light.sources[0].position), {3, 5, -0.2}));
    CHECK(near(scene.light.sources[0].direction, {0.6, 0, 0.8}));
    CHECK(near(scene.grid.indices({1, 2, 14.5}), {2, 1, 13}));
    CHECK(scene.grid.mm(scene.detectors[0].radius) == 0.4);
    CHECK_FALSE(scene_with(R"("Domain.Step": [0.5, [0.5], 0.5])").grid.is_uneven());
}

TEST_CASE("shapes in mm lie in the volume's frame") {
    const Scene scene = scene_with(R"("Domain.Frame": [[0, -2, 0, 23], [0.5, 0, 0, 0.25], [0, 0, 1, 0.5]],
        "Domain.Surfaces": "smooth", "Domain.Paint": [{"Unit": "mm"}, {"XLayers": [0, 2.5, 2]},
        {"Sphere": {"Tag": 2, "O": [12, 3, 6], "R": 1}}])");
    CHECK(scene.volume->label_at_point({1, 10.8, 1}) == 2);
    CHECK(scene.volume->label_at_point({1, 10.7, 1}) == 1);
    CHECK(scene.volume->label_at_point({7.9, 6, 6}) == 2);
    CHECK(scene.volume->label_at_point({6, 6.55, 6}) == 1);
}

TEST_CASE("Snap finds the true surface and its normal") {
    const Vec3 way = unit(GENERATE(Vec3{0, 0, -1}, Vec3{1, 0, -1}, Vec3{0.3, -0.5, 0.8}));
    const Vec3 start = Vec3{6, 6, 6} + way * GENERATE(3.0, 4.7, 5.5, 12.0);
    const std::string optodes =
        concat(R"(, "Optode.Unit": "mm", "Optode.Source": {"Snap": true, "Pos": )", Json(start),
               R"(}, "Optode.Detector": [{"Snap": true, "R": 0.05, "Pos": )", Json(start), "}]");
    const Scene scene = scene_with(smooth_ball + optodes);
    CHECK(near(scene.detectors[0].position, Vec3{6, 6, 6} + way * 4.7, 1e-3));
    CHECK(near(scene.light.sources[0].direction, way * -1, 1e-3));
    CHECK(scene.volume->label_at_point(scene.light.sources[0].position) == 0);
    CHECK_THAT(warnings_of(changed(smooth_ball + optodes)), !ContainsSubstring("smooth"));
}

TEST_CASE("Snap finds the nearest facet, edge or corner") {
    const auto snapped = [](const std::string& shape, const Vec3& start) {
        return scene_with(
                   concat(
                       R"("Domain.Surfaces": "smooth", "Shapes": [{"Grid": {"Tag": 0, "Size": [12, 12, 12]}}, )",
                       shape,
                       R"(], "Optode.Unit": "mm", "Optode.Detector": [{"Snap": true, "R": 0.5, "Pos": )",
                       Json(start), "}]"))
            .detectors[0]
            .position;
    };
    const Vec3 low{2.3, 3.6, 4.2};
    const Vec3 high{8.4, 7.7, 9.1};
    std::mt19937 random(1);
    for (int i = 0; i < 60; ++i) {
        Vec3 start{};
        Vec3 on_box{};
        for (int axis = 0; axis < 3; ++axis) {
            start[axis] = static_cast<double>(random()) * 0x1p-32 * 12;
            on_box[axis] = std::clamp(start[axis], low[axis], high[axis]);
        }
        CAPTURE(start);
        if (start != on_box) {
            CHECK(
                near(snapped(R"({"Box": {"Tag": 1, "O": [2.3, 3.6, 4.2], "Size": [6.1, 4.1, 4.9]}})", start),
                     on_box, 1e-3));
            CHECK(near(snapped(box_mesh({{low, high}}), start), on_box, 1e-3));
        }
        const Vec3 radial{start[0] - 6, start[1] - 6, 0};
        if (start[2] > 8) {
            const Vec3 on_rod = Vec3{6, 6, 8} + unit(radial) * std::min(norm(radial), 2.6);
            CHECK(near(
                snapped(R"({"Cylinder": {"Tag": 1, "C0": [6, 6, 1], "C1": [6, 6, 8], "R": 2.6}})", start),
                on_rod, 2e-3));
        }
    }
}

TEST_CASE("a mesh's shells join where they overlap, and make a hole where one holds another") {
    const std::string mesh = box_mesh({{{1, 1, 1}, {7, 7, 7}},
                                       {{5, 4, 4}, {11, 6, 6}},
                                       {{2, 2, 2}, {3, 3, 3}},
                                       {{5.2, 0, 5.2}, {5.8, 9, 5.8}}});
    const Scene scene =
        scene_with(concat(R"("Domain.Surfaces": ")", GENERATE("voxels", "smooth"),
                          R"(", "Shapes": [{"Grid": {"Tag": 2, "Size": [12, 12, 12]}}, )", mesh, "]"));
    for (const Vec3& point :
         {Vec3{1.5, 1.5, 1.5}, {6.5, 4.5, 4.5}, {9.5, 4.5, 4.5}, {5.5, 2.5, 5.5}, {5.5, 5.5, 5.5}}) {
        CHECK(scene.volume->label_at_point(point) == 1);
    }
    CHECK(scene.volume->label_at_point({2.5, 2.5, 2.5}) == 2);
}

TEST_CASE("a mesh through voxel centres has even faces, and one in metres draws a warning") {
    const Scene scene = scene_with(R"("Shapes": [{"Grid": {"Tag": 2, "Size": [12, 12, 12]}}, )" +
                                   box_mesh({{{0.5, 1.5, 2.5}, {10.5, 8.5, 9.5}}}) + "]");
    CHECK(std::ranges::count(scene.volume->labels, 1) == 490);
    CHECK_THAT(warnings_of(changed(R"("Domain.Surfaces": "smooth", "Domain.Paint": [)" +
                                   box_mesh({{{0, 0, 0}, {0.01, 0.01, 0.01}}}) + "]")),
               ContainsSubstring("in metres"));
}

TEST_CASE("staircases that matter are reported, and so are optodes that change sides") {
    const auto warnings = [](const std::string& changes) {
        InputRequest request = changed(smooth_ball);
        request.overlays.push_back("{" + changes + "}");
        return warnings_of(request);
    };
    CHECK_THAT(warnings(R"("Domain.Surfaces": "voxels")"), ContainsSubstring("--surfaces smooth follows"));
    CHECK(warnings(R"("Domain.Surfaces": "voxels", "Session.DoMismatch": false)").empty());
    CHECK(warnings_of(changed(R"("Domain.Paint": [{"Box": {"Tag": 2, "O": [3, 3, 2], "Size": [6, 6, 4]}}])"))
              .empty());
    CHECK_THAT(warnings(R"("Optode.Source.Pos": [6, 6, 1.1])"),
               ContainsSubstring("its light starts outside"));
    CHECK_THAT(warnings(R"("Optode.Source.Pos": [8.1, 6, 1.9])"),
               ContainsSubstring("its light starts inside"));
    CHECK(warnings(R"("Optode.Source.Pos": [6, 6, 0])").empty());
}

TEST_CASE("bad surfaces, steps and bins are refused by name") {
    check_refusals({
        {R"("Domain.Surfaces": "smoth")", "smooth"},
        {R"("Domain.Step": [1, 1, [1, 2]])",
         "Step[2]: has 2 thicknesses, but the volume has 12 slices along z"},
        {R"("Domain.Step": [1, 1, -2])", "Domain.Step: must be three sizes"},
        {R"("Domain.Step": [1, 1, 1e-6])", "may differ at most"},
        {R"("Domain.Step": [1, 1, 2], "Domain.LengthUnit": 0.5)", "remove LengthUnit"},
        {graded_grid + R"(, "Domain.Frame": [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0]])",
         "Frame: cannot hold slices"},
        {graded_grid + R"(, "Optode.Detector": [[3, 3, 0, 1]])",
         R"(Detector[0]: has a radius or another length in voxels)"},
        {graded_grid + R"(, "Optode.Source.Type": "disk", "Optode.Source.Param1": [2])", R"("Unit": "mm")"},
        {graded_grid + R"(, "Optode.Rings": {"Count": 3, "Width": 1})", "Rings: has a radius"},
        {graded_grid + R"(, "Domain.Paint": [{"Sphere": {"O": [6, 6, 6], "R": 2}}])", "Sphere: has a radius"},
        {graded_grid + R"(, "Domain.Paint": [{"UpperSpace": {"Coef": [1, 0, 1, 20]}}])", "is not flat"},
        {R"("Domain.Paint": [{"Mesh": {"Tag": 1}}])", "needs one of File and Data"},
        {R"("Domain.Surfaces": "smooth", "Domain.Paint": [{"Sphere": {"Tag": 9, "O": [6, 6, 6], "R": 0.1}}])",
         "label 9 has no medium"},
        {R"("Domain.Surfaces": "smooth", "Domain.MediaFormat": "mua_float",
            "Shapes": {"_ArrayType_": "single", "_ArraySize_": [1, 1, 1], "_ArrayData_": [1]})",
         "Surfaces: smooth needs shapes or a volume of plain labels"},
        {R"("Session.Tally": {"Box": [0, 0, 0, 13, 12, 12]})",
         "Tally.Box: must be two corners in whole voxels"},
        {R"("Session.Tally": {"Bin": 0})", "Tally.Bin"},
        {R"("Session.Tally": {"RingWidth": 0.3})", "narrower than the voxels"},
        {R"("Session.Tally": {"RingWidth": 2}, "Optode.Source.Dir": [0, 1, 2])",
         "needs a beam along an axis"},
        {R"("Session.Tally": {"Bin": 2}, "Session.Guide": "box:0,0,0,2,2,2")", "Session.Tally's bins"},
    });
}

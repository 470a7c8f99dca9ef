#include <random>

#include "base/errors.hpp"
#include "output/colours.hpp"
#include "output/picture/canvas.hpp"
#include "output/picture/picture.hpp"
#include "output/report/report.hpp"
#include "output/report/volumes.hpp"
#include "output/scene_view.hpp"
#include "samples.hpp"
#include "support/catch.hpp"

using namespace mcsim;

namespace {

std::size_t big_endian_at(const std::string& bytes, std::size_t offset, std::size_t length) {
    std::size_t value = 0;
    for (const char byte : bytes.substr(offset, length)) {
        value = value << 8 | static_cast<unsigned char>(byte);
    }
    return value;
}

std::size_t pixels_of_colour(const std::string& png, Colour colour) {
    const std::size_t row = 1 + 3 * big_endian_at(png, 16, 4);
    const std::string rows =
        decompress(Codec::zlib, png.substr(41, big_endian_at(png, 33, 4)), row * big_endian_at(png, 20, 4));
    std::size_t found = 0;
    for (std::size_t at = 0; at < rows.size(); ++at) {
        found += at % row % 3 == 1 && big_endian_at(rows, at, 3) == colour ? 1 : 0;
    }
    return found;
}

Result with_fluence(const Scene& scene) {
    const std::array size = scene.tally_size();
    Result result;
    result.arrays["fluence"] =
        counting<float>({scene.time.gates, size[2], size[1], size[0]}, {"time", "z", "y", "x"});
    return result;
}

/// The value that the page will show for one cell of a frame without errors.
double unpacked(const Json& volumes, const Json& frame, std::size_t cells, std::size_t cell) {
    const std::string planes = decompress(Codec::zlib, from_base64(frame.get<std::string>()), 2 * cells);
    const int code = value_at<std::uint8_t>(planes, cell) | value_at<std::uint8_t>(planes, cells + cell) << 8;
    return std::pow(10,
                    code / volumes.at("value_steps").get<double>() + volumes.at("value_floor").get<double>());
}

/// Label 0 along one side, so that the block is a body and no slab.
Scene body_scene() {
    Scene scene = block_scene({8, 6, 4});
    auto volume = std::make_shared<Volume>(*scene.volume);
    for (std::size_t voxel = 0; voxel < volume->voxels(); voxel += 8) {
        volume->labels[voxel] = 0;
    }
    scene.volume = volume;
    return scene;
}

Scene tallied(Scene scene, const Binning& binning) {
    scene.bins = std::make_shared<const Bins>(binning, *scene.volume, scene.grid);
    return scene;
}

}  // namespace

TEST_CASE("slices meet where the light enters, and it comes from above") {
    Scene scene = block_scene({8, 6, 4});
    scene.light.type = SourceType::planar;
    scene.light.sources = {{.position = {1, 1, -5}, .param1 = {3, 0, 0, 0}, .param2 = {0, 1, 0, 0}}};
    const SceneView view = view_of(scene);
    CHECK(view.focus == Vec3{2.5, 1.5, 0.5});
    CHECK(view.axes[2].downward);
    CHECK(view.markers.back().centre == Vec3{2.5, 1.5, -5});
    CHECK(view_of(block_scene({1, 6, 4})).planes.size() == 1);
}

TEST_CASE("axes take their names and coordinates from the frame") {
    Scene scene = block_scene();
    scene.grid.frame = Frame{Vec4{0, 0.5, 0, 1}, Vec4{-0.5, 0, 0, 2}, Vec4{0, 0, 0.5, 3}};
    const ViewAxis axis = view_of(scene).axes[0];
    CHECK(axis.name == "y");
    CHECK(axis.origin == 2.25);
    CHECK(axis.step == -0.5);
}

TEST_CASE("only a slab that is lit through its low face has its depth downward") {
    CHECK_FALSE(view_of(body_scene()).axes[2].downward);
    Scene slab = block_scene({8, 6, 4});
    slab.light.sources = {{.position = {1, 1, -0.5}, .direction = unit({3, 1, 1})}};
    CHECK(view_of(slab).axes[2].downward);
    CHECK_FALSE(view_of(slab).axes[1].downward);
    slab.light.sources = {{.position = {4, 3, 5}, .direction = {0, 0, -1}}};
    CHECK_FALSE(view_of(slab).axes[2].downward);
}

TEST_CASE("the frame's z is upright and rises, even if it is oblique") {
    const double tilt = GENERATE(0.0, 0.1);
    Scene scene = block_scene();
    scene.grid.frame = Frame{Vec4{0, -0.5, 0, 0}, Vec4{tilt, 0, 0.5, 0}, Vec4{-0.5, 0, tilt, 0}};
    const SceneView view = view_of(scene);
    CHECK(std::array{view.planes[0].across, view.planes[0].upright} == std::array{1, 0});
    CHECK(std::array{view.planes[1].across, view.planes[1].upright} == std::array{2, 0});
    CHECK(view.axes[0].name == (tilt == 0 ? "z" : "grid x"));
    CHECK(view.axes[0].downward);
    CHECK(view.axes[1].leftward);
    CHECK_FALSE(view.axes[2].downward);
}

TEST_CASE("slices move into a tally's box, and the tissue beyond it is grey") {
    const Scene scene =
        tallied(block_scene({8, 6, 4}), {.first = {0, 0, 2}, .end = {4, 6, 4}, .voxels = {2, 2, 2}});
    CHECK(view_of(scene).focus == Vec3{3.5, 3.5, 2.5});
    CHECK(tally_index(scene, scene.volume->index(3, 5, 3)) == 5);
    CHECK_FALSE(tally_index(scene, scene.volume->index(3, 5, 1)));

    const Scratch scratch;
    const Result result = with_fluence(scene);
    write_picture(scratch / "box.png", scene, &result);
    constexpr double voxel_pixels = 60 * 60, grey_voxels = 24 + 12 + 24;
    CHECK(pixels_of_colour(contents(scratch / "box.png"), colours::untallied) ==
          Approx(grey_voxels * voxel_pixels).epsilon(0.02));
    const Json volumes = pack_volumes(scene, result);
    CHECK(unpacked(volumes, volumes["totals"]["frames"][0], 6, 5) == Approx(6).epsilon(0.02));
}

TEST_CASE("the picture shows fluence if there is any, and else the media") {
    const Scratch scratch;
    const Scene scene = block_scene();
    const Result result = with_fluence(scene);
    write_picture(scratch / "light.png", scene, &result);
    write_picture(scratch / "media.png", scene, nullptr);
    const std::string light = contents(scratch / "light.png");
    CHECK(pixels_of_colour(light, colours::light.back()) > 10'000);
    CHECK(pixels_of_colour(light, colours::source) > 10);
    CHECK(pixels_of_colour(light, colours::detector) > 10);
    CHECK(pixels_of_colour(contents(scratch / "media.png"), colours::media.front()) > 100'000);
}

TEST_CASE("the font letters every byte, within its line") {
    for (int code = 1; code < 256; ++code) {
        const Lettering lettering = letter(std::string(1, static_cast<char>(code)));
        for (const Polyline& stroke : lettering.strokes) {
            CHECK(std::ranges::all_of(stroke, [&](const Point& point) {
                return point[0] >= 0 && point[0] <= lettering.width && std::abs(point[1] - 0.4) < 0.75;
            }));
        }
    }
    CHECK(letter("é").width == letter("?").width);
}

TEST_CASE("packed volumes keep values to 2 %, for each gate and for their sum") {
    Scene scene = block_scene();
    scene.time.gates = 2;
    const Json volumes = pack_volumes(scene, with_fluence(scene));
    CHECK(unpacked(volumes, volumes["gates"]["frames"][1], 24, 6) == Approx(31).epsilon(0.02));
    CHECK(unpacked(volumes, volumes["totals"]["frames"][0], 24, 6) == Approx(7 + 31).epsilon(0.02));
}

TEST_CASE("gates that would make the page too large are grouped and averaged") {
    Scene scene = block_scene({40, 40, 40});
    scene.time.gates = 100;
    Result result = with_fluence(scene);
    std::minstd_rand random;
    for (float& value : std::get<Zeroed<float>>(result.arrays["fluence"].values)) {
        value = std::ldexp(static_cast<float>(random()), -static_cast<int>(random() % 64));
    }
    const Json volumes = pack_volumes(scene, result);
    CHECK(volumes["gate_groups"].back() == Json{98, 100});
    CHECK(volumes["gates"]["step"] == 2);
    CHECK(volumes["totals"]["step"] == 1);
}

TEST_CASE("no name can put markup into the page") {
    Scene scene = block_scene();
    scene.output.name = scene.media[1].name = "</script><marquee>\xff";
    const std::string page = report_html(scene, with_fluence(scene));
    CHECK(page.find("<marquee") == std::string::npos);
    CHECK(page.find("marquee") != std::string::npos);
}

TEST_CASE("a scale report needs a summary of scale") {
    CHECK_THROWS_AS(scale_report_html(Json{{"photons", 1}}), InputError);
    CHECK_THROWS_AS(scale_report_html(Json{{"runs", 3}}), InputError);
    CHECK_THROWS_AS(scale_report_html(Json::array()), InputError);
}

#include "output/report/report.hpp"

#include <algorithm>
#include <numeric>

#include "base/divide_up.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"
#include "output/colours.hpp"
#include "output/index_names.hpp"
#include "output/report/volumes.hpp"
#include "output/scene_view.hpp"

namespace mcsim {

extern const char* const report_style;
extern const char* const report_script;

namespace {

Json view_data(const Scene& scene) {
    const SceneView view = view_of(scene);
    Json data{{"focus", view.focus}, {"order", frame_order(scene.grid)}};
    for (const ViewAxis& axis : view.axes) {
        data["axes"].push_back({{"name", axis.name},
                                {"size", axis.faces.size() - 1},
                                {"faces", axis.faces},
                                {"origin", axis.origin},
                                {"step", axis.step},
                                {"leftward", axis.leftward},
                                {"downward", axis.downward}});
    }
    for (const Plane& plane : view.planes) {
        data["planes"].push_back(
            {{"across", plane.across}, {"upright", plane.upright}, {"normal", plane.normal}});
    }
    for (const Marker& marker : view.markers) {
        data["markers"].push_back({{"source", marker.source},
                                   {"number", marker.number},
                                   {"centre", marker.centre},
                                   {"direction", marker.direction},
                                   {"radius", marker.radius},
                                   {"outline", marker.outline}});
    }
    return data;
}

/// Null if the tally has every voxel.
Json tally_data(const Scene& scene) {
    if (!scene.bins) {
        return nullptr;
    }
    const Binning& binning = scene.bins->binning;
    Json data{{"size", scene.bins->size},
              {"first", binning.first},
              {"end", binning.end},
              {"voxels", binning.voxels},
              {"partial", is_partly_tallied(scene)}};
    if (scene.bins->are_rings()) {
        data["rings"] = {{"width_mm", binning.ring_width_mm},
                         {"width", scene.grid.from_mm(binning.ring_width_mm)},
                         {"axis", binning.beam_axis},
                         {"centre", binning.beam_point}};
    }
    return data;
}

Json scene_data(const Scene& scene) {
    constexpr std::size_t most_media = 256;
    Json data{
        {"unit_mm", scene.grid.spacing_mm},
        {"surfaces", scene.volume->is_split() ? "split" : surface_names[static_cast<int>(scene.surfaces)]},
        {"tally", tally_data(scene)},
        {"source_type",
         scene.light.has_own_types() ? "mixed" : source_type_names[static_cast<int>(scene.light.type)]},
        {"dose_levels", scene.dose_levels},
        {"sources", scene.active_sources().size()},
        {"time", {{"start", scene.time.start}, {"step", scene.time.step}, {"gates", scene.time.gates}}},
        {"per_voxel", !scene.volume->optics.empty()},
        {"media_count", scene.media.size() - 1},
        {"media", Json::array()}};
    for (std::size_t label = 1; label < std::min(scene.media.size(), most_media + 1); ++label) {
        const Medium& medium = scene.media[label];
        data["media"].push_back({{"label", label},
                                 {"name", medium_name(scene, label)},
                                 {"mua", medium.mua},
                                 {"mus", medium.mus},
                                 {"g", medium.g},
                                 {"n", medium.n}});
    }
    return data;
}

/// `count` values of an array from `first` on; none if there is no such array.
Json numbers(const Result& result, const std::string& path, std::size_t first, std::size_t count) {
    Json list = Json::array();
    if (const auto found = result.arrays.find(path); found != result.arrays.end()) {
        std::visit(
            [&](const auto& values) {
                for (std::size_t at = first; at < std::min(first + count, values.size()); ++at) {
                    list.push_back(values[at]);
                }
            },
            found->second.values);
    }
    return list;
}

/// Up to `most` of the `count` combinations of an array's leading axes. Of a long sweep they are of a few
/// wavelengths, evenly spread.
std::vector<std::size_t> shown_rows(const Array& array, std::size_t count, std::size_t most) {
    constexpr std::size_t readable = 8;
    const std::size_t wavelengths =
        array.axes[0] == "wavelength" && array.shape.size() > 1 ? array.shape[0] : 1;
    const std::size_t each = count / wavelengths;
    const std::size_t shown =
        wavelengths <= readable && count <= most
            ? wavelengths
            : std::min(wavelengths, std::max<std::size_t>(std::min(most, readable) / each, 2));
    std::vector<std::size_t> rows;
    for (std::size_t i = 0; i < std::min(shown * each, most); ++i) {
        rows.push_back(i / each * (wavelengths - 1) / std::max<std::size_t>(shown - 1, 1) * each + i % each);
    }
    return rows;
}

/// The camera's images over all gates, as hundredths of a decade; null where they are dark.
Json images_data(const Scene& scene, const Array& array) {
    constexpr std::size_t most_images = 8, most_pixels = 160;
    const std::size_t columns = scene.camera.columns, rows = scene.camera.rows;
    const std::size_t step = divide_up(std::max(columns, rows), most_pixels);
    const std::size_t across = divide_up(columns, step), down = divide_up(rows, step);
    const std::size_t size = scene.time.gates * columns * rows;
    const auto& values = array.as<float>();
    Json data{{"columns", across},
              {"rows", down},
              {"width", scene.grid.mm(scene.camera.width)},
              {"height", scene.grid.mm(scene.camera.height)}};
    for (const std::size_t image : shown_rows(array, values.size() / size, most_images)) {
        std::vector<double> means(across * down);
        for (std::size_t i = 0; i < size; ++i) {
            const std::size_t x = i % columns / step, y = i / columns % rows / step;
            means[y * across + x] +=
                values[image * size + i] /
                static_cast<double>(std::min(step, columns - x * step) * std::min(step, rows - y * step));
        }
        Json entry{{"name", index_name(scene, array, array.shape.size() - 3, image)}};
        for (const double mean : means) {
            entry["pixels"].push_back(mean > 0 ? Json(std::lround(100 * std::log10(mean))) : Json());
        }
        data["images"].push_back(std::move(entry));
    }
    return data;
}

/// An array as curves along its last axis, one for each combination of the others.
Json curves_data(const Scene& scene, const Result& result, const std::string& path, const Array& array) {
    constexpr std::size_t most_curves = 24, most_points = 5000;
    const std::size_t length = array.shape.back();
    const std::size_t count =
        std::visit([](const auto& values) { return values.size(); }, array.values) / length;
    Json data{{"x", numbers(result, array.axes.back(), 0, length)}, {"units", array.units}, {"count", count}};
    for (const std::size_t i :
         shown_rows(array, count, std::clamp<std::size_t>(most_points / length, 1, most_curves))) {
        data["curves"].push_back({{"name", index_name(scene, array, array.shape.size() - 1, i)},
                                  {"y", numbers(result, path, i * length, length)},
                                  {"error", numbers(result, path + "_error", i * length, length)}});
    }
    return data;
}

/// Each channel's time curve in at most 100 bins, as hundredths of a decade; null where it is dark.
Json channel_curves(const Result& result) {
    constexpr std::size_t most_bins = 100, most_curves = 2000;
    const Array& array = result.arrays.at("channels/curve");
    const auto& values = array.as<double>();
    const auto& times = result.arrays.at("curve_time").as<double>();
    const std::size_t width = divide_up(times.size(), most_bins);
    const auto sum = [&](const double* first) { return std::accumulate(first, first + width, 0.0); };
    Json data{{"times", Json::array()}, {"rows", Json::array()}};
    for (std::size_t bin = 0; bin + width <= times.size(); bin += width) {
        data["times"].push_back(sum(&times[bin]) / static_cast<double>(width));
        for (std::size_t row = 0; row < std::min(values.size() / times.size(), most_curves); ++row) {
            const double light = sum(&values[row * times.size() + bin]);
            data["rows"][row].push_back(light > 0 ? Json(std::lround(100 * std::log10(light))) : Json());
        }
    }
    return data;
}

Json cap_data(const Scene& scene, const Result& result) {
    Json data{{"curves", channel_curves(result)}};
    for (const Source& source : scene.light.sources) {
        data["sources"].push_back({{"name", source.name},
                                   {"position", scene.grid.to_mm(source.position)},
                                   {"direction", scene.grid.direction_in_frame(source.direction)}});
    }
    for (const Detector& detector : scene.detectors) {
        data["detectors"].push_back(
            {{"name", detector.name}, {"position", scene.grid.to_mm(detector.position)}});
    }
    return data;
}

/// Names from the input reach the page only inside this JSON, where no "<" can end the element.
std::string embedded_json(const Json& data) {
    std::string safe;
    for (const char character : data.dump(-1, ' ', false, Json::error_handler_t::replace)) {
        if (character == '<') {
            safe += "\\u003c";
        } else {
            safe += character;
        }
    }
    return safe;
}

std::string page(Json data) {
    data["version"] = MCSIM_VERSION;
    data["colours"] = {{"light", colours::light},        {"error", colours::error},
                       {"media", colours::media},        {"outside", colours::outside},
                       {"source", colours::source},      {"detector", colours::detector},
                       {"untallied", colours::untallied}};
    return concat(R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>mcsim report</title>
<style>
)",
                  report_style, R"(</style>
<body>
<noscript>This report needs JavaScript: save it, and open it in a browser.</noscript>
<script type="application/json" id="data">)",
                  embedded_json(data), "</script>\n<script type=\"module\">\n", report_script,
                  "</script>\n</html>\n");
}

}  // namespace

std::string report_html(const Scene& scene, const Result& result) {
    Json data{{"name", result.summary.value("name", scene.output.name)},
              {"summary", result.summary},
              {"attributes", result.attributes},
              {"scene", scene_data(scene)},
              {"view", view_data(scene)},
              {"plots", Json::object()}};
    for (const char* path : {"detectors/curve", "detectors/convolved_curve", "detectors/g1", "channels/g1",
                             "detectors/amplitude", "detectors/phase", "reflectance", "dose/fluence_by_depth",
                             "dose/absorbed_by_depth", "dose/covering"}) {
        const auto found = result.arrays.find(path);
        if (found != result.arrays.end() && !found->second.axes.empty() &&
            std::ranges::count(found->second.shape, 0) == 0) {
            data["plots"][path] = curves_data(scene, result, path, found->second);
        }
    }
    if (scene.channels && result.arrays.contains("channels/curve") && result.arrays.contains("curve_time")) {
        data["cap"] = cap_data(scene, result);
    }
    if (scene.camera.pixels() > 0 && result.arrays.contains("camera/image")) {
        data["camera"] = images_data(scene, result.arrays.at("camera/image"));
    }
    data["volumes"] = pack_volumes(scene, result);
    return page(std::move(data));
}

std::string scale_report_html(const Json& summary) {
    const auto is_run = [](const Json& run) {
        return run.contains("devices") && run.contains("photons_per_ms");
    };
    if (!summary.contains("runs") || summary["runs"].empty() ||
        !std::all_of(summary["runs"].begin(), summary["runs"].end(), is_run)) {
        throw InputError(
            "this is not a summary of `mcsim scale`; give what its --summary wrote, or a run's .h5 file");
    }
    return page({{"name", summary.value("name", Json("mcsim scale"))}, {"summary", {{"scale", summary}}}});
}

}  // namespace mcsim

#include "output/picture/picture.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/text.hpp"
#include "output/files.hpp"
#include "output/index_names.hpp"
#include "output/picture/contours.hpp"
#include "output/picture/panel.hpp"

namespace mcsim {
namespace {

constexpr int longest_side = 480, shortest_side = 60;
constexpr int left_margin = 94, top_margin = 124, bottom_margin = 76, key_width = 170, legend_row = 30;
constexpr int most_decades = 8;

/// Side by side and to one scale, except that a very thin axis is stretched until it can be seen.
std::vector<Panel> lay_out(const Scene& scene, const SceneView& view) {
    const double longest = std::ranges::max(scene.extent());
    const double side = view.planes.size() == 1 ? 1.5 * longest_side : longest_side;
    const auto pixels = [&](int axis) {
        return std::max(shortest_side, static_cast<int>(side * view.axes[axis].length() / longest));
    };
    std::vector<Panel> panels;
    int left = left_margin;
    for (const Plane& plane : view.planes) {
        panels.push_back({scene, view, plane, left, top_margin, pixels(plane.across), pixels(plane.upright),
                          side / longest});
        left += panels.back().width + left_margin + 16;
    }
    return panels;
}

/// The tissue that the panels show.
std::vector<SlicePoint> visible_tissue(const std::vector<Panel>& panels) {
    std::vector<SlicePoint> points;
    for (const Panel& panel : panels) {
        for (int pixel = 0; pixel < panel.width * panel.height; ++pixel) {
            if (const SlicePoint point = panel.point_at(pixel % panel.width, pixel / panel.width);
                point.label != 0) {
                points.push_back(point);
            }
        }
    }
    return points;
}

/// Colours by the logarithm, from a whole decade up to the largest value.
struct LogScale {
    double low = -1, high = 0;

    Colour colour(double exponent) const {
        const double place =
            std::clamp((exponent - low) / (high - low), 0.0, 1.0) * (colours::light.size() - 1);
        const auto below = std::min(static_cast<std::size_t>(place), colours::light.size() - 2);
        return mix(colours::light[below], colours::light[below + 1], place - below);
    }
};

LogScale fit_scale(const std::vector<SlicePoint>& points, const ValueOf& value_of) {
    std::vector<double> values;
    for (const SlicePoint& point : points) {
        if (const double value = value_of(point).value_or(0); value > 0) {
            values.push_back(value);
        }
    }
    if (values.empty()) {
        return {};
    }
    const double high = std::log10(std::ranges::max(values));
    const auto faint =
        values.begin() + std::ssize(values) / 100;  // a few stray voxels should not flatten the rest
    std::ranges::nth_element(values, faint);
    return {std::floor(std::clamp(std::log10(*faint), high - most_decades + 1, high - 1)), high};
}

/// The scene's own, or else the decades of the scale.
std::vector<double> isodose_levels(const Scene& scene, const LogScale& scale) {
    std::vector<double> levels = scene.dose_levels;
    for (int decade = static_cast<int>(scale.low) + 1; scene.dose_levels.empty() && decade <= scale.high;
         ++decade) {
        levels.push_back(std::pow(10.0, decade));
    }
    return levels;
}

std::string levels_text(const Scene& scene) {
    constexpr std::size_t most_named = 8;
    const std::vector<double>& levels = scene.dose_levels;
    std::string text = levels.empty() ? "each power of ten" : "";
    for (std::size_t i = 0; i < std::min(levels.size(), most_named); ++i) {
        text += concat(i > 0 ? ", " : "", levels[i]);
    }
    return "white lines: doses of " + text + (levels.size() > most_named ? " and more" : "");
}

void draw_colour_bar(Canvas& canvas, int left, int height, const LogScale& scale, const std::string& title,
                     const std::vector<double>& levels) {
    constexpr int width = 22;
    const double span = scale.high - scale.low;
    for (int y = 0; y < height; ++y) {
        canvas.fill(left, top_margin + y, width, 1, scale.colour(scale.high - span * (y + 0.5) / height));
    }
    for (const double level : levels) {
        if (const double share = (scale.high - std::log10(level)) / span; share > 0 && share < 1) {
            const double y = top_margin + height * share;
            canvas.stroke({{{left + 0.0, y}, {left + width + 0.0, y}}}, {0xffffff, 1.4});
        }
    }
    for (int decade = static_cast<int>(scale.low); decade <= scale.high; ++decade) {
        const double y = top_margin + height * (scale.high - decade) / span;
        canvas.stroke({{{left + width + 0.0, y}, {left + width + 6.0, y}}}, {.width = 1});
        canvas.write(concat("10", superscript, decade), {left + width + 11.0, y}, {.height = 13});
    }
    canvas.write(title, {left + width + 84.0, top_margin + height / 2.0}, {.anchor = 0.5, .upward = true});
}

Colour medium_colour(std::uint32_t label) {
    return colours::media[(label - 1) % colours::media.size()];
}

void draw_legend(Canvas& canvas, int left, int height, const Scene& scene,
                 const std::set<std::uint32_t>& labels) {
    constexpr std::size_t longest_name = 22;
    const auto rows = static_cast<std::size_t>(height / legend_row);
    std::size_t row = 0;
    for (const std::uint32_t label : labels) {
        const int top = top_margin + legend_row * static_cast<int>(row);
        if (row++ == rows) {
            canvas.write(concat("and ", labels.size() - rows, " more"), {left + 0.0, top + 10.0},
                         {.height = 13});
            break;
        }
        const std::string name = scene.media[label].name.empty() ? "" : concat(label, ' ');
        canvas.fill(left, top, 20, 20, medium_colour(label));
        canvas.write(name + medium_name(scene, label).substr(0, longest_name), {left + 30.0, top + 10.0},
                     {.height = 13});
    }
}

/// The first wavelength and source, summed over gates. Signed patterns give their magnitude.
ValueOf sum_over_gates(const Scene& scene, const Array& array, std::size_t gates) {
    return [&values = array.as<float>(), bins = scene.tally_bins(),
            gates](const SlicePoint& point) -> std::optional<double> {
        if (!point.tally_index) {
            return std::nullopt;
        }
        double sum = 0;
        for (std::size_t gate = 0; gate < gates; ++gate) {
            sum += values.at(gate * bins + *point.tally_index);
        }
        return std::abs(sum);
    };
}

std::string photon_count(std::uint64_t photons) {
    std::string digits = std::to_string(photons);
    for (auto at = std::ssize(digits) - 3; at > 0; at -= 3) {
        digits.insert(at, ",");
    }
    return digits + " photons";
}

std::string fluence_title(const Scene& scene, const Result& result, const Array& fluence, bool is_dose) {
    const std::string which = index_name(scene, fluence, fluence.shape.size() - 1 - tally_axes(scene), 0);
    const Json& shown = result.summary.contains("wavelengths") && !scene.channels
                            ? result.summary["wavelengths"][0]
                            : result.summary;
    return concat(is_dose ? "dose from " : "fluence from ",
                  photon_count(shown.value("photons", scene.photons)), which.empty() ? "" : ", ", which,
                  result.summary.value("partial", false) ? " (partial run)" : "");
}

/// The name, and what the signs mean.
void draw_heading(Canvas& canvas, const Scene& scene, const std::string& title, int bottom,
                  bool has_fluence) {
    canvas.write(title, {24, 28}, {.height = 17, .pen = {.width = 2}});
    double left = 24;
    const auto explain = [&](const std::string& text, const Canvas::Pen& pen) {
        canvas.stroke({{{left, bottom + 0.0}, {left + 18, bottom + 0.0}}}, pen);
        canvas.write(text, {left + 28, bottom + 0.0}, {.height = 12});
        left += 56 + 12 * letter(text).width;
    };
    explain("source", {colours::source, 5});
    if (!scene.detectors.empty()) {
        explain("detector (faint if outside the slice)", {colours::detector, 5});
    }
    if (is_partly_tallied(scene)) {
        explain(has_fluence ? "not tallied" : "edge of the tally",
                has_fluence ? Canvas::Pen{colours::untallied, 12} : Canvas::Pen{});
    }
}

}  // namespace

void write_picture(const std::filesystem::path& png, const Scene& scene, const Result* result) {
    const Volume& volume = *scene.volume;
    const SceneView view = view_of(scene);
    const std::vector<Panel> panels = lay_out(scene, view);
    const std::vector<SlicePoint> tissue = visible_tissue(panels);

    std::string subject = "media";
    std::string bar_title;
    ValueOf value_of;
    const bool has_matrix = result != nullptr && result->arrays.contains("sensitivity/total");
    const bool has_fluence = has_matrix || (result != nullptr && result->arrays.contains("fluence"));
    const bool has_dose = has_fluence && !has_matrix && result->arrays.contains("dose/fluence");
    if (has_matrix) {
        subject = concat("sensitivity, summed over ", scene.channels->pairs.size(), " channels");
        bar_title = "mean path in mm";
        value_of = sum_over_gates(scene, result->arrays.at("sensitivity/total"), 1);
    } else if (has_fluence) {
        const Array& fluence = result->arrays.at("fluence");
        subject = fluence_title(scene, *result, fluence, has_dose);
        bar_title = concat(!has_dose                     ? "fluence per mm"
                           : scene.light.has_dose_rate() ? "fluence rate in mW/cm"
                                                         : "fluence in mJ/cm",
                           superscript, 2);
        value_of = has_dose ? sum_over_gates(scene, result->arrays.at("dose/fluence"), 1)
                            : sum_over_gates(scene, fluence, scene.time.gates);
    } else if (!volume.optics.empty()) {
        bar_title = "absorption coefficient per mm";
        value_of = [&](const SlicePoint& point) { return volume.optics[point.voxel].mua; };
    }

    const std::string title = scene.output.name.substr(0, 60) + ": " + subject;
    const int key_left = panels.back().left + panels.back().width + 36;
    const int height =
        std::max(longest_side / 2, std::ranges::max_element(panels, {}, &Panel::height)->height);
    const int width = std::max(key_left + key_width + (value_of ? -36 : 130),
                               static_cast<int>(48 + 17 * letter(title).width));
    Canvas canvas(width, top_margin + height + bottom_margin + legend_row);
    draw_heading(canvas, scene, title, top_margin + height + bottom_margin + 6, has_fluence);

    std::vector<double> levels;
    Colouring colour_of = [](const SlicePoint& point) { return medium_colour(point.label); };
    if (value_of) {
        const LogScale scale = fit_scale(tissue, value_of);
        colour_of = [&, scale](const SlicePoint& point) {
            const std::optional value = value_of(point);
            return value ? scale.colour(std::log10(*value)) : colours::untallied;
        };
        if (has_dose) {
            levels = isodose_levels(scene, scale);
            canvas.write(levels_text(scene), {24, 52}, {.height = 12});
        }
        draw_colour_bar(canvas, key_left, height, scale, bar_title, levels);
    } else {
        std::set<std::uint32_t> labels;
        for (const SlicePoint& point : tissue) {
            labels.insert(point.label);
        }
        draw_legend(canvas, key_left, height, scene, labels);
    }
    for (const Panel& panel : panels) {
        draw_panel(canvas, panel, colour_of,
                   levels.empty() ? std::vector<Polyline>() : contours(panel, value_of, levels));
    }
    write_parts(png, {canvas.png()});
}

}  // namespace mcsim

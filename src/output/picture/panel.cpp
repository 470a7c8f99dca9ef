#include "output/picture/panel.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/text.hpp"

namespace mcsim {
namespace {

constexpr Colour shadow = 0x101318;

void draw_tissue(Canvas& canvas, const Panel& panel, const Colouring& colour_of) {
    std::vector<SlicePoint> row(panel.width);  // from x on, it still holds the row above
    for (int y = 0; y < panel.height; ++y) {
        for (int x = 0; x < panel.width; ++x) {
            const SlicePoint point = panel.point_at(x, y);
            const SlicePoint& before = x > 0 ? row[x - 1] : point;
            const SlicePoint& above = y > 0 ? row[x] : point;
            const bool is_tallied = point.tally_index.has_value();
            Colour colour = point.label == 0 ? colours::outside : colour_of(point);
            if (is_tallied != before.tally_index.has_value() || is_tallied != above.tally_index.has_value()) {
                colour = shadow;
            } else if (point.label != before.label || point.label != above.label) {
                colour = mix(colour, (colour >> 8 & 255) > 150 ? shadow : 0xffffff, 0.4);
            }
            canvas.paint(panel.left + x, panel.top + y, colour);
            row[x] = point;
        }
    }
}

/// Round values in mm, each with its coordinate, for an axis that is so many pixels long.
std::vector<std::pair<std::string, double>> ticks(const ViewAxis& axis, int pixels) {
    constexpr double tick_pixels = 62;
    const double spacing = axis.length() * std::min(tick_pixels / pixels, 0.4);  // a short axis needs two too
    const double rough = spacing * std::abs(axis.step);
    const double decade = std::pow(10, std::floor(std::log10(rough)));
    const double step = decade * (rough > 5 * decade ? 10 : rough > 2 * decade ? 5 : 2);
    const auto [low, high] = std::minmax({axis.origin, axis.mm(axis.length())});
    std::vector<std::pair<std::string, double>> found;
    for (auto i = std::llround(std::ceil(low / step - 1e-6)); i <= high / step + 1e-6; ++i) {
        found.emplace_back(concat(i * step), (i * step - axis.origin) / axis.step);
    }
    return found;
}

void draw_axes(Canvas& canvas, const Panel& panel) {
    const auto& [across, upright, normal] = panel.plane;
    const auto& axes = panel.view.axes;
    const double left = panel.left - 0.5, right = left + panel.width + 1;
    const double top = panel.top - 0.5, bottom = top + panel.height + 1;
    std::vector<Polyline> lines{{{left, top}, {right, top}, {right, bottom}, {left, bottom}, {left, top}}};
    for (const auto& [text, at] : ticks(axes[across], panel.width)) {
        const double x = panel.project({at, at, at})[0];
        lines.push_back({{x, bottom}, {x, bottom + 6}});
        canvas.write(text, {x, bottom + 20}, {.height = 13, .anchor = 0.5});
    }
    for (const auto& [text, at] : ticks(axes[upright], panel.height)) {
        const double y = panel.project({at, at, at})[1];
        lines.push_back({{left, y}, {left - 6, y}});
        canvas.write(text, {left - 11, y}, {.height = 13, .anchor = 1});
    }
    canvas.stroke(lines, {.width = 1});
    const auto title = [&](int axis, int pixels) {
        return axes[axis].name +
               (pixels > axes[axis].length() * panel.scale + 1 ? " (mm, stretched)" : " (mm)");
    };
    const double middle = (left + right) / 2;
    canvas.write(title(across, panel.width), {middle, bottom + 46}, {.anchor = 0.5});
    canvas.write(title(upright, panel.height), {left - 66, (top + bottom) / 2},
                 {.anchor = 0.5, .upward = true});
    const double position = axes[normal].mm(panel.scene.grid.position(normal, panel.view.focus[normal]));
    canvas.write(concat(axes[normal].name, " = ", std::round(position * 1e5) / 1e5 + 0.0, " mm"),
                 {middle, top - 46}, {.anchor = 0.5});
}

Polyline ring(const Point& centre, double radius) {
    constexpr int pieces = 40;
    Polyline points;
    for (int i = 0; i <= pieces; ++i) {
        const double angle = 2 * std::numbers::pi * i / pieces;
        points.push_back({centre[0] + radius * std::cos(angle), centre[1] + radius * std::sin(angle)});
    }
    return points;
}

/// An arrow that ends at the source, or a small ring if there is no beam or it is seen end on.
std::vector<Polyline> source_sign(const Panel& panel, const Marker& marker, const Point& tip) {
    const double sideways =
        marker.direction[panel.plane.across] * (panel.view.axes[panel.plane.across].leftward ? -1 : 1);
    const double down =
        marker.direction[panel.plane.upright] * (panel.view.axes[panel.plane.upright].downward ? 1 : -1);
    const double length = std::hypot(sideways, down);
    if (length < 0.5) {
        return {ring(tip, 5)};
    }
    const auto behind = [&](double back, double aside) {
        return Point{tip[0] - (back * sideways + aside * down) / length,
                     tip[1] - (back * down - aside * sideways) / length};
    };
    return {{behind(30, 0), behind(2, 0)}, {behind(11, 6), behind(2, 0), behind(11, -6)}};
}

/// Whether the slice cuts the marker, give or take a voxel.
bool is_in_slice(const Panel& panel, const Marker& marker) {
    const int normal = panel.plane.normal;
    double reach = marker.radius;
    for (const Vec3& corner : marker.outline) {
        reach = std::max(reach, std::abs(corner[normal] - marker.centre[normal]));
    }
    const Grid& grid = panel.scene.grid;
    const double slice = panel.view.focus[normal];
    return std::abs(marker.centre[normal] - grid.position(normal, slice)) <=
           reach + grid.thickness(normal, static_cast<std::int64_t>(slice));
}

/// A marker beyond the panel is drawn at its edge, so that it does not cover the labels.
void draw_marker(Canvas& canvas, const Panel& panel, const Marker& marker) {
    const auto place = [&](const Vec3& position) {
        const Point point = panel.project(position);
        return Point{std::clamp<double>(point[0], panel.left, panel.left + panel.width),
                     std::clamp<double>(point[1], panel.top, panel.top + panel.height)};
    };
    const Point centre = place(marker.centre);
    const double radius = std::max(4.0, marker.radius * panel.scale);
    std::vector<Polyline> lines =
        marker.source ? source_sign(panel, marker, centre) : std::vector<Polyline>{ring(centre, radius)};
    for (std::size_t i = 0; i < marker.outline.size(); ++i) {
        lines.push_back({place(marker.outline[i]), place(marker.outline[(i + 1) % marker.outline.size()])});
    }
    const bool cut = is_in_slice(panel, marker);
    const Colour colour = marker.source ? colours::source : colours::detector;
    canvas.stroke(lines, {shadow, 4.6, cut ? 0.7 : 0.15});
    canvas.stroke(lines, {colour, 2.6, cut ? 1 : 0.4});
    if (cut && !marker.source) {
        const bool at_top = centre[1] - radius - 20 < panel.top;
        const Point spot{centre[0], centre[1] + (at_top ? 1 : -1) * (radius + 12)};
        canvas.write(concat(marker.number), spot, {12, 0.5, false, {shadow, 5.5, 0.7}});
        canvas.write(concat(marker.number), spot, {12, 0.5, false, {0xffffff, 1.9, 1}});
    }
}

}  // namespace

SlicePoint Panel::point_at(int x, int y) const {
    const auto place = [&](int axis, double share) {
        return scene.grid.index(axis, share * view.axes[axis].length());
    };
    const double right = (x + 0.5) / width, down = (y + 0.5) / height;
    Vec3 point = view.focus;
    point[plane.across] = place(plane.across, view.axes[plane.across].leftward ? 1 - right : right);
    point[plane.upright] = place(plane.upright, view.axes[plane.upright].downward ? down : 1 - down);
    const auto whole = [&](int axis) { return static_cast<std::size_t>(point[axis]); };
    const std::size_t voxel = scene.volume->index(whole(0), whole(1), whole(2));
    return {scene.volume->label_at_point(point), voxel, tally_index(scene, voxel)};
}

Point Panel::project(const Vec3& position) const {
    const double across = position[plane.across] / view.axes[plane.across].length();
    const double upright = position[plane.upright] / view.axes[plane.upright].length();
    return {left + width * (view.axes[plane.across].leftward ? 1 - across : across),
            top + height * (view.axes[plane.upright].downward ? upright : 1 - upright)};
}

void draw_panel(Canvas& canvas, const Panel& panel, const Colouring& colour_of,
                const std::vector<Polyline>& isodoses) {
    draw_tissue(canvas, panel, colour_of);
    canvas.stroke(isodoses, {shadow, 3, 0.45});
    canvas.stroke(isodoses, {0xffffff, 1.4});
    draw_axes(canvas, panel);
    for (const Marker& marker : panel.view.markers) {
        draw_marker(canvas, panel, marker);
    }
}

}  // namespace mcsim

#include "output/picture/contours.hpp"

#include <algorithm>

namespace mcsim {
namespace {

struct Corner {
    Point place;
    double logarithm;  ///< NaN where there is no light
};

/// Marching squares. Where a square has four crossings, neighbours are joined.
void add_crossings(const std::array<Corner, 4>& square, double level, std::vector<Polyline>& lines) {
    Polyline crossings;
    for (std::size_t i = 0; i < square.size(); ++i) {
        const Corner& from = square[i];
        const Corner& to = square[(i + 1) % square.size()];
        if ((from.logarithm < level) != (to.logarithm < level)) {
            const double share = (level - from.logarithm) / (to.logarithm - from.logarithm);
            crossings.push_back(
                {std::lerp(from.place[0], to.place[0], share), std::lerp(from.place[1], to.place[1], share)});
        }
    }
    for (std::size_t i = 0; i + 1 < crossings.size(); i += 2) {
        lines.push_back({crossings[i], crossings[i + 1]});
    }
}

}  // namespace

std::vector<Polyline> contours(const Panel& panel, const ValueOf& value_of,
                               const std::vector<double>& levels) {
    const Scene& scene = panel.scene;
    const Volume& volume = *scene.volume;
    const auto corner = [&](std::uint32_t across, std::uint32_t upright) {
        Vec3 point = panel.view.focus;
        point[panel.plane.across] = across + 0.5;
        point[panel.plane.upright] = upright + 0.5;
        const auto whole = [&](int axis) { return static_cast<std::size_t>(point[axis]); };
        const std::size_t voxel = volume.index(whole(0), whole(1), whole(2));
        const double value = value_of({volume.labels[voxel], voxel, tally_index(scene, voxel)}).value_or(0);
        return Corner{panel.project(scene.grid.position(point)), value > 0 ? std::log(value) : NAN};
    };
    std::vector<Polyline> lines;
    for (std::uint32_t y = 0; y + 1 < volume.size[panel.plane.upright]; ++y) {
        for (std::uint32_t x = 0; x + 1 < volume.size[panel.plane.across]; ++x) {
            const std::array square{corner(x, y), corner(x + 1, y), corner(x + 1, y + 1), corner(x, y + 1)};
            if (std::ranges::none_of(square, [](const Corner& one) { return std::isnan(one.logarithm); })) {
                std::ranges::for_each(levels,
                                      [&](double level) { add_crossings(square, std::log(level), lines); });
            }
        }
    }
    return lines;
}

}  // namespace mcsim

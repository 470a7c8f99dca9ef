#include "input/tally_region.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "input/optode_units.hpp"
#include "kernel/light.hpp"
#include "scene/limits.hpp"
#include "scene/validate/validate.hpp"

namespace mcsim {
namespace {

/// The least and the greatest index of a box's eight corners, along each axis of the grid.
std::array<Vec3, 2> index_bounds(const std::vector<double>& box, const OptodeUnits& units, const Grid& grid) {
    std::array bounds{Vec3{INFINITY, INFINITY, INFINITY}, Vec3{-INFINITY, -INFINITY, -INFINITY}};
    for (int corner = 0; corner < 8; ++corner) {
        const Vec3 given{box[corner % 2 * 3], box[1 + corner / 2 % 2 * 3], box[2 + corner / 4 * 3]};
        const Vec3 index = units.in_voxels() ? given : grid.indices(units.position(given));
        for (int axis = 0; axis < 3; ++axis) {
            bounds[0][axis] = std::min(bounds[0][axis], index[axis]);
            bounds[1][axis] = std::max(bounds[1][axis], index[axis]);
        }
    }
    return bounds;
}

bool is_oblique(const OptodeUnits& units) {
    const auto leans = [&](const Vec3& axis) {
        return std::ranges::max(magnitudes(units.direction(axis))) < 1 - 1e-8;
    };
    return leans({1, 0, 0}) || leans({0, 1, 0});
}

/// In mm, the box has the voxels whose centres it holds.
void read_tally_box(const Node& node, const Scene& scene, Binning& binning) {
    const Node box = node["Box"];
    const std::vector<double> numbers = box.has_length(6, 6) ? box.numbers() : std::vector<double>();
    if (numbers.size() != 6) {
        return;
    }
    const OptodeUnits units = OptodeUnits(scene, 0).within(node);
    const auto [least, most] = index_bounds(numbers, units, scene.grid);
    const auto& size = scene.volume->size;
    if (is_oblique(units)) {
        box.warn(R"(is oblique to the grid in this volume's frame, so the tally is the larger box of voxels )"
                 R"(around it; for the grid's own axes, give "Unit": "grid-mm")");
    }
    for (int axis = 0; axis < 3; ++axis) {
        const double low = least[axis];
        const double high = most[axis];
        const auto slice = [&](double index) {
            return static_cast<std::uint32_t>(std::clamp<double>(index, 0, size[axis]));
        };
        binning.first[axis] = slice(std::ceil(low - 0.5));
        binning.end[axis] = slice(std::floor(high + 0.5));
        const bool is_whole = low == binning.first[axis] && high == binning.end[axis];
        if (binning.first[axis] >= binning.end[axis] || (units.in_voxels() && !is_whole)) {
            box.error(units.in_voxels()
                          ? concat("must be two corners in whole voxels, within 0, 0, 0 to ", size[0], ", ",
                                   size[1], ", ", size[2], R"(; for mm, add "Unit": "mm")")
                          : concat("holds no voxel's centre along ", "xyz"[axis]));
            return;
        }
    }
}

void read_tally_rings(const Node& node, const Scene& scene, Binning& binning) {
    binning.ring_width_mm = node.number(1);
    if (!(binning.ring_width_mm >= 1e-9)) {
        node.mismatch("a width in mm above 0");
    }
    Source source = scene.active_sources().front();
    const bool is_diffuser = scene.light.type_of(source) == SourceType::diffuser;
    source.direction = is_diffuser ? unit(xyz(source.param1)) : source.direction;
    const BeamAxis beam = beam_axis(scene, source);
    binning.beam_axis = beam.axis;
    binning.beam_point = beam.entry;
    if (std::abs(source.direction[beam.axis]) < 1 - 1e-9) {
        node.error(concat("needs a ", is_diffuser ? "diffuser" : "beam",
                          " along an axis of the grid; for an oblique one, give Box or Bin"));
    } else if (binning.voxels[(beam.axis + 1) % 3] * binning.voxels[(beam.axis + 2) % 3] > 1) {
        node.error(concat("takes the place of Bin across the beam; leave Bin above 1 only along ",
                          "xyz"[beam.axis]));
    }
}

bool has_usable_light(const Scene& scene) {
    return std::cmp_less_equal(std::max(scene.light.selection, 1), scene.light.sources.size()) &&
           within_reach(scene.active_sources().front().position);
}

}  // namespace

void read_tally_region(const Node& node, Scene& scene) {
    if (!node.is_object()) {
        node.mismatch(R"(an object such as {"Bin": 2})");
    }
    if (!(node["Box"] || node["Bin"] || node["RingWidth"]) || !scene.volume || !has_usable_light(scene)) {
        return;
    }
    if (!scene.recording.volume) {
        node.warn("is ignored: the volume is not saved");
        return;
    }
    const std::size_t errors = node.problems().error_count();
    Binning binning{.end = scene.volume->size};
    read_tally_box(node, scene, binning);
    const Node bin = node["Bin"];
    for (int axis = 0; axis < 3 && node.problems().error_count() == errors; ++axis) {
        if (!bin.is_list() || bin.has_length(3, 3)) {
            binning.voxels[axis] =
                (bin.is_list() ? bin.at(axis) : bin).integer(1, 1, limits::voxels_per_axis);
        }
    }
    if (node["RingWidth"]) {
        read_tally_rings(node["RingWidth"], scene, binning);
    }
    if (node.problems().error_count() > errors) {
        return;
    }
    node.attempt([&] { scene.bins = std::make_shared<const Bins>(binning, *scene.volume, scene.grid); });
}

Json tally_region_json(const Binning& binning) {
    const auto& [first, end] = std::tie(binning.first, binning.end);
    Json json{{"Box", {first[0], first[1], first[2], end[0], end[1], end[2]}}, {"Bin", binning.voxels}};
    if (binning.ring_width_mm > 0) {
        json["RingWidth"] = binning.ring_width_mm;
    }
    return json;
}

}  // namespace mcsim

#include "input/voxel_sizes.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "input/volume/files.hpp"
#include "scene/limits.hpp"

namespace mcsim {
namespace {

/// In mm, along each axis: one for all slices, or one for each.
using Steps = std::array<std::vector<double>, 3>;

Steps even_steps(const Vec3& edges) {
    return {{{edges[0]}, {edges[1]}, {edges[2]}}};
}

bool is_graded(const Steps& steps) {
    return std::ranges::any_of(steps, [](const std::vector<double>& list) { return list.size() > 1; });
}

bool are_cubes(const Steps& steps) {
    return !is_graded(steps) && steps[0] == steps[1] && steps[0] == steps[2];
}

Steps read_steps(const Node& node) {
    Steps steps = even_steps({1, 1, 1});
    for (int axis = 0; axis < 3 && node.has_length(3, 3); ++axis) {
        const std::size_t errors = node.problems().error_count();
        std::vector<double> list = node.at(axis).numbers();
        if (node.problems().error_count() > errors) {
            break;
        }
        if (list.empty() || !(std::ranges::min(list) >= 1e-9 && std::ranges::max(list) <= 1e9)) {
            node.error(
                "must be three sizes in mm from 1e-9 to 1e9, of which any may be a list with one for each "
                "slice");
            break;
        }
        list.resize(std::ranges::count(list, list[0]) == std::ssize(list) ? 1 : list.size());
        steps[axis] = std::move(list);
    }
    return steps;
}

/// LengthUnit, or else Step; 1 if neither is given.
Steps given_steps(const Node& domain) {
    const double unit = domain["LengthUnit"].number(1);
    Steps steps = read_steps(domain["Step"]);
    if (!are_cubes(steps)) {
        if (unit != 1) {
            domain["Step"].error(concat("gives the voxels' sizes in mm, and LengthUnit ", unit,
                                        " says that they are cubes; remove LengthUnit"));
        }
        return steps;
    }
    const double step = steps[0][0];
    if (domain["LengthUnit"] && step != 1 && step != unit) {
        domain["Step"].warn(concat("is ", step, " and LengthUnit is ", unit, "; as in MCX, voxels are then ",
                                   unit == 1 ? step : unit, " mm. Give only one of the two"));
    }
    return even_steps(Vec3{1, 1, 1} * (unit == 1 ? step : unit));
}

std::optional<Frame> read_frame(const Node& node) {
    if (!node.has_length(3, 4)) {
        return std::nullopt;
    }
    Frame frame{};
    for (int row = 0; row < 3; ++row) {
        if (!node.at(row).has_length(4, 4)) {
            return std::nullopt;
        }
        std::ranges::copy(node.at(row).numbers(), frame[row].begin());
    }
    return frame;
}

Vec3 edges_of(const Frame& frame) {
    const auto edge = [&](int axis) { return norm({frame[0][axis], frame[1][axis], frame[2][axis]}); };
    return tidy_edges({edge(0), edge(1), edge(2)});
}

std::string edges_text(const Vec3& edges) {
    return are_cubes(even_steps(edges)) ? concat(edges[0])
                                        : concat(edges[0], " x ", edges[1], " x ", edges[2]);
}

/// A size from the volume's file beats a size of 1, which many inputs have by habit, and no other.
Vec3 settled_edges(const Node& domain, const Vec3& given, const Vec3& own, std::optional<Frame>& frame) {
    if (std::ranges::max(magnitudes(quotient(own - given, given))) <= 1e-5) {
        return given;
    }
    const bool is_habit = given == Vec3{1, 1, 1};
    const Vec3 edges = is_habit ? own : given;
    const Node key = domain[domain["Step"] && !domain["LengthUnit"] ? "Step" : "LengthUnit"];
    const std::string clash =
        concat("is ", edges_text(given), ", but the volume's own voxels are ", edges_text(own), " mm");
    if (!is_habit && !domain["Step"] && !are_cubes(even_steps(own))) {
        key.error(clash + "; remove it, or give all three sizes in Step");
    } else if (key) {
        key.warn(concat(clash, "; using ", edges_text(edges), " mm"));
    }
    const Vec3 factors = quotient(edges, own);
    for (int row = 0; frame && row < 3; ++row) {
        for (int column = 0; column < 4; ++column) {
            // The origin goes with the voxels where they all grow alike, as after a slip of the unit.
            (*frame)[row][column] *= column < 3                       ? factors[column]
                                     : are_cubes(even_steps(factors)) ? factors[0]
                                                                      : 1;
        }
    }
    return edges;
}

}  // namespace

Grid read_grid(const Node& domain, const std::optional<StoredVolume>& stored) {
    Steps steps = given_steps(domain);
    Grid grid{.frame = domain["Frame"] || !stored ? read_frame(domain["Frame"]) : stored->frame};
    if (!is_graded(steps)) {
        const Vec3 given{steps[0][0], steps[1][0], steps[2][0]};
        Vec3 own = stored && stored->edges_mm ? *stored->edges_mm : given;
        if (grid.frame) {
            domain[domain["Frame"] ? "Frame" : "VolumeFile"].attempt([&] { own = edges_of(*grid.frame); });
        }
        steps = even_steps(given[0] > 0 ? settled_edges(domain, given, own, grid.frame) : given);
    } else if (domain["Frame"]) {
        domain["Frame"].error("cannot hold slices of different thicknesses; remove it, or the lists in Step");
    } else if (std::exchange(grid.frame, std::nullopt)) {
        domain["Step"].warn(
            "has slices of different thicknesses, so the frame of the volume's file is not used");
    }
    if (are_cubes(steps)) {
        grid.spacing_mm = steps[0][0];
        return grid;
    }
    grid.slices = std::make_shared<std::vector<Slices>>(steps.begin(), steps.end());
    if (grid.longest_edge() > limits::edge_ratio * grid.least_edge()) {
        domain["Step"].error(concat("has sizes from ", grid.least_edge(), " to ", grid.longest_edge(),
                                    " mm, and they may differ at most ", limits::edge_ratio, " times"));
    }
    return grid;
}

void check_slice_counts(const Node& domain, const GridSize& size) {
    for (int axis = 0; axis < 3; ++axis) {
        if (const Node list = domain["Step"].at(axis); list.size() > 1 && list.size() != size[axis]) {
            list.error(concat("has ", list.size(), " thicknesses, but the volume has ", size[axis],
                              " slices along ", "xyz"[axis]));
        }
    }
}

}  // namespace mcsim

#include "output/view_axes.hpp"

#include <algorithm>
#include <optional>

namespace mcsim {
namespace {

/// One grid unit along an axis of the grid, in mm in the frame.
Vec3 step_in_frame(const Grid& grid, int axis) {
    Vec3 one_unit{};
    one_unit[axis] = 1;
    return grid.to_mm(one_unit) - grid.to_mm({});
}

enum class Rim { outside, tissue, both };

/// What one slice has where it meets the sides of the volume.
Rim rim_of(const Volume& volume, int axis, std::uint32_t slice) {
    bool has_tissue = false;
    bool has_outside = false;
    for (const int side : {(axis + 1) % 3, (axis + 2) % 3}) {
        const int along = 3 - axis - side;
        for (std::uint32_t i = 0; side != volume.flat_axis() && i < volume.size[along]; ++i) {
            for (const std::uint32_t end : {0U, volume.size[side] - 1}) {
                std::array<std::int64_t, 3> at{};
                at[axis] = slice;
                at[along] = i;
                at[side] = end;
                (volume.label_at(at[0], at[1], at[2]) != 0 ? has_tissue : has_outside) = true;
            }
        }
    }
    return !has_tissue ? Rim::outside : has_outside ? Rim::both : Rim::tissue;
}

/// The first and the last slice of a slab: tissue that reaches the sides of the volume all round, in every
/// slice where it reaches them at all. A body in label 0 has none.
std::optional<std::array<std::uint32_t, 2>> slab_slices(const Volume& volume, int axis) {
    std::optional<std::array<std::uint32_t, 2>> slab;
    for (std::uint32_t slice = 0; slice < volume.size[axis]; ++slice) {
        const Rim rim = rim_of(volume, axis, slice);
        if (rim == Rim::both) {
            return std::nullopt;
        }
        if (rim == Rim::tissue) {
            slab = std::array{slab ? slab->front() : slice, slice};
        }
    }
    return slab;
}

/// A beam that starts a little below the face counts too, as inputs often put it one free path deep.
bool is_slab_lit_from_low_face(const Scene& scene, const BeamAxis& beam, int axis) {
    const std::optional slab = slab_slices(*scene.volume, axis);
    if (!slab || scene.active_sources().front().direction[axis] <= 0) {
        return false;
    }
    const double low = scene.grid.position(axis, slab->front());
    const double high = scene.grid.position(axis, slab->back() + 1);
    return beam.entry[axis] <
           (beam.axis == axis ? (low + high) / 2 : scene.grid.position(axis, slab->front() + 0.5));
}

}  // namespace

std::array<int, 3> frame_order(const Grid& grid) {
    const auto nearness = [&](int axis, int row) { return std::abs(unit(step_in_frame(grid, axis))[row]); };
    std::array order{0, 1, 2};
    for (const int row : {2, 1}) {
        const auto nearest = std::ranges::max_element(order.begin(), order.begin() + row + 1, {},
                                                      [&](int axis) { return nearness(axis, row); });
        std::swap(*nearest, order[row]);
    }
    return order;
}

std::array<ViewAxis, 3> view_axes(const Scene& scene, const BeamAxis& beam) {
    const Grid& grid = scene.grid;
    const std::array order = frame_order(grid);
    std::array<ViewAxis, 3> axes;
    for (int row = 0; row < 3; ++row) {
        const int axis = order[row];
        ViewAxis& view = axes[axis];
        const Vec3 step = step_in_frame(grid, axis);
        // An axis that runs along one of the frame's takes its name and coordinates.
        if (std::abs(step[row]) > (1 - 1e-8) * norm(step)) {
            view = {.name = {"xyz"[row]}, .origin = grid.to_mm({})[row], .step = step[row]};
        } else {
            view = {.name = std::string("grid ") + "xyz"[axis], .step = grid.spacing_mm};
        }
        for (std::uint32_t face = 0; face <= scene.volume->size[axis]; ++face) {
            view.faces.push_back(grid.position(axis, face));
        }
        view.leftward = step[row] < 0;
        view.downward = grid.frame ? view.leftward : is_slab_lit_from_low_face(scene, beam, axis);
    }
    return axes;
}

}  // namespace mcsim

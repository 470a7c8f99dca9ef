// Source.IQUV. It is given in the axes of the source's Dir, and the kernel wants it in the grid's.

#include <algorithm>
#include <numbers>

#include "base/text.hpp"
#include "input/optodes.hpp"

namespace mcsim {
namespace {

Vec3 stokes_numbers(const Node& node) {
    if (!node.has_length(4, 4)) {
        return {};
    }
    const double intensity = node.at(0).number(1);
    if (!(intensity > 0)) {
        node.at(0).mismatch("an intensity above 0, such as 1");
        return {};
    }
    return Vec3{node.at(1).number() / intensity, node.at(2).number() / intensity,
                node.at(3).number() / intensity};
}

/// `given` refers to the meridian frame of `aim`, which in the grid's axes is `direction`.
Vec3 in_grid_axes(const Vec3& given, const Vec3& aim, const Vec3& direction, const OptodeUnits& units) {
    const Vec3 from = units.direction(beam_frame(aim).first);
    const Vec3 to = beam_frame(direction).first;
    const double twice = 2 * std::atan2(dot(cross(direction, from), to), dot(from, to));
    const double hand = units.mirrors() ? -1 : 1;  // a mirror reverses e2, and so U and V
    const double q = given[0];
    const double u = given[1] * hand;
    return {q * std::cos(twice) + u * std::sin(twice), u * std::cos(twice) - q * std::sin(twice),
            given[2] * hand};
}

/// Along z itself Q refers to x, but the least tilt towards y makes that y.
void warn_of_slight_tilt(const Node& node, const Vec3& aim) {
    constexpr double degrees = 180 / std::numbers::pi;
    const double sine = std::hypot(aim[0], aim[1]);
    if (sine < 0.2 && std::abs(aim[1]) > 0.02 * sine) {
        node.warn(concat("refers to the plane through the beam and z, as in MCX. The beam is tilted by ",
                         fixed(degrees * std::asin(sine), 2), " degrees, so that plane lies ",
                         fixed(degrees * std::atan(aim[1] / aim[0]), 0),
                         " degrees from x. For Q along x, aim the beam exactly along z"));
    }
}

}  // namespace

void read_stokes(const Node& node, const OptodeUnits& units, Light& light) {
    const Vec3 given = light.stokes = stokes_numbers(node);
    bool is_first = true;
    for (Source& source : light.sources) {
        source.direction = straightened(source.direction);
        const Vec3 aim = units.given_direction(source.direction);
        if ((given[0] != 0 || given[1] != 0) && light.has_parallel_rays(source)) {
            warn_of_slight_tilt(node, aim);
        }
        const Vec3 own = units.turns() ? in_grid_axes(given, aim, source.direction, units) : given;
        if (!is_first && norm(own - light.stokes) > 1e-4) {
            node.error(
                R"(is one for all sources, and in this volume's frame they would each need their own; )"
                R"(run them one at a time, or give them in "grid-mm")");
            return;
        }
        light.stokes = is_first ? own : light.stokes;
        is_first = false;
    }
}

}  // namespace mcsim

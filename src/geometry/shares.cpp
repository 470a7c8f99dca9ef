#include "geometry/shares.hpp"

#include <algorithm>

namespace mcsim::geometry {
namespace {

/// Halves a voxel until a box has one nearly flat surface. Where several remain, it follows rays.
class Integrator {
public:
    Integrator(const Layer& layer, std::span<const Content> nodes) : layer_(layer) {
        for (const Content content : nodes) {
            if (const Quadric& surface = layer.node(content).surface; !surface.is_plane()) {
                curved_.push_back(surface);
            }
        }
    }

    void add_box(Content content, const Vec3& centre, double size) {
        content = settled(content, centre, size);
        const double volume = size * size * size;
        if (!is_node(content)) {
            add_share(shares, content, volume);
            return;
        }
        const Node& node = layer_.node(content);
        const Quadric own = node.surface.seen_from(centre, {size, size, size});
        const Content inside = settled(node.inside, centre, size);
        const Content outside = settled(node.outside, centre, size);
        const bool is_alone = !is_node(inside) && !is_node(outside);
        const bool is_flat = std::ranges::all_of(curved_, [&](const Quadric& surface) {
            const Quadric here = surface.seen_from(centre, {size, size, size});
            const auto [least, most] = here.range(0.5);
            return least > 0 || most <= 0 || here.most_curve() < flatness * norm(here.slope);
        });
        if (is_alone && is_flat) {
            const double mean_curve = (dot(own.square, {1, 1, 1}) - dot(own.axis, own.axis)) / 12;
            const double share = share_below(own.slope, -own.constant - mean_curve);
            add_share(shares, inside, volume * share);
            add_share(shares, outside, volume * (1 - share));
        } else if (size > (is_flat ? size_for_rays : least_size)) {
            for (int corner = 0; corner < 8; ++corner) {
                const auto side = [&](int bit) { return (corner >> bit & 1) != 0 ? size / 4 : -size / 4; };
                add_box(content, centre + Vec3{side(0), side(1), side(2)}, size / 2);
            }
        } else {
            add_rays(content, centre, size, own.slope);
        }
    }

    Shares shares;

private:
    static constexpr double flatness = 0.05, size_for_rays = 0.25, least_size = 1.0 / 256;

    /// Passes over the surfaces that miss the box.
    Content settled(Content content, const Vec3& centre, double size) const {
        while (is_node(content)) {
            const Node& node = layer_.node(content);
            const auto [least, most] = node.surface.seen_from(centre, {size, size, size}).range(0.5);
            if (least <= 0 && most > 0) {
                break;
            }
            content = least > 0 ? node.outside : node.inside;
        }
        return content;
    }

    /// Four, along the axis that is nearest to the normal, and staggered along both others.
    void add_rays(Content content, const Vec3& centre, double size, const Vec3& normal) {
        const Vec3 sizes = magnitudes(normal);
        const auto axis = std::ranges::max_element(sizes) - sizes.begin();
        for (const auto& [u, v] : {std::pair(-3, -1), {-1, 3}, {1, -3}, {3, 1}}) {
            Vec3 from = centre;
            Vec3 span{};
            from[axis] -= size / 2;
            from[(axis + 1) % 3] += u * size / 8;
            from[(axis + 2) % 3] += v * size / 8;
            span[axis] = size;
            add_ray(content, from, span, size * size * size / 4);
        }
    }

    /// The surfaces are nearly flat along so short a ray.
    void add_ray(Content content, const Vec3& from, const Vec3& span, double volume) {
        if (!is_node(content)) {
            add_share(shares, content, volume);
            return;
        }
        const Node& node = layer_.node(content);
        const double first = node.surface.at(from);
        const double last = node.surface.at(from + span);
        const double share = (first > 0) == (last > 0) ? 1 : first / (first - last);
        add_ray(first > 0 ? node.outside : node.inside, from, span * share, volume * share);
        if (share < 1) {
            add_ray(last > 0 ? node.outside : node.inside, from + span * share, span * (1 - share),
                    volume * (1 - share));
        }
    }

    const Layer& layer_;
    std::vector<Quadric> curved_;
};

}  // namespace

// R. Scardovelli and S. Zaleski, J. Comput. Phys. 164, 228 (2000).
double share_below(const Vec3& normal, double height) {
    const double span = dot(magnitudes(normal), {1, 1, 1});
    const double level = std::clamp(0.5 + height / span, 0.0, 1.0);
    Vec3 m = magnitudes(normal) * (1 / span);
    std::ranges::sort(m);
    const double a = std::min(level, 1 - level);
    const auto corner = [&](double beyond) {
        return a > beyond ? (a - beyond) * (a - beyond) * (a - beyond) : 0;
    };
    double share = 0;
    if (a >= m[0] + m[1]) {
        share = (2 * a - m[0] - m[1]) / (2 * m[2]);
    } else if (a < m[0]) {
        share = corner(0) / (6 * m[0] * m[1] * m[2]);
    } else {
        const double clipped = a > m[1] ? (corner(m[1]) + corner(m[2])) / m[0] : 0;
        share = (3 * a * (a - m[0]) + m[0] * m[0] - clipped) / (6 * m[1] * m[2]);
    }
    return level > 0.5 ? 1 - share : share;
}

void add_share(Shares& shares, std::uint32_t label, double share) {
    const auto found = std::ranges::find(shares, label, &Shares::value_type::first);
    (found != shares.end() ? *found : shares.emplace_back(label, 0)).second += share;
}

Shares shares_of(const Layer& layer, std::span<const Content> nodes) {
    Integrator integrator(layer, nodes);
    integrator.add_box(nodes.back(), {}, 1);
    return std::move(integrator.shares);
}

}  // namespace mcsim::geometry

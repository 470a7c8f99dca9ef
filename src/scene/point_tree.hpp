#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "scene/vec3.hpp"

namespace mcsim {

/// Finds the nearest of many points: a k-d tree, with each stretch's root in its middle.
class PointTree {
public:
    explicit PointTree(std::span<const Vec3> points);

    /// Its place among the points; of several that are equally near, the first.
    std::uint32_t nearest(const Vec3& to) const;

private:
    struct Node {
        Vec3 point;
        std::uint32_t place;
        int axis = 0;
        Vec3 low{}, high{};  ///< of its stretch
    };

    static void arrange(std::span<Node> nodes);
    static void search(std::span<const Node> nodes, const Vec3& to, std::pair<double, std::uint32_t>& best);

    std::vector<Node> nodes_;
};

}  // namespace mcsim

#include "scene/point_tree.hpp"

#include <algorithm>

namespace mcsim {

PointTree::PointTree(std::span<const Vec3> points) {
    for (const Vec3& point : points) {
        nodes_.push_back({point, static_cast<std::uint32_t>(nodes_.size())});
    }
    arrange(nodes_);
}

void PointTree::arrange(std::span<Node> nodes) {
    if (nodes.empty()) {
        return;
    }
    Vec3 low = nodes[0].point;
    Vec3 high = low;
    for (const Node& node : nodes) {
        for (int axis = 0; axis < 3; ++axis) {
            low[axis] = std::min(low[axis], node.point[axis]);
            high[axis] = std::max(high[axis], node.point[axis]);
        }
    }
    const Vec3 extent = high - low;
    const auto axis = static_cast<int>(std::ranges::max_element(extent) - extent.begin());
    const auto root = nodes.begin() + std::ssize(nodes) / 2;
    std::ranges::nth_element(nodes, root, {}, [&](const Node& node) { return node.point[axis]; });
    *root = {root->point, root->place, axis, low, high};
    arrange({nodes.begin(), root});
    arrange({root + 1, nodes.end()});
}

void PointTree::search(std::span<const Node> nodes, const Vec3& to, std::pair<double, std::uint32_t>& best) {
    if (nodes.empty()) {
        return;
    }
    const Node& root = nodes[nodes.size() / 2];
    Vec3 gap{};
    for (int axis = 0; axis < 3; ++axis) {
        gap[axis] = std::max({root.low[axis] - to[axis], to[axis] - root.high[axis], 0.0});
    }
    if (dot(gap, gap) > best.first) {
        return;
    }
    best = std::min(best, {dot(root.point - to, root.point - to), root.place});
    const std::array sides{nodes.first(nodes.size() / 2), nodes.subspan(nodes.size() / 2 + 1)};
    const std::size_t nearer = to[root.axis] < root.point[root.axis] ? 0 : 1;
    search(sides[nearer], to, best);
    search(sides[1 - nearer], to, best);
}

std::uint32_t PointTree::nearest(const Vec3& to) const {
    std::pair<double, std::uint32_t> best{INFINITY, 0};
    search(nodes_, to, best);
    return best.second;
}

}  // namespace mcsim

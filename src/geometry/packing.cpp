#include "geometry/packing.hpp"

#include <algorithm>
#include <numeric>

#include "base/errors.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "geometry/shares.hpp"
#include "scene/limits.hpp"

namespace mcsim::geometry {
namespace {

constexpr double beyond_corners = 0.95;  // from a voxel's centre
constexpr double guard = 2 * margin;     // between a tree's surfaces and the planes around them

void copy_floats(const Vec3& from, float* to) {
    std::ranges::transform(from, to, [](double value) { return static_cast<float>(value); });
}

class CutPacker {
public:
    CutPacker(const Layer& layer, Cuts& cuts) : layer_(layer), cuts_(cuts) {}

    /// Gives the label of the voxel's centre.
    std::uint32_t pack(std::size_t voxel, Content root) {
        root_ = root;
        list_nodes();
        const Vec3 slope = layer_.node(root).surface.slope;
        normal_ = norm(slope) > 1e-9 ? unit(slope) : Vec3{0, 0, 1};
        shares_.assign(1, {layer_.label_at(root, {}), 0});
        kernel::Cut cut{};
        copy_floats(normal_, cut.normal);
        if (!pack_planes(cut)) {
            pack_tree(cut);
        } else if (shares_.size() == 1 && is_aligned(layer_.node(root).surface)) {
            return shares_[0].first;
        }
        for (std::size_t part = shares_.size() > 1 ? 1 : 0; part < shares_.size(); ++part) {
            cuts_.parts.push_back({static_cast<std::uint32_t>(voxel), shares_[part].first,
                                   part > 0 ? static_cast<float>(shares_[part].second) : 0});
            cuts_.cuts.push_back(cut);
        }
        return shares_[0].first;
    }

private:
    /// Rising, so children come before their parents.
    void list_nodes() {
        nodes_.assign(1, root_);
        for (std::size_t i = 0; i < nodes_.size(); ++i) {
            for (const Content child : {layer_.node(nodes_[i]).inside, layer_.node(nodes_[i]).outside}) {
                if (is_node(child) && std::ranges::count(nodes_, child) == 0) {
                    nodes_.push_back(child);
                }
            }
        }
        std::ranges::sort(nodes_);
    }

    std::uint32_t leaf(std::uint32_t label) {
        add_share(shares_, label, 0);
        if (shares_.size() > limits::labels_per_voxel) {
            throw InputError(concat("one voxel of layer ", layer_.z, " holds more than ",
                                    limits::labels_per_voxel, " labels; use smaller voxels"));
        }
        const auto part = std::ranges::find(shares_, label, &Shares::value_type::first) - shares_.begin();
        return label | static_cast<std::uint32_t>(part) << CONTENT_PART_SHIFT;
    }

    /// False unless the surfaces come to one or two parallel planes.
    bool pack_planes(kernel::Cut& cut) {
        heights_.assign({-beyond_corners, beyond_corners});
        for (const Content content : nodes_) {
            const Quadric& surface = layer_.node(content).surface;
            if (!surface.is_plane() || norm(cross(surface.slope, normal_)) > 1e-9) {
                return false;
            }
            heights_.push_back(-surface.constant / dot(surface.slope, normal_));
        }
        std::ranges::sort(heights_);
        zones_.clear();  // each label from below, and the height at which it starts
        for (std::size_t i = 1; i < heights_.size(); ++i) {
            const std::uint32_t label =
                layer_.label_at(root_, normal_ * ((heights_[i - 1] + heights_[i]) / 2));
            if (heights_[i] - heights_[i - 1] > face_tolerance &&
                (zones_.empty() || zones_.back().first != label)) {
                zones_.emplace_back(label, heights_[i - 1]);
            }
        }
        if (zones_.size() > 3) {
            return false;
        }
        const double low = zones_.size() > 1 ? zones_[1].second : beyond_corners;
        const double high = zones_.size() > 2 ? zones_[2].second : low;
        const std::array labels{zones_[0].first, zones_[zones_.size() / 2].first, zones_.back().first};
        shares_[0].first = labels[low >= 0 ? 0 : high < 0 ? 2 : 1];
        cut.low = static_cast<float>(low);
        cut.high = static_cast<float>(high);
        cut.below = leaf(labels[0]);
        cut.between = leaf(labels[1]);
        cut.above = leaf(labels[2]);
        const double below = share_below(normal_, low);
        const double not_above = high > low ? share_below(normal_, high) : below;
        add_share(shares_, labels[0], below);
        add_share(shares_, labels[1], not_above - below);
        add_share(shares_, labels[2], 1 - not_above);
        return true;
    }

    /// The heights along the normal between which a surface lies within the voxel.
    std::pair<double, double> heights_of(const Quadric& surface) const {
        const double rate = dot(surface.slope, normal_);
        Quadric rest = surface;
        rest.slope = surface.slope - normal_ * rate;
        const auto [least, most] = rest.range(0.5 + margin);
        if (std::abs(rate) < 1e-6) {
            return {-beyond_corners, beyond_corners};
        }
        return std::minmax({-least / rate, -most / rate});
    }

    void pack_tree(kernel::Cut& cut) {
        const auto first = static_cast<Content>(CONTENT_NODE + cuts_.nodes.size());
        const auto packed = [&](Content content) {
            return is_node(content) ? first + static_cast<Content>(std::ranges::lower_bound(nodes_, content) -
                                                                   nodes_.begin())
                                    : leaf(content);
        };
        double low = beyond_corners;
        double high = -beyond_corners;
        for (const Content content : nodes_) {
            const Node& node = layer_.node(content);
            kernel::CutNode& out = cuts_.nodes.emplace_back();
            copy_floats(node.surface.square, out.square);
            copy_floats(node.surface.axis, out.axis);
            copy_floats(node.surface.slope, out.slope);
            out.level = static_cast<float>(node.surface.constant);
            out.inside = packed(node.inside);
            out.outside = packed(node.outside);
            const auto [from, to] = heights_of(node.surface);
            low = std::min(low, std::max(from - guard, -beyond_corners));
            high = std::max(high, std::min(to + guard, beyond_corners));
        }
        const Vec3 top{std::copysign(0.5 + margin, normal_[0]), std::copysign(0.5 + margin, normal_[1]),
                       std::copysign(0.5 + margin, normal_[2])};
        // An outer zone is known by its corner, and left out if it does not have that.
        cut.low =
            static_cast<float>(low > -dot(top, normal_) ? std::min(low, dot(top, normal_)) : -beyond_corners);
        cut.high =
            static_cast<float>(high < dot(top, normal_) ? std::max(high, cut.low + guard) : beyond_corners);
        cut.below = leaf(layer_.label_at(root_, top * -1));
        cut.between = packed(root_);
        cut.above = leaf(layer_.label_at(root_, top));
        for (const auto& [label, share] : shares_of(layer_, nodes_)) {
            add_share(shares_, label, share);
        }
    }

    const Layer& layer_;
    Cuts& cuts_;
    // Of the voxel at hand
    Content root_ = 0;
    Vec3 normal_{};
    std::vector<Content> nodes_;
    Shares shares_;  ///< by part
    std::vector<double> heights_;
    std::vector<std::pair<std::uint32_t, double>> zones_;
};

}  // namespace

Cuts pack_layer(Layer& layer) {
    Cuts cuts;
    CutPacker packer(layer, cuts);
    for (std::size_t i = 0; i < layer.contents.size(); ++i) {
        if (is_node(layer.contents[i])) {
            layer.contents[i] = packer.pack(layer.z * layer.contents.size() + i, layer.contents[i]);
        }
    }
    return cuts;
}

std::shared_ptr<Cuts> join_layers(const Volume& volume, const std::vector<Cuts>& layers) {
    std::vector<std::size_t> first_parts{0};
    std::vector<std::size_t> first_nodes{0};
    for (const Cuts& layer : layers) {
        first_parts.push_back(first_parts.back() + layer.parts.size());
        first_nodes.push_back(first_nodes.back() + layer.nodes.size());
    }
    if (first_parts.back() == 0) {
        return nullptr;
    }
    if (std::max(first_parts.back(), first_nodes.back()) > limits::cuts) {
        throw InputError(concat("the surfaces have more than ", limits::cuts, " pieces; use larger voxels"));
    }
    auto all = std::make_shared<Cuts>();
    all->parts.resize(first_parts.back());
    all->cuts.resize(first_parts.back());
    all->nodes.resize(first_nodes.back());
    all->row_starts.resize(std::size_t{volume.size[1]} * volume.size[2] + 1);
    parallel_for(layers.size(), 1, [&](std::size_t z, std::size_t /*end*/) {
        const auto move = [&](std::uint32_t& content) { content += is_node(content) ? first_nodes[z] : 0; };
        for (std::size_t i = 0; i < layers[z].parts.size(); ++i) {
            all->parts[first_parts[z] + i] = layers[z].parts[i];
            move((all->cuts[first_parts[z] + i] = layers[z].cuts[i]).between);
            ++all->row_starts[layers[z].parts[i].voxel / volume.size[0] + 1];
        }
        for (std::size_t i = 0; i < layers[z].nodes.size(); ++i) {
            kernel::CutNode& node = all->nodes[first_nodes[z] + i] = layers[z].nodes[i];
            move(node.inside);
            move(node.outside);
        }
    });
    std::partial_sum(all->row_starts.begin(), all->row_starts.end(), all->row_starts.begin());
    return all;
}

}  // namespace mcsim::geometry

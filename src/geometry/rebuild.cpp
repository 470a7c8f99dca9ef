#include "geometry/rebuild.hpp"

#include <algorithm>

#include "geometry/shares.hpp"
#include "geometry/surface_fit.hpp"

namespace mcsim::geometry {
namespace {

constexpr double least_loss = 1e-4;        // of a voxel: less leaves it whole
constexpr double least_far_loss = 0.01;    // the same for the far side of a thin layer
constexpr double centre_clearance = 0.01;  // voxels
constexpr float widest_gap = 0.3F;

/// A patch that passes near a voxel, by one of its faces.
struct Sighting {
    const PatchFit* fit;
    std::uint32_t other;  ///< the label across that face
    double weight;
};

/// The mean of the patches of one sheet, as seen from a voxel's centre.
struct Side {
    std::uint32_t other = 0;
    Vec3 normal{};  ///< towards the other label
    double height = 0;
    double weight = 0;
    double loss = 0;  ///< the share of the voxel that lies beyond
};

/// For each voxel of a layer, the patches whose faces it has or touches along an edge.
class Sightings {
public:
    Sightings(const FaceSheets& sheets, const SurfaceFits& fits, std::size_t z)
        : sheets_(sheets),
          z_(static_cast<std::int32_t>(z)),
          last_(std::size_t{sheets.size[0]} * sheets.size[1]) {
        for (std::size_t layer = std::max<std::size_t>(z, 1) - 1;
             layer < std::min<std::size_t>(z + 2, sheets.size[2]); ++layer) {
            for (const VoxelFace& face : sheets.in_layer(layer)) {
                add_face(face, fits.of(face, &face - sheets.faces.data()));
            }
        }
    }

    template <class Visit>
    void for_voxel(std::size_t in_layer, const Visit& visit) const {
        for (std::uint32_t link = last_[in_layer]; link != 0; link = links_[link - 1].earlier) {
            visit(links_[link - 1].sighting);
        }
    }

private:
    struct Link {
        Sighting sighting;
        std::uint32_t earlier;  ///< from 1; 0 ends the voxel's list
    };

    void add_face(const VoxelFace& face, const PatchFit& fit) {
        for (const int side : {0, 1}) {
            const Voxel own = moved(face.lower(), face.axis, side);
            if (std::abs(own[2] - z_) > (face.axis == 2 ? 0 : 1)) {
                continue;
            }
            const std::uint32_t label = sheets_.label(own);
            const std::uint32_t other = sheets_.label(moved(face.lower(), face.axis, 1 - side));
            add(own, label, {&fit, other, 2});
            for (const int axis : {(face.axis + 1) % 3, (face.axis + 2) % 3}) {
                add(moved(own, axis, -1), label, {&fit, other, 1});
                add(moved(own, axis, 1), label, {&fit, other, 1});
            }
        }
    }

    void add(const Voxel& voxel, std::uint32_t label, const Sighting& sighting) {
        if (voxel[2] != z_ || !sighting.fit->fits || !sheets_.holds(voxel) ||
            (sighting.other == 0 ? sheets_.label(voxel) == 0 : sheets_.label(voxel) != label)) {
            return;
        }
        std::uint32_t& last = last_[voxel[0] + std::size_t{sheets_.size[0]} * voxel[1]];
        for (std::uint32_t link = last; link != 0; link = links_[link - 1].earlier) {
            if (Sighting& known = links_[link - 1].sighting;
                known.fit == sighting.fit && known.other == sighting.other) {
                known.weight += sighting.weight;
                return;
            }
        }
        links_.push_back({sighting, last});
        last = links_.size();
    }

    const FaceSheets& sheets_;
    std::int32_t z_;
    std::vector<std::uint32_t> last_;
    std::vector<Link> links_;
};

void add_sighting(std::vector<Side>& sides, const Sighting& sighting, std::uint32_t label,
                  const Vec3& centre) {
    const auto [level, gradient] = sighting.fit->at(centre);
    const double scale = (sighting.other < label ? 1 : -1) / std::max(norm(gradient), 0.3);
    const auto is_same = [&, &normal = gradient](const Side& side) {
        // Seen from outside, all tissue is one sheet.
        return (side.other == sighting.other || label == 0) &&
               dot(side.normal, normal) * scale > 0.3 * side.weight;
    };
    const auto found = std::ranges::find_if(sides, is_same);
    Side& side = found != sides.end() ? *found : sides.emplace_back();
    side.other = sighting.weight > side.weight / 2 ? sighting.other : side.other;
    side.normal = side.normal + gradient * (scale * sighting.weight);
    side.height -= level * scale * sighting.weight;
    side.weight += sighting.weight;
}

/// The height along `normal` beyond which that share of the voxel lies.
double height_for(const Vec3& normal, double loss) {
    double height = 0.45;
    for (int halving = 2; halving < 14; ++halving) {
        height += (1 - share_below(normal, height) > loss ? 0.9 : -0.9) / (1 << halving);
    }
    return std::max(height, centre_clearance);
}

/// The side that takes most is a plane, but the surface of the tissue comes first. A thin layer adds another.
Content divided_by(Layer& layer, std::uint32_t label, std::vector<Side>& sides) {
    for (Side& side : sides) {
        side.normal = unit(side.normal);
        side.height = std::max(side.height / side.weight, centre_clearance);
        side.loss = 1 - share_below(side.normal, side.height);
    }
    std::erase_if(sides, [](const Side& side) { return !(side.loss > least_loss); });
    if (sides.empty()) {
        return label;
    }
    const Side& near = *std::ranges::max_element(
        sides, {}, [](const Side& side) { return side.loss + (side.other == 0 ? 1 : 0); });
    // What a parallel plane would add: from the opposite side, or between the centre and the first plane.
    const auto gain = [&](const Side& side) {
        const double facing = dot(side.normal, near.normal);
        return facing < -0.5                              ? side.loss
               : facing > 0.5 && side.other != near.other ? side.loss - near.loss
                                                          : 0;
    };
    const Side& second = *std::ranges::max_element(sides, {}, gain);
    Content content = label;
    if (gain(second) > least_far_loss) {
        const Vec3 normal = near.normal * (dot(second.normal, near.normal) < 0 ? -1 : 1);
        content = layer.divided(Quadric::plane(normal, height_for(normal, second.loss)), label, second.other);
    }
    return layer.divided(Quadric::plane(near.normal, near.height), content, near.other);
}

struct Rebuilder {
    Rebuilder(const std::array<std::uint32_t, 3>& size, std::span<const std::uint32_t> labels)
        : sheets(size, labels), fits(sheets) {}

    void divide(Layer& layer) const {
        const Sightings sightings(sheets, fits, layer.z);
        std::vector<Side> sides;
        for (std::size_t y = 0, i = 0; y < sheets.size[1]; ++y) {
            for (std::size_t x = 0; x < sheets.size[0]; ++x, ++i) {
                sides.clear();
                sightings.for_voxel(i, [&](const Sighting& sighting) {
                    add_sighting(sides, sighting, layer.contents[i],
                                 to_vec3(std::array{x, y, layer.z}) + Vec3{0.5, 0.5, 0.5});
                });
                if (!sides.empty()) {
                    layer.contents[i] = divided_by(layer, layer.contents[i], sides);
                }
            }
        }
    }

    FaceSheets sheets;
    SurfaceFits fits;
};

}  // namespace

Ground rebuilt_surfaces(const std::array<std::uint32_t, 3>& size, std::span<const std::uint32_t> labels) {
    return {
        [rebuilder = std::make_shared<Rebuilder>(size, labels)](Layer& layer) { rebuilder->divide(layer); },
        widest_gap};
}

}  // namespace mcsim::geometry

// On cubic voxels with voxel surfaces the rules are MCX's, voxel for voxel, and so is the single precision.
// Otherwise each shape is an exact solid (solids.hpp).

#include "input/volume/shapes.hpp"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "geometry/rebuild.hpp"
#include "input/volume/solids.hpp"
#include "input/volume/voxel_formats.hpp"
#include "scene/limits.hpp"

namespace mcsim {
namespace {

constexpr std::size_t most_shapes = 1'000'000;
/// Each takes a pass over the volume. The scene's validation finds any further ones.
constexpr std::size_t most_reported_labels = 8;

using Point = std::array<float, 3>;

Point minus(const Point& a, const Point& b) {
    return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}

float inner(const Point& a, const Point& b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

float read_length(const Node& node) {
    return static_cast<float>(read_coordinate(node));
}

template <std::size_t Count>
std::array<float, Count> read_lengths(const Node& node) {
    std::array<float, Count> values{};
    if (node.has_length(Count, Count)) {
        for (std::size_t i = 0; i < Count; ++i) {
            values[i] = read_length(node.at(i));
        }
    }
    return values;
}

Point read_point(const Node& shape, std::string_view key) {
    return read_lengths<3>(shape.required(key, "[10, 10, 10]"));
}

float read_radius(const Node& shape) {
    const float radius = read_length(shape.required("R", "10"));
    if (radius < 0) {
        shape["R"].mismatch("0 or more");
    }
    return radius;
}

/// The voxels with begin <= index < end on each axis. The limits may lie beyond the grid.
struct Region {
    Vec3 begin{0, 0, 0};
    Vec3 end{INFINITY, INFINITY, INFINITY};
};

/// Every voxel whose centre may be within `margin` of the box that has corners `a` and `b`.
Region around(const Point& a, const Point& b, double margin) {
    Region region;
    for (int axis = 0; axis < 3; ++axis) {
        region.begin[axis] = std::min(a[axis], b[axis]) - margin - 2;
        region.end[axis] = std::max(a[axis], b[axis]) + margin + 2;
    }
    return region;
}

class Painter {
public:
    Painter(const Node& domain, const Scene& scene, const Surroundings& surroundings, Volume& volume)
        : domain_(domain),
          scene_(scene),
          surroundings_(surroundings),
          volume_(volume),
          is_smooth_(scene.surfaces == Surfaces::smooth),
          is_over_labels_(!volume.labels.empty()),
          units_(scene, 0) {}

    void paint_list(const Node& list, float origin) {
        origin_ = {origin, origin, origin};
        units_ = OptodeUnits(scene_, 0);
        for (const Node& entry : list.items(most_shapes)) {
            if (!entry.is_object()) {
                entry.mismatch(R"(an object such as {"Sphere": {"Tag": 2, "O": [30, 30, 30], "R": 10}})");
            }
            units_ = units_.within(entry);
            is_mcx_list_ = is_mcx_list_ && !entry["Unit"];
            for (const std::string& name : entry.keys()) {
                if (entry[name] && name != "Name" && name != "Unit") {
                    paint(name, entry[name]);
                }
            }
        }
        start_background(list);
    }

    /// True if MCX would paint the same.
    bool finish() {
        if (!is_smooth_) {
            paint_waiting({});
        } else if (!volume_.labels.empty()) {
            auto recipe = std::make_shared<Recipe>(
                Recipe{is_over_labels_ ? volume_.labels : std::vector<std::uint32_t>(), recipe_.dump()});
            domain_["Surfaces"].attempt([&] {
                paint_waiting(is_over_labels_ ? geometry::rebuilt_surfaces(volume_.size, recipe->labels)
                                              : geometry::Ground());
            });
            volume_.recipe = std::move(recipe);
        }
        for (const Painted& shape : painted_) {
            if (!shape.touched && !volume_.labels.empty()) {
                shape.node.warn(
                    concat("covers no voxel; check its position and size, which are in ",
                           shape.in_voxels ? "voxels" : "mm",
                           is_smooth_ || shape.in_voxels ? "" : ". Thin shapes need --surfaces smooth"));
            }
        }
        report_missing_media();
        return is_mcx_list_ && !is_smooth_;
    }

private:
    struct Painted {
        Node node;
        bool in_voxels;
        bool touched = false;
    };

    void paint(const std::string& name, const Node& shape) {
        if (name != "Origin" && !name.ends_with("Layers") && !shape.is_object()) {
            shape.mismatch("an object");
        } else if (name == "Origin") {
            origin_ = read_lengths<3>(shape);
        } else if (name == "Grid") {
            volume_.labels.clear();
            paint_waiting({});
            start_grid(read_grid_size(shape.required("Size", "[60, 60, 60]")), read_tag(shape["Tag"]));
        } else {
            const std::size_t errors = shape.problems().error_count();
            start_background(shape);
            const OptodeUnits units =
                (name == "Mesh" ? OptodeUnits(scene_, 0, Unit::mm) : units_).within(shape);
            painted_.push_back({shape, units.in_voxels() || name == "Subgrid"});
            is_mcx_list_ = is_mcx_list_ && !shape["Unit"];
            Json stored = is_smooth_ ? shape.json() : Json();
            paint_shape(name, shape, {scene_.grid, units, to_vec3(origin_)}, stored);
            painted_.back().touched = painted_.back().touched || shape.problems().error_count() > errors;
            add_to_recipe(name, std::move(stored));
        }
    }

    /// The recipe names an origin or a unit only where it changes, so that it is its own recipe.
    void add_to_recipe(const std::string& name, Json shape) {
        if (!is_smooth_) {
            return;
        }
        if (std::exchange(recipe_origin_, origin_) != origin_) {
            recipe_.push_back({{"Origin", origin_}});
        }
        if (std::exchange(recipe_unit_, units_.unit_in_force()) != units_.unit_in_force()) {
            recipe_.push_back({{"Unit", unit_names[static_cast<int>(recipe_unit_)]}});
        }
        recipe_.emplace_back()[name] = std::move(shape);
    }

    void start_grid(const GridSize& size, std::uint32_t tag) {
        volume_ = {size};
        volume_.labels.assign(volume_.voxels(), tag);
        is_over_labels_ = false;
        recipe_ = Json::array({{{"Grid", {{"Tag", tag}, {"Size", size}}}}});
        recipe_origin_ = {};
        recipe_unit_ = Unit::voxel;
    }

    void start_background(const Node& shape) {
        if (volume_.labels.empty() && volume_.voxels() > 0) {
            shape.warn("no Grid comes first, so the background is label 1, as in MCX-CL (MCX has 0)");
            start_grid(GridSize(volume_.size), 1);
        }
    }

    /// A label without a medium is a slip only if some voxel still has it in the end.
    void report_missing_media() const {
        for (const auto& [label, tag] : without_medium_) {
            const std::string cause = concat("label ", label, " has no medium: Domain.Media has rows 0 to ",
                                             scene_.media.size() - 1, ", and row 0 is the outside");
            if (volume_.has_label(label)) {
                tag.error(cause + "; add a row");
            } else {
                tag.warn(cause + "; no voxel is left with that label");
            }
        }
    }

    /// Solids wait, so that each layer of voxels is gone through once for them all.
    void add_solid(geometry::Solid solid) {
        is_mcx_list_ = false;
        if (!solid.sides.empty() || !solid.mesh.empty()) {
            waiting_.push_back(std::move(solid));
            waiting_shapes_.push_back(painted_.size() - 1);
        }
    }

    void paint_waiting(const geometry::Ground& ground) {
        std::vector<char> touched(waiting_.size(), 1);
        if (!volume_.labels.empty() && (!waiting_.empty() || ground.divide) && scene_.grid.spacing_mm > 0) {
            touched = geometry::carve(volume_, scene_.grid, waiting_, is_smooth_, ground);
        }
        for (std::size_t i = 0; i < touched.size(); ++i) {
            painted_[waiting_shapes_[i]].touched = painted_[waiting_shapes_[i]].touched || touched[i] != 0;
        }
        waiting_.clear();
        waiting_shapes_.clear();
    }

    void paint_shape(const std::string& name, const Node& shape, const SolidReader& exact, Json& stored) {
        const bool is_exact = is_smooth_ || scene_.grid.is_uneven() || !exact.units.in_voxels();
        const auto solid = name == "Sphere"       ? &SolidReader::sphere
                           : name == "Box"        ? &SolidReader::box
                           : name == "Cylinder"   ? &SolidReader::cylinder
                           : name == "UpperSpace" ? &SolidReader::upper_space
                                                  : nullptr;
        if (name == "Mesh") {
            const std::uint32_t tag = read_tag(shape["Tag"]);
            for (auto& body : geometry::bodies_of(exact.mesh(shape, surroundings_, stored))) {
                add_solid({tag, {}, std::move(body)});
            }
        } else if (is_exact && solid != nullptr) {
            add_solid({read_tag(shape["Tag"]), (exact.*solid)(shape)});
        } else if (name == "Sphere") {
            sphere(shape);
        } else if (name == "Box") {
            box(shape);
        } else if (name == "Subgrid") {
            subgrid(shape);
        } else if (name == "Cylinder") {
            cylinder(shape);
        } else if (name == "UpperSpace") {
            upper_space(shape);
        } else if (name.ends_with("Layers")) {
            layers(shape, name[0] - 'X', exact);
        } else {
            slabs(shape, name[0] - 'X', exact);
        }
    }

    std::uint32_t read_tag(const Node& node) {
        const auto tag = static_cast<std::uint32_t>(node.integer(0, 0, limits::media - 1));
        if (tag >= scene_.media.size() && !scene_.media.empty() &&
            without_medium_.size() < most_reported_labels) {
            without_medium_.try_emplace(tag, node);
        }
        return tag;
    }

    /// Tags the voxels of `region` whose centres are `inside`.
    template <class Inside>
    void fill(const Region& region, std::uint32_t tag, const Inside& inside) {
        paint_waiting({});
        bool touched = false;
        std::array<std::size_t, 3> begin{};
        std::array<std::size_t, 3> end{};
        for (int axis = 0; axis < 3 && !volume_.labels.empty(); ++axis) {
            const double extent = volume_.size[axis];
            begin[axis] = static_cast<std::size_t>(std::clamp(region.begin[axis], 0.0, extent));
            end[axis] = static_cast<std::size_t>(std::clamp(region.end[axis], 0.0, extent));
        }
        const auto centre = [](std::size_t index) { return static_cast<float>(index) + 0.5F; };
        for (std::size_t z = begin[2]; z < end[2]; ++z) {
            for (std::size_t y = begin[1]; y < end[1]; ++y) {
                std::uint32_t* row = &volume_.labels[volume_.index(0, y, z)];
                for (std::size_t x = begin[0]; x < end[0]; ++x) {
                    if (inside(Point{centre(x), centre(y), centre(z)})) {
                        row[x] = tag;
                        touched = true;
                    }
                }
            }
        }
        painted_.back().touched = painted_.back().touched || touched;
    }

    void fill(const Region& region, std::uint32_t tag) {
        if (is_smooth_) {
            add_solid({tag, voxel_box(scene_.grid, region.begin, region.end)});
        } else {
            fill(region, tag, [](const Point& /*centre*/) { return true; });
        }
    }

    /// Limits that come out reversed are swapped.
    void fill_slab(int axis, double begin, double end, std::uint32_t tag) {
        Region region;
        region.begin[axis] = std::min(begin, end);
        region.end[axis] = std::max(begin, end);
        fill(region, tag);
    }

    /// Unlike the other solids, it ignores the shape origin.
    void sphere(const Node& shape) {
        const Point centre = read_point(shape, "O");
        const float radius = read_radius(shape);
        fill(around(centre, centre, radius), read_tag(shape["Tag"]), [&](const Point& point) {
            const Point offset = minus(point, centre);
            return inner(offset, offset) <= radius * radius;
        });
    }

    void box(const Node& shape) {
        const Point low = minus(read_point(shape, "O"), origin_);
        const Point size = read_point(shape, "Size");
        const Point high{low[0] + size[0], low[1] + size[1], low[2] + size[2]};
        fill(around(low, high, 0), read_tag(shape["Tag"]), [&](const Point& point) {
            const auto within = [&](int axis) {
                return point[axis] >= low[axis] && point[axis] <= high[axis];
            };
            return within(0) && within(1) && within(2);
        });
    }

    /// Size + 1 voxels on each axis.
    void subgrid(const Node& shape) {
        const Point corner = read_point(shape, "O");
        const Point size = read_point(shape, "Size");
        Region region;
        for (int axis = 0; axis < 3; ++axis) {
            region.begin[axis] = std::trunc(corner[axis] - 1 - origin_[axis]);
            region.end[axis] = region.begin[axis] + std::trunc(size[axis]) + 1;
        }
        fill(region, read_tag(shape["Tag"]));
    }

    void cylinder(const Node& shape) {
        const Point first = read_point(shape, "C0");
        const Point second = read_point(shape, "C1");
        const float radius = read_radius(shape);
        const Point span = minus(second, first);
        const float length = std::sqrt(inner(span, span));
        if (length == 0) {
            shape.error("has no length; C0 and C1 must differ");
            return;
        }
        const Point base = minus(first, origin_);
        const Point axis{span[0] / length, span[1] / length, span[2] / length};
        // Rounding lets the test pass for points up to about a thousandth of the length beyond the radius.
        const Region region = around(base, minus(second, origin_), radius + 1e-3 * length);
        fill(region, read_tag(shape["Tag"]), [&](const Point& point) {
            const Point offset = minus(point, base);
            const float along = inner(offset, axis);
            return along >= 0 && along <= length && inner(offset, offset) - along * along <= radius * radius;
        });
    }

    void upper_space(const Node& shape) {
        const auto plane = read_lengths<4>(shape.required("Coef", "[1, 0, 0, 30]"));
        const Point normal{plane[0], plane[1], plane[2]};
        fill({}, read_tag(shape["Tag"]), [&](const Point& point) { return inner(normal, point) > plane[3]; });
    }

    /// [first, last, tag]: in voxels, indices from 1 that are both included.
    void layers(const Node& shape, int axis, const SolidReader& exact) {
        for (const Node& layer : shape.rows(most_shapes)) {
            if (layer.has_length(3, 3) && exact.units.in_voxels()) {
                const auto [first, last] = read_limits(layer);
                fill_slab(axis, std::max(std::trunc(first), 1.0F) - 1, std::trunc(last),
                          read_tag(layer.at(2)));
            } else if (layer.size() == 3) {
                add_solid({read_tag(layer.at(2)), exact.slab(axis, layer)});
            }
        }
    }

    void slabs(const Node& shape, int axis, const SolidReader& exact) {
        const std::uint32_t tag = read_tag(shape["Tag"]);
        for (const Node& slab : shape.required("Bound", "[[5, 15]]").rows(most_shapes)) {
            if (slab.has_length(2, 2) && exact.units.in_voxels()) {
                const auto [first, last] = read_limits(slab);
                fill_slab(axis, std::trunc(std::max(first - 0.5F, 0.0F)), std::trunc(last), tag);
            } else if (slab.size() == 2) {
                add_solid({tag, exact.slab(axis, slab)});
            }
        }
    }

    static std::pair<float, float> read_limits(const Node& pair) {
        return {read_length(pair.at(0)), read_length(pair.at(1))};
    }

    const Node& domain_;
    const Scene& scene_;
    const Surroundings& surroundings_;
    Volume& volume_;
    bool is_smooth_, is_over_labels_;
    bool is_mcx_list_ = true;
    Point origin_{};
    OptodeUnits units_;
    std::vector<Painted> painted_;
    std::vector<geometry::Solid> waiting_;
    std::vector<std::size_t> waiting_shapes_;       ///< of each, in `painted_`
    std::map<std::uint32_t, Node> without_medium_;  ///< the first Tag that names each such label
    Json recipe_ = Json::array();
    Point recipe_origin_{};
    Unit recipe_unit_ = Unit::voxel;
};

}  // namespace

bool paint_shapes(const Node& domain, std::span<const Node> lists, float origin, const Scene& scene,
                  const Surroundings& surroundings, Volume& volume) {
    Painter painter(domain, scene, surroundings, volume);
    for (const Node& list : lists) {
        painter.paint_list(list, origin);
    }
    return painter.finish();
}

}  // namespace mcsim

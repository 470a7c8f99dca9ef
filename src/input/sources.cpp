#include <algorithm>

#include "base/text.hpp"
#include "input/json/placeholders.hpp"
#include "input/optodes.hpp"
#include "scene/limits.hpp"

namespace mcsim {
namespace {

Vec4 read_parameters(const Node& node) {
    Vec4 values{};
    if (!node.is_list() || node.has_length(0, 4)) {
        std::ranges::copy(node.numbers(), values.begin());
    }
    return values;
}

void convert_edge(const OptodeUnits& units, Vec4& parameters) {
    std::ranges::copy(units.vector(xyz(parameters)), parameters.begin());
}

/// Converts those parameters that are lengths. A pattern3d's are counts of voxels.
void convert_parameters(SourceType type, const OptodeUnits& units, Source& source) {
    Vec4& first = source.param1;
    if (type <= SourceType::ring) {
        source.param2[2] = source.param2[3] = 0;  // MCX's dumps leak internal values here
        for (int i = 0; type >= SourceType::gaussian && i < (type == SourceType::hyperboloid ? 3 : 2); ++i) {
            first[i] = units.length(first[i]);
        }
    } else if (type == SourceType::fourierx || type == SourceType::fourierx2d) {
        convert_edge(units, first);
        first[3] = units.length(units.mirrors() ? -first[3] : first[3]);
    } else if (type != SourceType::pattern3d) {
        convert_edge(units, first);
        if (type < SourceType::line) {
            convert_edge(units, source.param2);
        }
    }
}

/// The value of a key for each source, by MCX's rule: a flat list is for the first source alone.
class PerSource {
public:
    PerSource(const Node& node, std::size_t count) : node_(node) {
        if (node.is_table() && node.size() != count) {
            node.mismatch(concat("a list with a row for each of the ", count, " sources in Pos"));
        } else if (node && !node.is_table() && count > 1) {
            node.warn(
                "is for the first source only, and the others get zeros, as in MCX; give a row for each");
        }
    }

    Node operator[](std::size_t index) const {
        return node_.is_table() || index > 0 ? node_.at(node_.is_table() ? index : SIZE_MAX) : node_;
    }

private:
    Node node_;
};

/// One value for all sources, or a list with one for each.
Node shared_or_own(const Node& node, std::size_t index, std::size_t count) {
    if (node.is_list() && node.size() != count && index == 0) {
        node.mismatch(concat("one value, or a list with one for each of the ", count, " sources"));
    }
    return node.is_list() ? node.at(index) : node;
}

void read_place(const Node& position, const Node& direction, const OptodeUnits& units, bool by_table,
                Source& source) {
    const auto first_three = [](const Node& list) {
        return Vec3{list.at(0).number(), list.at(1).number(), list.at(2).number()};
    };
    if (position.has_length(3, 4)) {
        source.position = units.position(first_three(position));
        source.weight = position.at(3).number(1);
    }
    source.direction = {};
    if (direction.has_length(3, 4)) {
        source.direction = units.direction(first_three(direction));
        const double focus = direction.at(3).any_number();
        // With an angle table the number is a mode, not a length.
        source.focal_length = focus == INFINITY ? 0 : by_table ? focus : units.length(focus);
    }
}

void snap_source(const Node& snap, SourceType type, const Scene& scene, Source& source) {
    if (const auto surface = snapped(snap, source.position, scene)) {
        if (type > SourceType::ring) {
            snap.error("needs a source that is centred on Pos, such as pencil, cone, gaussian or disk");
        }
        // Just outside, so that DoSpecular acts on every face alike.
        const double gap = 1e-3 * scene.grid.longest_edge();
        source.position = surface->position - surface->inward * gap;
        source.direction = surface->inward;
    }
}

std::vector<Source> read_sources(const Node& node, const Light& light, const OptodeUnits& units,
                                 const Scene& scene) {
    const std::vector<Node> positions = node.required("Pos", "[30, 30, 0]").rows(limits::sources);
    const std::size_t count = std::max<std::size_t>(positions.size(), 1);
    const PerSource directions(node["Snap"] ? node["Dir"] : node.required("Dir", "[0, 0, 1]"), count);
    const PerSource first(node["Param1"], count);
    const PerSource second(node["Param2"], count);
    std::vector<Source> sources(positions.size());
    for (std::size_t i = 0; i < sources.size(); ++i) {
        Source& source = sources[i];
        read_place(positions[i], directions[i], units, !light.angle_table.empty(), source);
        source.weight = i == 0 ? node["Weight"].number(source.weight) : source.weight;
        source.weight = source.weight == 0 ? 1 : source.weight;
        source.param1 = read_parameters(first[i]);
        source.param2 = read_parameters(second[i]);
        convert_parameters(light.type, units, source);
        source.numerical_aperture = shared_or_own(node["NA"], i, count).number();
        source.name = shared_or_own(node["Name"], i, count).text();
        snap_source(shared_or_own(node["Snap"], i, count), light.type, scene, source);
    }
    return sources;
}

}  // namespace

Light read_light(const Node& source, const OptodeUnits& units, const Scene& scene,
                 const Surroundings& surroundings) {
    const std::size_t errors = source.problems().error_count();
    Light light = scene.light;  // it has the plain options
    light.type = static_cast<SourceType>(source["Type"].choice(source_type_names, 0));
    const bool type_known = source.problems().error_count() == errors;
    light.angle_table = source["AngleInverseCDF"].numbers();
    light.sources = read_sources(source, light, units.within(source), scene);
    if (light.type == SourceType::pattern3d && scene.grid.is_uneven()) {
        source["Type"].error("pattern3d has a cell for each cubic voxel, and these voxels are not cubes");
    } else if (type_known) {
        narrow_to_pencil(source, light);
        read_pattern(source, surroundings, light);
    }
    if (source.problems().error_count() > errors) {
        light.sources.clear();
    }
    // MCX writes "Frequency": 0 for none.
    if (source["Frequency"].is_list() || source["Frequency"].number() != 0) {
        light.frequencies = source["Frequency"].numbers();
    }
    if (source["WaveLength"].is_list()) {
        source["WaveLength"].error("is MCX's key for polarised light; list a sweep in Domain.Wavelengths");
    } else if (source["WaveLength"] && source["WaveLength"].json().is_number()) {
        light.wavelength_nm = source["WaveLength"].number();
    }
    return light;
}

}  // namespace mcsim

#include <algorithm>
#include <numbers>

#include "base/text.hpp"
#include "input/json/placeholders.hpp"
#include "input/optodes.hpp"
#include "input/volume/voxel_values.hpp"
#include "scene/glow.hpp"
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
    } else if (type == SourceType::diffuser) {
        convert_edge(units, first);
        source.param2[0] = units.length(source.param2[0]);
    } else if (type != SourceType::pattern3d) {
        convert_edge(units, first);
        if (type < SourceType::line) {
            convert_edge(units, source.param2);
        }
    }
}

/// A sector's angles are about the beam in the frame's axes, and become those in the grid's.
void turn_sector(const OptodeUnits& units, Source& source) {
    double& first = source.param1[2];
    double& last = source.param1[3];
    if (first <= 0 && last <= 0) {
        return;  // a whole turn
    }
    const auto [given_across, given_up] = beam_frame(units.given_direction(source.direction));
    const auto [across, up] = beam_frame(source.direction);
    const Vec3 zero = units.direction(given_across);
    const double sense = dot(cross(zero, units.direction(given_up)), cross(across, up)) < 0 ? -1 : 1;
    const double width = std::abs(last - first);
    constexpr double turn = 2 * std::numbers::pi;
    const double start = std::atan2(dot(zero, up), dot(zero, across)) + std::min(sense * first, sense * last);
    first = start - turn * std::floor(start / turn);
    last = first + width;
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
        if (!is_centred(type)) {
            snap.error("needs a source that is centred on Pos, such as pencil, cone, gaussian or disk");
        }
        source.position = surface->position - surface->inward * contact_gap(scene.grid);
        source.direction = surface->inward;
    }
}

/// A list of one is that value.
Node unwrapped(const Node& node) {
    return node.size() == 1 ? node.at(0) : node;
}

/// One for all sources, or one for each.
std::vector<SourceType> read_types(const Node& node) {
    std::vector<SourceType> types;
    for (const Node& name : node.is_list() ? node.items(limits::sources) : std::vector{node}) {
        types.push_back(static_cast<SourceType>(name.choice(source_type_names, 0)));
    }
    return types.empty() ? std::vector{SourceType::pencil} : types;
}

SourceType leading_type(const Node& node, const std::vector<SourceType>& types) {
    const auto has = [&](SourceType type) { return std::ranges::count(types, type) > 0; };
    if (has(SourceType::pattern) && has(SourceType::pattern3d)) {
        node.error("cannot have both pattern and pattern3d, since there is one Pattern");
    }
    return has(SourceType::pattern)     ? SourceType::pattern
           : has(SourceType::pattern3d) ? SourceType::pattern3d
                                        : types[0];
}

/// It has no direction, but the one across it gives its profile of doses.
void place_diffuser(const Node& end, const OptodeUnits& units, Source& source) {
    if (end.has_length(3, 3)) {
        std::ranges::copy(units.position(end.vec3()) - source.position, source.param1.begin());
    }
    const Vec3 line = unit(xyz(source.param1));
    const Vec3 guide = std::abs(line[2]) < 0.9 ? Vec3{0, 0, 1} : Vec3{1, 0, 0};
    source.direction = norm(source.direction) > 0 ? source.direction : unit(guide - line * dot(guide, line));
}

/// Its position is the centre of its light.
void place_glow(const Node& node, const Node& label, const Scene& scene, const Light& light, Source& source) {
    source.label = label.integer(0, 0, limits::media);
    source.direction = {0, 0, 1};
    if (!label && !node["Brightness"]) {
        node.error(R"(type glow needs the "Label" of the tissue that glows, or a volume of "Brightness")");
    } else if (scene.volume) {
        const GlowingVoxels glow(*scene.volume, scene.grid, light.brightness, source.label);
        source.position = glow.centre;
        if (glow.voxels.empty()) {
            (label ? label : node["Brightness"])
                .error(concat("no tissue ", source.label > 0 ? concat("of label ", source.label, " ") : "",
                              "glows"));
        }
    }
}

std::vector<Source> read_sources(const Node& node, const std::vector<SourceType>& types, const Light& light,
                                 const OptodeUnits& units, const Scene& scene) {
    const bool all_glow = std::ranges::count(types, SourceType::glow) == std::ssize(types);
    const bool needs_direction = !std::ranges::all_of(types, is_undirected) && !node["Snap"];
    const std::vector<Node> positions =
        (all_glow ? node["Pos"] : node.required("Pos", "[30, 30, 0]")).rows(limits::sources);
    const std::size_t glowing =
        all_glow && positions.empty()
            ? std::min<std::size_t>(std::max(types.size(), node["Label"].size()), limits::sources)
            : 0;
    const std::size_t count = std::max({positions.size(), glowing, std::size_t{1}});
    const PerSource directions(needs_direction ? node.required("Dir", "[0, 0, 1]") : node["Dir"], count);
    const PerSource first(node["Param1"], count);
    const PerSource second(node["Param2"], count);
    const PerSource ends(node["End"], count);
    shared_or_own(unwrapped(node["Type"]), 0, count);
    std::vector<Source> sources(positions.size() + glowing);
    for (std::size_t i = 0; i < sources.size(); ++i) {
        Source& source = sources[i];
        const SourceType type = types[i % types.size()];
        source.type = type != light.type ? std::optional(type) : std::nullopt;
        read_place(glowing > 0 ? node["Pos"] : positions[i], directions[i], units, !light.angle_table.empty(),
                   source);
        source.weight = i == 0 ? node["Weight"].number(source.weight) : source.weight;
        source.weight = source.weight == 0 ? 1 : source.weight;
        source.param1 = read_parameters(first[i]);
        source.param2 = read_parameters(second[i]);
        convert_parameters(type, units, source);
        source.numerical_aperture = shared_or_own(node["NA"], i, count).number();
        source.name = shared_or_own(node["Name"], i, count).text();
        snap_source(shared_or_own(node["Snap"], i, count), type, scene, source);
        const Node label = shared_or_own(unwrapped(node["Label"]), i, count);
        if (type == SourceType::diffuser) {
            place_diffuser(ends[i], units, source);
        } else if (type == SourceType::glow) {
            place_glow(node, label, scene, light, source);
        } else if ((type == SourceType::disk || type == SourceType::ring) && units.turns()) {
            turn_sector(units, source);
        } else if (type == SourceType::pattern3d && units.turns()) {
            node["Type"].warn(
                "the cells of pattern3d run from Pos along the grid's own axes, and this volume's "
                "frame has others");
        }
    }
    return sources;
}

/// Power or PulseEnergy: one number for all the light, or a list with each source's own. Gives their sum.
double read_strength(const Node& given, std::vector<Source>& sources) {
    const Node node = unwrapped(given);
    double sum = node.is_list() ? 0 : node.number();
    for (std::size_t i = 0; node.is_list() && i < sources.size(); ++i) {
        const Node own = shared_or_own(node, i, sources.size());
        sum += sources[i].strength = own.number(1);
        if (!(sources[i].strength >= 1e-20)) {
            own.mismatch("above 0; leave out a source that is off");
        }
    }
    return sum;
}

void read_doses(const Node& node, Light& light) {
    light.power_mw = read_strength(node["Power"], light.sources);
    light.pulse_energy_mj = read_strength(node["PulseEnergy"], light.sources);
    for (std::size_t i = 0; node["Exposure"] && i < light.sources.size(); ++i) {
        const Node own = shared_or_own(unwrapped(node["Exposure"]), i, light.sources.size());
        light.sources[i].exposure_s = own.number(1);
        if (!(light.sources[i].exposure_s >= 1e-18 && light.sources[i].exposure_s <= 1e9)) {
            own.mismatch("a time above 0 and at most 1e9, in seconds");
            return;
        }
    }
}

}  // namespace

Light read_light(const Node& source, const OptodeUnits& units, const Scene& scene,
                 const Surroundings& surroundings) {
    const std::size_t errors = source.problems().error_count();
    Light light = scene.light;  // it has the plain options and the wavelength
    const std::vector<SourceType> types = read_types(source["Type"]);
    light.type = leading_type(source["Type"], types);
    const bool type_known = source.problems().error_count() == errors;
    for (const auto& [key, type] : {std::pair("End", SourceType::diffuser),
                                    {"Label", SourceType::glow},
                                    {"Brightness", SourceType::glow}}) {
        if (source[key] && type_known && std::ranges::count(types, type) == 0) {
            const std::string use =
                concat("is for sources of Type ", source_type_names[static_cast<int>(type)]);
            if (source[key].is_text() && key == std::string_view("Label")) {
                source[key].warn(use + ", and is ignored; a source's own is Name");
            } else {
                source[key].error(use);
            }
        }
    }
    light.angle_table = source["AngleInverseCDF"].numbers();
    light.brightness = read_voxel_values(source["Brightness"], surroundings, scene);
    light.sources = read_sources(source, types, light, units.within(source), scene);
    if (light.type == SourceType::pattern3d && scene.grid.is_uneven()) {
        source["Type"].error("pattern3d has a cell for each cubic voxel, and these voxels are not cubes");
    } else if (type_known) {
        narrow_to_pencil(source, light);
        read_pattern(source, surroundings, light);
    }
    read_doses(source, light);
    if (source.problems().error_count() > errors) {
        light.sources.clear();
    }
    // MCX writes "Frequency": 0 for none.
    if (source["Frequency"].is_list() || source["Frequency"].number() != 0) {
        light.frequencies = source["Frequency"].numbers();
    }
    if (scene.polarised) {
        read_stokes(source["IQUV"], units.within(source), light);
    }
    return light;
}

}  // namespace mcsim

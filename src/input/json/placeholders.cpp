#include "input/json/placeholders.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "input/options.hpp"
#include "scene/limits.hpp"

namespace mcsim {
namespace {

/// Their members have no defaults to fall back on, or belong to an array.
constexpr std::array<std::string_view, 6> taken_whole{"Shapes", "Paint", "Media",
                                                      "Replay", "Data",  "Wavelengths"};

bool is_all_zero(const Json& value) {
    return value.is_array() ? std::all_of(value.begin(), value.end(), is_all_zero) : value == 0;
}

bool is_placeholder(const Option* option, const Json& value) {
    return option != nullptr && ((option->is(Option::may_be_blank) && is_blank(value)) ||
                                 (option->is(Option::unset_at_zero) && is_all_zero(value)));
}

void drop_from(Json& object, const Section& section, const std::string& prefix, Problems& problems) {
    for (const std::string& key : Node(object, problems).keys()) {
        Json& value = object[key];
        if (value.is_null() || key.starts_with('_')) {
            continue;
        }
        const Section* inner = find_section(key);
        if (is_placeholder(section.find(key), value)) {
            object.erase(key);
        } else if (find_name(key, taken_whole)) {
            continue;
        } else if (value.is_array() && value.empty()) {
            // MATLAB writes [] for a field that was never set, but so may a script that went wrong.
            problems.warn(prefix + key, "is an empty list, and counts as not given");
            object.erase(key);
        } else if (inner != nullptr && value.is_object()) {
            drop_from(value, *inner, prefix + key + ".", problems);
        } else if (inner != nullptr && key == "Detector" && value.is_array()) {
            for (std::size_t i = 0; i < value.size(); ++i) {
                drop_from(value[i], *inner, concat(prefix, key, "[", i, "]."), problems);
            }
        }
    }
}

bool is_possible(const Medium& medium, const Grid& grid) {
    return medium.mua >= 0 && medium.mua <= grid.most_coefficient(limits::absorption_per_voxel) &&
           medium.mus >= 0 && medium.mus <= grid.most_coefficient(limits::scatterings_per_voxel) &&
           std::abs(medium.g) <= 1 && medium.n >= 1 / limits::refractive_index &&
           medium.n <= limits::refractive_index;
}

bool has_impossible_media(const Scene& scene) {
    const auto any_in = [&](const std::vector<Medium>& media) {
        return !std::ranges::all_of(media, [&](const Medium& one) { return is_possible(one, scene.grid); });
    };
    return any_in(scene.media) || std::ranges::any_of(scene.spectrum, any_in, &Wavelength::media);
}

bool has_no_width(SourceType type, const Source& source) {
    if (type == SourceType::gaussian || type == SourceType::disk || type == SourceType::ring) {
        return source.param1[0] == 0 && source.param1[1] == 0;
    }
    return (type == SourceType::planar || type == SourceType::slit) && norm(xyz(source.param1)) == 0 &&
           norm(xyz(source.param2)) == 0;
}

}  // namespace

bool is_blank(const Json& value) {
    if (value.is_object() && value.contains("_ArraySize_")) {
        const Json& size = value["_ArraySize_"];
        return std::find(size.begin(), size.end(), Json(0)) != size.end();
    }
    if (value.is_structured()) {
        return std::all_of(value.begin(), value.end(), is_blank);
    }
    return value.is_null() || (value.is_string() && value.get_ref<const std::string&>().empty());
}

void drop_placeholders(Json& document, Problems& problems) {
    drop_from(document, *find_section(""), "", problems);
    // Without a file, an empty list of shapes is a volume: Dim voxels of label 1.
    const Node root(document, problems);
    if (root["Domain"]["VolumeFile"] && root["Shapes"] && is_blank(root["Shapes"].json())) {
        document.erase("Shapes");
    }
}

void clear_unused_media(const Node& rows, Scene& scene) {
    if (!scene.volume || !has_impossible_media(scene)) {
        return;
    }
    const Boundaries& boundaries = scene.boundaries;
    const bool refracts =
        boundaries.fresnel || boundaries.specular || std::ranges::count(boundaries.faces, Face::fresnel) > 0;
    const auto clear = [&](Medium& medium, std::size_t label) {
        // Of the outside only n matters, and a row of zeros has not set even that.
        const bool keeps_n = label == 0 && (refracts || medium.n != 0);
        const Medium cleared{.n = keeps_n ? medium.n : 1, .name = medium.name};
        if (medium.fluorophore || medium.phase) {
            return false;
        }
        const bool helps = !is_possible(medium, scene.grid) && is_possible(cleared, scene.grid);
        medium = helps ? cleared : medium;
        return helps;
    };
    const std::vector<char> used = scene.volume->labels_in_use(scene.media.size());
    std::vector<Wavelength> wavelengths(scene.spectrum.begin(), scene.spectrum.end());
    for (std::size_t label = 0; label < scene.media.size(); ++label) {
        if (label > 0 && used[label] != 0) {
            continue;
        }
        bool changed = clear(scene.media[label], label);
        for (Wavelength& wavelength : wavelengths) {
            changed = clear(wavelength.media[label], label) || changed;
        }
        if (changed) {
            rows.at(label).warn(concat("has impossible properties, which are ignored because ",
                                       label == 0 ? "row 0 is the outside" : "no voxel has its label"));
        }
    }
    scene.spectrum = Spectrum(std::move(wavelengths));
}

void narrow_to_pencil(const Node& source, Light& light) {
    const auto is_narrow = [&](const Source& one) { return has_no_width(light.type, one); };
    // With no Param1 at all, it was more likely forgotten.
    if (!source["Param1"] || light.sources.empty() || light.has_own_types() ||
        !std::ranges::all_of(light.sources, is_narrow)) {
        return;
    }
    source["Param1"].warn(concat("gives the ", source_type_names[static_cast<int>(light.type)],
                                 " source no width, so it is a pencil beam"));
    light.type = SourceType::pencil;
    for (Source& one : light.sources) {
        one.param1 = one.param2 = {};
    }
}

}  // namespace mcsim

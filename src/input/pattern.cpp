#include "base/text.hpp"
#include "input/json/jdata.hpp"
#include "input/optodes.hpp"
#include "scene/limits.hpp"

namespace mcsim {
namespace {

/// The values as stored or, if `first_fastest`, with the first index made the fastest.
std::vector<float> values_of(const StoredArray& array, bool first_fastest) {
    const std::vector<std::size_t> strides = array.strides();
    std::vector<float> values(array.count());
    for (std::size_t i = 0; i < values.size(); ++i) {
        std::size_t offset = 0;
        for (std::size_t axis = 0, rest = i; axis < strides.size(); rest /= array.shape[axis++]) {
            offset += rest % array.shape[axis] * strides[axis];
        }
        values[i] = static_cast<float>(array[first_fastest ? offset : i]);
    }
    return values;
}

/// An axis more than one pattern has counts the patterns, unless SrcNum does.
void read_array(const Node& node, const Surroundings& surroundings, bool counted, Light& light) {
    const auto array = read_jdata(node, surroundings);
    if (!array) {
        return;
    }
    light.pattern = values_of(*array, static_cast<bool>(node["_ArrayRef_"]));
    if (!counted && array->shape.size() == (light.type == SourceType::pattern ? 3U : 4U)) {
        light.pattern_count = std::clamp<std::size_t>(array->shape[0], 1, limits::patterns);
    }
}

std::vector<float> read_float_file(const std::filesystem::path& file) {
    const StoredArray array{.element = Element::float32, .owned = read_file(file)};
    if (array.owned.size() % sizeof(float) != 0) {
        throw InputError(
            concat(in_quotes(file.string()), " has ", array.owned.size(), " bytes; it must hold float32"));
    }
    return values_of(array, false);
}

/// Nx, Ny and Nz only repeat what Param1 and Param2 say, so a difference is a slip.
void check_declared_size(const Node& pattern, const Light& light) {
    const auto extent = [&](std::string_view key) {
        return static_cast<double>(pattern[key].integer(1, 1, INT32_MAX));
    };
    const Vec3 size{extent("Nx"), extent("Ny"), extent("Nz")};
    const double cells = size[0] * size[1] * size[2];
    const auto count = static_cast<double>(light.pattern.size());
    if (!pattern["Nx"] || light.pattern.empty() || light.sources.empty()) {
        return;
    }
    const Source& source = light.leading_source();
    if (count != cells && count != cells * light.pattern_count) {
        pattern["Data"].error(
            concat("has ", light.pattern.size(), " values, but Nx x Ny x Nz is ", fixed(cells, 0)));
    } else if (size[0] != size[1] && size[0] == source.param2[3] && size[1] == source.param1[3] &&
               size[2] == 1) {
        pattern.warn("Nx and Ny are the other way round in Param1 and Param2, whose 4th numbers decide");
    }
}

}  // namespace

void read_pattern(const Node& source, const Surroundings& surroundings, Light& light) {
    light.pattern_count = source["SrcNum"].integer(1, 1, limits::patterns);
    if (light.type != SourceType::pattern && light.type != SourceType::pattern3d) {
        if (source["Pattern"]) {
            source["Pattern"].warn("is ignored, because Type is neither pattern nor pattern3d");
        }
        return;
    }
    const Node pattern = source.required("Pattern", R"({"Nx": 2, "Ny": 1, "Data": [1, 0.5]})");
    if (!pattern.is_object()) {
        pattern.mismatch("an object with Nx, Ny and Data");
        return;
    }
    const Node data = is_jdata(pattern) ? pattern : pattern.required("Data", "[1, 0.5]");
    if (data.is_object()) {
        read_array(data, surroundings, static_cast<bool>(source["SrcNum"]), light);
    } else if (data.is_text()) {
        data.attempt([&] { light.pattern = read_float_file(surroundings.find(data.text())); });
    } else {
        const std::vector<double> values = data.numbers();
        light.pattern.assign(values.begin(), values.end());
    }
    check_declared_size(pattern, light);
}

}  // namespace mcsim

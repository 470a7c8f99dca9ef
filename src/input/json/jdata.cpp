#include "input/json/jdata.hpp"

#include <limits>
#include <nlohmann/json.hpp>

#include "base/codec.hpp"
#include "base/text.hpp"
#include "input/options.hpp"

namespace mcsim {
namespace {

constexpr std::size_t most_axes = 6;
/// The bytes as decoded, and what is made of them.
constexpr double memory_per_unpacked_byte = 2;

std::optional<StoredArray> follow_reference(const Node& name, const Surroundings& surroundings) {
    if (surroundings.arrays == nullptr || !surroundings.arrays->contains(name.text())) {
        name.error("names no array that was passed in; only a calling program can use this key");
        return std::nullopt;
    }
    // In the order of Array::Values.
    constexpr std::array elements{Element::float32, Element::float64, Element::uint8,  Element::uint16,
                                  Element::int32,   Element::uint32,  Element::uint64, Element::int64};
    static_assert(elements.size() == std::variant_size_v<Array::Values>);
    const Array& source = surroundings.arrays->at(name.text());
    StoredArray array{elements[source.values.index()], source.shape};
    array.borrowed = std::visit([](const auto& values) { return bytes_of(values); }, source.values);
    if (array.declared_bytes() != static_cast<double>(array.borrowed.size())) {
        name.error(
            concat("the array has ", array.count(), " values, but its shape is ", shape_text(array.shape)));
        return std::nullopt;
    }
    return array;
}

/// An annotation that is not understood may change what the bytes mean, as those of sparse arrays do.
void refuse_other_annotations(const Node& node) {
    constexpr std::array<std::string_view, 4> remarks{"_ArrayZipLevel_", "_ArrayZipOptions_", "_ArrayLabel_",
                                                      "_DataInfo_"};
    for (const std::string& key : node.keys()) {
        const Node value = node[key];
        const bool is_off = !value || value.json() == false || value.json() == 0;
        if (key.starts_with('_') && !is_off && !find_name(key, find_section("JData")->keys()) &&
            !find_name(key, remarks)) {
            value.error("is not supported; save the array as real numbers, dense and in one piece");
        }
    }
}

Element read_element(const Node& type) {
    constexpr std::array<std::string_view, 3> aliases{"logical", "float32", "float64"};
    constexpr std::array meanings{Element::uint8, Element::float32, Element::float64};
    const auto alias = type.is_text() ? find_name(type.text(), aliases) : std::nullopt;
    return alias ? meanings[*alias] : static_cast<Element>(type.choice(element_names, 0));
}

void read_annotations(const Node& node, StoredArray& array) {
    refuse_other_annotations(node);
    array.first_fastest = node["_ArrayOrder_"].choice(array_order_names, 0) >= 2;
    array.element = read_element(node.required("_ArrayType_", R"("uint8")"));
    const Node size = node.required("_ArraySize_", "[60, 60, 60]");
    for (const Node& extent : size.is_list() ? size.items(most_axes) : std::vector{size}) {
        array.shape.push_back(extent.integer(1, 0, std::int64_t{1} << 40));
    }
}

template <class T>
void append_listed(const Node& item, std::string& bytes) {
    T value{};
    if constexpr (std::is_floating_point_v<T>) {
        value = static_cast<T>(item.any_number());
    } else {
        constexpr auto most = std::min<std::uint64_t>(std::numeric_limits<T>::max(), INT64_MAX);
        value = static_cast<T>(item.integer(0, std::numeric_limits<T>::min(), most));
    }
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

/// An item of a list is one element, or a block of them that `parse_json` has packed.
std::size_t elements_in(const Json& item) {
    return item.is_binary() ? item.get_binary().size() / sizeof(double) : 1;
}

Json element_at(const Json& item, std::size_t index) {
    return item.is_binary() ? Json(load<double>(bytes_of(item.get_binary()).data(), index)) : item;
}

void read_listed(const Node& list, StoredArray& array) {
    if (!list.is_list()) {
        list.mismatch("a flat list of numbers");
        return;
    }
    std::size_t count = 0;
    for (const Json& item : list.json()) {
        count += elements_in(item);
    }
    if (static_cast<double>(count * size_of(array.element)) != array.declared_bytes()) {
        list.error(concat("must be a flat list of ", shape_text(array.shape),
                          " numbers, as _ArraySize_ says, but is a list of ", count));
        return;
    }
    array.owned.reserve(count * size_of(array.element));
    const auto append = [&](const Node& element) {
        with_element_type(array.element,
                          [&](auto zero) { append_listed<decltype(zero)>(element, array.owned); });
    };
    // Naming each of millions of elements would take longer than reading them, so only a bad one is named.
    Problems unnamed("");
    for (const Json& item : list.json()) {
        for (std::size_t i = 0; i < elements_in(item); ++i) {
            const Json element = element_at(item, i);
            const std::size_t index = array.count();
            append(Node(element, unnamed));
            if (element.is_null() || unnamed.has_errors()) {
                const Node named(element, list.problems(), concat(list.place(), "[", index, "]"));
                element.is_null() ? named.error(R"(is null; write "_NaN_" for a NaN)") : append(named);
                return;
            }
        }
    }
}

/// A shuffle takes the bytes as rows of `spacing`, and stores them column by column. A rest stays in place.
std::string unshuffled(const std::string& shuffled, std::size_t spacing) {
    std::string bytes = shuffled;
    const std::size_t rows = bytes.size() / spacing;
    for (std::size_t i = 0; i < rows * spacing; ++i) {
        bytes[i] = shuffled[i % spacing * rows + i / spacing];
    }
    return bytes;
}

void restore_byte_order(const Node& node, StoredArray& array) {
    const std::int64_t spacing = node["_ArrayShuffle_"].integer(0, INT32_MIN, INT32_MAX);
    if (spacing < 0) {
        node["_ArrayShuffle_"].error("a shuffle of bits is not supported; shuffle bytes, or not at all");
    } else if (spacing > 1) {
        array.owned = unshuffled(array.owned, spacing);
    }
    if (node["_ArrayZipEndian_"].choice(endian_names, 0) == 1) {
        array.swap_bytes();
    }
}

void read_packed(const Node& node, StoredArray& array) {
    const Node type = node.required("_ArrayZipType_", R"("zlib")");
    const Node data = node.required("_ArrayZipData_", R"("eJzt...")");
    const std::size_t errors = node.problems().error_count();
    if (type.is_text() && lower_case(type.text()) == "lzip") {
        type.error("lzip is not supported; save the array with zlib, gzip, lzma or lz4");
        return;
    }
    const auto codec = static_cast<Codec>(type.choice(codec_names, 0));
    const std::string text = data.text();
    if (!type || !data || node.problems().error_count() > errors) {
        return;
    }
    try {
        require_memory(memory_per_unpacked_byte * array.declared_bytes(),
                       "an array of " + shape_text(array.shape));
        array.owned = decompress(codec, from_base64(text), static_cast<std::size_t>(array.declared_bytes()));
        restore_byte_order(node, array);
    } catch (const InputError& error) {
        data.error(concat(error.what(), " (_ArraySize_ and _ArrayType_ declare ", shape_text(array.shape),
                          " ", element_names[static_cast<int>(array.element)], ")"));
    }
}

}  // namespace

bool is_jdata(const Node& node) {
    return node["_ArrayType_"] || node["_ArraySize_"] || node["_ArrayRef_"];
}

std::optional<StoredArray> read_jdata(const Node& node, const Surroundings& surroundings,
                                      const std::function<void(const StoredArray&)>& vet) {
    if (!node.is_object()) {
        node.mismatch("a JData array");
        return std::nullopt;
    }
    if (node["_ArrayRef_"]) {
        return follow_reference(node["_ArrayRef_"], surroundings);
    }
    const std::size_t errors = node.problems().error_count();
    StoredArray array;
    read_annotations(node, array);
    if (vet && node.problems().error_count() == errors) {
        node["_ArraySize_"].attempt([&] { vet(array); });
    }
    if (node.problems().error_count() > errors) {
        return std::nullopt;
    }
    if (node["_ArrayData_"] && node["_ArrayData_"].size() > 0 && node["_ArrayZipData_"]) {
        node.error("has both _ArrayData_ and _ArrayZipData_; keep one");
    } else if (node["_ArrayData_"] && !node["_ArrayZipData_"]) {
        read_listed(node["_ArrayData_"], array);
    } else {
        read_packed(node, array);
    }
    return node.problems().error_count() > errors ? std::nullopt : std::optional(std::move(array));
}

}  // namespace mcsim

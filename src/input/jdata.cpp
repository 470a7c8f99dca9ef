#include "input/jdata.hpp"

#include <limits>

#include "base/codec.hpp"
#include "base/text.hpp"

namespace mcsim {
namespace {

constexpr std::size_t most_axes = 6;
/// The bytes as decoded, and what is made of them.
constexpr double memory_per_byte = 2;

std::optional<StoredArray> follow_reference(const Node& name, const Surroundings& surroundings) {
    if (surroundings.arrays == nullptr || !surroundings.arrays->contains(name.text())) {
        name.error("names no array that was passed in; only a calling program can use this key");
        return std::nullopt;
    }
    // In the order of Array::Values.
    constexpr std::array elements{Element::float32, Element::float64, Element::uint8, Element::uint16,
                                  Element::int32,   Element::uint32,  Element::uint64};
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

void read_annotations(const Node& node, StoredArray& array) {
    // "c" is for column-major, not for C.
    constexpr std::array<std::string_view, 5> orders{"r", "row", "c", "col", "column"};
    array.first_fastest = node["_ArrayOrder_"].choice(orders, 0) >= 2;
    array.element = static_cast<Element>(node.required("_ArrayType_", R"("uint8")").choice(element_names, 0));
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

void read_listed(const Node& list, StoredArray& array) {
    const double count = array.declared_bytes() / static_cast<double>(size_of(array.element));
    if (!list.is_list() || static_cast<double>(list.size()) != count) {
        list.mismatch(concat("a flat list of ", fixed(count, 0), " numbers, as _ArraySize_ says"));
        return;
    }
    const std::size_t errors = list.problems().error_count();
    for (std::size_t i = 0; i < list.size() && list.problems().error_count() == errors; ++i) {
        with_element_type(array.element,
                          [&](auto zero) { append_listed<decltype(zero)>(list.at(i), array.owned); });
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
        require_memory(memory_per_byte * array.declared_bytes(), "an array of " + shape_text(array.shape));
        array.owned = decompress(codec, from_base64(text), static_cast<std::size_t>(array.declared_bytes()));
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
    if (node["_ArrayData_"]) {
        read_listed(node["_ArrayData_"], array);
    } else {
        read_packed(node, array);
    }
    return node.problems().error_count() > errors ? std::nullopt : std::optional(std::move(array));
}

}  // namespace mcsim

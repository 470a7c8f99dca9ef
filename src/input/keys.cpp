#include "input/keys.hpp"

#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "input/json/near_misses.hpp"
#include "input/options/plain.hpp"

namespace mcsim {
namespace {

/// The section whose objects `form` allows, alone or in lists. Where it allows two, `as_object` chooses the
/// one that stands alone.
const Section* section_within(const Form& form, bool as_object) {
    const Section* in_list = nullptr;
    for (const Form* one = &form; one != nullptr; one = one->alternative) {
        if (one->type == Form::Type::object && (as_object || in_list == nullptr)) {
            return find_section(one->section);
        }
        if (one->type == Form::Type::list && in_list == nullptr) {
            in_list = section_within(*one->item, true);
        }
    }
    return in_list;
}

bool is_comment(const std::string& key) {
    const std::string name = lower_case(key);
    return name.ends_with("help") || name.ends_with("comment") || name.ends_with("comments") ||
           name == "$schema" || name == "_datainfo_" || name.starts_with("//") || name.starts_with('#');
}

/// A key that was likely meant as `option` of `section`.
struct Slip {
    std::string place, message;
    const Section* section;
    const Option* option;
    Json value;
};

/// What tidying has found. Slips wait until the whole document can tell whether they matter.
struct Findings {
    Problems& problems;
    std::vector<Slip> slips;
};

void report_unknown(const std::string& key, Json value, const std::string& place, const Section& section,
                    Findings& findings) {
    if (const auto nearest = nearest_name(key, section.keys())) {
        findings.slips.push_back({place, "is not a known key; did you mean " + in_quotes(*nearest) + "?",
                                  &section, section.find(*nearest), std::move(value)});
        return;
    }
    if (section.name == "Shapes") {
        findings.problems.error(place, unknown_name_message(key, section.keys()));
        return;
    }
    for (const Section& home : input_sections()) {
        const auto index = find_name(key, home.keys());
        // A short key may match one of another section by accident.
        if (index && key.size() > 4 && section.place && home.place) {
            const std::string_view name = home.place->empty() ? "the outermost object" : *home.place;
            findings.slips.push_back({place, concat("has no effect here; move it into ", name), &home,
                                      &home.options[*index], std::move(value)});
            return;
        }
    }
    findings.problems.warn(place, "is not a known key, and is ignored");
}

/// Any annotation may change what an array's bytes mean, so the array's reader must see them all.
bool is_annotation(std::string_view kind, const std::string& key) {
    return (kind == "JData" || kind == "Pattern") && (key.starts_with("_Array") || key == "_DataLink_");
}

void tidy_object(Json& object, const Section& section, const std::string& prefix, Findings& findings);

void tidy_member(Json& value, const Option& option, const std::string& place, Findings& findings) {
    const Section* section = section_within(option.form, value.is_object());
    if (section == nullptr) {
        return;
    }
    if (value.is_object()) {
        tidy_object(value, *section, place + ".", findings);
    }
    for (std::size_t i = 0; value.is_array() && i < value.size(); ++i) {
        if (value[i].is_object()) {
            tidy_object(value[i], *section, place + "[" + std::to_string(i) + "].", findings);
        }
    }
}

void tidy_object(Json& object, const Section& section, const std::string& prefix, Findings& findings) {
    const std::vector<std::string_view> keys = section.keys();
    Json tidy = Json::object();
    for (auto& [key, value] : object.get_ref<Json::object_t&>()) {
        const auto index = find_name(key, keys);
        // As in MCX, the case of a shape's name matters.
        if (!index || (section.name == "Shapes" && keys[*index] != key)) {
            if (is_annotation(section.name, key)) {
                tidy[key] = std::move(value);
            } else if (!is_comment(key)) {
                report_unknown(key, std::move(value), prefix + key.substr(0, 80), section, findings);
            }
            continue;
        }
        const std::string name(keys[*index]);
        if (tidy.contains(name)) {
            findings.problems.error(prefix + name, "is given twice, in different cases; keep one");
        }
        tidy_member(value, *section.find(name), prefix + name, findings);
        tidy[name] = std::move(value);
    }
    object = std::move(tidy);
}

/// The member of `object` called `key` in any case, made if need be.
Json& member_in_any_case(Json& object, const std::string& key) {
    for (auto& [name, value] : object.get_ref<Json::object_t&>()) {
        if (lower_case(name) == lower_case(key)) {
            return value;
        }
    }
    return object[key];
}

void place_dotted(Json& document, const std::string& path, Json value, Problems& problems) {
    if (path.find('[') != std::string::npos) {  // messages name places so, which invites it
        problems.error(path, "one item of a list cannot be set alone; give the whole list");
        return;
    }
    Json* slot = &document;
    std::istringstream parts(path);
    for (std::string part; std::getline(parts, part, '.') && (slot->is_object() || slot->is_null());) {
        if (slot->is_null()) {
            *slot = Json::object();
        }
        slot = &member_in_any_case(*slot, part);
    }
    if (slot->is_null()) {
        *slot = std::move(value);
    } else {
        problems.error(path, "is given twice, once in dotted form; keep one");
    }
}

void expand_dotted(Json& document, Problems& problems) {
    constexpr int most_dots = 4;
    for (const std::string& key : Node(document, problems).keys()) {
        const auto dots = std::ranges::count(key, '.');
        if (dots > 0 && dots <= most_dots && !is_comment(key)) {
            Json value = std::move(document[key]);
            document.erase(key);
            place_dotted(document, key, std::move(value), problems);
        }
    }
}

std::vector<Slip> tidy_document(Json& document, Problems& problems) {
    expand_dotted(document, problems);
    Findings findings{problems};
    tidy_object(document, *find_section(""), "", findings);
    return std::move(findings.slips);
}

/// An array's values may be given in several forms, and new ones replace the old in whichever form.
void drop_replaced_values(Json& target, const Json& changes) {
    const auto given = [&](const char* key) { return changes.contains(key) && !changes[key].is_null(); };
    if (given("Data") || given("_ArrayRef_")) {
        for (const char* key : {"_ArrayType_", "_ArraySize_", "_ArrayOrder_"}) {
            target.erase(key);
        }
    }
    constexpr std::array forms{"Data", "_ArrayRef_", "_ArrayData_", "_ArrayZipData_"};
    if (std::ranges::any_of(forms, given)) {
        std::ranges::for_each(forms, [&](const char* key) { target.erase(key); });
        target.erase("_ArrayZipEndian_");
        target.erase("_ArrayShuffle_");
    }
    if (std::ranges::any_of(forms, given) && !given("_ArrayZipData_")) {
        target.erase("_ArrayZipType_");
        target.erase("_ArrayZipSize_");
    }
}

void merge(Json& target, Json& changes, const std::string& prefix, std::vector<std::string>& places) {
    drop_replaced_values(target, changes);
    for (auto& [key, value] : changes.get_ref<Json::object_t&>()) {
        const bool whole = key == "Shapes" || key == "Replay" || key == "Data" || key == "Wavelengths" ||
                           key == "Concentration" || key == "Brightness";
        Json& slot = target[key];
        if (value.is_object() && !whole && (slot.is_object() || slot.is_null())) {
            if (slot.is_null()) {
                slot = Json::object();
            }
            merge(slot, value, prefix + key + ".", places);
        } else {
            slot = std::move(value);
            places.push_back(prefix + key);
        }
    }
}

}  // namespace

void tidy_keys(Json& document, Problems& problems) {
    for (const Slip& slip : tidy_document(document, problems)) {
        problems.error(slip.place, slip.message);
    }
}

void tidy_input_keys(Json& document, Problems& problems) {
    const std::vector<Slip> slips = tidy_document(document, problems);
    const Node root(document, problems);
    for (const Slip& slip : slips) {
        if (slip.section->place && is_in_force(node_of(*slip.section, root), *slip.option, slip.value)) {
            problems.warn(slip.place, slip.message + " (it is ignored, and would change nothing)");
        } else if (is_remark(*slip.option, slip.value)) {
            problems.warn(slip.place, "is not a known key, and is ignored");
        } else {
            problems.error(slip.place, slip.message);
        }
    }
}

std::vector<std::string> overlay(Json& document, Json changes) {
    Problems unused("");
    const Node root(changes, unused);
    // A volume in either form takes the place of one in the other.
    const bool new_file = !root["Domain"]["VolumeFile"].text().empty();
    if (new_file) {
        document.erase("Shapes");
    } else if (root["Shapes"] && Node(document, unused)["Domain"].is_object()) {
        document["Domain"].erase("VolumeFile");
    }
    std::vector<std::string> places;
    merge(document, changes, "", places);
    return places;
}

}  // namespace mcsim

#include "input/options/cfg_fields.hpp"

#include <nlohmann/json.hpp>

#include "input/options/plain.hpp"

namespace mcsim {
namespace {

/// In the order of CfgUse.
constexpr std::array<std::string_view, 4> cfg_use_names{"value", "rows", "converted", "ignored"};

/// These stand for flags of the program, and not for keys of the input.
constexpr std::array cfg_fields_without_key{
    CfgField{"shapes", CfgUse::converted},
    CfgField{.name = "respin", .use = CfgUse::converted, .usual = "1"},
    CfgField{.name = "dumpmask", .use = CfgUse::converted, .usual = "0"},
    CfgField{"gpuid", CfgUse::converted},
    CfgField{"workload", CfgUse::converted},
};

/// Tuning, logging, and what MCX's seeds would need.
constexpr std::array ignored_cfg_fields{"autopilot", "nthread",  "nblocksize", "optlevel",  "maxgate",
                                        "isatomic",  "sradius",  "faststep",   "flog",      "printnum",
                                        "isgpuinfo", "isrefint", "isrowmajor", "detphotons"};

Json cfg_field_json(const CfgField& field, const std::string& place, const Json& default_of_key) {
    Json json;
    json["name"] = field.name;
    json["place"] = place;
    json["use"] = cfg_use_names[static_cast<int>(field.use)];
    json["required"] = field.required;
    json["usual"] = field.usual.empty() ? default_of_key : Json::parse(field.usual);
    return json;
}

}  // namespace

std::string cfg_fields() {
    Json fields;
    for (const Section& section : input_sections()) {
        for (const Option& option : section.options) {
            if (!option.cfg.name.empty()) {
                fields.push_back(cfg_field_json(option.cfg, section.place_of(option), default_of(option)));
            }
        }
    }
    for (const CfgField& field : cfg_fields_without_key) {
        fields.push_back(cfg_field_json(field, "", nullptr));
    }
    for (const char* name : ignored_cfg_fields) {
        fields.push_back(cfg_field_json({name, CfgUse::ignored}, "", nullptr));
    }
    return fields.dump();
}

}  // namespace mcsim

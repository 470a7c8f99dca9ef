#include "input/options/cfg_fields.hpp"

#include <algorithm>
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

/// A near miss of one of these is an error. Released scripts may have fields of their own that are like any
/// other name, so this list never grows.
constexpr std::array guarded_cfg_fields = std::to_array<std::string_view>(
    {"angleinvcdf", "bc",         "debuglevel",   "detpos",     "dumpmask",   "gpuid",        "gscatter",
     "invcdf",      "ismomentum", "isnormalized", "isreflect",  "issave2pt",  "issavedet",    "issaveerror",
     "issaveexit",  "issaveref",  "issaveseed",   "isspecular", "issrcfrom0", "maxdetphoton", "maxjumpdebug",
     "maxvoidstep", "minenergy",  "nphoton",      "omega",      "outputtype", "polprop",      "prop",
     "replaydet",   "respin",     "savedetflag",  "seed",       "session",    "shapes",       "srcdir",
     "srcid",       "srcnum",     "srcparam1",    "srcparam2",  "srcpattern", "srcpos",       "srctype",
     "steps",       "tend",       "tstart",       "tstep",      "unitinmm",   "voidtime",     "vol",
     "workload"});

Json cfg_field_json(const CfgField& field, const std::string& place, const Json& default_of_key) {
    Json json;
    json["name"] = field.name;
    json["place"] = place;
    json["use"] = cfg_use_names[static_cast<int>(field.use)];
    json["required"] = field.required;
    json["guarded"] = std::ranges::count(guarded_cfg_fields, field.name) > 0;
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

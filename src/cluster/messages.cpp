#include "cluster/messages.hpp"

#include <cstring>

#include "cluster/ranks.hpp"
#include "tally/state.hpp"

namespace mcsim {

Json ranges_json(const RangeSet& set) {
    Json json = Json::array();
    for (const Range range : set.ranges()) {
        json.push_back({range.first, range.end});
    }
    return json;
}

RangeSet ranges_from(const Json& json) {
    RangeSet set;
    for (const Json& range : json) {
        set.add({range[0], range[1]});
    }
    return set;
}

Json record_json(const RunRecord& record, double now) {
    Json devices = Json::array();
    for (const DeviceRecord& d : record.devices) {
        Json activities = Json::array();
        for (const Activity& a : d.activities) {
            activities.push_back({a.kind, a.name, a.start - now, a.end - now, a.amount});
        }
        devices.push_back({d.number, d.name, d.type, d.platform, d.driver, d.portable, d.photons, d.sections,
                           d.failure, activities});
    }
    return {{"devices", devices}, {"warnings", record.warnings}};
}

RunRecord record_from(const Json& json, double now) {
    RunRecord record{.warnings = json["warnings"]};
    for (const Json& d : json["devices"]) {
        DeviceRecord& device =
            record.devices.emplace_back(DeviceRecord{d[0], d[1], d[2], d[3], d[4], d[5], d[6], d[7], d[8]});
        for (const Json& a : d[9]) {
            device.activities.push_back(
                {a[0], a[1], a[2].get<double>() + now, a[3].get<double>() + now, a[4]});
        }
    }
    return record;
}

// Both sides know the paths and types of the arrays from the scene, so only their bytes travel.

void send_tallies(int to, const Tallies& tallies) {
    Arrays arrays;
    store_tallies(tallies, "", arrays);
    for (const auto& [path, array] : arrays) {
        std::visit([&](const auto& values) { Ranks::send(to, std::as_bytes(std::span(values))); },
                   array.values);
    }
}

Tallies receive_tallies(int from, const Scene& one_stage) {
    Arrays arrays;
    store_tallies(Tallies(one_stage), "", arrays);
    for (auto& [path, array] : arrays) {
        std::visit(
            [&](auto& values) {
                Ranks::receive(from, [&](std::size_t bytes) {
                    values.resize(bytes / sizeof(values[0]));
                    return std::as_writable_bytes(std::span(values));
                });
            },
            array.values);
    }
    return restore_tallies(one_stage, "", arrays);
}

}  // namespace mcsim

#pragma once
// What ranks send each other. All run one program on one kind of processor.

#include <string>

#include "analysis/result.hpp"
#include "device/run_record.hpp"
#include "tally/tallies.hpp"

namespace mcsim {

Json ranges_json(const RangeSet& set);
RangeSet ranges_from(const Json& json);

/// Times count from `now`, since hosts have clocks of their own.
Json record_json(const RunRecord& record, double now);
RunRecord record_from(const Json& json, double now);

void send_tallies(int to, const Tallies& tallies);
Tallies receive_tallies(int from, const Scene& one_stage);

}  // namespace mcsim

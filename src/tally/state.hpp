#pragma once
// Tallies as plain arrays, for checkpoints, shards and messages (/state in docs/output.md).

#include <string>

#include "base/array.hpp"
#include "tally/tallies.hpp"

namespace mcsim {

/// Adds arrays of uint32 or uint64 whose paths start with `prefix`.
void store_tallies(const Tallies& tallies, const std::string& prefix, Arrays& arrays);

/// The reverse, for one stage's scene. Throws InputError if the arrays do not fit it.
Tallies restore_tallies(const Scene& scene, const std::string& prefix, const Arrays& arrays);

/// A fingerprint of every sum in every batch, and of every record.
std::uint64_t state_digest(const Tallies& tallies);

/// The size of the stored arrays.
std::size_t state_bytes(const Tallies& tallies);

}  // namespace mcsim

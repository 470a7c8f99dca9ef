#pragma once

#include "input/json/node.hpp"
#include "input/options/option.hpp"

namespace mcsim {

/// Whether `option` of `section`, which may be empty, has `value` already: as given, or else by default. A
/// misspelt or misplaced key that asks for that changes nothing.
bool is_in_force(const Node& section, const Option& option, const Json& value);

/// Whether `value` is words that `option` could never take, and so a user's own note. Without this, each new
/// key would turn the notes whose names are like it into errors.
bool is_remark(const Option& option, const Json& value);

}  // namespace mcsim

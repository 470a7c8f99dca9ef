#pragma once

#include <string>
#include <vector>

namespace mcsim {

/// The rows as CSV. A cell that a spreadsheet would run as a formula gets an apostrophe in front.
std::string to_csv(const std::vector<std::vector<std::string>>& rows);

}  // namespace mcsim

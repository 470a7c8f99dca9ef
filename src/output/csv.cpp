#include "output/csv.hpp"

#include <cmath>

#include "base/platform/system.hpp"

namespace mcsim {
namespace {

bool is_number(const std::string& cell) {
    std::string_view rest = cell;
    const std::optional<double> value = take_number(rest);
    return rest.empty() && std::isfinite(value.value_or(0));
}

bool looks_like_formula(const std::string& cell) {
    const std::size_t first = cell.find_first_not_of(' ');
    return first != std::string::npos && cell.find_first_of("=+-@\t\r\n") == first && !is_number(cell);
}

std::string csv_cell(const std::string& cell) {
    std::string text = looks_like_formula(cell) ? "'" + cell : cell;
    // In many countries a spreadsheet splits at semicolons.
    if (text.find_first_of(",;\"\t\r\n") == std::string::npos) {
        return text;
    }
    std::string quoted = "\"";
    for (const char character : text) {
        quoted.append(character == '"' ? 2 : 1, character);
    }
    return quoted + '"';
}

}  // namespace

std::string to_csv(const std::vector<std::vector<std::string>>& rows) {
    std::string text;
    for (const auto& row : rows) {
        for (std::size_t column = 0; column < row.size(); ++column) {
            text += (column == 0 ? "" : ",") + csv_cell(row[column]);
        }
        text += '\n';
    }
    return text;
}

}  // namespace mcsim

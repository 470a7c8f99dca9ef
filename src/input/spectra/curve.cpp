#include "input/spectra/curve.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "scene/limits.hpp"

namespace mcsim {
namespace {

struct TextRow {
    std::size_t line;
    std::vector<std::string> cells;
};

/// The parts between any of the separators, but for empty ones.
std::vector<std::string> parts_between(std::string_view text, std::string_view separators) {
    std::vector<std::string> parts;
    for (std::size_t at = text.find_first_not_of(separators); at != std::string_view::npos;
         at = text.find_first_not_of(separators, at)) {
        const std::size_t end = std::min(text.find_first_of(separators, at), text.size());
        parts.emplace_back(text.substr(at, end - at));
        at = end;
    }
    return parts;
}

/// A comma parts the cells only where nothing else does. Elsewhere it stays in its number.
std::vector<std::string> cells_of(std::string_view line) {
    std::vector<std::string> cells = parts_between(line, " \t;|\"");
    std::erase_if(cells,
                  [](const std::string& cell) { return cell.find_first_not_of(',') == std::string::npos; });
    if (cells.size() == 1) {
        return parts_between(cells[0], ",");
    }
    for (std::string& cell : cells) {
        cell.erase(cell.find_last_not_of(',') + 1);
        cell.erase(0, cell.find_first_not_of(','));
    }
    return cells;
}

bool starts_as_number(const std::string& cell) {
    const std::size_t digit = cell.find_first_not_of("+-.");
    return digit < std::min<std::size_t>(cell.size(), 3) && cell[digit] >= '0' && cell[digit] <= '9';
}

/// As "1,064" is.
bool may_group_thousands(const std::string& cell) {
    const std::size_t comma = cell.find(',');
    return comma >= 1 && comma <= 3 && cell.size() == comma + 4 && cell[0] != '0';
}

void require_plain_commas(const std::vector<TextRow>& rows) {
    const TextRow* with_comma = nullptr;
    bool has_point = false;
    bool is_surely_decimal = false;
    for (const TextRow& row : rows) {
        for (const std::string& cell : row.cells) {
            const bool has_comma = cell.find(',') != std::string::npos;
            with_comma = with_comma == nullptr && has_comma ? &row : with_comma;
            has_point = has_point || cell.find('.') != std::string::npos;
            is_surely_decimal = is_surely_decimal || (has_comma && !may_group_thousands(cell));
        }
    }
    if (with_comma != nullptr && (has_point || !is_surely_decimal)) {
        throw InputError(concat("line ", with_comma->line,
                                ": its comma may mark decimals or thousands; write numbers as 1064.5"));
    }
}

double number_in(const TextRow& row, std::size_t column) {
    std::string cell = row.cells[column].substr(row.cells[column].starts_with('+') ? 1 : 0);
    std::ranges::replace(cell, ',', '.');
    const std::optional number = parse_number(cell);
    if (!number) {
        throw InputError(concat("line ", row.line, ": ", in_quotes(row.cells[column]),
                                " is not a number; write numbers as 1064.5 or 2e-3, without units"));
    }
    return *number;
}

/// Whether it has cm, or m as a word of its own, or either spelt out. A byte beyond ASCII before an m may be
/// a micro sign.
bool names_other_length(const std::string& heading) {
    const auto is_in_word = [](unsigned char letter) { return std::isalpha(letter) != 0 || letter == '_'; };
    const std::string text = " " + heading + " ";
    const std::string lower = lower_case(text);
    for (std::size_t at = lower.find('m'); at != std::string::npos; at = lower.find('m', at + 1)) {
        const bool starts_word = !is_in_word(text[at - 1]) && (text[at - 1] & 0x80) == 0;
        const bool is_symbol = text[at] == 'm' && !is_in_word(text[at + 1]);  // M is molar
        const std::string_view rest = std::string_view(lower).substr(at);
        if (starts_word && (is_symbol || rest.starts_with("meter") || rest.starts_with("metre"))) {
            return true;
        }
    }
    return lower.find("cm") != std::string::npos || lower.find("centimet") != std::string::npos;
}

}  // namespace

double Curve::at(double place) const {
    const std::size_t upper = std::lower_bound(x.begin() + 1, x.end() - 1, place) - x.begin();
    return std::lerp(y[upper - 1], y[upper], (place - x[upper - 1]) / (x[upper] - x[upper - 1]));
}

TwoColumns::TwoColumns(std::string_view text) {
    if (text.find('\0') != std::string_view::npos) {
        throw InputError("it is not plain text; save it as CSV or text, in UTF-8");
    }
    text.remove_prefix(text.starts_with("\xef\xbb\xbf") ? 3 : 0);
    std::vector<TextRow> rows;
    for (std::size_t number = 1; !text.empty(); ++number) {
        const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
        text.remove_prefix(
            std::min(line.size() + (text.substr(line.size()).starts_with("\r\n") ? 2 : 1), text.size()));
        std::vector<std::string> cells = cells_of(line.substr(0, line.find('#')));
        if (rows.empty() && (cells.empty() || !starts_as_number(cells[0]))) {
            if (cells.size() == 2 && parse_number(cells[1]) &&
                std::ranges::any_of(cells[0], [](char c) { return c >= '0' && c <= '9'; })) {
                throw InputError(concat("line ", number, ": ", in_quotes(cells[0]),
                                        " is not a number; if that line is a heading, start it with #"));
            }
            heading.append(line).append("\n");
        } else if (!cells.empty() && !cells[0].starts_with('%')) {
            if (cells.size() != 2 || rows.size() == limits::table_rows) {
                throw InputError(concat("line ", number, " is ", in_quotes(line), ", but each of up to ",
                                        limits::table_rows,
                                        " lines must be two numbers; start a remark with #"));
            }
            rows.push_back({number, std::move(cells)});
        }
    }
    if (rows.size() < 2) {
        throw InputError("it needs two or more lines that are two numbers each");
    }
    require_plain_commas(rows);
    const double first = number_in(rows[0], 0);
    const bool falls = number_in(rows[1], 0) < first;
    for (const TextRow& row : rows) {
        const double place = number_in(row, 0);
        if (!curve.x.empty() && !(falls ? place < curve.x.back() : place > curve.x.back())) {
            throw InputError(concat(
                "line ", row.line, ": ", row.cells[0], " follows ", curve.x.back(),
                ", but the first column must rise or fall all the way; sort the lines, and remove repeats"));
        }
        curve.x.push_back(place);
        curve.y.push_back(number_in(row, 1));
    }
    if (falls) {
        std::ranges::reverse(curve.x);
        std::ranges::reverse(curve.y);
    }
}

std::optional<Curve> read_curve(const Node& table, const char* x_key, const Surroundings& surroundings,
                                bool is_per_mm) {
    const std::size_t errors = table.problems().error_count();
    Curve curve;
    if (const Node file = table["File"]; !file) {
        curve = {table[x_key].numbers(), table.required("Value", "[0.02, 0.01]").numbers()};
        if (curve.x.size() < 2 || curve.x.size() != curve.y.size() ||
            std::ranges::adjacent_find(curve.x, std::greater_equal()) != curve.x.end()) {
            table.error(
                concat("a table needs two or more rising numbers in ", x_key, ", and as many in Value"));
        }
    } else if (table[x_key] || table["Value"]) {
        file.error(concat("takes the place of ", x_key, " and Value; keep one"));
    } else {
        file.attempt([&] {
            const std::string text = read_file(surroundings.find(file.text()));
            try {
                TwoColumns columns(text);
                if (is_per_mm && !table["Scale"] && names_other_length(columns.heading)) {
                    throw InputError(
                        R"(its heading speaks of cm or m, and values must be in 1/mm; add "Scale": 0.1 for 1/cm, 0.001 for 1/m, or "Scale": 1)");
                }
                curve = std::move(columns.curve);
            } catch (const InputError& failure) {
                throw InputError(in_quotes(file.text()) + ": " + failure.what());
            }
        });
    }
    const double scale = table["Scale"].number(1);
    std::ranges::for_each(curve.y, [&](double& value) { value *= scale; });
    return table.problems().error_count() == errors ? std::optional(std::move(curve)) : std::nullopt;
}

}  // namespace mcsim

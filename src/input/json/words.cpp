#include "input/json/words.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <vector>

#include "base/platform/system.hpp"

namespace mcsim {
namespace {

char lower(char letter) {
    return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

/// Insertions, deletions, substitutions and swaps of neighbours that turn `a` into `b`.
std::size_t edit_distance(const std::string& a, const std::string& b) {
    std::vector<std::vector<std::size_t>> cost(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
    for (std::size_t i = 0; i <= a.size(); ++i) {
        for (std::size_t j = 0; j <= b.size(); ++j) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1,
                                   cost[i - 1][j - 1] + (a[i - 1] != b[j - 1] ? 1 : 0)});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
            }
        }
    }
    return cost[a.size()][b.size()];
}

/// Lower case, without the marks that people put between words.
std::string bare(std::string_view word) {
    std::string letters = lower_case(word);
    std::erase_if(letters, [](char letter) { return letter == '_' || letter == '-' || letter == ' '; });
    return letters;
}

std::string_view without_plus(std::string_view text) {
    return text.substr(text.starts_with('+') && !text.starts_with("+-") ? 1 : 0);
}

}  // namespace

std::optional<std::size_t> find_name(std::string_view word, Names names) {
    for (std::size_t i = 0; i < names.size(); ++i) {
        if (std::ranges::equal(word, names[i], {}, lower, lower)) {
            return i;
        }
    }
    return std::nullopt;
}

std::optional<std::string_view> nearest_name(std::string_view word, Names names) {
    constexpr std::size_t longest_word = 40;
    const std::string typed = bare(word.substr(0, longest_word));
    std::optional<std::string_view> nearest;
    std::size_t least = longest_word;
    for (const std::string_view name : names) {
        const std::string known = bare(name);
        // Any two short words are a slip or two apart, so they are allowed fewer.
        const std::size_t allowed = known.size() < 3 ? 0 : known.size() < 7 ? 1 : 2;
        const std::size_t distance = known == "do" + typed ? 1 : edit_distance(typed, known);
        if (distance <= allowed && distance < least) {
            least = distance;
            nearest = name;
        }
    }
    return nearest;
}

std::string unknown_name_message(std::string_view word, Names names) {
    std::string message = in_quotes(word) + " is not known";
    const auto nearest = nearest_name(word, names);
    message += nearest ? "; did you mean " + in_quotes(*nearest) + "? Allowed: " : ". Allowed: ";
    for (std::size_t i = 0; i < names.size(); ++i) {
        message.append(i == 0 ? "" : ", ").append(names[i]);
    }
    return message;
}

std::string in_quotes(std::string_view text) {
    constexpr std::size_t longest = 200;
    std::string shown(text.substr(0, longest));
    std::ranges::replace_if(
        shown, [](unsigned char letter) { return letter < ' '; }, '?');
    return '"' + shown + (text.size() > longest ? "...\"" : "\"");
}

std::optional<double> parse_number(std::string_view text) {
    text = without_plus(text);
    const std::optional<double> number = take_number(text);
    return number && text.empty() && std::isfinite(*number) ? number : std::nullopt;
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
    const std::string_view digits = without_plus(text);
    std::int64_t exact = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), exact);
    if (error == std::errc() && end == digits.data() + digits.size()) {
        return exact;
    }
    const auto number = parse_number(text);
    return number ? as_integer(*number) : std::nullopt;
}

std::optional<std::int64_t> as_integer(double number) {
    if (number != std::floor(number) || std::abs(number) >= 0x1p63) {
        return std::nullopt;
    }
    return static_cast<std::int64_t>(number);
}

}  // namespace mcsim

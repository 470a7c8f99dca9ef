#include "base/errors.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace mcsim {

void Problems::error(const std::string& place, const std::string& message) {
    errors_.push_back(line(place, message));
}

void Problems::warn(const std::string& place, const std::string& message) {
    warnings_.push_back(line(place, message));
}

void Problems::throw_errors() const {
    if (errors_.empty()) {
        return;
    }
    constexpr std::size_t most_lines = 50;
    std::string text = errors_.front();
    for (std::size_t i = 1; i < std::min(errors_.size(), most_lines); ++i) {
        text += "\n" + errors_[i];
    }
    if (errors_.size() > most_lines) {
        text += concat("\n", origin_, ": and ", errors_.size() - most_lines, " more problems");
    }
    throw InputError(text);
}

std::string Problems::line(const std::string& place, const std::string& message) const {
    return concat(origin_, ": ", place, place.empty() ? "" : ": ", message);
}

}  // namespace mcsim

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

void Problems::take(const Problems& other) {
    errors_.insert(errors_.end(), other.errors_.begin(), other.errors_.end());
    warnings_.insert(warnings_.end(), other.warnings_.begin(), other.warnings_.end());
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
    for (auto label = labels_.rbegin(); label != labels_.rend(); ++label) {
        const std::string rest = place.substr(std::min(label->first.size(), place.size()));
        if (place.starts_with(label->first) && (rest.empty() || rest[0] == '.' || rest[0] == '[')) {
            return concat(label->second, rest, ": ", message);
        }
    }
    return concat(origin_, ": ", place, place.empty() ? "" : ": ", message);
}

}  // namespace mcsim

#pragma once

#include <stdexcept>
#include <string>
#include <vector>

namespace mcsim {

/// Bad input or usage, which the user can mend: exit status 2.
class InputError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// A failure while running or writing: exit status 1.
class RunError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Collects what is wrong with one input, so that all of it is reported at once.
class Problems {
public:
    /// `origin` names the input, usually a file, and starts every message.
    explicit Problems(std::string origin) : origin_(std::move(origin)) {}

    /// `place` is a key such as "Domain.Media[1].mua"; `message` gives the cause and the likely fix.
    void error(const std::string& place, const std::string& message);
    void warn(const std::string& place, const std::string& message);

    /// For values that came from elsewhere, such as a flag: messages about `place` and what lies under it
    /// start with `label` instead of the origin and that place. The latest call wins.
    void relabel(const std::string& place, const std::string& label) { labels_.emplace_back(place, label); }

    /// Adds the errors and warnings of another input, as they are worded.
    void take(const Problems& other);

    std::size_t error_count() const { return errors_.size(); }
    bool has_errors() const { return !errors_.empty(); }
    const std::vector<std::string>& warnings() const { return warnings_; }

    /// Throws one InputError with a line for each error, if there is any.
    void throw_errors() const;

private:
    std::string line(const std::string& place, const std::string& message) const;

    std::string origin_;
    std::vector<std::pair<std::string, std::string>> labels_;
    std::vector<std::string> errors_;
    std::vector<std::string> warnings_;
};

}  // namespace mcsim

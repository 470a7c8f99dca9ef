#pragma once
// A table of two columns, such as a spectrum.

#include <vector>

#include "input/files.hpp"
#include "input/json/node.hpp"

namespace mcsim {

/// Straight lines through two or more points, by rising `x`.
struct Curve {
    std::vector<double> x, y;

    bool covers(double place) const { return place >= x.front() && place <= x.back(); }
    double at(double place) const;
};

/// A text with two numbers in each line, rising or falling in the first.
struct TwoColumns {
    /// Throws InputError, which names the line.
    explicit TwoColumns(std::string_view text);

    Curve curve;
    std::string heading;  ///< the lines before the numbers
};

/// From the lists `x_key` and "Value" of `table`, or from its "File"; times its "Scale". Nothing if a problem
/// was reported. `is_per_mm` says that the values are coefficients, for which a file's unit is in doubt.
std::optional<Curve> read_curve(const Node& table, const char* x_key, const Surroundings& surroundings,
                                bool is_per_mm = false);

}  // namespace mcsim

#include "base/text.hpp"

#include <array>
#include <iomanip>

namespace mcsim {

std::string fixed(double value, int decimals) {
    return concat(std::fixed, std::setprecision(decimals), value);
}

std::string byte_size(double bytes) {
    constexpr std::array units{" B", " kB", " MB", " GB", " TB", " PB"};
    std::size_t unit = 0;
    for (; bytes >= 1000 && unit + 1 < units.size(); ++unit) {
        bytes /= 1000;
    }
    return fixed(bytes, unit == 0 ? 0 : 1) + units[unit];
}

std::string hexadecimal(std::uint64_t value) {
    return concat(std::hex, std::setfill('0'), std::setw(16), value);
}

}  // namespace mcsim

#include <algorithm>
#include <cstdint>

#include "base/codec.hpp"
#include "base/errors.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"

namespace mcsim {
namespace {

constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
constexpr int foreign = -1, blank = -2, padding = -3;

constexpr std::array<int, 256> digit_values = [] {
    std::array<int, 256> values{};
    values.fill(foreign);
    for (int value = 0; value < 64; ++value) {
        values[static_cast<unsigned char>(digits[value])] = value;
    }
    values[' '] = values['\t'] = values['\r'] = values['\n'] = blank;
    values['='] = padding;
    return values;
}();

}  // namespace

std::string to_base64(std::string_view bytes) {
    std::string text;
    grow(text, (bytes.size() + 2) / 3 * 4);
    constexpr std::size_t bytes_per_task = 3 << 19;
    parallel_for(bytes.size(), bytes_per_task, [bytes, to = text.data()](std::size_t begin, std::size_t end) {
        for (std::size_t in = begin, out = begin / 3 * 4; in < end; in += 3, out += 4) {
            const std::size_t count = std::min<std::size_t>(3, end - in);
            std::uint32_t group = 0;
            for (std::size_t i = 0; i < count; ++i) {
                group |= static_cast<unsigned char>(bytes[in + i]) << (16 - 8 * i);
            }
            for (std::size_t i = 0; i < 4; ++i) {
                to[out + i] = i <= count ? digits[group >> (18 - 6 * i) & 63] : '=';
            }
        }
    });
    return text;
}

std::string from_base64(std::string_view text) {
    std::string bytes;
    bytes.reserve(text.size() / 4 * 3 + 2);
    std::uint32_t pending = 0;
    int pending_bits = 0;
    bool ended = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const int value = digit_values[static_cast<unsigned char>(text[at])];
        if (value == foreign || (value >= 0 && ended)) {
            throw InputError(concat("the text is not base64 at its character ", at + 1));
        }
        ended = ended || value == padding;
        if (value < 0) {
            continue;
        }
        pending = pending << 6 | value;
        pending_bits += 6;
        if (pending_bits >= 8) {
            pending_bits -= 8;
            bytes += static_cast<char>(pending >> pending_bits);
        }
    }
    if (pending_bits == 6) {
        throw InputError("the base64 text is cut short");
    }
    return bytes;
}

}  // namespace mcsim

#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <type_traits>
#include <vector>

namespace mcsim {

/// A 64-bit fingerprint: SplitMix64's mixer, chained over little-endian words. It is stored in files, so
/// its values never change. Not cryptographic.
class Digest {
public:
    Digest& add_word(std::uint64_t word) {
        state_ = (state_ ^ word) + 0x9e3779b97f4a7c15;
        state_ = (state_ ^ (state_ >> 30)) * 0xbf58476d1ce4e5b9;
        state_ = (state_ ^ (state_ >> 27)) * 0x94d049bb133111eb;
        state_ ^= state_ >> 31;
        return *this;
    }

    Digest& add_bytes(std::string_view bytes) {
        for (std::size_t at = 0; at < bytes.size(); at += 8) {
            std::uint64_t word = 0;
            std::memcpy(&word, bytes.data() + at, std::min<std::size_t>(8, bytes.size() - at));
            add_word(word);
        }
        return add_word(bytes.size());
    }

    /// Adds plain values, or vectors of them. They must have no padding.
    template <class... Values>
    Digest& add(const Values&... values) {
        (add_one(values), ...);
        return *this;
    }

    std::uint64_t value() const { return state_; }

private:
    template <class T>
    void add_one(const T& value) {
        static_assert(std::is_trivially_copyable_v<T>);
        add_bytes({reinterpret_cast<const char*>(&value), sizeof value});
    }

    template <class T>
    void add_one(const std::vector<T>& values) {
        static_assert(std::is_trivially_copyable_v<T>);
        add_bytes({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)});
    }

    std::uint64_t state_ = 0;
};

}  // namespace mcsim

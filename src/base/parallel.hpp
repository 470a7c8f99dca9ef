#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <span>
#include <vector>

namespace mcsim {

/// Calls `work(begin, end)` on pieces of [0, count) of at most `grain` items, on several threads.
/// The pieces do not depend on the number of threads. The first exception is rethrown.
void parallel_for(std::size_t count, std::size_t grain,
                  const std::function<void(std::size_t, std::size_t)>& work);

/// The least of `value_at(i)` over [0, count), or `most` if none is less. For a quick test of each voxel.
template <class Value, class ValueAt>
Value parallel_min(std::size_t count, Value most, const ValueAt& value_at) {
    constexpr std::size_t grain = 1 << 18;
    std::vector<Value> least(count / grain + 1, most);
    parallel_for(count, grain, [&](std::size_t begin, std::size_t end) {
        Value own = most;
        for (std::size_t i = begin; i < end; ++i) {
            own = std::min<Value>(own, value_at(i));
        }
        least[begin / grain] = own;
    });
    return std::ranges::min(least);
}

void parallel_copy(std::span<const std::byte> from, std::byte* to);

/// Has the system map fresh, zeroed memory before it is filled. Page faults are slower than a copy, and
/// spread over threads better all at once.
void touch_pages(std::span<std::byte> memory);

/// Reserves room in a vector or string of plain values, which may be large, with `touch_pages` on what it
/// gains.
template <class Values>
void make_room(Values& values, std::size_t size) {
    values.reserve(size);
    touch_pages(std::as_writable_bytes(std::span(values.data(), size).subspan(values.size())));
}

/// Lengthens it after `make_room`.
template <class Values>
void grow(Values& values, std::size_t size) {
    make_room(values, size);
    values.resize(size);
}

}  // namespace mcsim

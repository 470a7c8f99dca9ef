#pragma once

#include <cstddef>
#include <functional>
#include <span>

namespace mcsim {

/// Calls `work(begin, end)` on pieces of [0, count) of at most `grain` items, on several threads.
/// The pieces do not depend on the number of threads. The first exception is rethrown.
void parallel_for(std::size_t count, std::size_t grain,
                  const std::function<void(std::size_t, std::size_t)>& work);

/// Has the system map fresh, zeroed memory before it is filled. Page faults are slower than a copy, and
/// spread over threads better all at once.
void touch_pages(std::span<std::byte> memory);

/// Lengthens a vector or string of plain values, which may be large, after `touch_pages` on what it gains.
template <class Values>
void grow(Values& values, std::size_t size) {
    values.reserve(size);
    touch_pages(std::as_writable_bytes(std::span(values.data(), size).subspan(values.size())));
    values.resize(size);
}

}  // namespace mcsim

#pragma once

#include <cstddef>
#include <functional>

namespace mcsim {

/// Calls `work(begin, end)` on pieces of [0, count) of at most `grain` items, on several threads.
/// The pieces do not depend on the number of threads. The first exception is rethrown.
void parallel_for(std::size_t count, std::size_t grain,
                  const std::function<void(std::size_t, std::size_t)>& work);

}  // namespace mcsim

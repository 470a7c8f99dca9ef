#include "base/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

#include "base/system.hpp"

namespace mcsim {

void parallel_for(std::size_t count, std::size_t grain,
                  const std::function<void(std::size_t, std::size_t)>& work) {
    constexpr std::size_t most_threads = 16;  // the host's work is bound by memory beyond this
    std::atomic<std::size_t> next = 0;
    const auto take_pieces = [&] {
        for (std::size_t begin = 0; (begin = next.fetch_add(grain)) < count;) {
            work(begin, std::min(begin + grain, count));
        }
    };
    const std::size_t threads = std::min({(count + grain - 1) / grain, usable_cores(), most_threads});
    std::vector<std::future<void>> others;
    for (std::size_t i = 1; i < threads; ++i) {
        others.push_back(std::async(std::launch::async, take_pieces));
    }
    take_pieces();
    for (auto& other : others) {
        other.get();
    }
}

}  // namespace mcsim

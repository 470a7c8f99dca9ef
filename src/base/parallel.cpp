#include "base/parallel.hpp"

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <list>
#include <mutex>
#include <thread>
#include <utility>

#include "base/platform/system.hpp"

namespace mcsim {
namespace {

struct Loop {
    std::size_t count, grain;
    const std::function<void(std::size_t, std::size_t)>& work;
    std::size_t next = 0;
    std::size_t running = 0;
    std::exception_ptr failure;
    std::condition_variable ended;
};

/// Threads that help whoever is in a loop. A caller works on its own loop too, so loops may nest.
class Pool {
public:
    Pool() {
        constexpr std::size_t most_threads = 16;  // the host's work is bound by memory beyond this
        for (std::size_t i = 1; i < std::min(usable_cores(), most_threads); ++i) {
            std::thread([this] { help(); }).detach();
        }
    }

    void run(Loop& loop) {
        std::unique_lock lock(mutex_);
        open_.push_back(&loop);
        posted_.notify_all();
        while (loop.next < loop.count) {
            run_piece(loop, lock);
        }
        loop.ended.wait(lock, [&] { return loop.running == 0; });
    }

private:
    [[noreturn]] void help() {
        for (std::unique_lock lock(mutex_);;) {
            posted_.wait(lock, [&] { return !open_.empty(); });
            run_piece(*open_.front(), lock);
        }
    }

    void run_piece(Loop& loop, std::unique_lock<std::mutex>& lock) {
        const std::size_t begin = loop.next;
        const std::size_t end = loop.next = std::min(begin + loop.grain, loop.count);
        if (end == loop.count) {
            open_.remove(&loop);
        }
        ++loop.running;
        lock.unlock();
        std::exception_ptr failure;
        try {
            loop.work(begin, end);
        } catch (...) {
            failure = std::current_exception();
        }
        lock.lock();
        loop.failure = loop.failure ? loop.failure : std::move(failure);
        if (--loop.running == 0) {
            loop.ended.notify_one();
        }
    }

    std::mutex mutex_;
    std::condition_variable posted_;
    std::list<Loop*> open_;  ///< those with pieces that nobody has taken
};

}  // namespace

void parallel_for(std::size_t count, std::size_t grain,
                  const std::function<void(std::size_t, std::size_t)>& work) {
    if (count <= grain) {
        if (count > 0) {
            work(0, count);
        }
        return;
    }
    static Pool& pool = *new Pool;  // never destroyed: its threads sleep until the process ends
    Loop loop{count, grain, work};
    pool.run(loop);
    if (loop.failure) {
        std::rethrow_exception(loop.failure);
    }
}

void parallel_copy(std::span<const std::byte> from, std::byte* to) {
    parallel_for(from.size(), 1 << 19, [&](std::size_t begin, std::size_t end) {
        std::ranges::copy(from.subspan(begin, end - begin), to + begin);
    });
}

void touch_pages(std::span<std::byte> memory) {
    prefer_large_pages(memory.data(), memory.size());
    parallel_for(memory.size(), 2 << 20, [&](std::size_t begin, std::size_t end) {
        for (std::size_t at = begin; at < end; at += 4096) {
            memory[at] = {};
        }
    });
}

}  // namespace mcsim

#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace mcsim {

/// A thread that runs tasks in the order given. Its destructor waits for them all.
class TaskThread {
public:
    TaskThread() : thread_([this] { work(); }) {}
    ~TaskThread();
    TaskThread(const TaskThread&) = delete;
    TaskThread& operator=(const TaskThread&) = delete;

    /// The task must not throw.
    void post(std::function<void()> task);

private:
    void work();

    std::mutex mutex_;
    std::condition_variable posted_;
    std::deque<std::function<void()>> tasks_;
    std::thread thread_;
};

}  // namespace mcsim

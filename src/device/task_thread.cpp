#include "device/task_thread.hpp"

namespace mcsim {

TaskThread::~TaskThread() {
    post(nullptr);
    thread_.join();
}

void TaskThread::post(std::function<void()> task) {
    const std::lock_guard lock(mutex_);
    tasks_.push_back(std::move(task));
    posted_.notify_one();
}

void TaskThread::work() {
    for (;;) {
        std::unique_lock lock(mutex_);
        posted_.wait(lock, [&] { return !tasks_.empty(); });
        const std::function<void()> task = std::move(tasks_.front());
        tasks_.pop_front();
        lock.unlock();
        if (!task) {
            return;
        }
        task();
    }
}

}  // namespace mcsim

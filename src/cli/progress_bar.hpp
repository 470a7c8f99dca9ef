#pragma once

#include <cstdint>

namespace mcsim {

/// A line on stderr with the share done, the rate and the time left. It shows only on a terminal.
class ProgressBar {
public:
    explicit ProgressBar(bool wanted);
    ~ProgressBar();
    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;

    void show(std::uint64_t done, std::uint64_t total);

private:
    bool visible_;
    bool drawn_ = false;
    /// The last moment before any progress, so that set-up does not count in the rate.
    double start_;
    std::uint64_t done_at_start_ = 0;
};

}  // namespace mcsim

#include "cli/progress_bar.hpp"

#include <iostream>

#include "base/clock.hpp"
#include "base/platform/system.hpp"
#include "base/text.hpp"
#include "device/program_cache.hpp"

namespace mcsim {
namespace {

/// Spaces cover the line before, since not every console of Windows knows the code that erases it.
void overwrite_line(std::string line) {
    constexpr std::size_t columns = 72;
    line.resize(columns, ' ');
    std::cerr << "\r" + line + "\r";
}

std::string duration_text(double seconds) {
    return seconds < 120    ? fixed(seconds, 0) + " s"
           : seconds < 7200 ? fixed(seconds / 60, 0) + " min"
                            : fixed(seconds / 3600, 1) + " h";
}

}  // namespace

ProgressBar::ProgressBar(bool wanted) : visible_(wanted && stderr_is_terminal()), start_(clock_seconds()) {}

ProgressBar::~ProgressBar() {
    if (drawn_) {
        overwrite_line("");
    }
}

void ProgressBar::show(std::uint64_t done, std::uint64_t total) {
    if (!visible_) {
        return;
    }
    if (!drawn_ || done <= done_at_start_) {
        start_ = clock_seconds();
        done_at_start_ = done;
    }
    constexpr std::size_t width = 24;
    const double share = std::min(static_cast<double>(done) / static_cast<double>(total), 1.0);
    const auto filled = static_cast<std::size_t>(share * width);
    std::string line = concat("[", std::string(filled, '#'), std::string(width - filled, '-'), "] ",
                              fixed(100 * share, 0), "%");
    if (done > done_at_start_) {
        const double rate = static_cast<double>(done - done_at_start_) / (clock_seconds() - start_);
        line += concat("  ", fixed(rate / 1000, 1), " photon/ms  ",
                       duration_text((1 - share) * static_cast<double>(total) / rate), " left");
    } else {
        line += Compilation::is_under_way() ? "  compiling" : "  starting";
    }
    overwrite_line(line);
    drawn_ = true;
}

}  // namespace mcsim

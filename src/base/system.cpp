#include "base/system.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <fstream>
#include <memory>
#include <system_error>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace mcsim {
namespace {

std::atomic<bool> interrupt_seen = false;

void note_interrupt(int /*signal*/) {
    interrupt_seen = true;
}

}  // namespace

std::size_t usable_cores() {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

std::uint64_t usable_memory() {
    rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &limit);
    static const std::uint64_t in_container = [] {
        std::uint64_t bytes = 0;
        return std::ifstream("/sys/fs/cgroup/memory.max") >> bytes ? bytes : UINT64_MAX;
    }();
    const std::uint64_t installed = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    return std::min<std::uint64_t>({installed, limit.rlim_cur, in_container});
}

void prefer_large_pages(void* memory, std::size_t bytes) {
    const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    if (std::align(page, page, memory, bytes) != nullptr) {
        madvise(memory, bytes / page * page, MADV_HUGEPAGE);
    }
}

int process_id() {
    return getpid();
}

bool process_exists(int id) {
    return kill(id, 0) == 0 || errno == EPERM;
}

std::string host_name() {
    std::array<char, 256> name{};
    gethostname(name.data(), name.size() - 1);
    return name.data();
}

bool stderr_is_terminal() {
    return isatty(STDERR_FILENO) == 1;
}

std::string environment(const char* name) {
    const char* value = std::getenv(name);
    return value == nullptr ? "" : value;
}

void sync_file(const std::filesystem::path& path) {
    const int file = open(path.c_str(), O_RDONLY);
    const int error = file < 0 || fsync(file) != 0 ? errno : 0;
    if (file >= 0) {
        close(file);
    }
    if (error != 0) {
        throw RunError(concat("cannot write ", path.string(), ": ", std::generic_category().message(error)));
    }
}

void catch_interrupts() {
    struct sigaction action {};
    action.sa_handler = note_interrupt;
    action.sa_flags = SA_RESTART;
    sigaction(SIGINT, &action, nullptr);
    sigaction(SIGTERM, &action, nullptr);
    std::signal(SIGXFSZ, SIG_IGN);
}

bool interrupted() {
    return interrupt_seen;
}

}  // namespace mcsim

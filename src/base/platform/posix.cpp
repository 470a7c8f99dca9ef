#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef __APPLE__
#include <xlocale.h>
#endif

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <clocale>
#include <cmath>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <system_error>
#include <thread>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "base/platform/system.hpp"

namespace mcsim {
namespace {

std::atomic<int> stops_requested = 0;

void note_stop_request(int /*signal*/) {
    using Clock = std::chrono::steady_clock;
    static constinit std::atomic<Clock::time_point> end_of_echo;
    const Clock::time_point now = Clock::now();
    if (now > end_of_echo.load()) {
        end_of_echo = now + std::chrono::milliseconds(20);
        ++stops_requested;
    }
    // The reader of a pipe, such as tee, may have died of the same signal, and the work is still to be saved.
    std::signal(SIGPIPE, SIG_IGN);
}

bool is_ignored(int signal) noexcept {
    struct sigaction action {};
    return sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

/// This is read at the start, before a driver's compiler can put in handlers of its own.
const bool under_nohup = is_ignored(SIGHUP);

/// The system's error number, or 0.
int sync_path(const std::filesystem::path& path) {
    const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    const int error = file < 0 || fsync(file) != 0 ? errno : 0;
    if (file >= 0) {
        close(file);
    }
    return error;
}

}  // namespace

std::size_t usable_cores() {
#ifdef __linux__
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
#else
    return std::max(std::thread::hardware_concurrency(), 1U);
#endif
}

std::uint64_t allocation_limit() {
    std::uint64_t least = UINT64_MAX;
    for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
        if (rlimit limit{}; getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
            least = std::min<std::uint64_t>(least, limit.rlim_cur);
        }
    }
    return least;
}

void spare_address_space() {
#ifdef __GLIBC__
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
#endif
}

std::uint64_t usable_memory() {
    static const std::uint64_t in_container = [] {
        std::uint64_t bytes = 0;
        return std::ifstream("/sys/fs/cgroup/memory.max") >> bytes ? bytes : UINT64_MAX;
    }();
    const std::uint64_t installed = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    return std::min<std::uint64_t>({installed, allocation_limit(), in_container});
}

void prefer_large_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#ifdef __linux__
    constexpr int huge_pages = 14;  // MADV_HUGEPAGE, which the oldest C libraries do not name
    const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    if (std::align(page, page, memory, bytes) != nullptr) {
        madvise(memory, bytes / page * page, huge_pages);
    }
#endif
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

void end_process(int status) {
    std::_Exit(status);
}

void prepare_streams() {}

bool has_opencl_loader() {
    return true;
}

std::optional<double> take_number(std::string_view& text) {
    static auto* const plain = newlocale(LC_ALL_MASK, "C", nullptr);
    const std::string decimal(text.substr(0, text.find_first_of("xX \t\n\v\f\r")));
    char* end = nullptr;
    errno = 0;
    const double number = strtod_l(decimal.c_str(), &end, plain);
    if (end == decimal.c_str() || decimal[0] == '+' ||
        (errno == ERANGE && (number == 0 || std::isinf(number)))) {
        return std::nullopt;
    }
    text.remove_prefix(end - decimal.c_str());
    return number;
}

std::string environment(const char* name) {
    const char* value = std::getenv(name);
    return value == nullptr ? "" : value;
}

void sync_file(const std::filesystem::path& path) {
    if (const int error = sync_path(path); error != 0) {
        throw std::system_error(error, std::generic_category());
    }
}

void sync_folder(const std::filesystem::path& path) {
    // Some file systems have no such call for folders, and a drop box cannot be opened.
    if (const int error = sync_path(path);
        error != 0 && error != EINVAL && error != ENOTSUP && error != EACCES) {
        throw std::system_error(error, std::generic_category());
    }
}

std::filesystem::path resolved(const std::filesystem::path& path) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path));
}

void replace_file(const std::filesystem::path& from, const std::filesystem::path& to) {
    std::filesystem::rename(from, to);
}

bool is_held_open(const std::filesystem::path& /*file*/) {
    return false;
}

bool is_write_protected(const std::filesystem::path& file) {
    struct stat status {};
    return stat(file.c_str(), &status) == 0 &&
           ((status.st_mode & S_IWUSR) == 0 || access(file.c_str(), W_OK) != 0);
}

std::string read_bytes_at(int descriptor, std::uint64_t offset, std::size_t count) {
    std::string bytes(count, 0);
    std::size_t have = 0;
    while (have < count) {
        const ssize_t more = pread(descriptor, &bytes[have], count - have, static_cast<off_t>(offset + have));
        if (more <= 0) {
            break;
        }
        have += more;
    }
    bytes.resize(have);
    return bytes;
}

ScratchFile::ScratchFile(const std::filesystem::path& folder) {
    std::string name = folder / ".mcsim-scratch-XXXXXX";
    descriptor_ = mkostemp(name.data(), O_CLOEXEC);
    if (descriptor_ < 0) {
        throw std::system_error(errno, std::generic_category());
    }
    unlink(name.c_str());
}

ScratchFile::~ScratchFile() {
    close(descriptor_);
}

std::uint64_t ScratchFile::append(std::string_view bytes) {
    for (std::size_t done = 0; done < bytes.size();) {
        const ssize_t written =
            pwrite(descriptor_, &bytes[done], bytes.size() - done, static_cast<off_t>(size_ + done));
        if (written < 0 && errno != EINTR) {
            throw std::system_error(errno, std::generic_category());
        }
        done += std::max<ssize_t>(written, 0);
    }
    size_ += bytes.size();
    return size_ - bytes.size();
}

void catch_interrupts() {
    struct sigaction action {};
    action.sa_handler = note_stop_request;
    action.sa_flags = SA_RESTART;
    sigaction(SIGINT, &action, nullptr);
    sigaction(SIGTERM, &action, nullptr);
    if (!under_nohup) {
        sigaction(SIGHUP, &action, nullptr);
    }
    std::signal(SIGXFSZ, SIG_IGN);
}

bool interrupted_twice() {
    return stops_requested > 1;
}

bool interrupted() {
    return stops_requested > 0;
}

}  // namespace mcsim

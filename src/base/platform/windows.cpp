// The program's manifest makes UTF-8 the code page, so narrow text means here what it does on Linux.

#include <fcntl.h>
#include <io.h>
#include <sys/stat.h>
#include <windows.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <charconv>
#include <cstdio>
#include <iostream>
#include <memory>
#include <system_error>
#include <thread>

#include "base/platform/system.hpp"
#include "base/text.hpp"

// cmd.exe leaves `part*.h5` to the program. This has the C library expand it, unless it is in quotes.
extern "C" {
int _dowildcard = -1;
}

namespace mcsim {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t largest_transfer = 1 << 30;  // bytes in one call

std::atomic<int> stops_requested = 0;

/// It runs on a thread of its own. When the console closes, the process lives only until this returns.
BOOL WINAPI note_stop_request(DWORD event) {
    ++stops_requested;
    if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) {
        Sleep(INFINITE);
    }
    return TRUE;
}

[[noreturn]] void throw_last_error() {
    throw std::system_error(static_cast<int>(GetLastError()), std::system_category());
}

/// Null on failure.
using Handle = std::unique_ptr<void, decltype(&CloseHandle)>;

Handle open_file(const fs::path& file, DWORD access) {
    HANDLE handle = CreateFileW(file.c_str(), access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                                nullptr, OPEN_EXISTING, FILE_ATTRIBUTE_NORMAL, nullptr);
    return {handle == INVALID_HANDLE_VALUE ? nullptr : handle, CloseHandle};
}

HANDLE handle_of(int descriptor) {
    return reinterpret_cast<HANDLE>(_get_osfhandle(descriptor));
}

OVERLAPPED place_at(std::uint64_t offset) {
    OVERLAPPED place{};
    place.Offset = static_cast<DWORD>(offset);
    place.OffsetHigh = static_cast<DWORD>(offset >> 32);
    return place;
}

/// Virus scanners and indexers hold a file for a moment, so a refusal counts only if it lasts two seconds.
template <class Attempt>
bool succeeds_soon(const Attempt& attempt) {
    for (int tries = 1; !attempt(); ++tries) {
        if (tries == 40 ||
            (GetLastError() != ERROR_SHARING_VIOLATION && GetLastError() != ERROR_ACCESS_DENIED)) {
            return false;
        }
        Sleep(50);
    }
    return true;
}

}  // namespace

std::size_t usable_cores() {
    DWORD_PTR own = 0;
    DWORD_PTR all = 0;
    GetProcessAffinityMask(GetCurrentProcess(), &own, &all);  // both stay 0 across groups of 64 cores
    return own != 0 ? std::popcount(own) : std::max(std::thread::hardware_concurrency(), 1U);
}

std::uint64_t allocation_limit() {
    return UINT64_MAX;
}

void spare_address_space() {}

std::uint64_t usable_memory() {
    MEMORYSTATUSEX status{.dwLength = sizeof status};
    return GlobalMemoryStatusEx(&status) ? status.ullTotalPhys : UINT64_MAX;
}

void prefer_large_pages(void* /*memory*/, std::size_t /*bytes*/) {}

int process_id() {
    return static_cast<int>(GetCurrentProcessId());
}

bool process_exists(int id) {
    const Handle process(OpenProcess(SYNCHRONIZE, FALSE, id), CloseHandle);
    return process ? WaitForSingleObject(process.get(), 0) == WAIT_TIMEOUT
                   : GetLastError() == ERROR_ACCESS_DENIED;
}

std::string host_name() {
    std::array<char, 256> name{};
    DWORD size = name.size();
    GetComputerNameA(name.data(), &size);
    return name.data();
}

bool stderr_is_terminal() {
    DWORD mode = 0;
    return GetConsoleMode(GetStdHandle(STD_ERROR_HANDLE), &mode);
}

// _Exit would still call each DLL, which may wait for a thread that is gone.
void end_process(int status) {
    TerminateProcess(GetCurrentProcess(), status);
    std::abort();
}

void prepare_streams() {
    for (std::FILE* stream : {stdin, stdout, stderr}) {
        _setmode(_fileno(stream), _O_BINARY);
    }
    // Without a buffer, text reaches a console byte by byte, which cuts its characters apart.
    for (std::FILE* stream : {stdout, stderr}) {
        std::setvbuf(stream, nullptr, _IOFBF, 1 << 12);
    }
    std::cout << std::unitbuf;
    SetConsoleOutputCP(CP_UTF8);
}

bool has_opencl_loader() {
    return LoadLibraryW(L"OpenCL.dll") != nullptr;
}

std::optional<double> take_number(std::string_view& text) {
    double number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc()) {
        return std::nullopt;
    }
    text.remove_prefix(end - text.data());
    return number;
}

std::string environment(const char* name) {
    const wchar_t* value = _wgetenv(fs::path(name).c_str());
    return value == nullptr ? "" : fs::path(value).string();
}

void sync_file(const fs::path& path) {
    Handle file{nullptr, CloseHandle};
    if (!succeeds_soon([&] { return (file = open_file(path, GENERIC_WRITE)) != nullptr; }) ||
        !FlushFileBuffers(file.get())) {
        throw_last_error();
    }
}

void sync_folder(const fs::path& /*path*/) {}  // `replace_file` writes through

// mingw's std::filesystem::canonical follows no links, and takes \\server\share for a folder of this drive.
fs::path resolved(const fs::path& path) {
    return fs::absolute(path);
}

void replace_file(const fs::path& from, const fs::path& to) {
    constexpr DWORD flags = MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH;
    if (!succeeds_soon([&] { return MoveFileExW(from.c_str(), to.c_str(), flags); })) {
        throw_last_error();
    }
}

bool is_held_open(const fs::path& file) {
    return !succeeds_soon([&] { return open_file(file, DELETE) != nullptr; }) &&
           GetLastError() == ERROR_SHARING_VIOLATION;
}

bool is_write_protected(const fs::path& file) {
    const DWORD attributes = GetFileAttributesW(file.c_str());
    if (attributes == INVALID_FILE_ATTRIBUTES || (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0) {
        return false;
    }
    return (attributes & FILE_ATTRIBUTE_READONLY) != 0 ||
           (!open_file(file, GENERIC_WRITE) && GetLastError() == ERROR_ACCESS_DENIED);
}

std::string read_bytes_at(int descriptor, std::uint64_t offset, std::size_t count) {
    const std::int64_t position = _telli64(descriptor);  // ReadFile moves it, and HDF5 counts on it
    std::string bytes(count, 0);
    std::size_t have = 0;
    while (have < count) {
        OVERLAPPED place = place_at(offset + have);
        DWORD more = 0;
        if (!ReadFile(handle_of(descriptor), &bytes[have], std::min(count - have, largest_transfer), &more,
                      &place) ||
            more == 0) {
            break;
        }
        have += more;
    }
    _lseeki64(descriptor, position, SEEK_SET);
    bytes.resize(have);
    return bytes;
}

ScratchFile::ScratchFile(const fs::path& folder) {
    static std::atomic<unsigned> serial = 0;
    const fs::path name =
        folder / concat(".mcsim-scratch-", process_id(), '-', GetTickCount64(), '-', serial++);
    descriptor_ = _wopen(name.c_str(), _O_CREAT | _O_EXCL | _O_RDWR | _O_BINARY | _O_TEMPORARY | _O_NOINHERIT,
                         _S_IREAD | _S_IWRITE);
    if (descriptor_ < 0) {
        throw std::system_error(errno, std::generic_category());
    }
}

ScratchFile::~ScratchFile() {
    _close(descriptor_);
}

std::uint64_t ScratchFile::append(std::string_view bytes) {
    for (std::size_t done = 0; done < bytes.size();) {
        OVERLAPPED place = place_at(size_ + done);
        DWORD written = 0;
        if (!WriteFile(handle_of(descriptor_), &bytes[done], std::min(bytes.size() - done, largest_transfer),
                       &written, &place)) {
            throw_last_error();
        }
        done += written;
    }
    size_ += bytes.size();
    return size_ - bytes.size();
}

void catch_interrupts() {
    [[maybe_unused]] static const BOOL caught = SetConsoleCtrlHandler(note_stop_request, TRUE);
}

bool interrupted_twice() {
    return stops_requested > 1;
}

bool interrupted() {
    return stops_requested > 0;
}

}  // namespace mcsim

#pragma once
// Everything that needs the operating system's own calls.

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

namespace mcsim {

/// The cores that this process may run on.
std::size_t usable_cores();

/// Bytes of memory that this process can hope for: the machine's, or a lower limit set on it or its
/// container.
std::uint64_t usable_memory();

/// What `ulimit -v` or `-d` allows; UINT64_MAX without them. Unlike other limits, these count memory that is
/// only reserved.
std::uint64_t allocation_limit();

/// Has malloc reserve little more than it gives out, at some cost in speed. With a heap for each thread, the
/// tallies of many gates can take half as much again.
void spare_address_space();

/// Asks for large pages behind a block that is about to be filled, which spares most page faults.
void prefer_large_pages(void* memory, std::size_t bytes);

int process_id();
bool process_exists(int id);
std::string host_name();
bool stderr_is_terminal();

/// Ends the process at once, whatever its other threads are doing, and without unloading any library.
[[noreturn]] void end_process(int status);

/// Makes the standard streams carry UTF-8, byte for byte.
void prepare_streams();

/// Whether OpenCL may be called. On Windows its loader comes only with a driver.
bool has_opencl_loader();

/// Takes a decimal number, "inf" or "nan" from the start of `text`, in any locale. Apple's library has no
/// std::from_chars for it.
std::optional<double> take_number(std::string_view& text);

/// An environment variable, or "" if it is not set.
std::string environment(const char* name);

/// Forces a file's bytes onto the disk. Throws std::system_error.
void sync_file(const std::filesystem::path& path);

/// Forces a folder's list of names onto the disk, where its file system can. Throws std::system_error.
void sync_folder(const std::filesystem::path& path);

/// The absolute path, through links where the system's library can follow them. Throws std::system_error.
std::filesystem::path resolved(const std::filesystem::path& path);

/// Renames a file in one step, over any file of that name. Throws std::system_error.
void replace_file(const std::filesystem::path& from, const std::filesystem::path& to);

/// Whether another program holds a file so that it cannot be replaced, as only Windows allows.
bool is_held_open(const std::filesystem::path& file);

/// Whether an existing file is closed to this user, or was made read-only, which binds root as well.
bool is_write_protected(const std::filesystem::path& file);

/// Up to `count` bytes of an open file; fewer if it ends or fails before them.
std::string read_bytes_at(int descriptor, std::uint64_t offset, std::size_t count);

/// A file without a name, which is gone once it is closed or the process ends. Throws std::system_error.
class ScratchFile {
public:
    explicit ScratchFile(const std::filesystem::path& folder);
    ~ScratchFile();
    ScratchFile(const ScratchFile&) = delete;
    ScratchFile& operator=(const ScratchFile&) = delete;

    /// Gives the offset at which the bytes now are.
    std::uint64_t append(std::string_view bytes);
    std::string read(std::uint64_t offset, std::size_t count) const {
        std::string bytes = read_bytes_at(descriptor_, offset, count);
        if (bytes.size() < count) {
            throw std::system_error(std::make_error_code(std::errc::io_error));
        }
        return bytes;
    }

private:
    int descriptor_;
    std::uint64_t size_ = 0;
};

/// From now on SIGINT, SIGTERM and SIGHUP (unless under nohup) are counted, and a write past the file size
/// limit fails instead of ending the process. On Windows, Ctrl-C, Ctrl-Break and a closing console count.
void catch_interrupts();
bool interrupted();
/// Signals that come within a moment count once, since `timeout` and a closing terminal each send two.
bool interrupted_twice();

}  // namespace mcsim

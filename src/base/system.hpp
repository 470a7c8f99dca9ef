#pragma once
// Everything that needs the operating system's own calls.

#include <cstdint>
#include <filesystem>
#include <string>

namespace mcsim {

/// The cores that this process may run on.
std::size_t usable_cores();

/// Bytes of memory that this process can hope for: the machine's, or a lower limit set on it or its
/// container.
std::uint64_t usable_memory();

/// Asks for large pages behind a block that is about to be filled, which spares most page faults.
void prefer_large_pages(void* memory, std::size_t bytes);

int process_id();
bool process_exists(int id);
std::string host_name();
bool stderr_is_terminal();

/// An environment variable, or "" if it is not set.
std::string environment(const char* name);

/// Forces a file's bytes onto the disk. Throws RunError.
void sync_file(const std::filesystem::path& path);

/// From now on SIGINT and SIGTERM set the flag that `interrupted` reads, and a write past the file size
/// limit fails instead of ending the process.
void catch_interrupts();
bool interrupted();

}  // namespace mcsim

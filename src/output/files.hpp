#pragma once
// Writing files so that a failure leaves the earlier file whole.

#include <filesystem>
#include <functional>
#include <string_view>
#include <vector>

namespace mcsim {

/// Creates the file's folder, and proves that the file can be written. Throws InputError.
void require_writable(const std::filesystem::path& file);

/// Throws InputError if an output would replace one of the inputs, or another output.
void require_apart(const std::vector<std::filesystem::path>& outputs,
                   const std::vector<std::filesystem::path>& inputs);

/// NAME.earlier1.EXT, or the first such name that is free.
std::filesystem::path earlier_name(const std::filesystem::path& file);

/// Lets `write` fill a temporary file, which then takes the place of `file`. A pipe or a device is given to
/// `write` directly. If `durable`, the bytes reach the disk before the earlier file goes.
/// A std::system_error from `write` becomes a RunError that names `file`.
void write_atomically(const std::filesystem::path& file,
                      const std::function<void(const std::filesystem::path& temporary)>& write,
                      bool durable = false);

/// Writes the parts one after another, atomically. Throws RunError.
void write_parts(const std::filesystem::path& file, const std::vector<std::string_view>& parts);

void write_text(const std::filesystem::path& file, std::string_view text);

}  // namespace mcsim

#include "input/files.hpp"

#include <fstream>
#include <iostream>

#include "base/errors.hpp"
#include "base/parallel.hpp"
#include "base/platform/system.hpp"
#include "base/text.hpp"
#include "input/json/words.hpp"

namespace mcsim {
namespace {

/// Text is copied once and then parsed, so it takes several times its size.
constexpr double memory_per_byte = 4;

std::string read_stream(std::istream& stream, const std::string& name, std::size_t expected) {
    constexpr std::size_t least_piece = 1 << 14;
    std::string bytes;
    for (std::size_t piece = expected + 1; stream; piece = std::max(bytes.size(), least_piece)) {
        const std::size_t have = bytes.size();
        require_memory(memory_per_byte * static_cast<double>(have + piece), "reading " + name);
        grow(bytes, have + piece);
        stream.read(bytes.data() + have, static_cast<std::streamsize>(piece));
        bytes.resize(have + stream.gcount());
    }
    if (stream.bad()) {
        throw InputError("cannot read " + name);
    }
    return bytes;
}

}  // namespace

std::filesystem::path find_file(const std::filesystem::path& name, const std::filesystem::path& base_folder) {
    std::error_code unreachable;
    for (const std::filesystem::path& path : {name, base_folder / name}) {
        if (std::filesystem::is_directory(path, unreachable)) {
            throw InputError(in_quotes(path.string()) + " is a folder; name a file");
        }
        if (std::filesystem::exists(path, unreachable)) {
            return path;
        }
    }
    std::string searched = name.is_absolute() ? "" : " in the working directory";
    if (!name.is_absolute() && !base_folder.empty()) {
        searched += " or in " + base_folder.string();
    }
    throw InputError("no such file: " + in_quotes(name.string()) + searched + "; check the name");
}

std::filesystem::path Surroundings::find(const std::filesystem::path& name) const {
    std::filesystem::path file = find_file(name, base_folder);
    if (found == nullptr) {
        return file;
    }
    found->paths.push_back(file);
    const std::filesystem::path beside_input = base_folder / name;
    if (std::error_code unreachable; std::filesystem::is_regular_file(beside_input, unreachable) &&
                                     !std::filesystem::equivalent(file, beside_input, unreachable)) {
        found->warnings.push_back(concat(in_quotes(name.string()),
                                         " was read from the working directory, as in MCX, and not from ",
                                         in_quotes(beside_input.string()), " beside the input"));
    }
    return file;
}

std::string read_file(const std::filesystem::path& path) {
    std::ifstream file(path, std::ios::binary);
    if (!file) {
        throw InputError(
            concat("cannot open ", in_quotes(path.string()), ": ", std::generic_category().message(errno)));
    }
    const std::size_t size = std::filesystem::is_regular_file(path) ? std::filesystem::file_size(path) : 0;
    return read_stream(file, in_quotes(path.string()), size);
}

std::string read_standard_input() {
    return read_stream(std::cin, "standard input", 0);
}

void require_memory(double bytes, const std::string& what) {
    const auto usable = static_cast<double>(usable_memory());
    if (bytes > usable) {
        throw InputError(concat(what, " needs ", byte_size(bytes), " of memory, but only ", byte_size(usable),
                                " can be had; check the size, or make it smaller"));
    }
}

}  // namespace mcsim

#include "output/files.hpp"

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <system_error>

#include "base/errors.hpp"
#include "base/platform/system.hpp"
#include "base/text.hpp"
#include "output/occupant.hpp"

namespace mcsim {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view temporary_ending = ".tmp";

/// /dev/stdout and its like lead to a regular file when the shell redirects them, and still must not be
/// replaced.
bool is_stream(const fs::path& file) {
    const fs::path folder = file.parent_path();
    std::error_code absent;
    return fs::is_other(fs::status(file, absent)) || file == "/dev/stdout" || file == "/dev/stderr" ||
           folder == "/dev/fd" || folder == "/proc/self/fd";
}

/// The file itself, or where it leads if it is a link, with its folder in place.
fs::path prepared_target(const fs::path& file) {
    fs::path target = resolved(file);
    fs::create_directories(target.parent_path());
    if (fs::is_directory(target)) {
        throw std::system_error(std::make_error_code(std::errc::is_a_directory));
    }
    return target;
}

std::string temporary_prefix(const fs::path& target) {
    constexpr std::size_t longest = 150;  // leaves room for the rest in a name of 255 bytes
    return "." + target.filename().string().substr(0, longest) + "~";
}

/// ".NAME~HOST~PROCESS-SERIAL.tmp" beside the target, removed with the object.
class Temporary {
public:
    explicit Temporary(const fs::path& target) {
        static std::atomic<unsigned> serial = 0;
        path_ = target.parent_path() / concat(temporary_prefix(target), host_name(), '~', process_id(), '-',
                                              serial++, temporary_ending);
    }
    Temporary(const Temporary&) = delete;
    Temporary& operator=(const Temporary&) = delete;
    ~Temporary() {
        std::error_code ignored;
        fs::remove(path_, ignored);
    }

    const fs::path& path() const { return path_; }

private:
    fs::path path_;
};

/// Those that were there when this process first wrote to the folder, which a batch may fill with thousands.
const std::vector<fs::path>& temporaries_in(const fs::path& folder) {
    static std::mutex mutex;
    static std::map<fs::path, std::vector<fs::path>> by_folder;
    const std::lock_guard lock(mutex);
    const auto [place, is_new] = by_folder.try_emplace(folder);
    std::error_code ignored;
    for (const auto& entry : is_new ? fs::directory_iterator(folder, ignored) : fs::directory_iterator()) {
        if (entry.path().extension() == temporary_ending) {
            place->second.push_back(entry.path());
        }
    }
    return place->second;
}

/// Removes the target's temporaries whose writer is gone. Of a writer on another host, only age can tell.
void remove_abandoned(const fs::path& target) {
    const std::string prefix = temporary_prefix(target);
    const std::string local_prefix = prefix + host_name() + '~';
    const auto long_ago = fs::file_time_type::clock::now() - std::chrono::hours(1);
    std::error_code ignored;
    for (const fs::path& file : temporaries_in(target.parent_path())) {
        const std::string name = file.filename().string();
        if (!name.starts_with(prefix)) {
            continue;
        }
        const bool writer_ended =
            name.starts_with(local_prefix) && !process_exists(std::atoi(name.c_str() + local_prefix.size()));
        if (writer_ended || fs::last_write_time(file, ignored) < long_ago) {
            fs::remove(file, ignored);
        }
    }
}

/// The system's error number, or 0.
int send(std::FILE* stream, const std::vector<std::string_view>& parts) {
    for (const std::string_view part : parts) {
        if (!part.empty() && std::fwrite(part.data(), 1, part.size(), stream) != part.size()) {
            return errno;
        }
    }
    return std::fflush(stream) == 0 ? 0 : errno;
}

int store(const fs::path& file, const std::vector<std::string_view>& parts) {
    if (file == "/dev/stdout") {
        return send(stdout, parts);  // opened anew, it would lose its place among the program's other lines
    }
    std::FILE* stream = std::fopen(file.string().c_str(), is_stream(file) ? "ab" : "wb");
    if (stream == nullptr) {
        return errno;
    }
    const int error = send(stream, parts);
    return std::fclose(stream) == 0 || error != 0 ? error : errno;
}

void store_or_throw(const fs::path& file, const std::vector<std::string_view>& parts) {
    if (const int error = store(file, parts); error != 0) {
        throw std::system_error(error, std::generic_category());
    }
}

/// NAME.WORD1.EXTENSION, or the first such name that is free.
fs::path unused_name(const fs::path& file, const char* word) {
    for (int number = 1;; ++number) {
        fs::path name =
            fs::path(file).replace_extension(concat('.', word, number, file.extension().string()));
        if (!fs::exists(name)) {
            return name;
        }
    }
}

}  // namespace

void require_replaceable(const fs::path& file, Content content) {
    if (std::error_code absent; is_stream(file) || !fs::is_regular_file(file, absent)) {
        return;
    }
    const auto refuse = [&](const char* cause) {
        throw InputError(concat(file.string(), cause,
                                ", and would be replaced; give the output another name, or move that file"));
    };
    if (is_write_protected(file)) {
        refuse(" is write-protected");
    }
    if (is_held_open(file)) {
        refuse(" is open in another program");
    }
    const Occupant occupant = occupant_of(file);
    if (occupant == Occupant::result && content == Content::other) {
        refuse(" holds a result");
    }
    if (occupant == Occupant::other_hdf5 ||
        (occupant == Occupant::unknown_h5 && content == Content::result)) {
        refuse(" is not a result of mcsim");
    }
}

void require_writable(const fs::path& file, Content content) {
    if (is_stream(file)) {
        return;
    }
    require_replaceable(file, content);
    try {
        store_or_throw(Temporary(prepared_target(file)).path(), {"a trial of the folder and of its disk"});
    } catch (const std::system_error& error) {
        throw InputError(
            concat("cannot write ", file.string(), ": ", error.code().message(),
                   "; choose another name, or a folder that you may write to and that has room"));
    }
}

void InputFiles::add(const std::vector<fs::path>& files) {
    for (const fs::path& file : files) {
        std::error_code absent;
        if (const std::uintmax_t size = fs::file_size(file, absent); !absent) {
            by_size_.emplace(size, file);
        }
    }
}

bool InputFiles::contains(const fs::path& file) const {
    std::error_code absent;
    const auto [first, last] = by_size_.equal_range(fs::file_size(file, absent));
    return std::any_of(first, last,
                       [&](const auto& input) { return fs::equivalent(input.second, file, absent); });
}

void require_apart(const std::vector<fs::path>& outputs, const InputFiles& inputs) {
    std::set<fs::path> taken;
    for (const fs::path& output : outputs) {
        if (is_stream(output)) {
            continue;
        }
        std::error_code absent;
        if (inputs.contains(output)) {
            throw InputError(
                concat(output.string(), " is an input, and would be replaced; give the output another name"));
        }
        if (const fs::path target = fs::weakly_canonical(fs::absolute(output), absent);
            !absent && !taken.insert(target).second) {
            throw InputError(
                concat(output.string(), " is the name of two outputs; give one of them another"));
        }
    }
}

void make_durable(const fs::path& file) {
    try {
        if (!is_stream(file)) {
            sync_file(file);
            sync_folder(resolved(file).parent_path());
        }
    } catch (const std::system_error& error) {
        throw RunError(concat("cannot write ", file.string(), ": ", error.code().message()));
    }
}

fs::path earlier_name(const fs::path& file) {
    return unused_name(file, "earlier");
}

void write_atomically(const fs::path& file, const std::function<void(const fs::path& temporary)>& write,
                      bool durable) {
    try {
        if (is_stream(file)) {
            write(file);
            return;
        }
        const fs::path target = prepared_target(file);
        remove_abandoned(target);
        const Temporary temporary(target);
        write(temporary.path());
        const bool replaces = fs::exists(target);
        if (std::error_code ignored; replaces) {
            fs::permissions(temporary.path(), fs::status(target).permissions(), ignored);
        }
        if (durable || replaces) {
            sync_file(temporary.path());
        }
        if (replaces && is_held_open(target)) {
            const fs::path spare = unused_name(target, "newer");
            replace_file(temporary.path(), spare);
            throw RunError(concat(file.string(), " is open in another program, so its new content is in ",
                                  spare.string()));
        }
        replace_file(temporary.path(), target);
        if (durable || replaces) {
            sync_folder(target.parent_path());
        }
    } catch (const std::system_error& error) {
        throw RunError(concat("cannot write ", file.string(), ": ", error.code().message()));
    }
}

void write_parts(const fs::path& file, const std::vector<std::string_view>& parts) {
    write_atomically(file, [&](const fs::path& temporary) { store_or_throw(temporary, parts); });
}

void write_text(const fs::path& file, std::string_view text) {
    write_parts(file, {text});
}

}  // namespace mcsim

#include "device/program_cache.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <optional>
#include <random>

#include "base/digest.hpp"
#include "base/errors.hpp"
#include "base/platform/system.hpp"
#include "base/text.hpp"

namespace mcsim {
namespace {

namespace fs = std::filesystem;

/// To give a binary, PoCL compiles every kernel for groups of any size, and then again for the size that
/// runs, unless it is told not to. Its own cache is as quick as ours.
bool compiles_again_for_a_binary(const cl::Device& device) {
    const cl::Platform platform(device.getInfo<CL_DEVICE_PLATFORM>());
    return platform.getInfo<CL_PLATFORM_NAME>() == "Portable Computing Language" &&
           environment("POCL_WORK_GROUP_SPECIALIZATION") != "0";
}

/// Empty if there is nowhere to keep a cache.
fs::path cache_file(const cl::Device& device, const std::string& source, const std::string& options) {
    Digest key;
    for (const std::string& part :
         {source, options, device.getInfo<CL_DEVICE_NAME>(), device.getInfo<CL_DEVICE_VENDOR>(),
          device.getInfo<CL_DEVICE_VERSION>(), device.getInfo<CL_DRIVER_VERSION>()}) {
        key.add_bytes(part);
    }
    for (const auto& [variable, folder] : {std::pair("MCSIM_CACHE_DIR", ""),
                                           {"XDG_CACHE_HOME", "mcsim"},
                                           {"LOCALAPPDATA", "mcsim/cache"},
                                           {"HOME", ".cache/mcsim"}}) {
        if (!environment(variable).empty()) {
            return fs::path(environment(variable)) / folder / (hexadecimal(key.value()) + ".bin");
        }
    }
    return {};
}

/// A file starts with this, because drivers crash on damaged binaries.
std::string checksum(std::string_view binary) {
    return hexadecimal(Digest().add_bytes(binary).value());
}

std::optional<cl::Program> load(const fs::path& file, const cl::Context& context, const cl::Device& device,
                                const std::string& options) {
    const std::string bytes = concat(std::ifstream(file, std::ios::binary).rdbuf());
    constexpr std::size_t header = 16;
    if (bytes.size() <= header || !bytes.starts_with(checksum(std::string_view(bytes).substr(header)))) {
        return std::nullopt;
    }
    try {
        cl::Program program(context, {device}, cl::Program::Binaries{{bytes.begin() + header, bytes.end()}});
        program.build({device}, options.c_str());
        return program;
    } catch (const cl::Error&) {
        return std::nullopt;
    }
}

/// By rename, so that another process sees a whole file or none.
void store(const fs::path& file, const cl::Program& program) {
    const auto binaries = program.getInfo<CL_PROGRAM_BINARIES>();
    const auto built = std::ranges::find_if(binaries, [](const auto& binary) { return !binary.empty(); });
    if (built == binaries.end()) {
        return;
    }
    const std::string binary(built->begin(), built->end());
    const fs::path temporary = concat(file.string(), ".", process_id(), ".", std::random_device()());
    std::error_code ignored;
    fs::create_directories(file.parent_path(), ignored);
    if ((std::ofstream(temporary, std::ios::binary) << checksum(binary) << binary).flush()) {
        fs::rename(temporary, file, ignored);
    }
    fs::remove(temporary, ignored);
}

/// A compiler gives the first error at the start of its log, and its verdict at the end.
std::string shortened(const std::string& log) {
    constexpr std::size_t kept = 4096;  // bytes at each end
    return log.size() <= 2 * kept ? log
                                  : concat(log.substr(0, kept), "\n[", log.size() - 2 * kept,
                                           " bytes left out]\n", log.substr(log.size() - kept));
}

}  // namespace

cl::Program build_program(const cl::Context& context, const cl::Device& device, const std::string& source,
                          const std::string& options) {
    const fs::path file = cache_file(device, source, options);
    if (auto cached = load(file, context, device, options)) {
        return *cached;
    }
    const Compilation compilation;
    cl::Program program(context, source);
    cl_device_id id = device();
    const cl_int status = clBuildProgram(program(), 1, &id, options.c_str(), nullptr, nullptr);
    if (status != CL_SUCCESS) {
        throw BuildError(concat(describe_failure(cl::Error(status, "clBuildProgram")), "\n",
                                shortened(program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device))));
    }
    if (!file.empty() && !compiles_again_for_a_binary(device)) {
        store(file, program);
    }
    return program;
}

}  // namespace mcsim

#include "device/program_cache.hpp"

#include <cstdlib>

#include "base/errors.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"

using namespace mcsim;
namespace fs = std::filesystem;

namespace {

int answer(const std::string& options) {
    const cl::Context context(CL_DEVICE_TYPE_ALL);
    const cl::Device device = context.getInfo<CL_CONTEXT_DEVICES>().at(0);
    cl::Kernel kernel(
        build_program(context, device, "__kernel void tell(__global int* out) { *out = ANSWER; }", options),
        "tell");
    const cl::Buffer out(context, CL_MEM_WRITE_ONLY, sizeof(int));
    const cl::CommandQueue queue(context, device);
    int value = 0;
    kernel.setArg(0, out);
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, 1);
    queue.enqueueReadBuffer(out, CL_TRUE, 0, sizeof value, &value);
    return value;
}

}  // namespace

TEST_CASE("the program cache keeps a binary for each set of options, and survives damage") {
    const Scratch scratch;
    setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 1);  // or PoCL is left to its own cache
    setenv("MCSIM_CACHE_DIR", scratch.folder().c_str(), 1);
    CHECK(answer("-DANSWER=4") == 4);
    const fs::path file = fs::directory_iterator(scratch.folder())->path();
    const auto written = fs::last_write_time(file);
    CHECK(answer("-DANSWER=4") == 4);
    CHECK(fs::last_write_time(file) == written);
    CHECK(answer("-DANSWER=5") == 5);
    CHECK(std::distance(fs::directory_iterator(scratch.folder()), {}) == 2);

    const std::uintmax_t half = fs::file_size(file) / 2;
    fs::resize_file(file, half);
    CHECK(answer("-DANSWER=4") == 4);
    CHECK(fs::file_size(file) > half);

    setenv("MCSIM_CACHE_DIR", (file / "not a folder").c_str(), 1);
    CHECK(answer("-DANSWER=4") == 4);
    CHECK_THROWS_AS(answer("-DANSWER=("), RunError);
    unsetenv("MCSIM_CACHE_DIR");
}

TEST_CASE("a long build log is shown by its start and its end") {
    const cl::Context context(CL_DEVICE_TYPE_ALL);
    const std::string source = "#error the first\n#error " + std::string(30'000, 'x') + "\n#error the last\n";
    CHECK_THROWS_WITH(build_program(context, context.getInfo<CL_CONTEXT_DEVICES>().at(0), source, ""),
                      ContainsSubstring("the first") && ContainsSubstring("bytes left out") &&
                          ContainsSubstring("the last"));
}

// Prints what a driver would be given to compile, for tools/test-drivers.
//
//   mcsim_print_kernels              the source
//   mcsim_print_kernels --options    a line of options for each pinned scene, on a GPU that is not NVIDIA's

#include <iostream>

#include "engine/kernel_program.hpp"
#include "jobs/selftest/pins.hpp"

int main(int argc, char** /*argv*/) try {
    using namespace mcsim;
    if (argc < 2) {
        std::cout << kernel_source;
        return 0;
    }
    DeviceInfo gpu{.type = "GPU",
                   .memory = 8ULL << 30,
                   .largest_buffer = 2ULL << 30,
                   .local_memory = 64 << 10,
                   .largest_group = 256,
                   .compute_units = 32,
                   .exact_division = true};
    std::size_t number = 0;
    for (const Pin& pin : pins()) {
        // The scenes take turns with the sizes of word and the kinds of arithmetic.
        gpu.long_atomics = number % 2 == 0;
        const KernelScene scene(pin.scene, std::make_shared<WalkGrid>(pin.scene));
        std::cout << compiler_options(gpu, scene, MemoryPlan(scene, gpu), number++ % 3 == 0) << "\n";
    }
} catch (const std::exception& error) {
    std::cerr << error.what() << "\n";
    return 1;
}

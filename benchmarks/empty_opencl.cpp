// The least that any OpenCL program costs: a context and a queue on the first GPU, and the exit.

#include <iostream>

#include "device/opencl.hpp"

int main() {
    try {
        std::vector<cl::Platform> platforms;
        cl::Platform::get(&platforms);
        for (const cl::Platform& platform : platforms) {
            cl_device_id id = nullptr;
            if (clGetDeviceIDs(platform(), CL_DEVICE_TYPE_GPU, 1, &id, nullptr) == CL_SUCCESS) {
                const cl::Device device(id, true);
                return cl::CommandQueue(cl::Context(device), device).finish();
            }
        }
        std::cerr << "there is no GPU\n";
    } catch (const std::exception& error) {
        std::cerr << error.what() << "\n";
    }
    return 1;
}

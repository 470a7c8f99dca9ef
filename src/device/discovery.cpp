#include "device/discovery.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "base/errors.hpp"
#include "base/platform/system.hpp"
#include "base/text.hpp"
#include "device/device.hpp"
#include "device/driver_advice.hpp"

namespace mcsim {
namespace {

// Queries from extensions, which older headers lack.
constexpr cl_device_info uuid_khr = 0x106a;
constexpr cl_device_info pci_bus_info_khr = 0x410f;
constexpr cl_device_info capability_major_nv = 0x4000;
constexpr cl_device_info capability_minor_nv = 0x4001;
constexpr cl_device_info warp_size_nv = 0x4003;
constexpr cl_device_info wavefront_width_amd = 0x4043;
constexpr cl_device_info preferred_group_multiple = 0x1067;

struct Found {
    std::vector<cl::Device> handles;
    std::vector<DeviceInfo> infos;
};

/// Zeros if the driver does not answer.
template <class T>
T optional_info(const cl::Device& device, cl_device_info name) {
    T value{};
    return clGetDeviceInfo(device(), name, sizeof value, &value, nullptr) == CL_SUCCESS ? value : T{};
}

std::uint32_t gpu_warp(const cl::Device& device, const std::string& extensions) {
    if (extensions.find("cl_nv_device_attribute_query") != std::string::npos) {
        return optional_info<cl_uint>(device, warp_size_nv);
    }
    if (extensions.find("cl_amd_device_attribute_query") != std::string::npos) {
        return optional_info<cl_uint>(device, wavefront_width_amd);
    }
    return optional_info<std::size_t>(device, preferred_group_multiple);
}

DeviceInfo describe(const cl::Device& device) {
    const cl_device_type type = device.getInfo<CL_DEVICE_TYPE>();
    const std::string extensions = device.getInfo<CL_DEVICE_EXTENSIONS>();
    DeviceInfo info{
        .name = device.getInfo<CL_DEVICE_NAME>(),
        .type = (type & CL_DEVICE_TYPE_CPU) != 0   ? "CPU"
                : (type & CL_DEVICE_TYPE_GPU) != 0 ? "GPU"
                                                   : "accelerator",
        .platform = cl::Platform(device.getInfo<CL_DEVICE_PLATFORM>()).getInfo<CL_PLATFORM_NAME>(),
        .driver = device.getInfo<CL_DRIVER_VERSION>(),
        .memory = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>(),
        .largest_buffer = device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(),
        .local_memory = device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>(),
        .largest_group = device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>(),
        .compute_units = device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>(),
        .exact_division =
            (device.getInfo<CL_DEVICE_SINGLE_FP_CONFIG>() & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0};
    if (info.is_cpu()) {  // its driver does not know of a container's limit
        info.memory = std::min(info.memory, usable_memory());
    }
    info.long_atomics = extensions.find("cl_khr_int64_base_atomics") != std::string::npos;
    if (extensions.find("cl_nv_compiler_options") != std::string::npos) {
        info.ptx_capability = 10 * optional_info<cl_int>(device, capability_major_nv) +
                              optional_info<cl_int>(device, capability_minor_nv);
    }
    info.takes_ptx = info.ptx_capability >= 70;
    info.warp = info.is_cpu() ? 1 : gpu_warp(device, extensions);
    for (const auto& [extension, query] :
         {std::pair("cl_khr_device_uuid", uuid_khr), std::pair("cl_khr_pci_bus_info", pci_bus_info_khr)}) {
        if (info.is_gpu() && extensions.find(extension) != std::string::npos) {
            const auto words = optional_info<std::array<std::uint64_t, 2>>(device, query);
            if (words[0] != 0 || words[1] != 0) {
                info.identities.push_back(concat(extension, hexadecimal(words[0]), hexadecimal(words[1])));
            }
        }
    }
    return info;
}

/// A platform without a usable device answers with an error, which is no fault.
std::vector<cl::Device> all_handles() {
    std::array<cl_platform_id, 64> platforms{};
    cl_uint platform_count = 0;
    if (has_opencl_loader()) {
        clGetPlatformIDs(platforms.size(), platforms.data(), &platform_count);
    }
    std::vector<cl::Device> handles;
    for (cl_uint i = 0; i < std::min<cl_uint>(platform_count, platforms.size()); ++i) {
        std::array<cl_device_id, 256> ids{};
        cl_uint count = 0;
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, ids.size(), ids.data(), &count) == CL_SUCCESS) {
            for (cl_uint j = 0; j < std::min<cl_uint>(count, ids.size()); ++j) {
                handles.emplace_back(ids[j], true);
            }
        }
    }
    return handles;
}

std::vector<cl::Device> partition_cpu(const std::vector<cl::Device>& handles, unsigned parts) {
    std::vector<DeviceInfo> infos;
    std::ranges::transform(handles, std::back_inserter(infos), describe);
    const std::optional<std::size_t> fastest = fastest_cpu(infos);
    if (!fastest) {
        throw InputError("--split-cpu: no OpenCL driver offers the CPU. " + cpu_driver_advice());
    }
    const cl::Device* cpu = &handles[*fastest];
    const cl_uint units = cpu->getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>();
    if (parts == 1) {
        return {*cpu};
    }
    const cl_uint most = std::min(units, optional_info<cl_uint>(*cpu, CL_DEVICE_PARTITION_MAX_SUB_DEVICES));
    if (parts > most) {
        throw InputError(
            concat("--split-cpu ", parts, ": this CPU splits into at most ", std::max(most, 1U)));
    }
    const std::array<cl_device_partition_property, 3> equally{CL_DEVICE_PARTITION_EQUALLY, units / parts, 0};
    std::vector<cl::Device> partitions;
    cl::Device(*cpu).createSubDevices(equally.data(), &partitions);
    partitions.resize(parts);
    // PoCL frees a partition that its idle threads still point to, so partitions live as long as the process.
    for (const cl::Device& partition : partitions) {
        clRetainDevice(partition());
    }
    return partitions;
}

Found find_devices(unsigned split_cpu) {
    std::vector<cl::Device> handles = all_handles();
    if (handles.empty()) {
        std::string text = "no OpenCL device was found. " + driver_advice();
        for (const auto& [name, value] : visibility_variables()) {
            text += concat("; ", name, "=", value, " may be hiding devices");
        }
        throw InputError(text);
    }
    if (split_cpu > 0) {
        handles = partition_cpu(handles, split_cpu);
    }
    std::vector<DeviceInfo> infos;
    std::ranges::transform(handles, std::back_inserter(infos), describe);
    Found found;
    for (const std::size_t i : listing_order(infos)) {
        found.handles.push_back(handles[i]);
        found.infos.push_back(infos[i]);
        found.infos.back().number = static_cast<int>(found.infos.size());
    }
    return found;
}

}  // namespace

std::vector<DeviceInfo> list_devices(unsigned split_cpu) {
    return find_devices(split_cpu).infos;
}

Devices open_devices(const DeviceRequest& request) {
    const Found found = find_devices(request.split_cpu);
    const bool all_partitions = request.split_cpu > 0 && request.choice.empty();
    const std::vector<std::size_t> chosen =
        choose_devices(found.infos, all_partitions ? std::string(request.split_cpu, '1') : request.choice);
    const auto group_of = [&](std::size_t i) -> const void* {
        if (request.shared_contexts) {
            return cl::Platform(found.handles[i].getInfo<CL_DEVICE_PLATFORM>())();
        }
        return found.handles[i]();
    };
    std::map<const void*, std::vector<cl::Device>> members;
    for (const std::size_t i : chosen) {
        members[group_of(i)].push_back(found.handles[i]);
    }
    std::map<const void*, std::shared_future<cl::Context>> contexts;
    for (const auto& [group, handles] : members) {
        contexts[group] = std::async(std::launch::deferred, [list = handles] { return cl::Context(list); });
    }
    Devices devices;
    for (const std::size_t i : chosen) {
        devices.push_back(std::make_shared<Device>(found.infos[i], found.handles[i], contexts[group_of(i)]));
    }
    return devices;
}

std::shared_ptr<Device> open_cpu() {
    const std::optional<std::size_t> cpu = fastest_cpu(list_devices(0));
    return cpu ? open_devices({std::string(*cpu, '0') + "1"}).front() : nullptr;
}

const DeviceInfo& info_of(const Device& device) {
    return device.info();
}

}  // namespace mcsim

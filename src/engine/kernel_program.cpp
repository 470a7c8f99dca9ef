#include "engine/kernel_program.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "base/platform/system.hpp"
#include "base/text.hpp"
#include "device/exact_division.hpp"
#include "device/program_cache.hpp"
#include "tally/memory_needs.hpp"

namespace mcsim {
namespace {

#ifdef NDEBUG
constexpr bool is_debug_build = false;
#else
constexpr bool is_debug_build = true;
#endif

/// The device as it is, then as if it had fewer of the features that only add speed: first without the newest
/// of NVIDIA's instructions, which an old driver may not know, then with nothing beyond OpenCL 1.2.
std::array<DeviceInfo, 3> ever_plainer(const DeviceInfo& device) {
    std::array forms{device, device, device};
    forms[1].ptx_capability = std::min(device.ptx_capability, 75);
    forms[2].ptx_capability = 0;
    forms[2].takes_ptx = forms[2].long_atomics = false;
    return forms;
}

/// A CPU's buffers count towards the process's limit, and so does a tally on its way to the host's sums, at
/// twice its size. There may be two such devices, so each takes a sixth of what is left.
DeviceInfo within_allocation_limit(DeviceInfo device, const Scene& scene) {
    if (device.is_cpu() && allocation_limit() != UINT64_MAX) {
        const double left = static_cast<double>(allocation_limit()) - total_bytes(process_needs(scene));
        const double least = 1.25 * total_bytes(least_device_needs(scene)) + 32e6;  // with its lists
        device.memory = std::min(device.memory, static_cast<std::uint64_t>(std::max(left / 6, least)));
    }
    return device;
}

}  // namespace

std::string compiler_options(const DeviceInfo& device, const KernelScene& scene, const MemoryPlan& plan,
                             bool portable) {
    const bool exact = uses_portable_math(device, portable);
    constexpr std::size_t registers_per_unit = 65536;  // on NVIDIA, shared out in eights
    const std::size_t registers = registers_per_unit / plan.form.work_items_per_unit / 8 * 8;
    const std::string arithmetic = concat(
        "-cl-std=CL1.2 -w ", exact && device.exact_division ? "-cl-fp32-correctly-rounded-divide-sqrt " : "",
        device.takes_ptx ? concat("-cl-nv-maxrregcount=", registers) : "-cl-denorms-are-zero");
    // A hint to the cache covers at most 4 GB.
    const bool hints =
        plan.form.gathered > 0 && device.ptx_capability >= 80 && plan.bytes_of(plan.volume) <= UINT32_MAX;
    const DeviceFeatures features{.nvidia = device.takes_ptx,
                                  // A CPU's own reciprocal may have only 12 bits.
                                  .native_math = !exact && !device.is_cpu(),
                                  .lockstep = !device.is_cpu(),
                                  .long_words = plan.long_words,
                                  .wide_index = plan.wide_index(),
                                  .sheets = !scene.has_plain_sheet(plan.interleaved) || plan.sections > 1,
                                  .hotspot = plan.hotspot,
                                  .bricks = plan.form.bricks,
                                  .gathered = plan.form.gathered,
                                  .cache_hints = hints,
                                  .interleaved = plan.interleaved,
                                  .fixed_ray = plan.form.fixed_ray,
                                  .lanes = plan.form.lanes,
                                  .one_pass = plan.form.one_pass,
                                  .checks = is_debug_build};
    return arithmetic + features.options() + scene.features().options();
}

KernelProgram KernelProgram::build(Device& device, const KernelScene& scene, bool portable) {
    if (portable && !device.info().exact_division && !divides_exactly(device)) {
        throw InputError(
            concat("--math portable needs correctly rounded division and roots, which ", device.info().name,
                   " failed to give in a test; leave that device out with -G, ", "or use --math fast"));
    }
    std::string first_failure;
    for (const DeviceInfo& form : ever_plainer(within_allocation_limit(device.info(), scene.scene))) {
        const MemoryPlan plan(scene, form);
        try {
            return {plan, device.program(kernel_source, compiler_options(form, scene, plan, portable)),
                    first_failure.empty() ? "" : "runs a plainer, slower kernel, since " + first_failure};
        } catch (const BuildError& error) {
            first_failure = first_failure.empty() ? error.what() : first_failure;
        }
    }
    throw BuildError(first_failure);
}

}  // namespace mcsim

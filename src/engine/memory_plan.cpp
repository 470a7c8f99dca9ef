#include "engine/memory_plan.hpp"

#include <algorithm>
#include <bit>

#include "base/errors.hpp"
#include "base/system.hpp"
#include "base/text.hpp"

namespace mcsim {
namespace {

constexpr std::size_t megabyte = 1 << 20;

/// Copies that keep work-items off each other's hottest voxels, as far as the cache holds them.
std::uint32_t useful_copies(const TallyLayout& layout, const DeviceInfo& device) {
    if (!environment("X_COPIES").empty()) return std::stoi(environment("X_COPIES"));
    // Light fills few gates at a time near the source, where the contention is.
    const std::size_t sheets = std::max<std::size_t>(layout.volume_sheets() / layout.gates, 1);
    const std::size_t hot_bytes = sheets * layout.grid.cells * sizeof(std::uint32_t) * (layout.gates > 1 ? 4 : 1);
    const std::size_t most = device.is_cpu() ? std::min(std::bit_ceil(device.compute_units), 16U) : 16;
    return std::bit_floor(std::clamp<std::size_t>(16 * megabyte / hot_bytes, 1, most));
}

[[noreturn]] void refuse(const DeviceInfo& device, const TallyLayout& layout, std::size_t needed, std::size_t buffer) {
    const auto size = [](std::size_t bytes) { return byte_size(static_cast<double>(bytes)); };
    throw InputError(concat("too little device memory: this scene needs at least ", size(needed), ", with ", size(buffer),
                            " in one buffer, but ", device.name, " has ", size(device.memory), ", and at most ",
                            size(device.largest_buffer), " in one buffer. ",
                            layout.batches > 1 ? concat("--no-errors makes the tally ", layout.batches, " times smaller; or use")
                                               : "Use",
                            " fewer voxels, -S 0 or another device"));
}

std::uint32_t passes_for(std::size_t sheets, std::size_t at_once) {
    return sheets == 0 ? 1 : (sheets + at_once - 1) / at_once;
}

}  // namespace

MemoryPlan::MemoryPlan(const KernelScene& scene, const DeviceInfo& device)
    : most_work_items(device.compute_units * (device.is_cpu() ? std::size_t{1} : 2048)) {
    const TallyLayout& layout = scene.layout;
    const std::size_t row_bytes = sizeof(kernel::Hit) + layout.path_columns * sizeof(kernel::Visit);
    const std::size_t spare = std::min<std::size_t>(device.largest_buffer, device.memory / 32);
    if (layout.receivers > 0) {
        hit_limit = device.is_cpu() ? 2048 * most_work_items : std::min(4 * megabyte, spare / 16);
        hit_rows = std::clamp<std::size_t>(std::min(128 * megabyte, spare) / row_bytes, 1, hit_limit + most_work_items + 1);
    }
    const std::size_t sheet_bytes = layout.grid.cells * bytes_per_cell;
    const std::size_t counter_bytes = layout.counters() * counter_batches * bytes_per_cell;
    const std::size_t optics_bytes = scene.grid->optics.size() * sizeof(kernel::Optics);
    staging_bytes = std::clamp<std::size_t>(spare / megabyte, 1, 16) * megabyte;
    const std::size_t fixed = scene.grid->codes().size() + optics_bytes + scene.grid->mix.size() * 4 + counter_bytes +
                              most_work_items * sizeof(kernel::Photon) + hit_limit * 8 + hit_rows * row_bytes + staging_bytes;
    const std::size_t least_volume = layout.quantities > 0 ? sheet_bytes * layout.batches : 0;
    const std::size_t least_sensitivity = layout.moment_count > 0 ? sheet_bytes : 0;
    const std::size_t largest = std::max({least_volume, least_sensitivity, counter_bytes, optics_bytes, scene.grid->codes().size()});
    const std::size_t usable = device.memory / 10 * 9;
    if (fixed + least_volume + least_sensitivity > usable || largest > device.largest_buffer) {
        refuse(device, layout, fixed + least_volume + least_sensitivity, largest);
    }

    // The volume may leave half of the room to the sensitivities, if they want it.
    const std::size_t room = usable - fixed;
    const std::size_t set_aside = std::clamp(std::min(layout.sensitivity_sheets() * sheet_bytes, room / 2),
                                             least_sensitivity, room - least_volume);
    const std::size_t volume_room = std::min<std::size_t>(room - set_aside, device.largest_buffer);
    const std::uint32_t copies = useful_copies(layout, device);
    const bool copies_fit = layout.volume_sheets() * sheet_bytes * copies <= std::min(volume_room, 1024 * megabyte);
    slots = std::max(layout.batches, copies_fit ? copies : 1);
    group_shift = std::countr_zero(device.is_cpu() ? slots : std::min(copies, slots));
    volume_sheets = std::min(layout.volume_sheets(), volume_room / (sheet_bytes * slots));
    const std::size_t volume_bytes = volume_sheets * sheet_bytes * slots;
    sensitivity_sheets = std::min(layout.sensitivity_sheets(),
                                  std::min<std::size_t>(room - volume_bytes, device.largest_buffer) / sheet_bytes);
    passes = std::max(passes_for(layout.volume_sheets(), volume_sheets),
                      passes_for(layout.sensitivity_sheets(), sensitivity_sheets));
    total_bytes = fixed + volume_bytes + sensitivity_sheets * sheet_bytes;
    // Long words are faster unless the light spreads over more of them than the cache holds. Photons that mostly
    // scatter stay near their source.
    const bool compact = layout.grid.cells * layout.channels * sizeof(std::uint64_t) <= 16 * megabyte || scene.scattering_share > 0.6;
    const std::size_t longest = std::max({volume_bytes, sensitivity_sheets * sheet_bytes, counter_bytes}) / 2 * 3;
    long_words = device.long_atomics && !device.is_cpu() && compact && passes == 1 && total_bytes * 2 <= usable && longest <= device.largest_buffer;
    if (!environment("X_LONG").empty()) long_words = environment("X_LONG") == "1";
    total_bytes += long_words ? (volume_bytes + sensitivity_sheets * sheet_bytes + counter_bytes) / 2 : 0;
    wide_index = std::max({volume_bytes, sensitivity_sheets * sheet_bytes, counter_bytes}) / 4 > UINT32_MAX;
}

}  // namespace mcsim

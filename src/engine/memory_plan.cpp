#include "engine/memory_plan.hpp"

#include <algorithm>
#include <bit>

#include "base/divide_up.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"
#include "engine/brick_grid.hpp"
#include "tally/memory_needs.hpp"

namespace mcsim {
namespace {

constexpr std::size_t megabyte = 1 << 20;
constexpr std::uint32_t most_slots_shift = 7;  // of the volume on a GPU

/// Copies that keep work-items off each other's hottest voxels, as far as the cache holds them.
std::uint32_t useful_copies(const TallyLayout& layout, const DeviceInfo& device, bool interleaved) {
    // Most light is in the first few gates.
    const std::size_t sheets =
        std::max<std::size_t>(layout.volume_sheets() / layout.gates, 1) * std::min(layout.gates, 2U);
    // A tiny volume needs more of them to spread over a GPU's cache.
    const std::size_t most =
        device.is_cpu()
            ? std::min(std::bit_ceil(device.compute_units), 16U)
            : std::clamp<std::size_t>((1 << 18) / (sheets * layout.sheet_cells), 16, 1 << most_slots_shift);
    const std::size_t word = interleaved ? sizeof(std::uint64_t) : sizeof(std::uint32_t);
    return std::bit_floor(
        std::clamp<std::size_t>(cache_bytes / (sheets * layout.sheet_cells * word), 1, most));
}

kernel::TallySection section_of(std::size_t sheet, std::size_t sheets, std::uint32_t slots) {
    return {sheet * sheets * slots, 0, static_cast<std::uint32_t>(sheets), slots,
            static_cast<std::uint32_t>(sheet)};
}

[[noreturn]] void refuse(const DeviceInfo& device, const Scene& scene, std::size_t needed, std::size_t buffer,
                         std::size_t room) {
    const auto size = [](std::size_t bytes) { return byte_size(static_cast<double>(bytes)); };
    throw InputError(
        concat("too little device memory: this scene needs at least ", size(needed), ", with ", size(buffer),
               " in one buffer, but ", device.name, " has ", size(device.memory), ", and at most ",
               size(device.largest_buffer), " in one buffer. ",
               explain_shortage(scene, least_device_needs,
                                {static_cast<double>(room), static_cast<double>(device.largest_buffer)})));
}

std::uint32_t sections_for(std::size_t sheets, std::size_t at_once) {
    return sheets == 0 ? 1 : divide_up(sheets, at_once);
}

}  // namespace

MemoryPlan::MemoryPlan(const KernelScene& scene, const DeviceInfo& device)
    : MemoryPlan(scene, device, KernelForm(scene, device)) {
    if (form.suits_interleaving && !interleaved) {
        *this = MemoryPlan(scene, device, KernelForm(scene, device, false));
    }
}

MemoryPlan::MemoryPlan(const KernelScene& scene, const DeviceInfo& device, const KernelForm& in_form)
    : form(in_form), most_work_items(device.compute_units * form.work_items_per_unit) {
    // Room for the members that only some kernels have, in whole units of the structs' alignment.
    const auto room_for = [](bool wanted, std::size_t bytes) { return wanted ? (bytes + 15) / 16 * 16 : 0; };
    const std::size_t polarisation = room_for(scene.scene.polarised, sizeof(kernel::Polarisation));
    const bool excites = scene.scene.excitation != nullptr;
    photon_bytes += polarisation + room_for(excites, sizeof(kernel::Emission) + sizeof(cl_uint));
    photon_bytes += room_for(form.one_pass, sizeof(kernel::Diary));
    brood_bytes += polarisation + room_for(excites, sizeof(cl_uint));
    const std::size_t families = scene.scene.is_guided() ? plan_families(scene, device) : 0;
    const std::size_t fixed = families + plan_lists(scene, device);
    plan_tallies(scene, device, fixed);
    const auto total = [&] { return fixed + bytes_of(volume) + bytes_of(sensitivity) + bytes_of(counters); };
    const std::size_t longest =
        std::max({volume.words_per_plane, sensitivity.words_per_plane, counters.words_per_plane}) *
        bytes_per_long_cell;
    long_words = !device.is_cpu() && !form.bricks && device.long_atomics && sections == 1 &&
                 2 * total() <= device.memory && longest <= device.largest_buffer;
    hotspot = (long_words || (form.bricks && sections == 1)) && form.suits_hotspot && !wide_index();
    if (long_words && form.suits_interleaving) {
        const std::size_t room = device.memory / 10 * 9 - (total() - bytes_of(volume));
        plan_interleaving(scene.layout.emitters, std::min<std::size_t>(room, device.largest_buffer));
    }
    if (hotspot && form.bricks) {  // one batch is hot at a time, and needs no copies
        volume = section_of(volume.cells_per_sheet, volume.sheets, scene.layout.batches);
        bank_shift = 0;
    }
    cached_slots = volume.slots;
    if (long_words) {
        plan_spare_slots(scene.layout.batches,
                         std::min<std::size_t>(device.largest_buffer / 4, 1024 * megabyte));
    }
    total_bytes = total();
}

void MemoryPlan::plan_interleaving(std::uint32_t patterns, std::size_t room) {
    const std::size_t gate_cells = std::size_t{volume.cells_per_sheet} * INTERLEAVED_CELLS(patterns);
    const std::size_t sheet = whole_tiles(divide_up(gate_cells, patterns));
    const kernel::TallySection padded = section_of(sheet, volume.sheets, volume.slots);
    interleaved = sheet <= UINT32_MAX && bytes_of(padded) <= room;
    volume = interleaved ? padded : volume;
}

void MemoryPlan::plan_spare_slots(std::uint32_t batches, std::size_t room) {
    const auto with_slots = [&](std::uint32_t slots) {
        return section_of(volume.cells_per_sheet, volume.sheets, slots);
    };
    const std::uint32_t spread_shift = std::min(3U, most_slots_shift - bank_shift);
    if (hotspot) {
        // One batch is hot at a time. The hotspot takes its hottest voxels, so four copies will do for the
        // rest.
        bank_shift = std::min(bank_shift, 2U);
        while (bytes_of(with_slots(batches << bank_shift)) > std::max(room, bytes_of(volume))) {
            --bank_shift;
        }
        cached_slots = batches << bank_shift;
        volume = with_slots(cached_slots);
    } else if (volume.slots == 1U << bank_shift && bytes_of(volume) << spread_shift <= room) {
        volume = with_slots(volume.slots << spread_shift);
        bank_shift += spread_shift;
    }
}

bool MemoryPlan::wide_index() const {
    return 4 * std::max({volume.words_per_plane, sensitivity.words_per_plane, counters.words_per_plane}) >
           UINT32_MAX;
}

std::size_t MemoryPlan::plan_families(const KernelScene& scene, const DeviceInfo& device) {
    const std::size_t walker_bytes = MOST_NESTING * brood_bytes + sizeof(kernel::Walker) + sizeof(cl_uint);
    const std::size_t room = std::min<std::size_t>(device.largest_buffer, device.memory / 6);
    constexpr std::size_t largest_group = 256;
    if (!device.is_cpu()) {
        most_work_items = std::min(most_work_items, std::max(room / walker_bytes, largest_group));
    }
    return most_walkers() * walker_bytes + scene.map.steps.size();
}

std::size_t MemoryPlan::plan_lists(const KernelScene& scene, const DeviceInfo& device) {
    const TallyLayout& layout = scene.layout;
    const std::size_t row_bytes = sizeof(kernel::Hit) + (scene.scene.polarised ? sizeof(kernel::Stokes) : 0) +
                                  scene.light.params.path_columns * sizeof(kernel::Visit);
    const std::size_t spare = std::min<std::size_t>(device.largest_buffer, device.memory / 32);
    if (layout.receivers > 0) {
        const std::size_t most_rows = std::max<std::size_t>(std::min(128 * megabyte, spare) / row_bytes, 1);
        hit_limit = form.one_pass     ? std::min(16384 * most_work_items, most_rows)
                    : device.is_cpu() ? 2048 * most_work_items
                                      : std::min(4 * megabyte, spare / 16);
        hit_rows = form.one_pass ? most_hits() + most_walkers() : std::min(most_rows, most_hits());
    }
    staging_bytes = std::clamp<std::size_t>(spare / megabyte, 1, 16) * megabyte;
    // Every photon adds to the same few counters, and one slot of the volume meets only a few of their
    // batches.
    const bool few_counters = !device.is_cpu() && layout.counters() <= 4096;
    counters = section_of(layout.counters(), 1, few_counters ? 16 * counter_batches : counter_batches);
    const auto& cuts = scene.scene.volume->cuts;
    return (cuts ? cuts->cuts.size() * sizeof(kernel::Cut) + cuts->nodes.size() * sizeof(kernel::CutNode)
                 : 0) +
           scene.grid->bin_cells.size() * sizeof(std::uint32_t) + scene.grid->codes().size() +
           scene.grid->optics.size() * sizeof(float) + scene.grid->mix.size() * sizeof(std::uint32_t) +
           scene.light.tables.size() * sizeof(float) + most_work_items * suspended_bytes() +
           hit_limit * (sizeof(std::uint64_t) + (scene.scene.is_guided() ? sizeof(kernel::Line) : 0)) +
           hit_rows * row_bytes + staging_bytes;
}

void MemoryPlan::plan_tallies(const KernelScene& scene, const DeviceInfo& device, std::size_t fixed) {
    const TallyLayout& layout = scene.layout;
    const bool bricked = form.bricks && !scene.scene.bins;
    const std::size_t sheet =
        layout.sheet_cells + (bricked ? BrickGrid(*scene.scene.volume).cells - layout.grid.cells : 0);
    const std::size_t sheet_bytes = sheet * bytes_per_cell;
    const std::size_t least_volume = layout.quantities > 0 ? sheet_bytes * layout.batches : 0;
    const std::size_t least_sensitivity = layout.moment_count > 0 ? sheet_bytes : 0;
    const std::size_t least = fixed + bytes_of(counters) + least_volume + least_sensitivity;
    const std::size_t largest =
        std::max({least_volume, least_sensitivity, bytes_of(counters), scene.grid->codes().size(),
                  scene.grid->optics.size() * sizeof(float)});
    const std::size_t usable = device.memory / 10 * 9;
    if (least > usable || largest > device.largest_buffer) {
        refuse(device, scene.scene, least, largest, usable);
    }

    // The volume leaves up to half of the room to the sensitivities.
    const std::size_t room = usable - fixed - bytes_of(counters);
    const std::size_t set_aside = std::clamp(std::min(layout.sensitivity_sheets() * sheet_bytes, room / 2),
                                             least_sensitivity, room - least_volume);
    const std::size_t volume_room = std::min<std::size_t>(room - set_aside, device.largest_buffer);
    const std::uint32_t copies = useful_copies(layout, device, form.suits_interleaving);
    const bool copies_fit =
        layout.volume_sheets() * sheet_bytes * copies <= std::min(volume_room, 1024 * megabyte);
    const std::uint32_t slots = std::max(layout.batches, copies_fit ? copies : 1);
    bank_shift = std::countr_zero(device.is_cpu() ? slots : std::min(copies, slots));
    volume = section_of(sheet, std::min(layout.volume_sheets(), volume_room / (sheet_bytes * slots)), slots);
    const std::size_t sensitivity_room =
        std::min<std::size_t>(room - bytes_of(volume), device.largest_buffer);
    sensitivity = section_of(layout.sheet_cells,
                             std::min(layout.sensitivity_sheets(), sensitivity_room / sheet_bytes), 1);
    sections = std::max(sections_for(layout.volume_sheets(), volume.sheets),
                        sections_for(layout.sensitivity_sheets(), sensitivity.sheets));
}

}  // namespace mcsim

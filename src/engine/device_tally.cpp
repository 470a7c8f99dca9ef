#include "engine/device_tally.hpp"

#include <algorithm>

#include "base/clock.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"

namespace mcsim {

namespace {

const kernel::TallySection& section_of(DeviceTally::Role role, const MemoryPlan& plan) {
    return role == DeviceTally::Role::volume     ? plan.volume
           : role == DeviceTally::Role::counters ? plan.counters
                                                 : plan.sensitivity;
}

}  // namespace

DeviceTally::DeviceTally(Device& device, const cl::Program& program, Role role, const KernelScene& scene,
                         const MemoryPlan& plan)
    : device_(device),
      work_items_(plan.most_work_items),
      group_size_(device.info().is_cpu() ? 1 : tile_cells),
      cells_(section_of(role, plan).sheets *
             (role == Role::counters ? scene.layout.counters() : scene.layout.sheet_cells)),
      bytes_(plan.bytes_of(section_of(role, plan))),
      words_(device.buffer(concat("tally ", static_cast<int>(role)), bytes_)),
      lit_(device.buffer(concat("lit tiles ", static_cast<int>(role)), cells_ / tile_cells)),
      listed_(device.buffer("listed tiles",
                            plan.staging_bytes / (tile_cells * sizeof(Sum)) * sizeof(std::uint32_t))),
      packed_(device.buffer("packed tiles", plan.staging_bytes / 2)),
      staging_(device.pinned("staging", plan.staging_bytes)),
      clear_(program, "clear_words"),
      mark_(program, "mark_tiles"),
      pack_(program, "pack_tiles") {
    for (cl::Kernel* kernel : {&mark_, &pack_}) {
        kernel->setArg(0, words_);
        kernel->setArg(1, scene.light.params);
        kernel->setArg(2, section_of(role, plan));
        kernel->setArg(3, cl_uint{role == Role::volume && !scene.scene.bins});
    }
    const cl_ulong word_count = bytes_ / (plan.long_words ? sizeof(cl_ulong) : sizeof(cl_uint));
    clear_.setArg(0, words_);
    clear_.setArg(1, word_count);
    mark_.setArg(4, lit_);
    pack_.setArg(6, listed_);
    pack_.setArg(7, packed_);
    if (plan.long_words && cells_ > 0) {
        watch_ = cl::Kernel(program, "watch_words");
        watch_.setArg(0, words_);
        watch_.setArg(1, word_count);
    }
}

void DeviceTally::watch(const cl::Buffer& status) {
    if (watch_() != nullptr) {
        watch_.setArg(2, status);
        device_.queue().enqueueNDRangeKernel(watch_, cl::NullRange, work_items_, group_size_);
    }
}

void DeviceTally::clear() {
    device_.queue().enqueueNDRangeKernel(clear_, cl::NullRange, work_items_, group_size_);
}

std::vector<std::uint32_t> DeviceTally::find_lit_tiles() {
    const cl::CommandQueue& queue = device_.queue();
    std::vector<std::uint8_t> lit(cells_ / tile_cells);
    cl::Event marked;
    device_.clear(lit_, lit.size());
    queue.enqueueNDRangeKernel(mark_, cl::NullRange, work_items_, group_size_, nullptr, &marked);
    queue.flush();
    sleep_until_complete(marked);
    queue.enqueueReadBuffer(lit_, CL_TRUE, 0, lit.size(), lit.data());
    std::vector<std::uint32_t> tiles;
    for (std::uint32_t tile = 0; tile < lit.size(); ++tile) {
        if (lit[tile] != 0) {
            tiles.push_back(tile);
        }
    }
    return tiles;
}

Command DeviceTally::enqueue_piece(std::span<const std::uint32_t> tiles, std::uint32_t batches,
                                   std::span<std::byte> into) {
    const cl::CommandQueue& queue = device_.queue();
    queue.enqueueWriteBuffer(listed_, CL_TRUE, 0, tiles.size_bytes(), tiles.data());
    pack_.setArg(4, static_cast<cl_uint>(tiles.size()));
    pack_.setArg(5, batches);
    queue.enqueueNDRangeKernel(pack_, cl::NullRange, work_items_, group_size_);
    Command read{.enqueued = clock_seconds()};
    queue.enqueueReadBuffer(packed_, CL_FALSE, 0, tiles.size() * batches * tile_cells * sizeof(Sum),
                            into.data(), nullptr, &read.event);
    queue.flush();
    return read;
}

void DeviceTally::drain(TileSums& sums, std::uint32_t section, std::vector<Activity>& activities) {
    if (cells_ == 0) {
        return;
    }
    const std::vector<std::uint32_t> tiles = find_lit_tiles();
    std::vector<std::size_t> targets(tiles.begin(), tiles.end());
    for (std::size_t& target : targets) {
        target += section * cells_ / tile_cells;
    }
    TileSums drained(sums.tile_count() * tile_cells, sums.batches());
    const std::span<std::byte> memory = std::as_writable_bytes(drained.light(targets));

    // The device fills one half of the pinned memory while the host empties the other.
    const std::size_t tile_bytes = sums.sums_per_tile() * sizeof(Sum);
    const std::size_t half = staging_.size() / 2;
    const std::size_t per_piece = half / tile_bytes;
    const auto tiles_of = [&](std::size_t piece) {
        return std::span(tiles).subspan(piece * per_piece,
                                        std::min(per_piece, tiles.size() - piece * per_piece));
    };
    const auto enqueue = [&](std::size_t piece) {
        return piece * per_piece < tiles.size()
                   ? enqueue_piece(tiles_of(piece), sums.batches(), staging_.subspan(piece % 2 * half))
                   : Command{};
    };
    touch_pages(memory);
    Command read = enqueue(0);
    for (std::size_t piece = 0; piece * per_piece < tiles.size(); ++piece) {
        sleep_until_complete(read.event);
        const std::size_t bytes = tiles_of(piece).size() * tile_bytes;
        const auto [start, end] = device_.interval_of(read);
        activities.push_back({Activity::Kind::transfer, "read tally", start, end, bytes});
        read = enqueue(piece + 1);
        parallel_copy(staging_.subspan(piece % 2 * half, bytes), &memory[piece * per_piece * tile_bytes]);
    }
    sums.add(std::move(drained));
}

}  // namespace mcsim

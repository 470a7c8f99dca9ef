#include "engine/engine.hpp"

#include <algorithm>
#include <future>

#include "base/clock.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"
#include "engine/dispatch.hpp"
#include "tally/memory_needs.hpp"

namespace mcsim {
namespace {

void set_up(WorkerPool& pool, std::size_t index, Device& device, bool portable) {
    WorkerPool::Member& member = pool.members[index];
    const double start = clock_seconds();
    try {
        member.worker = std::make_unique<Worker>(device, pool.scene, portable);
        member.setup = member.worker->take_activities();
    } catch (const std::exception&) {
        member.failure = std::current_exception();
    }
    member.setup.insert(member.setup.begin(), {Activity::Kind::setup, "set up", start, clock_seconds()});

    // Like devices are ready at nearly the same time. A short wait lets them share even a small job.
    std::unique_lock lock(pool.mutex);
    member.set_up = true;
    pool.changed.notify_all();
    pool.changed.wait_for(lock, std::chrono::milliseconds(40), [&] {
        return std::ranges::all_of(pool.members, [&](const WorkerPool::Member& other) {
            return other.set_up || !other.info.is_like(member.info);
        });
    });
}

}  // namespace

Engine::Engine(Devices devices, EngineOptions options)
    : devices_(std::move(devices)), options_(std::move(options)) {
    if (!options_.shares.empty() && options_.shares.size() != devices_.size()) {
        throw InputError(concat("-W gives ", options_.shares.size(), " shares, but ", devices_.size(),
                                devices_.size() == 1 ? " device is" : " devices are",
                                " chosen; give one share for each device of -G"));
    }
    for (const auto& device : devices_) {
        add_record(*device);
    }
}

void Engine::add_record(const Device& device) {
    const DeviceInfo& info = device.info();
    record_.devices.push_back({info.number, info.name, info.type, info.platform, info.driver,
                               uses_portable_math(info, options_.portable)});
}

bool Engine::add_cpu() {
    const auto is_cpu = [](const auto& device) { return device->info().is_cpu(); };
    const std::shared_ptr<Device> cpu = std::ranges::any_of(devices_, is_cpu) ? nullptr : open_cpu();
    if (!cpu) {
        return false;
    }
    record_.warnings.push_back(concat("no chosen device could compile the kernel, so the run is on the CPU (",
                                      cpu->info().name, "), which is much slower; a newer driver may help"));
    devices_.push_back(cpu);
    options_.shares.clear();
    add_record(*cpu);
    start_pool(pool_->scene);
    return true;
}

void Engine::load(const Scene& scene, std::size_t stage) {
    loader_of(scene, stage)();
}

// A guide's map takes the host about as long as its photons take a GPU.
std::function<void()> Engine::loader_of(const Scene& scene, std::size_t stage) {
    if (!grid_ || !grid_->serves(scene)) {
        grid_ = std::make_shared<WalkGrid>(scene);
    }
    const std::shared_future prepared = std::async(
        scene.is_guided() ? std::launch::async : std::launch::deferred, [&scene, stage, grid = grid_] {
            return std::make_shared<const KernelScene>(scene.at_stage(stage), grid);
        });
    return [this, prepared] {
        start_pool(prepared.get());
        record_.guide_seconds += pool_->scene->map.seconds;
    };
}

bool Engine::has_room_for(const Scene& scene) const {
    const Needs needs = least_device_needs(scene);
    return std::ranges::any_of(devices_, [&](const auto& device) {
        const DeviceInfo& info = device->info();
        constexpr double spare = 1.25;  // for bricks and lists
        return spare * total_bytes(needs) < static_cast<double>(info.memory) &&
               spare * std::ranges::max(needs, {}, &Need::bytes).bytes <
                   static_cast<double>(info.largest_buffer);
    });
}

void Engine::start_pool(std::shared_ptr<const KernelScene> scene) {
    pool_ = std::make_shared<WorkerPool>();
    pool_->scene = std::move(scene);
    for (const auto& device : devices_) {
        pool_->members.push_back({.info = device->info()});
    }
    for (std::size_t i = 0; i < devices_.size(); ++i) {
        devices_[i]->post([pool = pool_, i, &device = *devices_[i], portable = options_.portable] {
            set_up(*pool, i, device, portable);
        });
    }
}

Tallies Engine::run(const RangeSet& photons, const Watcher& watcher) {
    Tallies tallies(pool_->scene->scene);
    bool stopped = false;
    const Watcher watch = [&](std::uint64_t done) {
        stopped = stopped || (watcher && !watcher(tallies.photons() + done));
        return !stopped;
    };
    // A dispatch ends early if it dropped a slow device and the one that took over then failed.
    for (RangeSet left = photons; !left.empty() && !stopped;
         left = photons.without(tallies.done[pool_->scene->scene.seed])) {
        const auto dispatch = std::make_shared<Dispatch>(pool_, left, options_.shares);
        for (std::size_t i = 0; i < devices_.size(); ++i) {
            devices_[i]->post([dispatch, i] { dispatch->work(i); });
        }
        try {
            tallies.add(dispatch->finish(watch, options_.abandoned, record_));
        } catch (const BuildError&) {
            if (!add_cpu()) {
                throw;
            }
        }
        rate_ = dispatch->rate();
    }
    return tallies;
}

std::vector<TrajectoryPoint> Engine::trace(std::uint64_t photons) {
    const auto merit = [](const DeviceRecord& device) {
        return std::pair(device.failure.empty(), device.photons);
    };
    const std::size_t best = std::ranges::max_element(record_.devices, {}, merit) - record_.devices.begin();
    const auto task =
        std::make_shared<std::packaged_task<std::vector<TrajectoryPoint>()>>([pool = pool_, best, photons] {
            const WorkerPool::Member& member = pool->members[best];
            if (member.failure) {
                std::rethrow_exception(member.failure);
            }
            return member.worker->trace(photons);
        });
    auto points = task->get_future();
    devices_[best]->post([task] { (*task)(); });
    return points.get();
}

std::size_t device_bytes(const Scene& scene) {
    const TallyLayout layout(scene.largest_stage());
    const std::size_t voxel_bytes = 2 + (scene.volume->optics.empty() ? 0 : 2 * sizeof(float));
    return layout.sums() * bytes_per_cell + layout.grid.cells * voxel_bytes;
}

}  // namespace mcsim

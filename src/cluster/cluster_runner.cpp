#include "cluster/cluster_runner.hpp"

#include <algorithm>
#include <numeric>
#include <thread>
#include <utility>

#include "base/clock.hpp"
#include "base/errors.hpp"
#include "base/platform/system.hpp"
#include "base/text.hpp"
#include "cluster/messages.hpp"
#include "input/dump.hpp"
#include "input/load.hpp"

namespace mcsim {
namespace {

/// What is left is run to its end once it should take less than this.
constexpr double last_leg_seconds = 0.5;

Devices own_devices(const Devices& devices, const Ranks& ranks) {
    Devices own;
    for (const std::size_t i : share_of_devices(devices.size(), ranks.rank_on_host, ranks.size_on_host)) {
        own.push_back(devices[i]);
    }
    return own;
}

std::string text_of(const Json& json) {
    return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

std::vector<std::size_t> share_of_devices(std::size_t devices, std::size_t rank, std::size_t ranks) {
    std::vector<std::size_t> share{rank % devices};
    while (share.back() + ranks < devices) {
        share.push_back(share.back() + ranks);
    }
    return share;
}

std::vector<double> leg_weights(std::vector<double> rates, bool last) {
    const double fastest = std::ranges::max(rates);
    if (fastest == 0 || !last) {
        std::ranges::replace(rates, 0.0, fastest > 0 ? fastest : 1);
    }
    return rates;
}

ClusterRunner::ClusterRunner(Ranks& ranks, const Devices& devices, bool portable)
    : ranks_(ranks),
      engine_(own_devices(devices, ranks), {.portable = Ranks::broadcast(portable ? "1" : "0") == "1"}),
      rates_(ranks.size) {}

void ClusterRunner::load(const Scene& scene, std::size_t stage) {
    // Only rank 0 reads the input, so all have one scene and one seed.
    Json order{{"load", stage}};
    if (scene.volume != scene_.volume) {
        order["input"] = scene_to_json(scene);
    }
    Ranks::broadcast(text_of(order));
    scene_ = scene;
    stage_ = stage;
    engine_.load(scene_, stage_);
}

/// Each rank gets a share by its rate. The first to finish stops the others, and what they left is shared
/// again.
Tallies ClusterRunner::run(const RangeSet& photons, const Watcher& watcher) {
    double start = clock_seconds();
    double end = start;
    bool stopped = false;
    for (RangeSet left = photons; !left.empty() && !stopped;) {
        const double rate = std::accumulate(rates_.begin(), rates_.end(), 0.0);
        const bool last =
            static_cast<double>(left.size()) < std::max(rate * last_leg_seconds, 1000.0 * ranks_.size);
        Json order{{"run", Json::array()}, {"last", last}};
        for (const RangeSet& share : left.split(leg_weights(rates_, last))) {
            order["run"].push_back(ranges_json(share));
        }
        Ranks::broadcast(text_of(order));
        const std::uint64_t before = photons.size() - left.size();
        const std::vector<std::string> reports = run_leg(order, [&](std::uint64_t done) {
            stopped = stopped || (watcher && !watcher(before + done));
            return !stopped;
        });
        for (std::size_t rank = 0; rank < reports.size(); ++rank) {
            const Json report = Json::parse(reports[rank]);
            left = left.without(ranges_from(report["done"]));
            rates_[rank] = report["rate"] > 0 ? report["rate"].get<double>() : rates_[rank];
        }
        end = clock_seconds();
    }
    Ranks::broadcast(text_of({{"reduce", true}}));
    Tallies tallies = reduce();
    if (times_.transport_seconds == 0) {
        start = times_.first_launch = std::max(start, engine_.record().first_launch);
    }
    times_.transport_seconds += end - start;
    times_.merge_seconds += clock_seconds() - end;
    return tallies;
}

std::vector<std::string> ClusterRunner::run_leg(const Json& order, const Watcher& watcher) {
    const RangeSet share = ranges_from(order["run"][ranks_.rank]);
    const bool last = order["last"];
    bool carried = false;
    const auto vote = [&](bool finished, std::uint64_t done) {
        const bool stop = finished || (watcher && !watcher(ranks_.voted_count()));
        carried = carried || (!last && ranks_.vote(stop, done));
        return !carried;
    };
    Tallies leg = engine_.run(share, [&](std::uint64_t done) { return vote(false, done); });
    const Json report{{"done", ranges_json(leg.done[scene_.seed])}, {"rate", engine_.rate()}};
    while (!last && vote(!share.empty(), share.size())) {
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    std::vector<std::string> reports = ranks_.gather(report.dump());
    if (tallies_) {
        tallies_->add(std::move(leg));
    } else {
        tallies_ = std::move(leg);
    }
    return reports;
}

/// Up a binary tree to rank 0.
Tallies ClusterRunner::reduce() {
    const Scene scene = scene_.at_stage(stage_);
    Tallies tallies = std::exchange(tallies_, std::nullopt).value_or(Tallies(scene));
    for (int stride = 1; stride < ranks_.size; stride *= 2) {
        if (ranks_.rank % (2 * stride) != 0) {
            send_tallies(ranks_.rank - stride, tallies);
            break;
        }
        if (ranks_.rank + stride < ranks_.size) {
            tallies.add(receive_tallies(ranks_.rank + stride, scene));
        }
    }
    return tallies;
}

RunRecord ClusterRunner::record() {
    if (ranks_.rank == 0) {
        Ranks::broadcast(text_of({{"record", true}}));
    }
    const double now = clock_seconds();
    Json own = record_json(engine_.record(), now);
    own["host"] = host_name();
    RunRecord all = times_;
    all.guide_seconds = engine_.record().guide_seconds;
    int rank = 0;
    for (const std::string& text : ranks_.gather(text_of(own))) {
        const Json json = Json::parse(text);
        RunRecord record = record_from(json, now);
        for (DeviceRecord& device : record.devices) {
            device.rank = rank;
            device.host = json["host"];
            all.devices.push_back(std::move(device));
        }
        for (const std::string& warning : record.warnings) {
            all.warnings.push_back(concat("rank ", rank, ": ", warning));
        }
        ++rank;
    }
    return all;
}

int ClusterRunner::follow() {
    for (;;) {
        const Json order = Json::parse(Ranks::broadcast(""));
        if (order.contains("input")) {
            scene_ = load_scene({.input = order["input"]}).scene;
        }
        if (order.contains("load")) {
            stage_ = order["load"];
            engine_.load(scene_, stage_);
        } else if (order.contains("run")) {
            run_leg(order, nullptr);
        } else if (order.contains("reduce")) {
            reduce();
        } else if (order.contains("record")) {
            record();
        } else {
            return order["dismiss"];
        }
    }
}

void ClusterRunner::dismiss(int status) {
    Ranks::broadcast(text_of({{"dismiss", status}}));
}

}  // namespace mcsim

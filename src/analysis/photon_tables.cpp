#include "analysis/photon_tables.hpp"

#include <algorithm>
#include <bit>

#include "scene/path_fingerprint.hpp"

namespace mcsim {
namespace {

/// Fills one wavelength's rows of the columns of /detected.
struct Columns {
    /// `value(photon)` gives a number.
    template <class T, class Value>
    void add(const std::string& name, const std::string& units, const Value& value) const {
        const auto out = arrays.table_rows<T>("detected/" + name, units, {all_rows}, rows);
        std::ranges::transform(records.photons, out.begin(), value);
    }

    /// `values(photon)` gives an array as long as `axis`.
    template <class T, class Values>
    void add_wide(const std::string& name, const std::string& units, const Axis& axis,
                  const Values& values) const {
        auto out = arrays.table_rows<T>("detected/" + name, units, {all_rows, axis}, rows).begin();
        for (const DetectedPhoton& photon : records.photons) {
            out = std::ranges::copy(values(photon), out).out;
        }
    }

    /// `value(visit)` gives a number.
    template <class T, class Value>
    void add_by_medium(const std::string& name, const std::string& units, const Value& value) const {
        const Axes axes{all_rows, medium};
        if (labels.size() == medium.size) {
            std::ranges::transform(
                records.visits, arrays.table_rows<T>("detected/" + name, units, axes, rows).begin(), value);
            return;
        }
        std::vector<std::size_t> columns;
        std::ranges::transform(labels, std::back_inserter(columns),
                               [](std::uint32_t label) { return label - 1; });
        auto out = arrays.table_rows<T>("detected/" + name, units, axes, rows, columns).begin();
        for (std::size_t column = 0; column < columns.size(); ++column) {
            for (std::size_t at = column; at < records.visits.size(); at += columns.size()) {
                *out++ = std::invoke(value, records.visits[at]);
            }
        }
    }

    const PhotonRecords& records;
    const std::vector<std::uint32_t>& labels;
    ArrayBuilder& arrays;
    Axis all_rows, medium;
    Rows rows;
};

}  // namespace

DetectedTable::DetectedTable(const Scene& scene, std::size_t records)
    : scene_(scene),
      labels_(recorded_labels(scene)),
      seed_check_(scene.output.seeds ? replay_check(path_fingerprint(scene)) : 0),
      rows_(records) {}

void DetectedTable::add(std::size_t wavelength, const PhotonRecords& records, ArrayBuilder& arrays) {
    using Photon = const DetectedPhoton&;
    const Scene& scene = scene_;
    const Axis medium = arrays.scale("medium", "1", scene.media.size() - 1, 1, 1);
    const Columns columns{records,           labels_, arrays,
                          {"record", rows_}, medium,  {rows_done_, records.photons.size()}};
    rows_done_ += records.photons.size();
    columns.add<std::int32_t>("detector", "1", &DetectedPhoton::detector);
    columns.add<float>("weight", "1", &DetectedPhoton::weight);
    columns.add<float>("time", "s", &DetectedPhoton::time);
    columns.add<std::uint64_t>("photon", "1", &DetectedPhoton::number);
    columns.add<std::uint32_t>("source", "1", &DetectedPhoton::source);
    columns.add<float>("launch_weight", "1", &DetectedPhoton::launch_weight);
    columns.add_by_medium<float>("path", "mm",
                                 [&](const MediumVisit& visit) { return scene.grid.mm(visit.path); });
    if (!scene.light.pattern.empty()) {
        columns.add<std::uint32_t>("pixel", "1", &DetectedPhoton::pixel);
    }
    if (scene.wavelengths() > 1) {
        columns.add<float>("nm", "nm", [&](Photon) { return scene.spectrum[wavelength].nm; });
    }
    const std::uint32_t wanted = scene.output.columns;
    if ((wanted & column_scatterings) != 0) {
        columns.add_by_medium<std::uint32_t>("scatterings", "1", &MediumVisit::scatterings);
    }
    if ((wanted & column_momentum) != 0) {
        columns.add_by_medium<float>("momentum", "1", &MediumVisit::momentum);
    }
    if ((wanted & column_position) != 0) {
        columns.add_wide<float>("position", "mm", {"xyz", 3},
                                [&](Photon photon) { return scene.grid.to_mm(to_vec3(photon.position)); });
    }
    if ((wanted & column_direction) != 0) {
        columns.add_wide<float>("direction", "1", {"xyz", 3}, [&](Photon photon) {
            return scene.grid.direction_in_frame(to_vec3(photon.direction));
        });
    }
    if (scene.polarised) {
        columns.add_wide<float>("stokes", "1", {"iquv", 4}, [&](Photon photon) {
            return iquv(records.stokes[&photon - records.photons.data()]);
        });
    }
    if (scene.output.seeds) {
        columns.add_wide<std::uint8_t>("seed", "1", {"seed_byte", sizeof(ReplaySeed)}, [&](Photon photon) {
            return std::bit_cast<std::array<std::uint8_t, sizeof(ReplaySeed)>>(
                ReplaySeed{photon.number, photon.seed, seed_check_});
        });
    }
}

void add_trajectories(const Scene& scene, std::span<const TrajectoryPoint> points, ArrayBuilder& arrays) {
    const Axis rows{"point", points.size()};
    std::ranges::transform(points, arrays.whole<std::uint32_t>("trajectories/photon", "1", {rows}).begin(),
                           &TrajectoryPoint::photon);
    std::ranges::transform(points, arrays.whole<std::uint32_t>("trajectories/source", "1", {rows}).begin(),
                           &TrajectoryPoint::source);
    std::ranges::transform(points, arrays.whole("trajectories/weight", "1", {rows}).begin(),
                           &TrajectoryPoint::weight);
    if (scene.traces_stokes()) {
        auto stokes = arrays.whole("trajectories/stokes", "1", {rows, {"iquv", 4}}).begin();
        for (const TrajectoryPoint& point : points) {
            stokes = std::ranges::copy(iquv(point.stokes), stokes).out;
        }
    }
    auto position = arrays.whole("trajectories/position", "mm", {rows, {"xyz", 3}}).begin();
    for (const TrajectoryPoint& point : points) {
        position = std::ranges::copy(scene.grid.to_mm(to_vec3(point.position)), position).out;
    }
}

}  // namespace mcsim

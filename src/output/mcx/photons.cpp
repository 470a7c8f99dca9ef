#include "output/mcx/photons.hpp"

#include <algorithm>
#include <bit>
#include <functional>

#include "output/files.hpp"
#include "output/mcx/files.hpp"
#include "output/mcx/jdata.hpp"
#include "tally/seed_table.hpp"

namespace mcsim {
namespace {

/// Some columns of a table whose cells are 32 bits each.
struct RecordField {
    const char* name;
    const char* type;  ///< JData's name for what the bits are
    std::size_t width;
    std::function<std::uint32_t(std::size_t row, std::size_t column)> cell;
};

std::uint32_t bits(float value) {
    return std::bit_cast<std::uint32_t>(value);
}

/// MCX's positions are fractional indices.
std::uint32_t index_bits(const Scene& scene, const std::array<float, 3>& position, std::size_t axis) {
    return bits(static_cast<float>(scene.grid.index(static_cast<int>(axis), position[axis])));
}

bool has_several_sources(const Scene& scene) {
    return scene.source_count() > 1;
}

/// A volume without labels has no columns by medium.
std::size_t media_columns(const Scene& scene) {
    return scene.volume->labelled ? scene.media.size() - 1 : 0;
}

std::uint32_t column_mask(const Scene& scene) {
    constexpr std::uint32_t by_medium = column_scatterings | column_path | column_momentum;
    return scene.output.columns & ~(scene.volume->labelled ? 0 : by_medium);
}

/// Every chosen field after the detector's number, which the two formats store differently.
std::vector<RecordField> photon_fields(const Scene& scene, const PhotonRecords& records) {
    using Index = std::size_t;
    const auto& photons = records.photons;
    const auto visit = [&records](Index row, Index medium) { return records.visit(row, medium + 1); };
    std::vector<RecordField> fields;
    const auto add = [&](Column column, RecordField field) {
        if ((column_mask(scene) & column) != 0) {
            fields.push_back(std::move(field));
        }
    };
    const Index media = media_columns(scene);
    add(column_scatterings,
        {"nscat", "uint32", media, [visit](Index i, Index m) { return visit(i, m).scatterings; }});
    add(column_path,
        {"ppath", "single", media, [visit](Index i, Index m) { return bits(visit(i, m).path); }});
    add(column_momentum,
        {"mom", "single", media, [visit](Index i, Index m) { return bits(visit(i, m).momentum); }});
    add(column_position,
        {"p", "single", 3, [&](Index i, Index k) { return index_bits(scene, photons[i].position, k); }});
    add(column_direction,
        {"v", "single", 3, [&photons](Index i, Index k) { return bits(photons[i].direction[k]); }});
    const bool shared = scene.light.pattern_count > 1;
    add(column_launch_weight, {"w0", "single", 1, [&photons, shared](Index i, Index /*column*/) {
                                   return shared ? photons[i].pixel : bits(photons[i].launch_weight);
                               }});
    add(column_stokes,
        {"s", "single", 4, [&records](Index i, Index k) { return bits(iquv(records.stokes[i])[k]); }});
    return fields;
}

std::vector<RecordField> mch_fields(const Scene& scene, const PhotonRecords& records) {
    std::vector<RecordField> fields = photon_fields(scene, records);
    const auto packed_number = [&records, several = has_several_sources(scene)](std::size_t i,
                                                                                std::size_t /*column*/) {
        const DetectedPhoton& photon = records.photons[i];
        const std::int64_t source = several && photon.detector > 0 ? photon.source : 0;
        return bits(static_cast<float>(photon.detector + 65'536 * source));
    };
    if ((column_mask(scene) & column_detector) != 0) {
        fields.insert(fields.begin(), {"detid", "single", 1, packed_number});
    }
    return fields;
}

std::vector<RecordField> trajectory_fields(const Scene& scene, const std::vector<TrajectoryPoint>& points) {
    using Index = std::size_t;
    std::vector<RecordField> fields{
        {"photonid", "uint32", 1, [&points](Index i, Index /*column*/) { return points[i].photon; }},
        {"p", "single", 3, [&](Index i, Index k) { return index_bits(scene, points[i].position, k); }},
        {"w0", "single", 1, [&points](Index i, Index /*column*/) { return bits(points[i].weight); }},
        {"srcid", "single", 1,
         [&points](Index i, Index /*column*/) { return bits(static_cast<float>(points[i].source)); }}};
    if (scene.traces_stokes()) {
        fields.push_back(
            {"iquv", "single", 4, [&points](Index i, Index k) { return bits(iquv(points[i].stokes)[k]); }});
    }
    return fields;
}

std::size_t width_of(const std::vector<RecordField>& fields) {
    std::size_t width = 0;
    for (const RecordField& field : fields) {
        width += field.width;
    }
    return width;
}

/// The fields side by side, row after row.
Zeroed<float> tabulate(const std::vector<RecordField>& fields, std::size_t rows) {
    Zeroed<float> table;
    table.reserve(rows * width_of(fields));
    for (std::size_t row = 0; row < rows; ++row) {
        for (const RecordField& field : fields) {
            for (std::size_t column = 0; column < field.width; ++column) {
                table.push_back(std::bit_cast<float>(field.cell(row, column)));
            }
        }
    }
    return table;
}

Json jdata_fields(const std::vector<RecordField>& fields, std::size_t rows, Codec codec) {
    Json arrays = Json::object();
    for (const RecordField& field : fields) {
        arrays[field.name] = jdata_array(bytes_of(tabulate({field}, rows)), field.type, {rows, field.width},
                                         Order::last_fastest, codec);
    }
    return arrays;
}

/// What differs between the header of detected photons and that of trajectories.
struct Contents {
    std::size_t columns = 0;
    std::uint64_t detected = 0;
    std::uint64_t saved = 0;
    std::size_t seed_bytes = 0;
};

Contents detected_contents(const Scene& scene, const McxResult& result) {
    return {width_of(mch_fields(scene, result.records)), result.detected, result.records.photons.size(),
            scene.output.seeds ? sizeof(ReplaySeed) : 0};
}

Contents trajectory_contents(const Scene& scene, const McxResult& result) {
    return {width_of(trajectory_fields(scene, result.trajectories)), 0, result.trajectories.size(), 0};
}

/// Takes from `count` as much as a header's field can hold.
std::uint32_t take_word(std::uint64_t& count) {
    const std::uint64_t word = std::min<std::uint64_t>(count, UINT32_MAX);
    count -= word;
    return word;
}

/// Readers add up the counts of all blocks, so blocks without rows carry what 32 bits cannot hold.
void write_blocks(const std::filesystem::path& file, const Scene& scene, const McxResult& result,
                  Contents left, std::string_view rows, std::string_view seeds) {
    std::uint64_t photons = result.photons;
    const auto next_header = [&] {
        const auto words = [](auto... values) { return std::array{static_cast<std::uint32_t>(values)...}; };
        constexpr int version = 1, repeats = 1;
        const auto fields = words(version, media_columns(scene), scene.detectors.size(), left.columns,
                                  take_word(photons), take_word(left.detected), take_word(left.saved),
                                  bits(static_cast<float>(scene.grid.spacing_mm)), left.seed_bytes,
                                  bits(static_cast<float>(result.normalizer)), repeats,
                                  scene.light.pattern_count, column_mask(scene), scene.source_count(), 0);
        return std::string("MCXH").append(bytes_of(fields));
    };
    const std::string header = next_header();
    std::string further_headers;
    while (photons > 0 || left.detected > 0) {
        further_headers += next_header();
    }
    write_parts(file, {header, rows, seeds, further_headers});
}

void write_jdata(const std::filesystem::path& file, const Scene& scene, const McxResult& result,
                 const Contents& contents, const char* key, Json arrays) {
    Json media = Json::array();
    for (const Medium& medium : scene.media) {
        media.push_back({{"mua", medium.mua}, {"mus", medium.mus}, {"g", medium.g}, {"n", medium.n}});
    }
    Json document;
    document["MCXData"]["Info"] = {{"Version", 1},
                                   {"MediaNum", media_columns(scene)},
                                   {"DetNum", scene.detectors.size()},
                                   {"ColumnNum", contents.columns},
                                   {"TotalPhoton", result.photons},
                                   {"DetectedPhoton", contents.detected},
                                   {"SavedPhoton", contents.saved},
                                   {"LengthUnit", scene.grid.spacing_mm},
                                   {"SeedByte", contents.seed_bytes},
                                   {"Normalizer", result.normalizer},
                                   {"Repeat", 1},
                                   {"SrcNum", scene.light.pattern_count},
                                   {"SaveDetFlag", column_mask(scene)},
                                   {"TotalSource", scene.source_count()},
                                   {"Media", media}};
    document["MCXData"][key] = std::move(arrays);
    write_text(file, jdata_text(std::move(document)));
}

}  // namespace

Array detected_table(const Scene& scene, const PhotonRecords& records) {
    const std::vector<RecordField> fields = mch_fields(scene, records);
    const std::size_t rows = records.photons.size();
    return {tabulate(fields, rows), {rows, width_of(fields)}, {"record", "column"}, "1"};
}

void write_mch(const std::filesystem::path& file, const Scene& scene, const McxResult& result) {
    const Array table = detected_table(scene, result.records);
    const Array seeds =
        scene.output.seeds ? seed_table(scene, result.records) : Array{Zeroed<std::uint8_t>()};
    write_blocks(file, scene, result, detected_contents(scene, result), bytes_of(table.as<float>()),
                 bytes_of(seeds.as<std::uint8_t>()));
}

void write_mct(const std::filesystem::path& file, const Scene& scene, const McxResult& result) {
    const auto table = tabulate(trajectory_fields(scene, result.trajectories), result.trajectories.size());
    write_blocks(file, scene, result, trajectory_contents(scene, result), bytes_of(table), "");
}

void write_detected_jdata(const std::filesystem::path& file, const Scene& scene, const McxResult& result) {
    const auto& photons = result.records.photons;
    std::vector<RecordField> fields = photon_fields(scene, result.records);
    if ((column_mask(scene) & column_detector) != 0) {
        const auto detector = [&](std::size_t i, std::size_t /*column*/) { return photons[i].detector; };
        const auto source = [&](std::size_t i, std::size_t /*column*/) { return photons[i].source; };
        fields.insert(fields.begin(), {"detid", "uint32", 1, detector});
        if (has_several_sources(scene)) {
            fields.push_back({"srcid", "uint32", 1, source});
        }
    }
    Json arrays = jdata_fields(fields, photons.size(), scene.output.codec);
    if (scene.output.seeds) {
        const Array seeds = seed_table(scene, result.records);
        arrays["seed"] = jdata_array(bytes_of(seeds.as<std::uint8_t>()), "uint8", seeds.shape,
                                     Order::last_fastest, scene.output.codec);
    }
    write_jdata(file, scene, result, detected_contents(scene, result), "PhotonData", std::move(arrays));
}

void write_trajectory_jdata(const std::filesystem::path& file, const Scene& scene, const McxResult& result) {
    std::vector<RecordField> fields = trajectory_fields(scene, result.trajectories);
    if (!has_several_sources(scene)) {
        std::erase_if(fields,
                      [](const RecordField& field) { return std::string_view(field.name) == "srcid"; });
    }
    write_jdata(file, scene, result, trajectory_contents(scene, result), "Trajectory",
                jdata_fields(fields, result.trajectories.size(), scene.output.codec));
}

}  // namespace mcsim

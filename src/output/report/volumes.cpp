#include "output/report/volumes.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "base/divide_up.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "output/index_names.hpp"
#include "output/report/labels.hpp"
#include "output/report/packing.hpp"
#include "output/scene_view.hpp"

namespace mcsim {
namespace {

// A value is 16 bits: its sign, and steps of its logarithm up from 10^-45. A relative error is 8 bits of the
// same kind, up from 10^-6. In both, 0 is nothing.
constexpr int value_steps = 64, value_floor = -45, error_steps = 16, error_floor = -6;

constexpr std::size_t most_fields = 64, most_gate_groups = 50, most_frames = 1000;
constexpr double total_budget = 1e7, gate_budget = 3e6;  // characters
constexpr double cut_budget = 3e6;                       // what true surfaces may take of the first

/// One wavelength, source and detector of an array: its voxels or bins, in each gate if it has gates.
struct Field {
    std::string quantity;
    std::string name;
    std::string units;
    std::span<const float> values;
    std::span<const float> errors;  ///< or empty
};

struct Gates {
    std::size_t first = 0, end = 0;
};

/// The volume of tissue in each voxel or bin, in grid units: its weight in the mean of a block.
std::vector<float> tissue_weights(const Scene& scene) {
    if (scene.bins) {
        return {scene.bins->tissue_volumes.begin(), scene.bins->tissue_volumes.end()};
    }
    const Volume& volume = *scene.volume;
    std::vector<float> weights(volume.voxels());
    parallel_for(weights.size(), 65536, [&](std::size_t begin, std::size_t end) {
        for (std::size_t voxel = begin; voxel < end; ++voxel) {
            const Vec3 edges = scene.grid.voxel_size(volume.coordinates(voxel));
            weights[voxel] = static_cast<float>(edges[0] * edges[1] * edges[2] *
                                                tissue_share(volume, voxel, volume.parts_of(voxel)));
        }
    });
    return weights;
}

int log_code(double value, int floor, int steps, int largest) {
    return value > 0 ? static_cast<int>(
                           std::clamp<double>(std::round((std::log10(value) - floor) * steps), 1, largest))
                     : 0;
}

/// The sum over some gates, as planes of bytes: the values' low bytes, their high bytes, and any errors.
std::string pack_frame(const Field& field, const Gates& wanted, const Blocks& blocks,
                       std::span<const float> weights) {
    const std::size_t count = blocks.count();
    const std::size_t bins = weights.size();
    const Gates gates = field.values.size() > bins ? wanted : Gates{0, 1};
    std::string planes(count * (field.errors.empty() ? 2 : 3), 0);
    parallel_for(count, 4096, [&](std::size_t begin, std::size_t end) {
        for (std::size_t block = begin; block < end; ++block) {
            double sum = 0, error = 0, tissue = 0;
            blocks.for_members(block, [&](std::size_t bin) {
                const double weight = weights[bin];
                if (weight <= 0) {
                    return;
                }
                double variance = 0;
                for (std::size_t at = gates.first * bins + bin; at < gates.end * bins; at += bins) {
                    sum += weight * field.values[at];
                    variance += field.errors.empty() ? 0 : std::pow(field.errors[at], 2);
                }
                error += weight * std::sqrt(variance);
                tissue += weight;
            });
            if (sum == 0) {
                continue;
            }
            const int code =
                log_code(std::abs(sum) / tissue, value_floor, value_steps, 0x7fff) | (sum < 0 ? 0x8000 : 0);
            planes[block] = static_cast<char>(code);
            planes[count + block] = static_cast<char>(code >> 8);
            if (!field.errors.empty()) {
                planes[2 * count + block] = static_cast<char>(
                    std::max(1, log_code(error / std::abs(sum), error_floor, error_steps, 255)));
            }
        }
    });
    return pack_bytes(planes);
}

std::vector<Field> list_fields(const Scene& scene, const Result& result) {
    std::vector<Field> fields;
    for (const auto& [path, quantity] :
         {std::pair<std::string, const char*>{"sensitivity/total", "Summed sensitivity"},
          {"dose/fluence", "Dose"},
          {"fluence", "Fluence"},
          {"adjoint/mua", "Adjoint derivative for μa"},
          {"jacobian/mua", "Jacobian for μa"},
          {"jacobian/mus", "Jacobian for μs"},
          {"guide/importance", "Importance"}}) {
        const auto array = result.arrays.find(path);
        if (array == result.arrays.end()) {
            continue;
        }
        const bool has_gates = path == "fluence" || path.starts_with("jacobian/");
        const std::size_t size = scene.tally_bins() * (has_gates ? scene.time.gates : 1);
        const std::span values(array->second.as<float>());
        const auto errors = result.arrays.find(path + "_error");
        const bool has_errors = errors != result.arrays.end() && errors->second.shape == array->second.shape;
        const std::size_t leading = array->second.shape.size() - tally_axes(scene) - (has_gates ? 1 : 0);
        for (std::size_t i = 0; i < values.size() / size; ++i) {
            fields.push_back({quantity, index_name(scene, array->second, leading, i), array->second.units,
                              values.subspan(i * size, size),
                              has_errors ? std::span(errors->second.as<float>()).subspan(i * size, size)
                                         : std::span<const float>()});
        }
    }
    return fields;
}

std::vector<Gates> group_gates(std::size_t gates, std::size_t fields) {
    const std::size_t groups = std::min(most_gate_groups, most_frames / std::max<std::size_t>(fields, 1));
    const std::size_t width = divide_up(gates, groups);
    std::vector<Gates> grouped;
    for (std::size_t first = 0; first < gates && gates > 1; first += width) {
        grouped.push_back({first, std::min(first + width, gates)});
    }
    return grouped;
}

}  // namespace

Json pack_volumes(const Scene& scene, const Result& result) {
    const Volume& volume = *scene.volume;
    std::vector<Field> fields = list_fields(scene, result);
    Json packed{{"value_steps", value_steps}, {"value_floor", value_floor}, {"error_steps", error_steps},
                {"error_floor", error_floor}, {"fields", Json::array()},    {"gate_groups", Json::array()},
                {"notes", Json::array()}};
    if (fields.size() > most_fields) {
        packed["notes"].push_back(
            concat("The page holds the first ", most_fields, " of ", fields.size(), " volumes."));
        fields.resize(most_fields);
    }
    for (const Field& field : fields) {
        packed["fields"].push_back({{"quantity", field.quantity},
                                    {"name", field.name},
                                    {"units", field.units},
                                    {"errors", !field.errors.empty()}});
    }
    const std::vector<Gates> groups = group_gates(scene.time.gates, fields.size());
    for (const Gates& group : groups) {
        packed["gate_groups"].push_back({group.first, group.end});
    }
    packed["labels"] = pack_labels(volume);
    const bool has_room_for_cuts = volume.cuts && packed["labels"]["step"] == 1;
    packed["cuts"] = has_room_for_cuts ? pack_cut_voxels(volume, view_of(scene).focus, cut_budget) : Json();
    if (volume.cuts && packed["cuts"].is_null()) {
        packed["notes"].push_back(
            "The run had true surfaces, but to keep the page small it outlines voxels.");
    }
    const std::vector<float> weights = fields.empty() ? std::vector<float>() : tissue_weights(scene);
    const double left = total_budget - static_cast<double>(packed["cuts"].dump().size());
    packed["totals"] =
        pack_to_fit(scene.tally_size(), fields.size(), left, [&](std::size_t frame, const Blocks& blocks) {
            return pack_frame(fields[frame], {0, scene.time.gates}, blocks, weights);
        });
    packed["gates"] = pack_to_fit(scene.tally_size(), fields.size() * groups.size(), gate_budget,
                                  [&](std::size_t frame, const Blocks& blocks) {
                                      return pack_frame(fields[frame / groups.size()],
                                                        groups[frame % groups.size()], blocks, weights);
                                  });
    return packed;
}

}  // namespace mcsim

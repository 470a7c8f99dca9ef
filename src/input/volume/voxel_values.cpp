#include "input/volume/voxel_values.hpp"

#include "base/jdata_array.hpp"
#include "input/json/jdata.hpp"
#include "input/volume/files.hpp"

namespace mcsim {
namespace {

StoredVolume read_values_file(const std::filesystem::path& file, const Surroundings& surroundings,
                              const GridSize& size) {
    if (std::optional stored = read_described_volume(file, "", surroundings)) {
        return std::move(*stored);
    }
    return read_raw_volume(file, size, VoxelFormat::mua_float, surroundings.z_fastest,
                           "save it as float32 without a header, or as .npy");
}

void require_same_grid(const StoredVolume& stored, const Scene& scene) {
    if (stored.size != scene.volume->size || stored.components != 1) {
        throw InputError(concat("is ", shape_text(stored.size),
                                stored.components > 1 ? concat(" x ", stored.components) : "",
                                ", but must have one number for each of the volume's ",
                                shape_text(scene.volume->size), " voxels"));
    }
    const double tolerance = 0.01 * scene.grid.mm(scene.grid.least_edge());
    for (std::size_t i = 0; stored.frame && scene.grid.frame && i < 12; ++i) {
        if (std::abs((*stored.frame)[i / 4][i % 4] - (*scene.grid.frame)[i / 4][i % 4]) > tolerance) {
            throw InputError("lies in another frame than the volume; resample it onto the volume's grid");
        }
    }
}

/// The mean over the voxels of tissue around one, or `own` if there are none.
float value_around(const std::vector<float>& values, const Volume& volume, std::size_t voxel, float own) {
    const auto [x, y, z] = volume.coordinates(voxel);
    double sum = 0;
    int count = 0;
    for (int i = 0; i < 27; ++i) {
        const std::array at{x + i % 3 - 1, y + i / 3 % 3 - 1, z + i / 9 - 1};
        if (volume.label_at(at[0], at[1], at[2]) != 0) {
            sum += values[volume.index(at[0], at[1], at[2])];
            ++count;
        }
    }
    return count > 0 ? static_cast<float>(sum / count) : own;
}

std::vector<float> checked_values(const StoredVolume& stored, const Volume& volume) {
    std::vector<float> values(volume.voxels());
    for (std::size_t voxel = 0; voxel < values.size(); ++voxel) {
        const auto [x, y, z] = volume.coordinates(voxel);
        const double value =
            stored.array[x * stored.strides[0] + y * stored.strides[1] + z * stored.strides[2]];
        const bool is_possible = value >= 0 && value <= 1e30;
        if (!is_possible && volume.labels[voxel] != 0) {
            throw InputError(concat("is ", value, " in voxel (", x, ", ", y, ", ", z,
                                    "), but must be from 0 to 1e30 in tissue"));
        }
        values[voxel] = is_possible ? static_cast<float>(value) : 0;
    }
    // Maps are usually masked by the labels, but a true surface may leave tissue in a voxel of label 0.
    for (std::size_t voxel = 0; voxel < values.size(); ++voxel) {
        if (volume.labels[voxel] == 0) {
            values[voxel] =
                volume.parts_of(voxel).empty() ? 0 : value_around(values, volume, voxel, values[voxel]);
        }
    }
    return values;
}

}  // namespace

VoxelValues read_voxel_values(const Node& node, const Surroundings& surroundings, const Scene& scene) {
    VoxelValues values;
    const auto take = [&](const StoredVolume& stored) {
        require_same_grid(stored, scene);
        values = std::make_shared<std::vector<float>>(checked_values(stored, *scene.volume));
    };
    if (!node || !scene.volume) {
        return nullptr;
    }
    if (node.is_text()) {
        node.attempt([&] {
            take(read_values_file(surroundings.find(node.text()), surroundings, scene.volume->size));
        });
    } else if (!node.is_object()) {
        node.mismatch(
            "the name of a NIfTI, .npy, .h5, .mat or raw float32 file, or an array with a number for each "
            "voxel");
    } else if (auto array = read_jdata(node, surroundings)) {
        node.attempt([&] { take(arrange_axes(std::move(*array))); });
    }
    return values;
}

Json voxel_values_json(const Scene& scene, const std::vector<float>& values) {
    const auto [nx, ny, nz] = scene.volume->size;
    Json array = array_annotations("single", {nx, ny, nz}, Order::first_fastest, scene.output.codec);
    array["_ArrayZipData_"] = to_base64(compress(scene.output.codec, bytes_of(values)));
    return array;
}

}  // namespace mcsim

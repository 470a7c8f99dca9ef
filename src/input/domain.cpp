#include "input/domain.hpp"

#include "base/text.hpp"
#include "input/json/jdata.hpp"
#include "input/json/placeholders.hpp"
#include "input/media.hpp"
#include "input/volume/files.hpp"
#include "input/volume/shapes.hpp"
#include "input/volume/voxel_values.hpp"
#include "input/voxel_sizes.hpp"

namespace mcsim {
namespace {

/// A raw file needs Dim; the others bring their own size.
std::optional<StoredVolume> read_volume_file(const Node& domain, const GridSize& dim, VoxelFormat format,
                                             const Surroundings& surroundings) {
    const Node name = domain["VolumeFile"];
    const std::string dataset = domain["Dataset"].text();
    std::optional<StoredVolume> stored;
    name.attempt([&] {
        const auto file = surroundings.find(surroundings.root / name.text());
        stored = read_described_volume(file, dataset, surroundings);
        if (!stored && domain.required("Dim", "[60, 60, 60]") && dim[0] > 0) {
            stored = read_raw_volume(file, dim, format, surroundings.z_fastest);
        }
    });
    return stored;
}

std::optional<StoredVolume> read_volume_array(const Node& shapes, const Surroundings& surroundings) {
    std::optional<StoredVolume> stored;
    if (auto array =
            read_jdata(shapes, surroundings, [](const StoredArray& empty) { arrange_axes(empty); })) {
        shapes.attempt([&] { stored = arrange_axes(std::move(*array)); });
    }
    return stored;
}

/// From a list of shapes, it has only the size that Dim gives.
Volume read_volume(const Node& root, const Surroundings& surroundings, Scene& scene) {
    const Node domain = root["Domain"];
    const Node shapes = root["Shapes"];
    const std::size_t errors = root.problems().error_count();
    const std::optional<VoxelFormat> format = read_voxel_format(domain["MediaFormat"]);
    const bool format_usable = root.problems().error_count() == errors;
    const bool has_file = !domain["VolumeFile"].text().empty();
    const GridSize dim = read_grid_size(domain["Dim"]);
    std::optional<StoredVolume> stored;
    Volume volume;
    if (has_file == static_cast<bool>(shapes)) {
        shapes.error(has_file
                         ? "cannot stand beside Domain.VolumeFile; remove one, or paint over the file with -P"
                         : "is missing; give the volume as Shapes or as Domain.VolumeFile");
    } else if (shapes.is_list()) {
        volume.size = dim;
        if (format && !is_label_format(*format) && format_usable) {
            domain["MediaFormat"].error("a list of shapes paints labels; remove this key, or set it to byte");
        }
    } else if (format_usable) {
        stored = has_file ? read_volume_file(domain, dim, format.value_or(VoxelFormat::byte), surroundings)
                          : read_volume_array(shapes, surroundings);
    }
    scene.grid = read_grid(domain, stored);
    if (stored && scene.grid.spacing_mm > 0) {
        (has_file ? domain["VolumeFile"] : shapes).attempt([&] {
            volume =
                decode_volume(*stored, format.value_or(natural_format(*stored)), scene.media, scene.grid);
        });
    }
    return volume;
}

/// False for a volume that has more than a label in each voxel, after reporting what is asked of it.
bool takes_shapes(const Node& domain, std::span<const Node> lists, const Scene& scene, const Volume& volume) {
    if (volume.optics.empty() && volume.mix.empty() && !volume.is_split()) {
        return true;
    }
    for (const Node& list : lists) {
        list.error("shapes can be painted only over a volume of plain labels");
    }
    if (scene.surfaces == Surfaces::smooth && !volume.is_split()) {
        domain["Surfaces"].error(
            "smooth needs shapes or a volume of plain labels, and this one has " +
            std::string(volume.mix.empty() ? "properties in each voxel" : "mixed labels"));
    }
    return false;
}

void read_wavelength(const Node& node, Light& light) {
    if (node.is_list()) {
        node.error(
            "takes one number, for all sources. List a sweep in Domain.Wavelengths; for sources of different "
            "colours, run an input for each");
    } else if (node && node.json().is_number()) {
        light.wavelength_nm = node.number();
    }
}

}  // namespace

double read_origin(const Node& root) {
    return root["Domain"]["OriginType"].integer(0, 0, 1) == 1 ? 0 : 1;
}

bool read_domain(const Node& root, const std::vector<Node>& extra_shapes, double origin,
                 const Surroundings& surroundings, Scene& scene) {
    const Node domain = root["Domain"];
    read_wavelength(root["Optode"]["Source"]["WaveLength"], scene.light);
    read_media(domain, scene, surroundings);
    scene.phase_table = domain["InverseCDF"].numbers();
    if (scene.polarised && !std::exchange(scene.phase_table, {}).empty()) {
        domain["InverseCDF"].warn("is ignored, as in MCX: polarised light scatters by Domain.MieScatter");
    }
    const std::size_t errors = root.problems().error_count();
    Volume volume = read_volume(root, surroundings, scene);
    const Node shapes = root["Shapes"];
    std::vector<Node> lists = extra_shapes;
    for (const Node& list : {domain["Paint"], shapes.is_list() ? shapes : shapes.at(0)}) {
        if (list) {
            lists.insert(lists.begin(), list);
        }
    }
    bool is_mcx_list = false;
    if ((shapes.is_list() || !volume.labels.empty()) && takes_shapes(domain, lists, scene, volume)) {
        is_mcx_list = paint_shapes(domain, lists, static_cast<float>(origin), scene, surroundings, volume);
    }
    if (root.problems().error_count() == errors && volume.labels.empty() && shapes.is_list()) {
        shapes.error(
            R"(has no size; start with {"Grid": {"Tag": 1, "Size": [60, 60, 60]}}, or give Domain.Dim)");
    } else if (root.problems().error_count() == errors && !volume.labels.empty()) {
        check_slice_counts(domain, volume.size);
        if (const GridSize dim = read_grid_size(domain["Dim"]); dim[0] > 0 && dim != volume.size) {
            domain["Dim"].warn(
                concat("is ignored: the volume brings its own size, ", shape_text(volume.size)));
        }
    }
    if (root.problems().error_count() > errors) {
        volume = {};
    }
    if (!volume.labelled) {
        scene.media.resize(2);
    }
    if (!volume.labels.empty()) {
        scene.volume = std::make_shared<const Volume>(std::move(volume));
    }
    clear_unused_media(domain["Media"], scene);
    scene.concentration = read_voxel_values(domain["Concentration"], surroundings, scene);
    if (domain["Concentration"] && !scene.fluoresces) {
        domain["Concentration"].error("multiplies the mua of fluorophores, but no medium has a Fluorophore");
    }
    return is_mcx_list && !domain["Paint"];
}

}  // namespace mcsim

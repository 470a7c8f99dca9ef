#include "output/mcx/files.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "output/files.hpp"
#include "output/mcx/jdata.hpp"
#include "output/mcx/nifti.hpp"
#include "output/mcx/photons.hpp"

namespace mcsim {
namespace {

using Path = std::filesystem::path;

constexpr const char* fluence_suffix = "_fluence";

bool is_jdata(Format format) {
    return format == Format::jnii || format == Format::bnii;
}

Path named(const Scene& scene, const std::string& ending) {
    return Path(scene.output.folder) / (scene.output.name + ending);
}

/// With an adjoint output the derivatives take the plain name, and the fluences have a `suffix`.
Path volume_path(const Scene& scene, const std::string& suffix) {
    constexpr std::array endings{".h5", ".mc2", ".nii", ".img", ".tx3", ".ubj", ".jnii", ".bnii"};
    return named(scene, suffix + endings[static_cast<int>(scene.output.format)]);
}

Path detected_path(const Scene& scene) {
    return named(scene, is_jdata(scene.output.format) ? "_detp.jdat" : ".mch");
}

Path trajectory_path(const Scene& scene) {
    return named(scene, is_jdata(scene.output.format) ? "_traj.jdat" : ".mct");
}

std::size_t volume_count(const Scene& scene) {
    const Quantity quantity = scene.recording.quantity;
    const bool apart = is_sensitivity(quantity) && scene.recording.sensitivity_detector < 0;
    const bool complex = quantity == Quantity::modulated_path ||
                         quantity == Quantity::modulated_scatterings || scene.has_complex_volume();
    return std::size_t{scene.time.gates} * scene.emitters() * (apart ? scene.detectors.size() : 1) *
           (complex ? 2 : 1);
}

/// NIfTI's header, which JNIfTI shares, has one size for all voxels along an axis.
void require_even_grid(const Scene& scene, bool has_bins) {
    constexpr std::array names{"h5", "mc2", "nii", "hdr", "tx3", "ubj", "jnii", "bnii"};
    if (has_bins || scene.grid.is_graded()) {
        throw InputError(
            concat(scene.output.format == Format::h5
                       ? "the mask's format, jnii,"
                       : concat("-F ", names.at(static_cast<int>(scene.output.format))),
                   " cannot hold ",
                   has_bins ? "the bins of Session.Tally" : "slices of different thicknesses (Domain.Step)",
                   scene.output.format == Format::h5 ? "; see the volume with `mcsim check --plot`"
                                                     : "; use -F h5"));
    }
}

void require_format_fits(const Scene& scene) {
    const Format format = scene.output.format;
    if (scene.recording.volume && (format == Format::nii || format == Format::hdr || is_jdata(format))) {
        require_even_grid(scene, scene.bins != nullptr);
    }
    const std::size_t longest =
        std::max<std::size_t>(std::ranges::max(scene.volume->size), volume_count(scene));
    if (scene.recording.volume && (format == Format::nii || format == Format::hdr) &&
        longest > longest_nifti_axis) {
        throw InputError(concat("NIfTI cannot hold an axis of ", longest, " voxels or volumes (at most ",
                                longest_nifti_axis, "); use -F h5, jnii or mc2"));
    }
    if (scene.detects() && !is_jdata(format) && scene.source_count() > most_sources_in_mch) {
        throw InputError(concat("a .mch file cannot tell ", scene.source_count(), " sources apart (at most ",
                                most_sources_in_mch, "); use -F h5 or jnii"));
    }
}

std::string describe_volume(const Scene& scene) {
    const Quantity quantity = scene.recording.quantity;
    const std::string name = quantity == Quantity::fluence_rate ? "fluence rate, 1/(mm^2 s)"
                             : quantity == Quantity::fluence    ? "fluence, 1/mm^2"
                             : quantity == Quantity::energy
                                 ? "absorbed energy in each voxel"
                                 : concat("output type ", static_cast<char>(quantity));
    return scene.output.normalise != 0 ? name : "raw sums for " + name;
}

/// Moves the pattern index from before x to after the gate, where a header has it.
Zeroed<float> with_patterns_after_gates(const Scene& scene, const McxResult& result) {
    const std::size_t cells = scene.tally_bins() * scene.time.gates;
    Zeroed<float> moved(result.volume.size());
    for (std::size_t block = 0; block < moved.size(); block += cells * result.patterns) {
        for (std::size_t cell = 0; cell < cells; ++cell) {
            for (std::size_t pattern = 0; pattern < result.patterns; ++pattern) {
                moved[block + pattern * cells + cell] =
                    result.volume[block + cell * result.patterns + pattern];
            }
        }
    }
    return moved;
}

void write_jnifti(const Path& file, const Scene& scene, const std::string& description, Json data) {
    Json document = jnifti_document(scene, description, std::move(data));
    write_text(
        file, scene.output.format == Format::bnii ? jdata_binary(document) : jdata_text(std::move(document)));
}

/// `shape` is from the fastest axis, as JNIfTI declares it.
void write_values(const Scene& scene, const std::string& suffix, std::span<const float> values,
                  const std::vector<std::size_t>& shape, const std::string& description) {
    const Format format = scene.output.format;
    const Path file = volume_path(scene, suffix);
    const std::array size = scene.tally_size();
    const std::size_t volumes = values.size() / scene.tally_bins();
    if (format == Format::mc2 || format == Format::ubj) {
        write_parts(file, {bytes_of(values)});
    } else if (format == Format::nii) {
        write_parts(file, {nifti_header(scene, volumes, false), bytes_of(values)});
    } else if (format == Format::hdr) {
        write_parts(file, {bytes_of(values)});
        write_parts(named(scene, suffix + ".hdr"), {nifti_header(scene, volumes, true)});
    } else if (format == Format::tx3) {
        constexpr std::uint32_t gl_rgba32f = 0x8814;
        write_parts(file, {bytes_of(std::array{gl_rgba32f, size[0], size[1], size[2]}), bytes_of(values)});
    } else {
        write_jnifti(
            file, scene, description,
            jdata_array(bytes_of(values), "single", shape, Order::first_fastest, scene.output.codec));
    }
}

void write_adjoint(const Scene& scene, const McxResult& result) {
    const std::array size = scene.tally_size();
    std::vector<std::size_t> shape{size[0], size[1], size[2],
                                   scene.light.sources.size() * scene.detectors.size(),
                                   result.adjoint.size()};
    std::vector<float> values;
    for (std::size_t part = 0; part < result.parts; ++part) {
        for (const Zeroed<float>& map : result.adjoint) {
            const auto own =
                std::span(map).subspan(part * map.size() / result.parts, map.size() / result.parts);
            values.insert(values.end(), own.begin(), own.end());
        }
    }
    if (result.parts > 1) {
        shape.push_back(result.parts);
    }
    write_values(scene, "", values, shape, concat("adjoint output ", scene.recording.adjoint));
}

void write_volume(const Scene& scene, const McxResult& result) {
    const bool moves =
        result.patterns > 1 && scene.output.format != Format::mc2 && scene.output.format != Format::ubj;
    const Zeroed<float> moved = moves ? with_patterns_after_gates(scene, result) : Zeroed<float>();
    const std::array size = scene.tally_size();
    std::vector<std::size_t> shape{size[0], size[1], size[2], scene.time.gates, result.patterns};
    if (const std::size_t rest =
            result.volume.size() / scene.tally_bins() / scene.time.gates / result.patterns;
        rest > 1) {
        shape.push_back(rest);
    }
    write_values(scene, result.adjoint.empty() ? "" : fluence_suffix, moves ? moved : result.volume, shape,
                 describe_volume(scene));
    if (!result.adjoint.empty()) {
        write_adjoint(scene, result);
    }
}

}  // namespace

std::vector<Path> mcx_paths(const Scene& scene) {
    std::vector<Path> paths;
    if (scene.output.format == Format::h5) {
        return paths;
    }
    require_format_fits(scene);
    for (const std::string suffix : {"", fluence_suffix}) {
        if (scene.recording.volume && (suffix.empty() || scene.recording.adjoint != 0)) {
            if (scene.output.format == Format::hdr) {
                paths.push_back(named(scene, suffix + ".hdr"));
            }
            paths.push_back(volume_path(scene, suffix));
        }
    }
    if (scene.detects()) {
        paths.push_back(detected_path(scene));
    }
    if (scene.recording.trajectories) {
        paths.push_back(trajectory_path(scene));
    }
    return paths;
}

std::vector<Path> write_mcx_files(const Scene& scene, const McxResult& result) {
    std::vector<Path> paths = mcx_paths(scene);
    if (paths.empty()) {
        return paths;
    }
    const bool jdata = is_jdata(scene.output.format);
    if (scene.recording.volume) {
        write_volume(scene, result);
    }
    if (scene.detects()) {
        (jdata ? write_detected_jdata : write_mch)(detected_path(scene), scene, result);
    }
    if (scene.recording.trajectories) {
        (jdata ? write_trajectory_jdata : write_mct)(trajectory_path(scene), scene, result);
    }
    return paths;
}

Path mask_path(const Scene& scene) {
    return named(scene, scene.output.format == Format::bnii ? "_vol.bnii" : "_vol.jnii");
}

Path write_mask(const Scene& scene) {
    require_even_grid(scene, false);
    Path file = mask_path(scene);
    const Array mask = mask_volume(scene);
    write_jnifti(file, scene, "labels, with bit 31 set under detectors",
                 jdata_array(bytes_of(mask.as<std::uint32_t>()), "uint32", mask.shape, Order::last_fastest,
                             scene.output.codec));
    return file;
}

}  // namespace mcsim

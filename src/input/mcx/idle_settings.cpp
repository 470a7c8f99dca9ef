#include "input/mcx/idle_settings.hpp"

#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "input/volume/files.hpp"

namespace mcsim {
namespace {

/// What a type of source reads: so many of the first numbers of Param1 and of Param2, and a focal length.
struct SourceReads {
    std::size_t param1, param2;
    bool focal_length;
};

// clang-format off
/// In the order of SourceType.
constexpr std::array<SourceReads, source_type_names.size()> source_reads{{
    {0, 0, true}, {0, 0, false}, {2, 0, false}, {0, 0, false}, {1, 0, false}, {2, 0, true},  // to gaussian
    {3, 0, false}, {4, 0, true}, {4, 0, true}, {3, 3, true}, {4, 4, true}, {3, 0, true},     // to pattern3d
    {4, 4, true}, {4, 4, true}, {4, 4, true}, {4, 4, true}, {3, 1, false}, {3, 2, true},     // to slit
    {3, 1, false}, {0, 0, false}}};
// clang-format on

void warn_of_parameters(const Node& key, const Vec4& numbers, std::size_t read, std::string_view type) {
    for (std::size_t i = read; i < numbers.size(); ++i) {
        if (numbers[i] != 0) {
            key.warn(concat("its number ", i + 1, " is ignored: type ", type, " reads ",
                            read == 0 ? "none of it" : concat("only the first ", read)));
            return;
        }
    }
}

void warn_of_source(const Node& node, const Light& light, const Source& source) {
    const SourceType kind = light.type_of(source);
    const std::string_view type = source_type_names[static_cast<int>(kind)];
    const SourceReads& reads = source_reads[static_cast<int>(kind)];
    warn_of_parameters(node["Param1"], source.param1, reads.param1, type);
    warn_of_parameters(node["Param2"], source.param2, reads.param2, type);
    const double focus = source.focal_length;
    if (!light.angle_table.empty() && !std::isfinite(focus)) {
        node["Dir"].warn("its 4th number is ignored: AngleInverseCDF sets the launch angles");
    } else if (light.angle_table.empty() && focus != 0 && !reads.focal_length) {
        node["Dir"].warn(concat("its 4th number, the focal length, is ignored: type ", type,
                                " aims its own rays",
                                kind == SourceType::line ? "; type slit is a line that obeys it" : ""));
    }
    if (kind == SourceType::gaussian && source.param1[1] != 0 && (focus == 0 || !std::isfinite(focus))) {
        node["Param1"].warn("its number 2, the wavelength, is ignored: Dir has no focal length");
    }
}

void warn_of_light(const Node& node, const Scene& scene) {
    const std::size_t warnings = node.problems().warnings().size();
    // Sources tend to be alike, so the first with something to say speaks for all.
    for (const Source& source : scene.active_sources()) {
        if (node.problems().warnings().size() == warnings && !source.is_detector) {
            warn_of_source(node, scene.light, source);
        }
    }
    if (node["Weight"] && scene.light.sources.size() > 1 && scene.light.sources[0].weight != 1) {
        node["Weight"].warn("is for the first source only, as in MCX; give each row of Pos a 4th number");
    }
    const Node stokes = node["IQUV"];
    const auto is_set = [&](std::size_t i) {
        return stokes.at(i).json().is_number() && stokes.at(i).json() != 0;
    };
    if (!scene.polarised && stokes.size() == 4 && (is_set(1) || is_set(2) || is_set(3))) {
        stokes.warn("is ignored, as in MCX: light is polarised only with Domain.MieScatter");
    }
    const auto shines_every_way = [&](const Source& source) {
        return is_undirected(scene.light.type_of(source));
    };
    if (!scene.light.angle_table.empty() && std::ranges::all_of(scene.light.sources, shines_every_way)) {
        node["AngleInverseCDF"].warn("is ignored: a diffuser or glowing tissue shines every way");
    }
    if (!scene.light.frequencies.empty() && !scene.detects() && !scene.has_complex_volume()) {
        node["Frequency"].warn(
            "is ignored: no detector is at work, and a complex fluence needs one frequency and output type X "
            "or F");
    }
}

void warn_of_volume(const Node& domain, bool z_fastest, const Scene& scene) {
    const VolumeKind kind = volume_kind(domain["VolumeFile"].text());
    if (domain["Dataset"] && kind != VolumeKind::hdf5 && kind != VolumeKind::matlab) {
        domain["Dataset"].warn("is ignored: VolumeFile names no .h5 or .mat file");
    }
    if (z_fastest && kind != VolumeKind::raw && kind != VolumeKind::hdf5) {
        domain["VolumeFile"].warn("states the order of its own axes, so -a 1 is ignored");
    }
    const Node size = domain["VoxelSize"].is_list() ? domain["VoxelSize"].at(0) : domain["VoxelSize"];
    if (size && size.json().is_number() && size.json() != 1 && size.json() != scene.grid.spacing_mm) {
        domain["VoxelSize"].warn(concat("is ignored, as in MCX: voxels are ", scene.grid.spacing_mm,
                                        " mm, which LengthUnit sets"));
    }
}

void warn_of_outputs(const Node& session, const Scene& scene) {
    const int detector = scene.recording.sensitivity_detector;
    const bool maps = is_sensitivity(scene.recording.quantity);
    const bool chooses_photons = scene.replay && detector > 0;
    if (detector != 0 && !maps && !chooses_photons) {
        session["ReplayDetector"].warn("is ignored: it needs a sum over detected photons, such as -O J");
    }
    if (scene.output.format != Format::h5 || !scene.recording.volume) {
        return;
    }
    const std::string elsewhere = "; it acts on MCX's formats, such as -F jnii";
    if (session["ReplayDetector"] && maps && detector >= 0 && !chooses_photons &&
        scene.detectors.size() > 1) {
        session["ReplayDetector"].warn("is ignored in HDF5, which keeps each detector's map apart" +
                                       elsewhere);
    }
    if (scene.output.normalise == 0) {
        session["DoNormalize"].warn("is ignored in HDF5, which always holds normalised values" + elsewhere);
    }
    if (scene.output.reflectance) {
        session["DoSaveRef"].warn("is ignored in HDF5, which holds escaping light under /escape" + elsewhere);
    }
}

}  // namespace

void warn_of_idle_settings(const Node& root, const InputRequest& request, const Scene& scene) {
    warn_of_light(root["Optode"]["Source"], scene);
    warn_of_volume(root["Domain"], request.z_fastest, scene);
    warn_of_outputs(root["Session"], scene);
}

}  // namespace mcsim

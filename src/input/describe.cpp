#include "input/describe.hpp"

#include <algorithm>
#include <iomanip>

#include "base/text.hpp"
#include "kernel/source_survey.hpp"

namespace mcsim {
namespace {

/// Longer lists are cut short.
constexpr std::size_t most_listed = 100;

std::string heading(const std::string& title) {
    return concat(std::left, std::setw(13), title + " ");
}

std::string triple(const Vec3& v) {
    const auto shown = [](double value) { return std::round(value * 1e4) / 1e4 + 0.0; };
    return concat("(", shown(v[0]), ", ", shown(v[1]), ", ", shown(v[2]), ")");
}

std::string named(const std::string& name) {
    return name.empty() ? "" : name + ": ";
}

std::string direction_in_frame(const Scene& scene, const Vec3& direction) {
    return triple(scene.grid.direction_in_frame(direction));
}

/// One edge for cubes, and else three, with a range for a graded axis.
std::string voxel_edges(const Grid& grid) {
    if (!grid.is_uneven()) {
        return concat(grid.spacing_mm);
    }
    std::string text;
    for (const Slices& along : *grid.slices) {
        text += text.empty() ? "" : " x ";
        text += along.thinnest == along.thickest ? concat(along.thinnest)
                                                 : concat("(", along.thinnest, " to ", along.thickest, ")");
    }
    return text;
}

template <class Number>
std::string sizes_text(const std::array<Number, 3>& sizes) {
    return concat(sizes[0], " x ", sizes[1], " x ", sizes[2]);
}

void describe_grid(const Scene& scene, std::ostream& out) {
    out << heading("volume") << sizes_text(scene.extent() * scene.grid.spacing_mm)
        << " mm: " << sizes_text(scene.volume->size) << " voxels of " << voxel_edges(scene.grid) << " mm"
        << (scene.volume->flat_axis() >= 0 ? ", two-dimensional\n" : "\n");
    if (scene.grid.frame) {
        out << heading("frame") << "from " << triple(scene.grid.to_mm({})) << " to "
            << triple(scene.grid.to_mm(scene.extent())) << " mm\n";
    }
}

std::size_t cut_voxel_count(const Cuts& cuts) {
    std::size_t count = 0;
    for (std::size_t i = 0; i < cuts.parts.size(); ++i) {
        count += i == 0 || cuts.parts[i - 1].voxel != cuts.parts[i].voxel ? 1 : 0;
    }
    return count;
}

void describe_surfaces(const Scene& scene, std::ostream& out) {
    const Volume& volume = *scene.volume;
    if (scene.surfaces == Surfaces::voxels && !volume.is_split()) {
        out << heading("surfaces") << "the faces of voxels\n";
        return;
    }
    const std::size_t cut = volume.cuts ? cut_voxel_count(*volume.cuts) : 0;
    out << heading("surfaces") << (volume.is_split() ? "split voxels (svmc)" : "smooth") << ", cutting "
        << cut << (cut == 1 ? " voxel\n" : " voxels\n");
}

void describe_boundaries(const Scene& scene, std::ostream& out) {
    out << heading("boundaries") << "reflection " << (scene.boundaries.fresnel ? "on" : "off")
        << ", specular entry " << (scene.boundaries.specular ? "on" : "off") << ", n outside "
        << scene.media[0].n;
    for (std::size_t i = 0; i < face_names.size(); ++i) {
        const Face face = scene.boundaries.faces[i];
        if (face != Face::follow) {
            out << ", " << face_names[i]
                << (face == Face::fresnel  ? " Fresnel"
                    : face == Face::absorb ? " open"
                    : face == Face::mirror ? " mirror"
                                           : " cyclic");
        }
        out << (scene.boundaries.detecting[i] ? concat(", ", face_names[i], " detects") : "");
    }
    out << "\n";
}

/// How much of the volume has one label.
struct Amount {
    double volume = 0;  ///< in grid units
    std::size_t whole_voxels = 0, cut_voxels = 0;
};

std::vector<Amount> amounts_by_label(const Scene& scene) {
    const Volume& volume = *scene.volume;
    const Grid& grid = scene.grid;
    std::vector<Amount> amounts(scene.media.size());
    std::size_t voxel = 0;
    for (std::uint32_t z = 0; z < volume.size[2]; ++z) {
        for (std::uint32_t y = 0; y < volume.size[1]; ++y) {
            const double area = grid.thickness(1, y) * grid.thickness(2, z);
            for (std::uint32_t x = 0; x < volume.size[0]; ++x, ++voxel) {
                const double size = area * grid.thickness(0, x);
                Amount& own = amounts[volume.labels[voxel]];
                double rest = 1;
                for (const Part& part : volume.parts_of(voxel)) {
                    amounts[part.label].volume += size * part.share;
                    amounts[part.label].cut_voxels += part.share > 0 ? 1 : 0;
                    rest -= part.share;
                }
                own.volume += size * std::max(rest, 0.0);
                ++(rest < 1 ? own.cut_voxels : own.whole_voxels);
            }
        }
    }
    return amounts;
}

void describe_media(const Scene& scene, std::ostream& out) {
    const std::vector<Amount> amounts = amounts_by_label(scene);
    const std::size_t listed = std::min(amounts.size(), most_listed);
    for (std::size_t label = amounts[0].volume > 0 ? 0 : 1; label < listed; ++label) {
        const Medium& medium = scene.media[label];
        const Amount& amount = amounts[label];
        out << heading(label == 0 ? "outside" : concat("medium ", label)) << named(medium.name)
            << amount.volume * scene.grid.voxel_volume_mm3() << " mm^3 (" << amount.whole_voxels << " voxels"
            << (amount.cut_voxels > 0 ? concat(" and parts of ", amount.cut_voxels, ")") : ")");
        if (label > 0 && scene.volume->optics.empty()) {
            out << ", mua " << medium.mua << "/mm, mus " << medium.mus << "/mm, g " << medium.g << ", n "
                << medium.n;
        }
        out << (medium.phase ? ", its own phase function" : "")
            << (medium.fluorophore ? ", a fluorophore" : "");
        out << (label > 0 && !scene.volume->optics.empty() ? ", properties by voxel\n" : "\n");
    }
    if (amounts.size() > most_listed) {
        out << heading("") << "and " << amounts.size() - most_listed << " more media\n";
    }
}

/// What follows its position.
std::string source_extent(const Scene& scene, const Source& source) {
    const SourceType type = scene.light.type_of(source);
    const std::string strength =
        source.strength == 0 ? "" : concat(", ", source.strength, scene.light.power_mw > 0 ? " mW" : " mJ");
    return (type == SourceType::diffuser
                ? "to " + triple(scene.grid.to_mm(source.position + xyz(source.param1))) + " mm"
            : type == SourceType::glow
                ? concat("on average, in ", source.label > 0 ? concat("medium ", source.label) : "all tissue")
                : "along " + direction_in_frame(scene, source.direction)) +
           strength + (source.exposure_s > 0 ? concat(", for ", source.exposure_s, " s") : "");
}

void describe_sources(const Scene& scene, const std::vector<SourceSurvey>& surveys, std::ostream& out) {
    const Light& light = scene.light;
    const std::vector<Source> sources = scene.active_sources();
    for (std::size_t i = 0; i < sources.size(); ++i) {
        const Source& source = sources[i];
        out << heading(concat("source ", light.selection > 0 ? light.selection : i + 1)) << named(source.name)
            << source_type_names[static_cast<int>(light.type_of(source))] << " at "
            << triple(scene.grid.to_mm(source.position)) << " mm " << source_extent(scene, source)
            << (source.numerical_aperture > 0 ? concat(", NA ", source.numerical_aperture) : "") << "; "
            << std::setprecision(3) << 100 * surveys[i].hit_share << std::setprecision(6)
            << "% enters medium " << surveys[i].label << " around "
            << triple(scene.grid.to_mm(surveys[i].entry)) << " mm\n";
    }
    if (light.pattern_count > 1) {
        out << heading("patterns") << light.pattern_count << ", sharing photons\n";
    }
    if (scene.polarised) {
        out << heading("polarised") << "Q, U and V are " << triple(light.stokes) << " of I at launch\n";
    }
    if (scene.fluoresces) {
        out << heading("fluorescence") << "excited at " << light.wavelength_nm
            << " nm; emitted light is not emitted again\n";
    }
    if (light.has_dose()) {
        out << heading("light") << light.power_mw + light.pulse_energy_mj
            << (light.power_mw > 0 ? " mW\n" : " mJ\n");
    }
}

void describe_detectors(const Scene& scene, const Vec3& entry, std::ostream& out) {
    const double h = scene.grid.spacing_mm;
    for (std::size_t i = 0; i < scene.detectors.size(); ++i) {
        const Detector& detector = scene.detectors[i];
        out << heading(concat("detector ", i + 1)) << named(detector.name)
            << (detector.shape == Detector::Shape::disk
                    ? concat("radius ",
                             detector.inner_radius > 0 ? concat(detector.inner_radius * h, " to ") : "",
                             detector.radius * h)
                    : concat("rectangle ", norm(detector.edge_u) * h, " x ", norm(detector.edge_v) * h))
            << " mm at " << triple(scene.grid.to_mm(detector.position)) << " mm";
        if (detector.numerical_aperture > 0) {
            out << ", NA " << detector.numerical_aperture << " along "
                << direction_in_frame(scene, detector.direction);
        }
        out << ", " << fixed(norm(detector.position - entry) * h, 2) << " mm from the first source's entry"
            << (scene.recording.detect ? "\n" : " (off)\n");
    }
    for (std::size_t i = 0; i < scene.probes.size(); ++i) {
        const IsotropicProbe& probe = scene.probes[i];
        out << heading(concat("probe ", i + 1)) << named(probe.name) << "radius " << probe.radius * h
            << " mm at " << triple(scene.grid.to_mm(probe.position)) << " mm\n";
    }
    if (const Camera& camera = scene.camera; camera.pixels() > 0) {
        out << heading("camera") << camera.columns << " x " << camera.rows << " pixels over "
            << camera.width * h << " x " << camera.height * h << " mm, NA " << camera.numerical_aperture
            << ", looking along " << direction_in_frame(scene, camera.direction) << " at "
            << triple(scene.grid.to_mm(camera.position)) << " mm\n";
    }
    if (scene.rings.count > 0) {
        out << heading("rings") << scene.rings.count << " of " << scene.rings.width * h << " mm\n";
    }
}

void describe_channels(const Scene& scene, const std::vector<SourceSurvey>& surveys, std::ostream& out) {
    if (const auto& channels = scene.channels) {
        std::vector<double> distances;
        for (const auto& [source, detector] : channels->pairs) {
            distances.push_back(
                scene.grid.mm(scene.detectors[detector].distance_from(surveys[source].entry)));
        }
        out << heading("channels") << distances.size() << " of " << channels->sources.size()
            << " sources and " << channels->detectors.size() << " detectors, "
            << fixed(std::ranges::min(distances), 1) << " to " << fixed(std::ranges::max(distances), 1)
            << " mm apart; the photons are for each source\n";
    }
    if (scene.has_matrix()) {
        out << heading("sensitivity")
            << (scene.channels->matrix.method == MapMethod::product ? "by products of fluences\n"
                                                                    : "from detected photons\n");
    }
    if (!scene.delays.empty()) {
        out << heading("correlation") << scene.delays.size() << " delays, up to "
            << std::ranges::max(scene.delays) << " s\n";
    }
}

void describe_tally(const Scene& scene, std::ostream& out) {
    if (!scene.bins) {
        return;
    }
    const Grid& grid = scene.grid;
    const Binning& binning = scene.bins->binning;
    const auto& size = scene.bins->size;
    out << heading("tally");
    if (scene.bins->are_rings()) {
        const std::uint32_t depth = binning.voxels[binning.beam_axis];
        out << size[0] << " rings of " << binning.ring_width_mm << " mm about the beam through "
            << triple(grid.to_mm(binning.beam_point)) << " mm, in " << size[2] << " layers of " << depth
            << (depth == 1 ? " voxel" : " voxels");
    } else if (binning.voxels == Binning().voxels) {
        out << sizes_text(size) << " voxels";
    } else {
        out << sizes_text(size) << " bins of " << sizes_text(binning.voxels) << " voxels";
    }
    if (binning.first != Binning().first || binning.end != scene.volume->size) {
        out << ", in the box from " << triple(grid.to_mm(grid.position(to_vec3(binning.first)))) << " to "
            << triple(grid.to_mm(grid.position(to_vec3(binning.end)))) << " mm";
    }
    out << "\n";
}

void describe_run(const Scene& scene, std::ostream& out) {
    const TimeWindow& time = scene.time;
    out << heading("time") << time.start * 1e9 << " to " << time.end() * 1e9 << " ns in " << time.gates
        << (time.gates == 1 ? " gate\n" : concat(" gates of ", time.step * 1e9, " ns\n"));
    if (!scene.spectrum.empty()) {
        out << heading("wavelengths") << scene.spectrum.size() << ", from " << scene.spectrum[0].nm << " to "
            << scene.spectrum.all().back().nm << " nm; the media above are those of the first\n";
    }
    out << heading("photons") << scene.photons << (scene.replay ? " replayed" : "") << ", seed "
        << (scene.seed_from_clock ? "new for each run" : std::to_string(scene.seed)) << "\n";
    if (scene.is_guided()) {
        out << heading("guided to") << scene.guide << "\n";
    }
}

}  // namespace

std::string describe_scene(const Scene& scene) {
    const std::vector<SourceSurvey> surveys = survey_sources(scene);
    std::ostringstream out;
    describe_grid(scene, out);
    describe_surfaces(scene, out);
    describe_boundaries(scene, out);
    describe_media(scene, out);
    describe_sources(scene, surveys, out);
    describe_detectors(scene, surveys[0].entry, out);
    describe_channels(scene, surveys, out);
    describe_tally(scene, out);
    describe_run(scene, out);
    return out.str();
}

}  // namespace mcsim

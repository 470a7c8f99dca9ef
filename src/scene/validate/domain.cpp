// The media and the volume.

#include <algorithm>
#include <bit>
#include <utility>

#include "base/parallel.hpp"
#include "base/text.hpp"
#include "scene/limits.hpp"
#include "scene/validate/validate.hpp"

namespace mcsim {
namespace {

constexpr std::array<const char*, 4> property_names{"mua", "mus", "g", "n"};

/// The allowed values of mua, mus, g and n.
class OpticalRanges {
public:
    explicit OpticalRanges(const Grid& grid)
        : most_{grid.most_coefficient(limits::absorption_per_voxel),
                grid.most_coefficient(limits::scatterings_per_voxel), 1, limits::refractive_index} {}

    bool allows(int property, double value) const {
        return value >= least_[property] && value <= most_[property];
    }

    std::string complaint(int property, double value) const {
        constexpr std::array advice{" per mm", " per mm", ": it is the mean cosine of the scattering angle",
                                    ": air has 1, and tissue about 1.4"};
        const bool too_dense = property < 2 && value > most_[property];
        return concat("is ", value, ", but must be from ", least_[property], " to ", most_[property],
                      advice[property], too_dense ? " with voxels of this size; check the unit" : "");
    }

private:
    std::array<double, 4> least_{0, 0, -1, 1 / limits::refractive_index};
    std::array<double, 4> most_;
};

void validate_media(const Scene& scene, const OpticalRanges& ranges, Problems& problems) {
    for (std::size_t label = 0; label < scene.media.size(); ++label) {
        std::array<bool, 4> reported{};
        for (std::size_t i = 0; i < scene.wavelengths(); ++i) {
            const Medium& medium = (scene.spectrum.empty() ? scene.media : scene.spectrum[i].media).at(label);
            const std::array values{medium.mua, medium.mus, medium.g, medium.n};
            for (int property = 0; property < 4; ++property) {
                if (!ranges.allows(property, values[property]) && !std::exchange(reported[property], true)) {
                    problems.error(
                        concat("Domain.Media[", label, "].", property_names[property]),
                        (scene.spectrum.empty() ? "" : concat("at ", scene.spectrum[i].nm, " nm ")) +
                            ranges.complaint(property, values[property]));
                }
            }
        }
    }
}

void validate_spectrum(const Scene& scene, Problems& problems) {
    const auto falls = [](const Wavelength& a, const Wavelength& b) { return !(a.nm < b.nm); };
    if (std::ranges::adjacent_find(scene.spectrum, falls) != scene.spectrum.end() ||
        (!scene.spectrum.empty() && scene.spectrum[0].nm <= 0)) {
        problems.error("Domain.Wavelengths", "must be rising numbers above 0, in nm");
    }
    if (!scene.spectrum.empty() && scene.volume && !scene.volume->optics.empty()) {
        problems.error("Domain.Wavelengths",
                       "needs a volume of labels: properties by voxel have one wavelength");
    }
}

std::string voxel_name(const Volume& volume, std::size_t index) {
    const auto [x, y, z] = volume.coordinates(index);
    return concat("voxel (", x, ", ", y, ", ", z, ")");
}

void validate_labels(const Volume& volume, std::size_t media, Problems& problems) {
    std::uint32_t largest = 0;
    for (const std::uint32_t label : volume.labels) {
        largest = std::max(largest, label);
    }
    for (std::size_t part = 0; volume.cuts && part < volume.cuts->parts.size(); ++part) {
        largest = std::max(largest, volume.cuts->parts[part].label);
    }
    if (largest == 0) {
        problems.error("Domain", "every voxel is outside (label 0, or NaN); give the tissue a label above 0");
    }
    for (const LabelMix& mix : volume.mix) {
        largest = std::max<std::uint32_t>(largest, mix.other);
    }
    if (largest >= media && media > 0) {
        const std::size_t index = std::ranges::find(volume.labels, largest) - volume.labels.begin();
        problems.error(
            "Domain.Media",
            concat("label ", largest, " has no medium: there are rows 0 to ", media - 1, ", but ",
                   index < volume.voxels() ? voxel_name(volume, index) : "part of a voxel",
                   " has that label; add rows (row 0 is the outside), or check Domain.MediaFormat"));
    }
}

void validate_voxel_optics(const Volume& volume, const OpticalRanges& ranges, Problems& problems) {
    const auto values_at = [&](std::size_t voxel) {
        return std::bit_cast<std::array<float, 4>>(volume.optics[voxel]);
    };
    // The first that is wrong, counted as 4 x voxel + property.
    const std::size_t wrong =
        parallel_min(volume.optics.size(), std::size_t{SIZE_MAX}, [&](std::size_t voxel) -> std::size_t {
            for (int property = 0; property < 4 && volume.labels[voxel] != 0; ++property) {
                if (!ranges.allows(property, values_at(voxel)[property])) {
                    return 4 * voxel + property;
                }
            }
            return SIZE_MAX;
        });
    if (wrong != SIZE_MAX) {
        const auto property = static_cast<int>(wrong % 4);
        problems.error("Domain", concat(property_names[property], " in ", voxel_name(volume, wrong / 4), " ",
                                        ranges.complaint(property, values_at(wrong / 4)[property]),
                                        "; check the volume, its MediaFormat and its order (-a)"));
    }
}

void validate_frame(const Frame& frame, Problems& problems) {
    const auto axis = [&](int i) { return unit({frame[0][i % 3], frame[1][i % 3], frame[2][i % 3]}); };
    for (int i = 0; i < 3; ++i) {
        if (!(std::abs(dot(axis(i), axis(i + 1))) < 1e-3 && std::abs(frame[i][3]) < 1e12)) {
            problems.error("Domain.Frame", "must be finite, with axes at right angles; resample the volume");
            return;
        }
    }
}

}  // namespace

void validate_domain(const Scene& scene, Problems& problems) {
    const bool sized = scene.grid.spacing_mm >= 1e-9 && scene.grid.spacing_mm <= 1e9;
    if (!sized) {
        problems.error("Domain.LengthUnit",
                       concat("is ", scene.grid.spacing_mm, ", but must be the edge of a voxel in mm, ",
                              "from 1e-9 to 1e9"));
    }
    const OpticalRanges ranges(sized ? scene.grid : Grid());
    validate_media(scene, ranges, problems);
    validate_spectrum(scene, problems);
    const std::vector<double>& cosines = scene.phase_table;
    if (!std::ranges::is_sorted(cosines) ||
        (!cosines.empty() && (cosines.front() < -1 || cosines.back() > 1))) {
        problems.error("Domain.InverseCDF", "must be rising values of cos(theta), from -1 to 1");
    }
    if (scene.grid.frame) {
        validate_frame(*scene.grid.frame, problems);
    }
    if (const int axis = scene.volume ? scene.volume->flat_axis() : -1; axis >= 0) {
        problems.warn("Domain",
                      concat("the volume is one voxel thick along ", "xyz"[axis],
                             ", so the run is two-dimensional, as in MCX: light scatters only within "
                             "that plane. For a thin slab in three dimensions, use two voxels or more"));
    }
    if (scene.volume) {
        validate_labels(*scene.volume, scene.media.size(), problems);
        validate_voxel_optics(*scene.volume, ranges, problems);
    }
}

}  // namespace mcsim

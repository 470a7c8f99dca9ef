#include "analysis/adjoint.hpp"

#include <complex>

#include "analysis/sensitivities.hpp"

namespace mcsim {
namespace {

using Complex = std::complex<double>;

/// Each emitter's fluence over all gates; 0 outside the tissue.
class Fields {
public:
    Fields(const Scene& scene, const VolumeParts& fluence)
        : volume_(*scene.volume), values_(scene.emitters() * volume_.voxels()) {
        const std::size_t voxels = volume_.voxels();
        for (std::size_t i = 0; i < fluence.real.size(); ++i) {
            if (volume_.labels[i % voxels] != 0) {
                values_[i / voxels / scene.time.gates * voxels + i % voxels] +=
                    std::complex(fluence.real[i], fluence.imaginary.empty() ? 0 : fluence.imaginary[i]);
            }
        }
    }

    Complex at(std::size_t emitter, std::size_t voxel) const {
        return values_[emitter * volume_.voxels() + voxel];
    }

    /// For each voxel length: by central differences, and one-sided ones of the same order on the box's
    /// faces.
    Complex slope(std::size_t emitter, std::size_t voxel, int axis) const {
        const std::int64_t size = volume_.size[axis];
        const std::array place = volume_.coordinates(voxel);
        const auto ahead = [&](std::int64_t steps) {
            std::array there = place;
            there[axis] += steps;
            return at(emitter, volume_.index(there[0], there[1], there[2]));
        };
        if (place[axis] > 0 && place[axis] + 1 < size) {
            return (ahead(1) - ahead(-1)) / 2.0;
        }
        const std::int64_t way = place[axis] == 0 ? 1 : -1;
        return static_cast<double>(way) * (size > 2 ? 2.0 * ahead(way) - 1.5 * ahead(0) - 0.5 * ahead(2 * way)
                                           : size == 2 ? ahead(way) - ahead(0)
                                                       : 0);
    }

private:
    const Volume& volume_;
    std::vector<std::complex<float>> values_;
};

/// How D changes with the property.
double diffusion_slope(const std::string& name, const VoxelOptics& optics) {
    const double reduced = optics.mus * (1.0 - optics.g);
    if (name == "dcoeff" || !(optics.mus >= least_mus && reduced > 0)) {
        return name == "dcoeff" ? 1 : 0;
    }
    return -(name == "mus" ? 1.0 - optics.g : 1) / (3 * reduced * reduced);
}

}  // namespace

std::vector<AdjointMap> adjoint_maps(const Scene& scene, const VolumeParts& fluence) {
    const Fields fields(scene, fluence);
    const std::size_t voxels = scene.volume->voxels();
    const std::size_t sources = scene.light.sources.size();
    const std::size_t count = sources * scene.detectors.size() * voxels;
    const double edge = scene.grid.spacing_mm;
    std::vector<AdjointMap> maps;
    for (const std::string& name : adjoint_properties(scene.recording.adjoint)) {
        Zeroed<float> values(count * (fluence.imaginary.empty() ? 1 : 2));
        parallel_for(count, 1 << 16, [&](std::size_t begin, std::size_t end) {
            for (std::size_t i = begin; i < end; ++i) {
                const std::size_t voxel = i % voxels;
                const std::size_t source = i / voxels / scene.detectors.size();
                const std::size_t detector = sources + i / voxels % scene.detectors.size();
                Complex value = name == "mua" ? -fields.at(source, voxel) * fields.at(detector, voxel) *
                                                    (edge * edge * edge)
                                              : 0;
                for (int axis = 0; axis < 3 && name != "mua"; ++axis) {
                    value -= fields.slope(source, voxel, axis) * fields.slope(detector, voxel, axis) * edge *
                             diffusion_slope(name, scene.optics_at(voxel));
                }
                values[i] = stored(value.real());
                if (values.size() > count) {
                    values[count + i] = stored(value.imag());
                }
            }
        });
        maps.push_back({name, name == "dcoeff" ? "1/mm^3" : "1/mm", std::move(values)});
    }
    return maps;
}

void add_adjoint(const Scene& scene, const VolumeParts& fluence, ArrayBuilder& arrays) {
    const Axes axes = arrays.over_bins({{"pair", scene.light.sources.size() * scene.detectors.size()}});
    for (const AdjointMap& map : adjoint_maps(scene, fluence)) {
        for (std::size_t part = 0; part < (fluence.imaginary.empty() ? 1 : 2); ++part) {
            const auto values =
                arrays.by_stage("adjoint/" + map.name + (part == 0 ? "" : "_imaginary"), map.units, axes);
            std::copy_n(&map.values[part * values.size()], values.size(), values.begin());
        }
    }
}

}  // namespace mcsim

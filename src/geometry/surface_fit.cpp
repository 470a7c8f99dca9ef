#include "geometry/surface_fit.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "base/divide_up.hpp"
#include "base/parallel.hpp"
#include "base/zeroed.hpp"

namespace mcsim::geometry {
namespace {

/// A patch is the faces of one sheet in a block of voxels. If no fit suits it, its faces try the next scale.
struct Scale {
    int block;                    ///< voxels along each axis
    std::array<double, 4> radii;  ///< of ever wider stretches, in voxels; the last only for wide terraces
    std::size_t least_radius;     ///< the first of them that is wide enough to keep
};
constexpr std::array<Scale, 2> wide_scales{{{8, {6.5, 12, 19, 36}, 1}, {4, {3.5, 5.5, 8, 8}, 1}}};
/// For what is left, by least squares alone.
constexpr int last_block = 2;
constexpr double last_radius = 3.2;

// In voxels, how far a fit may put voxels' centres on the wrong side: as an rms before and after it is
// refined, at the worst face of the patch itself, and as an rms at the last scale.
constexpr double rough_misfit = 0.07, good_misfit = 0.025, worst_face = 0.2, last_misfit = 0.15;
constexpr double middle = 0.4;        // the share of its radius within which a fit holds well
constexpr double most_samples = 300;  // of one fit, roughly

class Fitter {
public:
    /// For patches within these layers.
    Fitter(const FaceSheets& sheets, std::size_t first_layer, std::size_t end_layer,
           std::vector<std::uint32_t>& patches)
        : faces_(sheets.faces), patches_(patches) {
        constexpr auto reach = static_cast<std::size_t>(wide_scales[0].radii.back()) + 3;
        first_ = sheets.layer_starts[std::max(first_layer, reach) - reach];
        marks_.resize(sheets.layer_starts[std::min<std::size_t>(end_layer + reach, sheets.size[2])] - first_);
    }

    /// Gives a patch to those of `faces` that this scale suits, and leaves the others.
    void fit_wide(std::vector<std::uint32_t>& faces, const Scale& scale) {
        for (const std::uint32_t seed : faces) {
            if (patches_[seed] == waiting && gather_patch(seed, scale.block, false) && !joins_neighbour()) {
                fit_widest(scale);
            }
        }
        std::erase_if(faces, [&](std::uint32_t face) { return patches_[face] != tried; });
        for (const std::uint32_t face : faces) {
            patches_[face] = waiting;
        }
    }

    void fit_rest(const std::vector<std::uint32_t>& faces) {
        for (const std::uint32_t seed : faces) {
            if (patches_[seed] == waiting) {
                gather_patch(seed, last_block, true);
                const std::span near = faces_within(last_radius);
                PatchFit fit = fit_patch(centre_, near);
                fit.fits = fit.fits && misfit_of(fit, near) < last_misfit;
                keep(fit);
            }
        }
    }

    static constexpr std::uint32_t waiting = no_face, tried = no_face - 1;
    std::vector<PatchFit> fits;

private:
    void assign(std::size_t number) {
        for (const std::uint32_t face : std::span(found_).first(own_)) {
            patches_[face] = number;
        }
    }

    void keep(const PatchFit& fit) {
        assign(fits.size());
        fits.push_back(fit);
    }

    bool suits_own_faces(const PatchFit& fit, double worst) const {
        return std::ranges::all_of(std::span(samples_).first(own_), [&](FaceSample face) {
            face.offset = face.offset + (centre_ - fit.centre);
            return wrong_by(fit, face) <= worst;
        });
    }

    /// A block often has only a corner of a sheet, which a wide fit nearby serves as well as its own would.
    bool joins_neighbour() {
        const auto end = wide_fits_.upper_bound(centre_[0] + middle * wide_scales[0].radii.back());
        for (auto wide = wide_fits_.lower_bound(centre_[0] - middle * wide_scales[0].radii.back());
             wide != end; ++wide) {
            const auto [number, radius] = wide->second;
            const Vec3 offset = fits[number].centre - centre_;
            if (dot(offset, offset) < middle * middle * radius * radius &&
                suits_own_faces(fits[number], worst_face / 2)) {
                assign(number);
                return true;
            }
        }
        return false;
    }

    void fit_widest(const Scale& scale) {
        std::array<PatchFit, 4> rough;
        const bool has_terraces = std::ranges::max(magnitudes(facing_)) > 0.985;
        std::size_t passed = 0;
        for (; passed < rough.size() - (has_terraces && scale.radii[3] > scale.radii[2] ? 0 : 1); ++passed) {
            const std::span near = faces_within(scale.radii[passed]);
            rough[passed] = fit_patch(centre_, near);
            if (!rough[passed].fits || misfit_of(rough[passed], near) > rough_misfit) {
                break;
            }
        }
        while (passed-- > scale.least_radius) {
            PatchFit& fit = rough[passed];
            const std::span near = faces_within(scale.radii[passed]);
            refine(fit, near);
            if (misfit_of(fit, near) < good_misfit && suits_own_faces(fit, worst_face)) {
                wide_fits_.emplace(centre_[0], std::pair(fits.size(), scale.radii[passed]));
                keep(fit);
                return;
            }
        }
    }

    /// False if it folds back on itself, which with `stops_at_folds` it does not.
    bool gather_patch(std::uint32_t seed, int block, bool stops_at_folds) {
        const VoxelFace& first = faces_[seed];
        const auto belongs = [&](const VoxelFace& face) {
            return ((face.voxel[0] ^ first.voxel[0]) | (face.voxel[1] ^ first.voxel[1]) |
                    (face.voxel[2] ^ first.voxel[2])) < block &&
                   (!stops_at_folds || facing_[face.axis] * face.sign >= 0);
        };
        centre_ = facing_ = {};
        found_.clear();
        ++mark_;
        const auto take = [&](std::uint32_t face) {
            patches_[face] = tried;
            marks_[face - first_] = mark_;
            found_.push_back(face);
            centre_ = centre_ + faces_[face].centre();
            facing_[faces_[face].axis] += faces_[face].sign;
        };
        take(seed);
        for (own_ = 0; own_ < found_.size(); ++own_) {
            for (const std::uint32_t next : faces_[found_[own_]].neighbours) {
                if (next != no_face && belongs(faces_[next]) && patches_[next] == waiting) {
                    take(next);
                }
            }
        }
        const auto count = static_cast<double>(own_);
        const bool is_even = dot(magnitudes(facing_), {1, 1, 1}) > 0.7 * count;
        centre_ = centre_ * (1 / count);
        facing_ = unit(facing_);
        samples_.clear();
        for (const std::uint32_t face : found_) {
            samples_.push_back({faces_[face].centre() - centre_, faces_[face].axis, faces_[face].sign});
        }
        rim_.resize(own_);
        std::iota(rim_.begin(), rim_.end(), 0);
        reach_ = 0;
        return is_even;
    }

    /// Adds the sheet's faces out to `radius` and their neighbours, as far as it does not turn its back.
    void spread_to(double radius) {
        const auto faces_on = [facing = facing_](const VoxelFace& face) {
            return facing[face.axis] * face.sign > -0.75;
        };
        std::size_t kept = 0;
        for (std::size_t i = 0; i < rim_.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows
            const std::uint32_t sample = rim_[i];
            if (dot(samples_[sample].offset, samples_[sample].offset) >= radius * radius) {
                rim_[kept++] = sample;
                continue;
            }
            // Gathered without branches, which could not be predicted.
            std::array<std::uint32_t, 4> fresh{};
            std::size_t count = 0;
            for (const std::uint32_t neighbour : faces_[found_[sample]].neighbours) {
                fresh[count] = neighbour == no_face ? found_[0] : neighbour;
                count += std::exchange(marks_[fresh[count] - first_], mark_) != mark_ ? 1 : 0;
            }
            for (const std::uint32_t next : std::span(fresh).first(count)) {
                if (const VoxelFace& face = faces_[next]; faces_on(face)) {
                    rim_.push_back(found_.size());
                    found_.push_back(next);
                    samples_.push_back({face.centre() - centre_, face.axis, face.sign});
                }
            }
        }
        rim_.resize(kept);
    }

    /// With their weights. A wide stretch is thinned out, but for the faces that are edge-on.
    std::span<const FaceSample> faces_within(double radius) {
        if (radius > reach_) {
            spread_to(reach_ = radius);
        }
        weighed_.resize(std::max(weighed_.size(), samples_.size()));
        std::size_t count = 0;
        const auto stride = static_cast<std::uint32_t>(4 * radius * radius / most_samples + 1);
        const std::uint32_t chance = UINT32_MAX / stride;
        const double per_square = 1 / (radius * radius);
        for (std::size_t i = 0; i < samples_.size(); ++i) {
            const FaceSample& face = samples_[i];
            const bool is_edge_on = std::abs(facing_[face.axis]) < 0.25;
            const double nearness = 1 - dot(face.offset, face.offset) * per_square;
            // Written either way, since a branch here could not be predicted.
            weighed_[count] = {face.offset, face.axis, face.sign, nearness * (is_edge_on ? 1 : stride)};
            count += static_cast<std::size_t>(nearness > 0) &
                     static_cast<std::size_t>(is_edge_on || found_[i] * 0x9e3779b9U <= chance);
        }
        return {weighed_.data(), count};
    }

    const std::vector<VoxelFace>& faces_;
    std::vector<std::uint32_t>& patches_;
    std::size_t first_;            ///< of the faces that the patches can reach
    Zeroed<std::uint32_t> marks_;  ///< for each of those, the mark of the last patch that did
    std::uint32_t mark_ = 0;
    std::multimap<double, std::pair<std::size_t, double>> wide_fits_;  ///< by x: the number and the radius

    // Of the patch at hand
    Vec3 centre_{}, facing_{};
    std::vector<std::uint32_t> found_;  ///< its own faces first
    std::size_t own_ = 0;
    std::vector<FaceSample> samples_, weighed_;
    std::vector<std::uint32_t> rim_;  ///< the samples whose neighbours have not been seen
    double reach_ = 0;
};

}  // namespace

SurfaceFits::SurfaceFits(const FaceSheets& sheets)
    : bars_along_y_(divide_up(sheets.size[1], bar_width)),
      by_bar_(bars_along_y_ * divide_up(sheets.size[2], bar_height)),
      patches_(sheets.faces.size(), Fitter::waiting) {
    parallel_for(by_bar_.size(), 1, [&](std::size_t bar, std::size_t /*end*/) {
        const std::size_t first_layer = bar / bars_along_y_ * bar_height;
        const std::size_t end_layer = std::min<std::size_t>(first_layer + bar_height, sheets.size[2]);
        std::vector<std::uint32_t> faces;
        for (std::size_t z = first_layer; z < end_layer; ++z) {
            const auto bar_of_face = [&](const VoxelFace& face) { return bar_of(face); };
            const std::span layer = sheets.in_layer(z);
            for (const VoxelFace& face : std::span(std::ranges::lower_bound(layer, bar, {}, bar_of_face),
                                                   std::ranges::upper_bound(layer, bar, {}, bar_of_face))) {
                faces.push_back(&face - sheets.faces.data());
            }
        }
        if (faces.empty()) {
            return;
        }
        Fitter fitter(sheets, first_layer, end_layer, patches_);
        for (const Scale& scale : wide_scales) {
            fitter.fit_wide(faces, scale);
        }
        fitter.fit_rest(faces);
        by_bar_[bar] = std::move(fitter.fits);
    });
}

}  // namespace mcsim::geometry

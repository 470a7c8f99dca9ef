#include "geometry/surface_fit.hpp"

#include <algorithm>

#include "base/parallel.hpp"

namespace mcsim::geometry {
namespace {

/// Of the stretch that is fitted, in voxels. The middle one is tried first.
constexpr double narrow_radius = 2.5, usual_radius = 4, wide_radius = 6.5;
/// In voxels: the rms by which a fit may put voxels' centres on the wrong side, and the same for a last
/// resort.
constexpr double good_misfit = 0.035, worst_misfit = 0.12;

using Terms = std::array<double, 6>;

Terms terms_at(const Vec3& p) {
    return {1, p[0], p[1], dot(p, p), p[0] * p[0] - p[1] * p[1], p[0] * p[1]};
}

/// By Cholesky's method, from the lower triangle.
Terms solved(std::array<Terms, 6> matrix, Terms right) {
    for (std::size_t i = 0; i < right.size(); ++i) {
        for (std::size_t j = 0; j <= i; ++j) {
            for (std::size_t k = 0; k < j; ++k) {
                matrix[i][j] -= matrix[i][k] * matrix[j][k];
            }
            matrix[i][j] = j < i ? matrix[i][j] / matrix[j][j] : std::sqrt(matrix[i][i]);
            right[i] = j < i ? right[i] - matrix[i][j] * right[j] : right[i] / matrix[i][i];
        }
    }
    for (std::size_t i = right.size(); i-- > 0;) {
        for (std::size_t j = i + 1; j < right.size(); ++j) {
            right[i] -= matrix[j][i] * right[j];
        }
        right[i] /= matrix[i][i];
    }
    return right;
}

/// Fits the patches of one slab. A patch is the faces of one sheet in a block of 2 x 2 x 2 voxels.
class Fitter {
public:
    Fitter(const FaceSheets& sheets, std::size_t slab) : faces_(sheets.faces) {
        const auto start_of = [&](double layer) {
            return sheets
                .layer_starts[static_cast<std::size_t>(std::clamp<double>(layer, 0, sheets.size[2]))];
        };
        first_ = start_of(2.0 * static_cast<double>(slab) - wide_radius - 3);
        seen_.resize(start_of(2.0 * static_cast<double>(slab) + wide_radius + 6) - first_);
    }

    /// Takes in the faces that have no patch yet.
    PatchFit fit_patch(std::uint32_t seed, std::uint32_t number, std::vector<std::uint32_t>& patches) {
        gather_patch(seed, number, patches);
        PatchFit fit = fit_within(usual_radius);
        if (is_flat_) {
            return fit;
        }
        if (misfit_ < good_misfit) {
            const PatchFit wide = fit_within(wide_radius);
            return misfit_ < good_misfit ? wide : fit;
        }
        fit = fit_within(narrow_radius);
        fit.fits = fit.fits && misfit_ < worst_misfit;
        return fit;
    }

private:
    struct Sample {
        std::uint32_t face;
        Vec3 offset;  ///< from the patch's centre
    };

    void gather_patch(std::uint32_t seed, std::uint32_t number, std::vector<std::uint32_t>& patches) {
        const VoxelFace& first = faces_[seed];
        const auto belongs = [&](const VoxelFace& face) {
            return face.voxel[0] / 2 == first.voxel[0] / 2 && face.voxel[1] / 2 == first.voxel[1] / 2 &&
                   face.voxel[2] / 2 == first.voxel[2] / 2 && facing_[face.axis] * face.sign >= 0;
        };
        centre_ = facing_ = {};
        samples_.clear();
        beyond_.clear();
        ++stamp_;
        const auto take = [&](std::uint32_t face) {
            patches[face] = number;
            seen_[face - first_] = stamp_;
            samples_.push_back({face});
            centre_ = centre_ + faces_[face].centre();
            facing_[faces_[face].axis] += faces_[face].sign;
        };
        take(seed);
        for (std::size_t i = 0; i < samples_.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows
            for (const std::uint32_t next : faces_[samples_[i].face].neighbours) {
                if (next != no_face && belongs(faces_[next]) && patches[next] == no_face) {
                    take(next);
                }
            }
        }
        centre_ = centre_ * (1 / static_cast<double>(samples_.size()));
        facing_ = unit(facing_);
        for (Sample& sample : samples_) {
            sample.offset = faces_[sample.face].centre() - centre_;
        }
        spread_ = 0;
    }

    /// Adds the sheet's faces out to `radius`, as far as it does not turn its back on the patch.
    void spread_to(double radius) {
        std::erase_if(beyond_, [&](const Sample& sample) {
            const bool near = dot(sample.offset, sample.offset) < radius * radius;
            if (near) {
                samples_.push_back(sample);
            }
            return near;
        });
        for (; spread_ < samples_.size(); ++spread_) {
            for (const std::uint32_t next : faces_[samples_[spread_].face].neighbours) {
                if (next == no_face || std::exchange(seen_[next - first_], stamp_) == stamp_) {
                    continue;
                }
                const VoxelFace& face = faces_[next];
                if (const Vec3 offset = face.centre() - centre_; facing_[face.axis] * face.sign > -0.75) {
                    (dot(offset, offset) < radius * radius ? samples_ : beyond_).push_back({next, offset});
                }
            }
        }
    }

    PatchFit fit_within(double radius) {
        spread_to(radius);
        weights_.resize(samples_.size());
        Vec3 normal{};
        double total = 0;
        is_flat_ = true;
        for (std::size_t i = 0; i < samples_.size(); ++i) {
            const VoxelFace& face = faces_[samples_[i].face];
            const double nearness =
                std::max(1 - dot(samples_[i].offset, samples_[i].offset) / (radius * radius), 0.0);
            weights_[i] = nearness * nearness;
            normal[face.axis] += face.sign * weights_[i];
            total += weights_[i];
            is_flat_ = is_flat_ && face.is_parallel_to(faces_[samples_[0].face]);
        }
        // A plane's faces give at least 1 / sqrt(3) here, and a closed blob's 0.
        PatchFit fit{.fits = norm(normal) > 0.3 * total, .centre = centre_};
        normal = unit(normal);
        const Vec3 tangent = unit(cross(normal, std::abs(normal[0]) < 0.6 ? Vec3{1, 0, 0} : Vec3{0, 1, 0}));
        fit.frame = {tangent, cross(normal, tangent), normal};
        misfit_ = fit.fits ? 0 : INFINITY;
        if (fit.fits && !is_flat_) {
            solve(fit, total);
        }
        return fit;
    }

    void solve(PatchFit& fit, double total) {
        const auto in_frame = [&](const Vec3& v) {
            return Vec3{dot(v, fit.frame[0]), dot(v, fit.frame[1]), dot(v, fit.frame[2])};
        };
        std::array<Terms, 6> matrix{};
        Terms right{};
        for (std::size_t i = 0; i < samples_.size(); ++i) {
            if (weights_[i] == 0) {
                continue;
            }
            // The surface is anywhere along the face's axis, so a face that is edge-on tells its height best.
            const double blur = fit.frame[2][faces_[samples_[i].face].axis];
            const double weight = weights_[i] / (0.3 + blur * blur);
            const Vec3 point = in_frame(samples_[i].offset);
            const Terms terms = terms_at(point);
#pragma GCC unroll 6
            for (std::size_t row = 0; row < terms.size(); ++row) {
                right[row] += weight * terms[row] * point[2];
#pragma GCC unroll 6
                for (std::size_t column = 0; column <= row; ++column) {
                    matrix[row][column] += weight * terms[row] * terms[column];
                }
            }
        }
        // Keeps the terms near 0 that the faces say little about, as across a narrow strip.
        constexpr Terms stiffness{1e-6, 0.3, 0.3, 1, 1, 1};
        for (std::size_t row = 0; row < right.size(); ++row) {
            matrix[row][row] += stiffness[row];
        }
        fit.terms = solved(matrix, right);
        double squares = 0;
        for (std::size_t i = 0; i < samples_.size(); ++i) {
            if (const VoxelFace& face = faces_[samples_[i].face]; weights_[i] > 0) {
                const auto [level, gradient] = fit.at(centre_ + samples_[i].offset);
                const double wrong = std::max(std::abs(level) - face.sign * gradient[face.axis] / 2, 0.0);
                squares += weights_[i] * wrong * wrong;
            }
        }
        misfit_ = std::sqrt(squares / total);
    }

    const std::vector<VoxelFace>& faces_;
    std::size_t first_;                ///< of the faces that the slab's patches can reach
    std::vector<std::uint32_t> seen_;  ///< for each of those, the stamp of the last patch that did
    std::uint32_t stamp_ = 0;

    // Of the patch at hand
    Vec3 centre_{}, facing_{};
    std::vector<Sample> samples_, beyond_;
    std::size_t spread_ = 0;  ///< the samples whose neighbours have been seen
    std::vector<double> weights_;
    bool is_flat_ = false;
    double misfit_ = 0;
};

}  // namespace

PatchFit::Value PatchFit::at(const Vec3& point) const {
    const Vec3 offset = point - centre;
    const double u = dot(offset, frame[0]);
    const double v = dot(offset, frame[1]);
    const double height = dot(offset, frame[2]);
    const double level = height - terms[0] - terms[1] * u - terms[2] * v -
                         terms[3] * (dot(offset, offset) + 0.25) - terms[4] * (u * u - v * v) -
                         terms[5] * u * v;
    return {level, frame[2] - offset * (2 * terms[3]) -
                       frame[0] * (terms[1] + 2 * terms[4] * u + terms[5] * v) -
                       frame[1] * (terms[2] - 2 * terms[4] * v + terms[5] * u)};
}

SurfaceFits::SurfaceFits(const FaceSheets& sheets)
    : by_slab((sheets.size[2] + 1) / 2), patches(sheets.faces.size(), no_face) {
    parallel_for(by_slab.size(), 1, [&](std::size_t slab, std::size_t /*end*/) {
        Fitter fitter(sheets, slab);
        const std::size_t end = sheets.layer_starts[std::min<std::size_t>(2 * slab + 2, sheets.size[2])];
        for (std::size_t face = sheets.layer_starts[2 * slab]; face < end; ++face) {
            if (patches[face] == no_face) {
                by_slab[slab].push_back(fitter.fit_patch(face, by_slab[slab].size(), patches));
            }
        }
    });
}

}  // namespace mcsim::geometry

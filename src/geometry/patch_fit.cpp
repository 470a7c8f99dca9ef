#include "geometry/patch_fit.hpp"

#include <algorithm>

namespace mcsim::geometry {
namespace {

using Terms = std::array<double, 6>;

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

Vec3 in_frame(const PatchFit& fit, const Vec3& offset) {
    return {dot(offset, fit.frame[0]), dot(offset, fit.frame[1]), dot(offset, fit.frame[2])};
}

Terms terms_at(const Vec3& p) {
    return {1, p[0], p[1], dot(p, p), p[0] * p[0] - p[1] * p[1], p[0] * p[1]};
}

/// At a point of the fit's own frame, and with the gradient in that frame.
inline PatchFit::Value value_at(const PatchFit& fit, const Vec3& p) {
    const Terms& c = fit.terms;
    const Vec3 slope{-c[1], -c[2], 1};
    const Vec3 bend{-(c[3] + c[4]) * p[0] - c[5] / 2 * p[1], -(c[3] - c[4]) * p[1] - c[5] / 2 * p[0],
                    -(c[3] + fit.rounding) * p[2]};
    return {dot(slope + bend, p) - c[0], slope + bend * 2};
}

/// The function at a face's centre, and half its rise from the voxel centre behind to the one ahead. The face
/// is right if the first is no larger in size.
inline std::pair<double, double> level_and_leeway(const PatchFit& fit, const FaceSample& face,
                                                  const Vec3& point) {
    const auto [level, gradient] = value_at(fit, point);
    const Vec3 axis{fit.frame[0][face.axis], fit.frame[1][face.axis], fit.frame[2][face.axis]};
    return {level, face.sign * dot(gradient, axis) / 2};
}

/// The normal equations of a change to the terms.
class Equations {
public:
    void add(const Vec3& point, double pull, double stiffness) {
        const Terms terms = terms_at(point);
#pragma GCC unroll 6
        for (std::size_t row = 0; row < terms.size(); ++row) {
            right_[row] += pull * terms[row];
            const double factor = stiffness * terms[row];
#pragma GCC unroll 6
            for (std::size_t column = 0; column <= (row | 1); ++column) {
                matrix_[row][column] += factor * terms[column];
            }
        }
    }

    void apply_to(PatchFit& fit) {
        // Holds the terms that the faces say little about, as across a narrow strip.
        constexpr Terms damping{1e-6, 1, 1, 4, 4, 4};
        for (std::size_t row = 0; row < damping.size(); ++row) {
            matrix_[row][row] += damping[row];
        }
        std::ranges::transform(fit.terms, solved(matrix_, right_), fit.terms.begin(), std::plus());
    }

private:
    std::array<Terms, 6> matrix_{};
    Terms right_{};
};

/// The surface is anywhere along a face's axis, so a face that is edge-on tells its height best.
double certainty(double leeway) {
    return 1 / (leeway * leeway + 0.075);
}

void start(PatchFit& fit, std::span<const FaceSample> faces) {
    const Vec3 by_axis{certainty(fit.frame[2][0] / 2), certainty(fit.frame[2][1] / 2),
                       certainty(fit.frame[2][2] / 2)};
    Equations equations;
    for (const FaceSample& face : faces) {
        const Vec3 point = in_frame(fit, face.offset);
        const double weight = face.weight * by_axis[face.axis];
        equations.add(point, weight * point[2], weight);
    }
    equations.apply_to(fit);
}

/// One step of Newton's method on the sum of (level / leeway)^2, or if `is_sharp` of the sixth power, which
/// heeds the faces that are nearly wrong.
void sharpen(PatchFit& fit, std::span<const FaceSample> faces, bool is_sharp) {
    // A rod is as round along the normal as it is across its axis.
    fit.rounding =
        std::copysign(std::sqrt(fit.terms[4] * fit.terms[4] + fit.terms[5] * fit.terms[5] / 4), fit.terms[3]);
    fit.rounding = std::clamp(fit.rounding, -std::abs(fit.terms[3]), std::abs(fit.terms[3]));
    Equations equations;
    for (const FaceSample& face : faces) {
        const Vec3 point = in_frame(fit, face.offset);
        const auto [level, leeway] = level_and_leeway(fit, face, point);
        const double width = std::abs(leeway) + 0.08;
        const double per_square = is_sharp ? 1 / (width * width) : certainty(leeway);
        const double square = level * level * per_square;
        const double weight = face.weight * per_square * (is_sharp ? square * square + 0.02 : 1);
        equations.add(point, weight * level, is_sharp ? 4 * weight : weight);
    }
    equations.apply_to(fit);
}

}  // namespace

PatchFit::Value PatchFit::at(const Vec3& point) const {
    const auto [level, gradient] = value_at(*this, in_frame(*this, point - centre));
    return {level - (3 * terms[3] + rounding) / 12,
            frame[0] * gradient[0] + frame[1] * gradient[1] + frame[2] * gradient[2]};
}

double wrong_by(const PatchFit& fit, const FaceSample& face) {
    const auto [level, leeway] = level_and_leeway(fit, face, in_frame(fit, face.offset));
    return std::max(std::abs(level) - leeway, 0.0);
}

PatchFit fit_patch(const Vec3& centre, std::span<const FaceSample> faces) {
    Vec3 normal{};
    double total = 0;
    bool is_flat = true;
    for (const FaceSample& face : faces) {
        normal[face.axis] += face.sign * face.weight;
        total += face.weight;
        is_flat = is_flat && face.axis == faces[0].axis && face.sign == faces[0].sign;
    }
    // A plane's faces give at least 1 / sqrt(3) here, and a closed blob's 0.
    PatchFit fit{.fits = norm(normal) > 0.3 * total, .centre = centre};
    normal = unit(normal);
    const Vec3 tangent = unit(cross(normal, std::abs(normal[0]) < 0.6 ? Vec3{1, 0, 0} : Vec3{0, 1, 0}));
    fit.frame = {tangent, cross(normal, tangent), normal};
    if (fit.fits && is_flat) {
        fit.terms[0] = dot(faces[0].offset, normal);
    } else if (fit.fits) {
        start(fit, faces);
    }
    return fit;
}

void refine(PatchFit& fit, std::span<const FaceSample> faces) {
    for (int step = 0; step < 3; ++step) {
        sharpen(fit, faces, step > 0);
    }
}

double misfit_of(const PatchFit& fit, std::span<const FaceSample> faces) {
    double squares = 0;
    double total = 0;
    for (const FaceSample& face : faces) {
        const double wrong = wrong_by(fit, face);
        squares += face.weight * wrong * wrong;
        total += face.weight;
    }
    return std::sqrt(squares / total);
}

}  // namespace mcsim::geometry

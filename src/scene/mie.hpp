#pragma once
// Scattering by a sphere that does not absorb, after C. F. Bohren and D. R. Huffman, Absorption and
// Scattering of Light by Small Particles, chapter 4. The time factor is exp(-i omega t).

#include <complex>
#include <vector>

namespace mcsim {

/// The Mueller matrix at one angle. S11 is the light scattered into a unit of solid angle, in any unit.
struct ScatteringMatrix {
    double s11 = 0, s12 = 0, s33 = 0, s34 = 0;
};

class MieSeries {
public:
    /// `size` is the circumference over the wavelength in the medium, and `relative_n` the sphere's index
    /// over the medium's.
    MieSeries(double size, double relative_n);

    /// Qsca: the cross section of scattering over pi r^2.
    double efficiency() const;
    double mean_cosine() const;
    /// S11 integrates to pi size^2 Qsca.
    ScatteringMatrix at(double cosine) const;

private:
    double size_;
    std::vector<std::complex<double>> a_, b_;  ///< from order 1
};

}  // namespace mcsim

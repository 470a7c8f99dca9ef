#include "scene/mie.hpp"

#include <algorithm>
#include <cmath>

namespace mcsim {

MieSeries::MieSeries(double size, double relative_n) : size_(size) {
    const auto orders = static_cast<std::size_t>(size + 4 * std::cbrt(size) + 3);
    // The logarithmic derivative of the field inside is stable only from high orders down.
    const double inner = size * relative_n;
    std::vector<double> derivatives(std::max(orders, static_cast<std::size_t>(inner + 8 * std::cbrt(inner))) +
                                    16);
    for (std::size_t order = derivatives.size() - 1; order > 0; --order) {
        const double step = static_cast<double>(order) / inner;
        derivatives[order - 1] = step - 1 / (derivatives[order] + step);
    }
    // Riccati and Bessel's xi, whose real part is psi.
    std::complex before(std::cos(size), std::sin(size));
    std::complex xi(std::sin(size), -std::cos(size));
    for (std::size_t order = 1; order <= orders; ++order) {
        const auto n = static_cast<double>(order);
        const std::complex next = (2 * n - 1) / size * xi - before;
        before = xi;
        xi = next;
        const auto coefficient = [&](double factor) {
            return (factor * xi.real() - before.real()) / (factor * xi - before);
        };
        a_.push_back(coefficient(derivatives[order] / relative_n + n / size));
        b_.push_back(coefficient(derivatives[order] * relative_n + n / size));
    }
}

double MieSeries::efficiency() const {
    double sum = 0;
    for (std::size_t i = 0; i < a_.size(); ++i) {
        sum += static_cast<double>(2 * i + 3) * (std::norm(a_[i]) + std::norm(b_[i]));
    }
    return 2 * sum / (size_ * size_);
}

double MieSeries::mean_cosine() const {
    double sum = 0;
    for (std::size_t i = 0; i < a_.size(); ++i) {
        const auto n = static_cast<double>(i + 1);
        sum += (2 * n + 1) / (n * (n + 1)) * (a_[i] * std::conj(b_[i])).real();
        if (i + 1 < a_.size()) {
            sum +=
                n * (n + 2) / (n + 1) * (a_[i] * std::conj(a_[i + 1]) + b_[i] * std::conj(b_[i + 1])).real();
        }
    }
    return 4 * sum / (size_ * size_ * efficiency());
}

ScatteringMatrix MieSeries::at(double cosine) const {
    std::complex<double> s1;
    std::complex<double> s2;
    double pi_before = 0;
    double pi_n = 1;
    for (std::size_t i = 0; i < a_.size(); ++i) {
        const auto n = static_cast<double>(i + 1);
        const double tau_n = n * cosine * pi_n - (n + 1) * pi_before;
        const double factor = (2 * n + 1) / (n * (n + 1));
        s1 += factor * (a_[i] * pi_n + b_[i] * tau_n);
        s2 += factor * (a_[i] * tau_n + b_[i] * pi_n);
        const double next = ((2 * n + 1) * cosine * pi_n - (n + 1) * pi_before) / n;
        pi_before = pi_n;
        pi_n = next;
    }
    const std::complex mixed = s2 * std::conj(s1);
    return {(std::norm(s2) + std::norm(s1)) / 2, (std::norm(s2) - std::norm(s1)) / 2, mixed.real(),
            mixed.imag()};
}

}  // namespace mcsim

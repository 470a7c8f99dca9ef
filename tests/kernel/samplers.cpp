// The kernel's arithmetic and samplers, compiled for the host, against mathematics.

#include <complex>
#include <numbers>
#include <vector>

#include "kernel/host_physics.hpp"
#include "support/catch.hpp"

using namespace mcsim::kernel;
using std::numbers::pi;

namespace {

constexpr int draws = 200'000;

/// How many standard deviations the chi-square of evenly expected counts lies from its mean.
double unevenness(const std::vector<int>& counts) {
    const double expected = static_cast<double>(draws) / static_cast<double>(counts.size());
    double chi_square = 0;
    for (const int count : counts) {
        chi_square += (count - expected) * (count - expected) / expected;
    }
    const auto freedom = static_cast<double>(counts.size() - 1);
    return std::abs(chi_square - freedom) / std::sqrt(2 * freedom);
}

Vector any_direction(Random& random) {
    const double z = uniform_signed(&random);
    const double phi = 2 * pi * uniform(&random);
    const double r = std::sqrt(1 - z * z);
    return vector(static_cast<float>(r * std::cos(phi)), static_cast<float>(r * std::sin(phi)),
                  static_cast<float>(z));
}

}  // namespace

TEST_CASE("portable functions agree with the library's in double precision") {
    Random random = random_stream(1, 0);
    double logarithm_error = 0;
    double decay_error = 0;
    double angle_error = 0;
    for (int i = 0; i < draws; ++i) {
        const float x = std::exp2(-33 * uniform(&random));
        logarithm_error = std::max(
            logarithm_error, std::abs(logarithm2(x) - std::log2(double{x})) / (1 - std::log2(double{x})));
        const float depth = 79 * uniform(&random);
        decay_error = std::max(decay_error, std::abs(decay(depth) / std::exp(-double{depth}) - 1));
        const uint bits = random_bits(&random);
        const Angle angle = angle_of_bits(bits);
        angle_error = std::max(angle_error, std::abs(std::complex<double>(angle.cosine, angle.sine) -
                                                     std::polar(1.0, 2 * pi * bits / 0x1p32)));
    }
    CHECK(logarithm_error < 2e-7);
    CHECK(decay_error < 2e-7);
    CHECK(angle_error < 4e-7);
    CHECK(decay(0) == 1);
    CHECK(decay(1e30F) == 0);
}

TEST_CASE("uniform numbers stay inside their intervals for the extreme bits") {
    CHECK(fraction_of_bits(0) == 0);
    CHECK(fraction_of_bits(0xffffffff) < 1);
    CHECK(signed_fraction_of_bits(0x7fffffff) < 1);
    CHECK(signed_fraction_of_bits(0x80000000) > -1);
    CHECK(exponential2(0) == 33);
    CHECK(exponential2(0xffffffff) == 0);
}

TEST_CASE("streams are even, and unrelated along a photon, between photons and between seeds") {
    const int shift = GENERATE(0, 12, 27);
    const auto five = [&](uint bits) { return bits >> shift & 31; };
    std::vector<int> along_one(1024);
    std::vector<int> next_photon(1024);
    std::vector<int> same_batch(1024);
    std::vector<int> next_seed(1024);
    Random long_stream = random_stream(mix_bits(7), 0);
    const auto first = [&](ulong seed, ulong number) {
        Random random = random_stream(mix_bits(seed), number);
        return five(random_bits(&random));
    };
    for (ulong i = 0; i < draws; ++i) {
        const uint earlier = five(random_bits(&long_stream));
        ++along_one[32 * earlier + five(random_bits(&long_stream))];
        ++next_photon[32 * first(7, 2 * i) + first(7, 2 * i + 1)];
        ++same_batch[32 * first(7, 64 * i) + first(7, 64 * i + 32)];
        ++next_seed[32 * first(7, i) + first(8, i)];
    }
    for (const auto& counts : {along_one, next_photon, same_batch, next_seed}) {
        CHECK(unevenness(counts) < 4.5);
    }
}

TEST_CASE("the three numbers of a scattering event are independent") {
    Random random = random_stream(mix_bits(3), 5);
    std::vector<int> counts(4096);
    for (int i = 0; i < draws; ++i) {
        const uint first = random_bits(&random);
        const uint second = random_bits(&random);
        ++counts[(first >> 28) << 8 | (second >> 28) << 4 | spare_bits(first, second) >> 28];
    }
    CHECK(unevenness(counts) < 4.5);
}

TEST_CASE("Henyey-Greenstein cosines follow the distribution function") {
    const float g = GENERATE(-0.99F, -0.5F, -1e-3F, 1e-3F, 0.3F, 0.9F, 0.99F);
    for (int step = -9; step <= 9; ++step) {
        const double s = step / 10.0;
        const double ratio = (1 - double{g} * g) / (1 + g * s);
        CHECK(henyey_greenstein(g, static_cast<float>(s)) ==
              Approx((1 + double{g} * g - ratio * ratio) / (2 * g)).margin(5e-7));
    }
}

TEST_CASE("g of -1, 0 and 1 are ordinary") {
    const float s = signed_fraction_of_bits(GENERATE(0U, 12345U, 0x7fffffffU, 0x80000000U, 0xc0000000U));
    CHECK(henyey_greenstein(1, s) == 1);
    CHECK(henyey_greenstein(-1, s) == -1);
    CHECK(henyey_greenstein(0, s) == s);
}

TEST_CASE("turning gives the polar angle, and no side is favoured") {
    Random random = random_stream(2, 0);
    const int which = GENERATE(0, 1, 2, 3, 4);
    const std::array directions{vector(0, 0, 1), vector(0, 0, -1), vector(1, 0, 0), vector(0, -1, -0.0F),
                                any_direction(random)};
    const Vector d = directions.at(which);
    Vector mean = vector(0, 0, 0);
    for (uint step = 0; step < 64; ++step) {
        const Vector result = turned(d, angle_of_cosine(0.6F), angle_of_bits(step << 26));
        CHECK(inner(result, d) == Approx(0.6).margin(1e-6));
        CHECK(inner(result, result) == Approx(1).margin(1e-6));
        mean = along(mean, 1.0F / 64, result);
    }
    const Vector stray = along(mean, -0.6F, d);
    CHECK(inner(stray, stray) < 1e-11);
}

TEST_CASE("a direction keeps its length without being normalised") {
    const float g = GENERATE(0.0F, 0.9F, 0.99F);
    Random random = random_stream(4, 0);
    Vector d = vector(0, 0, 1);
    double worst = 0;
    for (int i = 0; i < draws; ++i) {
        const Angle polar = angle_of_cosine(henyey_greenstein(g, uniform_signed(&random)));
        d = turned(d, polar, angle_of_bits(random_bits(&random)));
        worst = std::max(worst, std::abs(std::sqrt(double{inner(d, d)}) - 1));
    }
    CHECK(worst < 2e-5);
}

TEST_CASE("Fresnel's reflectance and Snell's law") {
    CHECK(fresnel(vector(0, 0, 1), axis_surface(2), 1 / 1.5F).reflectance == Approx(0.04));
    CHECK(fresnel(vector(0.8F, 0, -0.6F), axis_surface(2), 1.37F).reflectance == 1);
    Random random = random_stream(5, 0);
    for (int i = 0; i < 300; ++i) {
        const Vector d = any_direction(random);
        const Surface surface = i % 4 < 3 ? axis_surface(i % 4) : Surface{any_direction(random), OBLIQUE};
        const double in = std::acos(std::abs(inner(d, surface.normal)));
        const double out = std::asin(std::sin(in) / 1.4);
        const double expected = (std::pow(std::sin(in - out) / std::sin(in + out), 2) +
                                 std::pow(std::tan(in - out) / std::tan(in + out), 2)) /
                                2;
        const Interface step = fresnel(d, surface, 1 / 1.4F);
        CHECK(step.reflectance == Approx(expected).margin(1e-5));
        CHECK(inner(step.refracted, surface.normal) ==
              Approx(std::copysign(std::cos(out), inner(d, surface.normal))).margin(1e-5));
        CHECK(inner(step.refracted, step.refracted) == Approx(1).margin(1e-5));
        CHECK(inner(mirrored(d, surface), d) == Approx(-std::cos(2 * in)).margin(1e-5));
        if (std::cos(in) >
            0.01) {  // nearer to grazing, single precision cannot tell the way back from total reflection
            CHECK(fresnel(scaled(step.refracted, -1), surface, 1.4F).reflectance ==
                  Approx(expected).margin(1e-4));
        }
    }
}

TEST_CASE("a ray whose probe is exactly on a surface does not miss it") {
    Region region{0, NOWHERE, NOWHERE, {}};
    bound_region(&region, 0.0F, vector(1, 0, 0), GENERATE(0.0F, 0.3F), vector(0.6F, 0.8F, 0));
    CHECK(region.exit == 0);
}

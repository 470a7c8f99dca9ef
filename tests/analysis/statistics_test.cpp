#include "analysis/statistics.hpp"

#include "base/errors.hpp"
#include "support/catch.hpp"

using namespace mcsim;

TEST_CASE("equal batches give the textbook standard error of the mean") {
    const Estimate mean = Denominator({1, 1, 1, 1}, 4).divide({1, 2, 3, 6});
    CHECK(mean.value == 3);
    CHECK(mean.error == Approx(std::sqrt((4 + 1 + 0 + 9) / 3.0 / 4)));
}

TEST_CASE("noise that numerator and denominator share cancels") {
    const Estimate ratio = Denominator({2, 8, 4, 2}, 4).divide({1, 4, 2, 1});
    CHECK(ratio.value == 0.5);
    CHECK(ratio.error == 0);
}

TEST_CASE("finer batches fold into coarser ones by photon number") {
    CHECK(Denominator({1, 2, 3, 10}, 2).divide({1, 3}).error == 0);
}

TEST_CASE("one batch claims no precision, and no light gives zeros") {
    const Estimate single = Denominator({4}, 8).divide({1});
    CHECK(single.error == single.value);
    const Estimate dark = Denominator({}, 8).divide({});
    CHECK(dark.value == 0);
    CHECK(dark.error == 0);
}

TEST_CASE("a value that a file cannot hold fails the run") {
    CHECK_THROWS_AS(stored(1e39), RunError);
    CHECK_THROWS_AS(stored(NAN), RunError);
}

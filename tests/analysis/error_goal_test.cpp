#include "analysis/error_goal.hpp"

#include <bit>

#include "support/catch.hpp"

using namespace mcsim;

namespace {

ErrorGoal one_percent() {
    return {Scene{.volume = std::make_shared<Volume>()}, "1%", "absorbed"};
}

}  // namespace

TEST_CASE("looks rise along one ladder, whatever the errors") {
    const ErrorGoal goal = one_percent();
    const std::optional<double> error = GENERATE(std::optional<double>(), 0.0101, 0.02, 0.9);
    for (std::uint64_t photons = 0; photons < std::uint64_t{1} << 50;) {
        const std::uint64_t next = goal.next_look(photons, error);
        REQUIRE(next > photons);
        CHECK(next >> std::countr_zero(next) <= 7);
        photons = next;
    }
}

TEST_CASE("an error counts as reached only beyond its own scatter") {
    const ErrorGoal goal = one_percent();
    CHECK(goal.is_met(0.008));
    CHECK_FALSE(goal.is_met(0.0099));
    CHECK_FALSE(goal.is_met(std::nullopt));
}

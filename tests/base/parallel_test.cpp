#include "base/parallel.hpp"

#include <algorithm>
#include <stdexcept>
#include <vector>

#include "support/catch.hpp"

using mcsim::parallel_for;

TEST_CASE("nested parallel loops visit every item once") {
    const std::size_t grain = GENERATE(1, 7, 1000);
    std::vector<int> visits(std::size_t{50} * 100);
    parallel_for(50, grain, [&](std::size_t first_row, std::size_t end_row) {
        parallel_for(100 * (end_row - first_row), grain, [&](std::size_t begin, std::size_t end) {
            for (std::size_t i = begin; i < end; ++i) {
                ++visits[100 * first_row + i];
            }
        });
    });
    CHECK(std::ranges::count(visits, 1) == 5000);
}

TEST_CASE("a parallel loop passes an exception on") {
    const auto fail_once = [](std::size_t begin, std::size_t /*end*/) {
        if (begin == 31) {
            throw std::runtime_error("piece 31");
        }
    };
    CHECK_THROWS_WITH(parallel_for(64, 1, fail_once), "piece 31");
}

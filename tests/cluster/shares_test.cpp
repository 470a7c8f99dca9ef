#include "cluster/cluster_runner.hpp"
#include "support/catch.hpp"

using namespace mcsim;

TEST_CASE("the ranks of a host divide its devices, or share them if there are too few") {
    using Indices = std::vector<std::size_t>;
    CHECK(share_of_devices(4, 0, 1) == Indices{0, 1, 2, 3});
    CHECK(share_of_devices(5, 0, 2) == Indices{0, 2, 4});
    CHECK(share_of_devices(5, 1, 2) == Indices{1, 3});
    CHECK(share_of_devices(2, 3, 4) == Indices{1});
}

TEST_CASE("a rank that was late to start gets photons again, but is not waited for at the end") {
    using Weights = std::vector<double>;
    CHECK(leg_weights({3, 0, 5}, false) == Weights{3, 5, 5});
    CHECK(leg_weights({3, 0, 5}, true) == Weights{3, 0, 5});
    CHECK(leg_weights({0, 0}, true) == Weights{1, 1});
}

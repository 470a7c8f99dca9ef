#include "physics/bench.hpp"
#include "physics/references.hpp"

namespace {

void check_set(const std::string& set, std::size_t cases, std::uint64_t photons) {
    std::size_t seen = 0;
    for_each_reference(MCSIM_SOURCE_DIR "/tests/reference", set, {}, [&](ReferenceCase reference) {
        measure(reference, shared_engine(), photons);
        for (const Comparison& comparison : reference.comparisons) {
            CAPTURE(reference.name, comparison.name, comparison.value, comparison.expected, comparison.error);
            CHECK(comparison.strain() <= 1);
        }
        ++seen;
    });
    CHECK(seen == cases);
}

}  // namespace

TEST_CASE("slabs agree with adding-doubling") {
    check_set("slabs", 13, 100'000);
}

TEST_CASE("a point source agrees with Case's exact solution") {
    check_set("point-source", 3, 20'000);
}

TEST_CASE("the built-in cases agree with MCX and MCX-CL") {
    check_set("benchmarks", 7, 50'000);
}

TEST_CASE("every source, face and shape agrees with MCX and MCX-CL") {
    check_set("mcx-cases", 35, 50'000);
}

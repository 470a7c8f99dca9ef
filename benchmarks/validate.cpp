// Prints docs/validation.md: every reference case at a large count, on the default devices.
//
//   mcsim_validate REFERENCE_FOLDER PHOTONS [colin27.json digimouse.json]

#include <iomanip>
#include <iostream>

#include "physics/references.hpp"

namespace {

bool print_row(const ReferenceCase& reference) {
    const Comparison& first = reference.comparisons.front();
    const Comparison& worst = *std::ranges::max_element(reference.comparisons, {}, &Comparison::strain);
    std::cout << (first.expected < 1e-3 ? std::scientific : std::fixed)
              << std::setprecision(first.expected < 1e-3 ? 3 : 5) << "| " << reference.name << " | "
              << first.name << " | " << first.expected << " | " << first.value << " | " << first.error
              << " | " << reference.comparisons.size() << " | " << std::fixed << std::setprecision(2)
              << worst.strain() << " (" << worst.name << ") |" << std::endl;
    return std::ranges::all_of(reference.comparisons,
                               [](const Comparison& one) { return one.strain() <= 1; });
}

bool validate(const std::vector<std::string>& arguments) {
    mcsim::Engine engine(mcsim::open_devices({}), {});
    const double photons = std::stod(arguments[1]);
    std::cout << "# Validation, case by case\n\nWritten by `mcsim_validate`, from " << photons
              << " photons for each case on " << engine.record().devices[0].name
              << ".\nA row shows the case's first value, and \"Worst\" the largest "
                 "[share of a tolerance](physics.md#validation) among its checks.\n";
    bool passed = true;
    for (const auto& [set, title] : {std::pair("slabs", "Slabs, against adding-doubling"),
                                     {"point-source", "A point source, against Case's exact solution"},
                                     {"benchmarks", "Benchmarks, against MCX and MCX-CL"},
                                     {"mcx-cases", "Sources, faces and shapes, against MCX and MCX-CL"},
                                     {"deep-slabs", "Guided deep slabs, against adding-doubling"},
                                     {"far-detectors", "Guided far detectors, against long plain runs"}}) {
        std::cout << "\n## " << title
                  << "\n\n| Case | Value | Reference | mcsim | Error | Checks | Worst |\n"
                     "|---|---|---|---|---|---|---|\n";
        for_each_reference(arguments[0], set, {arguments.begin() + 2, arguments.end()},
                           [&](ReferenceCase reference) {
                               measure(reference, engine, static_cast<std::uint64_t>(photons));
                               passed = print_row(reference) && passed;
                           });
    }
    return passed;
}

}  // namespace

int main(int argc, char** argv) {
    if (argc < 3) {
        std::cerr << "usage: mcsim_validate REFERENCE_FOLDER PHOTONS [ATLAS.json...]\n";
        return 2;
    }
    try {
        return validate({argv + 1, argv + argc}) ? 0 : 1;
    } catch (const std::exception& error) {
        std::cerr << error.what() << "\n";
        return 1;
    }
}

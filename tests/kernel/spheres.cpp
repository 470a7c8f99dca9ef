// Mie's series against other codes, and the kernel's tables against that series.

#include <fstream>
#include <nlohmann/json.hpp>
#include <numbers>

#include "kernel/host_physics.hpp"
#include "kernel/tables.hpp"
#include "support/catch.hpp"

TEST_CASE("Mie's series gives the published matrices") {
    const auto reference =
        nlohmann::json::parse(std::ifstream(MCSIM_SOURCE_DIR "/tests/reference/polarised.json"));
    for (const auto& sphere : reference["mie"]["cases"]) {
        const double medium_n = sphere["nmed"];
        const double size = 2000 * std::numbers::pi * sphere["radius_um"].get<double>() * medium_n /
                            sphere["wavelength_nm"].get<double>();
        CAPTURE(size);
        const mcsim::MieSeries series(size, sphere["nsph"].get<double>() / medium_n);
        CHECK(std::abs(series.efficiency() / sphere["Qsca"].get<double>() - 1) < 1e-6);
        CHECK(std::abs(series.mean_cosine() - sphere["g"].get<double>()) < 1e-6);
        for (std::size_t i = 0; i < sphere["degrees"].size(); ++i) {
            const mcsim::ScatteringMatrix matrix =
                series.at(std::cos(sphere["degrees"][i].get<double>() * std::numbers::pi / 180));
            for (const auto& [name, value] : {std::pair("S11", matrix.s11),
                                              {"S12", matrix.s12},
                                              {"S33", matrix.s33},
                                              {"S34", matrix.s34}}) {
                CHECK(std::abs(value - sphere[name][i].get<double>()) < 2e-6 * matrix.s11);
            }
        }
    }
}

TEST_CASE("a table of angles keeps the transport cross section of any phase function") {
    using namespace mcsim;
    const std::vector<PhaseFunction> phases{Spheres{.size = 1e-4, .relative_n = 1.2},
                                            Spheres{.size = 13.4, .relative_n = 1.2},
                                            Spheres{.size = 300, .relative_n = 1.04},
                                            Spheres{.size = 1000, .relative_n = 0.75},
                                            TwoTerms{0.999, -0.9, 0.99},
                                            AngleTable{{0, 20, 170, 180}, {50, 0, 0, 1}}};
    for (const PhaseFunction& phase : phases) {
        std::vector<float> table;
        append_phase_table(phase, table);
        constexpr std::uint32_t strata = 1 << 18;
        double versine = 0;
        for (std::uint32_t stratum = 0; stratum < strata; ++stratum) {
            versine +=
                (1.0 - kernel::tabled_angle(table.data(), (stratum << 14) + (1 << 13)).polar.cosine) / strata;
        }
        CAPTURE(mean_cosine(phase));
        CHECK(std::abs(versine / (1 - mean_cosine(phase)) - 1) < 5e-4);
    }
}

#include "input/spectra/contents.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numbers>

#include "input/spectra/curve.hpp"

namespace mcsim {

extern const char* const published_spectra_text;

namespace {

constexpr double usual_haemoglobin = 150;    // g/l in whole blood
constexpr double haemoglobin_mass = 64'500;  // g/mol

/// Each in 1/mm. Blood's are for 1 g/l of haemoglobin.
struct PublishedSpectra {
    PublishedSpectra() {
        const Json all = Json::parse(published_spectra_text);
        const auto curve_of = [&](const char* name, const char* column, double scale) {
            const Json& table = all.at(name);
            Curve curve{table.value("nm", std::vector<double>()), table.at(column)};
            while (curve.x.size() < curve.y.size()) {
                curve.x.push_back(table.at("from").get<double>() +
                                  table.at("step").get<double>() * static_cast<double>(curve.x.size()));
            }
            std::ranges::for_each(curve.y, [&](double& value) { value *= scale; });
            return curve;
        };
        oxy = curve_of("haemoglobin", "oxy", std::numbers::ln10 / haemoglobin_mass / 10);
        deoxy = curve_of("haemoglobin", "deoxy", std::numbers::ln10 / haemoglobin_mass / 10);
        water = curve_of("water", "mua", 0.1);
        fat = curve_of("fat", "mua", 0.001);
    }

    Curve oxy, deoxy, water, fat;
};

/// Of the inside of a melanosome, by S. L. Jacques's fit for skin.
double melanosome_mua(double nm) {
    return 6.6e10 * std::pow(nm, -3.33);
}

double read_share(const Node& node) {
    const double share = node.number();
    if (!(share >= 0 && share <= 1)) {
        node.mismatch("a share from 0 to 1; write 70 % as 0.7");
    }
    return share;
}

}  // namespace

bool names_contents(const Node& node) {
    return node["Blood"] || node["SO2"] || node["Hemoglobin"] || node["Water"] || node["Fat"] ||
           node["Melanin"] || node["Rest"];
}

std::vector<double> absorption_of_contents(const Node& node, const std::vector<double>& wavelengths) {
    static const PublishedSpectra spectra;
    const std::size_t errors = node.problems().error_count();
    for (const char* key : {"nm", "Value", "File", "Scale", "At", "Exponent"}) {
        if (node[key]) {
            node[key].error("cannot stand beside a tissue's contents; Rest adds a number to them");
        }
    }
    const double rest = node["Rest"].number();
    if (rest < 0) {
        node["Rest"].mismatch("0 or more, in 1/mm");
    }
    std::vector<double> mua(wavelengths.size(), rest);
    const auto add = [&](const char* key, double first_nm, double last_nm, const auto& mua_at) {
        const double share = read_share(node[key]);
        for (std::size_t i = 0; i < mua.size() && share > 0; ++i) {
            if (!(wavelengths[i] >= first_nm && wavelengths[i] <= last_nm)) {
                node[key].error(concat("its spectrum covers ", first_nm, " to ", last_nm, " nm, but not ",
                                       wavelengths[i], " nm; give mua as a table of your own"));
                break;
            }
            mua[i] += share * mua_at(wavelengths[i]);
        }
        return share;
    };
    const double saturation =
        read_share(node["Blood"] && node["Blood"].json() != 0 ? node.required("SO2", "0.7") : node["SO2"]);
    const double haemoglobin = node["Hemoglobin"].number(usual_haemoglobin);
    if (!(haemoglobin >= 30 && haemoglobin <= 400)) {
        node["Hemoglobin"].mismatch("from 30 to 400, in g/l of blood; 15 g/dl is 150");
    }
    if (!node["Blood"] && (node["SO2"] || node["Hemoglobin"])) {
        node.required("Blood", "0.002");
    }
    add("Blood", spectra.oxy.x.front(), spectra.oxy.x.back(), [&](double nm) {
        return haemoglobin * std::lerp(spectra.deoxy.at(nm), spectra.oxy.at(nm), saturation);
    });
    const double water = add("Water", spectra.water.x.front(), spectra.water.x.back(),
                             [&](double nm) { return spectra.water.at(nm); });
    const double fat = add("Fat", spectra.fat.x.front(), spectra.fat.x.back(),
                           [&](double nm) { return spectra.fat.at(nm); });
    add("Melanin", 300, 1100, melanosome_mua);
    if (water + fat > 1 + 1e-9 && node.problems().error_count() == errors) {
        node.warn(concat("Water and Fat are shares of the volume, but add up to ", water + fat));
    }
    return mua;
}

}  // namespace mcsim

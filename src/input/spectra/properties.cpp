#include "input/spectra/properties.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "input/spectra/contents.hpp"
#include "input/spectra/curve.hpp"

namespace mcsim {
namespace {

void interpolate(const Node& table, const Curve& curve, const Values& wavelengths, Values& values) {
    for (std::size_t i = 0; i < wavelengths.size(); ++i) {
        if (!curve.covers(wavelengths[i])) {
            table.error(concat("covers ", curve.x.front(), " to ", curve.x.back(), " nm, but not ",
                               wavelengths[i], " nm; extend the table"));
            return;
        }
        values[i] = curve.at(wavelengths[i]);
    }
}

/// Value x (wavelength / At) ^ -Exponent, the usual fit for scattering in tissue.
void follow_power_law(const Node& law, const Values& wavelengths, Values& values) {
    const double value = law.required("Value", "2.4").number(values[0]) * law["Scale"].number(1);
    const double reference = law.required("At", "500").number(1);
    const double exponent = law.required("Exponent", "1.2").number();
    if (reference <= 0) {
        law["At"].mismatch("a wavelength above 0, in nm");
        return;
    }
    for (std::size_t i = 0; i < wavelengths.size(); ++i) {
        values[i] = value * std::pow(wavelengths[i] / reference, -exponent);
    }
}

}  // namespace

Values PropertyReader::read(const Node& node, double fallback, Kind kind) const {
    const bool varies = node.is_list() || node.is_object();
    Values values(wavelengths.size(), varies ? fallback : node.number(fallback));
    if (varies && !is_sweep && (node.is_list() || !(wavelengths[0] > 0))) {
        node.error(concat("must be a number, unless Domain.Wavelengths lists wavelengths",
                          node.is_list() ? "" : " or Optode.Source.WaveLength gives one"));
    } else if (node.is_list() && node.size() != wavelengths.size()) {
        node.mismatch(
            concat("a number, or a list with one for each of the ", wavelengths.size(), " wavelengths"));
    } else if (node.is_list()) {
        values = node.numbers();
    } else if (names_contents(node) && kind != Kind::absorption) {
        node.error("names a tissue's contents, which give only mua");
    } else if (names_contents(node)) {
        values = absorption_of_contents(node, wavelengths);
    } else if (node["nm"] || node["File"]) {
        for (const char* key : {"At", "Exponent"}) {
            if (node[key]) {
                node[key].warn("is ignored: it is for a power law, and this is a table");
            }
        }
        const std::optional curve = read_curve(node, "nm", surroundings, kind != Kind::number);
        if (curve && node["File"] && curve->x.front() <= 0) {  // pandas heads unnamed columns with 0,1
            node["File"].error(
                concat("has a line for ", curve->x.front(), " nm; if that is a heading, start it with #"));
        } else if (curve) {
            interpolate(node, *curve, wavelengths, values);
        }
    } else if (varies) {
        follow_power_law(node, wavelengths, values);
    }
    return values;
}

Json property_json(const Scene& scene, std::size_t label,
                   const std::function<double(const Medium&)>& property) {
    const double first = property(scene.media[label]);
    Values values;
    for (const Wavelength& wavelength : scene.spectrum) {
        values.push_back(property(wavelength.media[label]));
    }
    return std::ranges::all_of(values, [&](double value) { return value == first; }) ? Json(first)
                                                                                     : Json(values);
}

}  // namespace mcsim

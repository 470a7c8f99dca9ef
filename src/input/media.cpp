#include "input/media.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "input/files.hpp"
#include "scene/limits.hpp"

namespace mcsim {
namespace {

/// One value for each wavelength, or a single one if there are none.
using Values = std::vector<double>;

Values read_wavelengths(const Node& node) {
    if (!node.is_object()) {
        return !node.is_list() || node.has_length(1, limits::wavelengths) ? node.numbers() : Values{};
    }
    const double from = node.required("From", "650").number(1);
    const double to = node.required("To", "950").number(2);
    const std::int64_t count = node.required("Count", "31").integer(2, 2, limits::wavelengths);
    Values nm;
    for (std::int64_t i = 0; i < count; ++i) {
        nm.push_back(i + 1 == count
                         ? to
                         : from + (to - from) * static_cast<double>(i) / static_cast<double>(count - 1));
    }
    return nm;
}

/// Straight lines between the points of {"nm": [...], "Value": [...]}.
void interpolate(const Node& table, const Values& wavelengths, Values& values) {
    const Values nm = table["nm"].numbers();
    const Values points = table.required("Value", "[0.02, 0.01]").numbers();
    if (nm.size() < 2 || nm.size() != points.size() ||
        std::ranges::adjacent_find(nm, std::greater_equal()) != nm.end()) {
        table.error("a table needs two or more rising numbers in nm, and as many in Value");
        return;
    }
    for (std::size_t i = 0; i < wavelengths.size(); ++i) {
        if (!(wavelengths[i] >= nm.front() && wavelengths[i] <= nm.back())) {
            table.error(concat("covers ", nm.front(), " to ", nm.back(), " nm, but not ", wavelengths[i],
                               " nm; extend the table"));
            return;
        }
        const std::size_t upper = std::lower_bound(nm.begin() + 1, nm.end(), wavelengths[i]) - nm.begin();
        values[i] = std::lerp(points[upper - 1], points[upper],
                              (wavelengths[i] - nm[upper - 1]) / (nm[upper] - nm[upper - 1]));
    }
}

/// Value x (wavelength / At) ^ -Exponent, the usual fit for scattering in tissue.
void follow_power_law(const Node& law, const Values& wavelengths, Values& values) {
    const double value = law.required("Value", "2.4").number(values[0]);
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

Values read_property(const Node& node, const Values& wavelengths, double fallback) {
    const bool varies = node.is_list() || node.is_object();
    Values values(std::max<std::size_t>(wavelengths.size(), 1), varies ? fallback : node.number(fallback));
    if (varies && wavelengths.empty()) {
        node.error("must be a number, unless Domain.Wavelengths lists wavelengths");
    } else if (node.is_list() && node.size() != wavelengths.size()) {
        node.mismatch(
            concat("a number, or a list with one for each of the ", wavelengths.size(), " wavelengths"));
    } else if (node.is_list()) {
        values = node.numbers();
    } else if (node["nm"]) {
        interpolate(node, wavelengths, values);
    } else if (varies) {
        follow_power_law(node, wavelengths, values);
    }
    return values;
}

/// mus = mus' / (1 - g).
void undo_reduction(const Node& reduced, const Values& g, Values& mus) {
    for (std::size_t i = 0; i < mus.size(); ++i) {
        if (mus[i] < 0 || (g[i] == 1 && mus[i] > 0)) {
            reduced.error(mus[i] < 0 ? "must be 0 or more, in 1/mm"
                                     : "cannot be above 0 with g = 1; lower g");
            std::ranges::fill(mus, 0);
            return;
        }
        mus[i] = g[i] < 1 ? mus[i] / (1 - g[i]) : 0;
    }
}

/// The nodes of mua, mus (or musp), g and n.
std::array<Node, 4> properties_of(const Node& row) {
    if (row.is_object()) {
        if (row["mus"] && row["musp"]) {
            row.error("has both mus and musp; keep one");
        }
        return {row.required("mua", "0.01"), row["musp"] ? row["musp"] : row.required("mus", "10"),
                row.required("g", "0.9"), row.required("n", "1.37")};
    }
    if (row.size() != 4) {
        row.mismatch(R"({"mua": ..., "mus": ..., "g": ..., "n": ...} or the list [mua, mus, g, n])");
    }
    return {row.at(0), row.at(1), row.at(2), row.at(3)};
}

void add_row(const Node& row, const Values& wavelengths, std::vector<Wavelength>& spectrum) {
    const std::array<Node, 4> nodes = properties_of(row);
    const Values mua = read_property(nodes[0], wavelengths, 0);
    Values mus = read_property(nodes[1], wavelengths, 0);
    const Values g = read_property(nodes[2], wavelengths, 0);
    const Values n = read_property(nodes[3], wavelengths, 1);
    if (row["musp"]) {
        undo_reduction(nodes[1], g, mus);
    }
    const std::string name = row["Name"].text();
    const double flow = row["Db"].number();
    for (std::size_t i = 0; i < spectrum.size(); ++i) {
        spectrum[i].media.push_back({mua[i], mus[i], g[i], n[i], name, flow});
    }
}

}  // namespace

void read_media(const Node& domain, Scene& scene) {
    const Values wavelengths = read_wavelengths(domain["Wavelengths"]);
    std::vector<Wavelength> spectrum(std::max<std::size_t>(wavelengths.size(), 1));
    for (std::size_t i = 0; i < wavelengths.size(); ++i) {
        spectrum[i].nm = wavelengths[i];
    }
    const Node rows = domain.required("Media", "[[0, 0, 1, 1], [0.005, 1, 0.01, 1.37]]");
    if (!rows.has_length(1, limits::media)) {
        return;
    }
    require_memory(2.0 * static_cast<double>(sizeof(Medium) * rows.size() * spectrum.size()), "Domain.Media");
    for (std::size_t label = 0; label < rows.size(); ++label) {
        add_row(rows.at(label), wavelengths, spectrum);
    }
    scene.media = spectrum[0].media;
    if (!wavelengths.empty()) {
        scene.spectrum = Spectrum(std::move(spectrum));
    }
}

}  // namespace mcsim

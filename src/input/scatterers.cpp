#include "input/scatterers.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numbers>

#include "input/spectra/curve.hpp"
#include "scene/limits.hpp"

namespace mcsim {
namespace {

/// Nothing if a problem was reported.
std::optional<Spheres> checked_spheres(const Node& node, double radius_um, double n, double medium_n,
                                       double nm) {
    const Spheres spheres{radius_um, n, 2 * std::numbers::pi * radius_um * medium_n / (nm / 1000),
                          n / medium_n};
    if (!(nm >= 10)) {
        node.error("needs the light's wavelength in nm, such as 632.8, in Optode.Source.WaveLength");
    } else if (!(medium_n > 0 && spheres.relative_n >= 0.1 && spheres.relative_n <= 10) ||
               std::abs(spheres.relative_n - 1) < 1e-6) {
        node.error(concat("has spheres of index ", n, " in a medium of index ", medium_n,
                          "; the two must differ, by a factor of at most 10"));
    } else if (!(spheres.size >= limits::least_sphere_size && spheres.size <= limits::most_sphere_size)) {
        node.error(concat("has spheres of radius ", radius_um, " micrometres, which at ", nm, " nm are ",
                          spheres.size, " wavelengths around; that must be from ", limits::least_sphere_size,
                          " to ", limits::most_sphere_size));
    } else {
        return spheres;
    }
    return std::nullopt;
}

std::optional<PhaseFunction> read_two_terms(const Node& node) {
    const TwoTerms terms{node.required("g1", "0.9").number(), node.required("g2", "-0.3").number(),
                         node.required("Share", "0.95").number()};
    if (std::max(std::abs(terms.first_g), std::abs(terms.second_g)) > limits::two_term_g || terms.share < 0 ||
        terms.share > 1) {
        node.error(concat("needs g1 and g2 from -", limits::two_term_g, " to ", limits::two_term_g,
                          ", and the Share of g1 from 0 to 1"));
        return std::nullopt;
    }
    return terms;
}

std::optional<PhaseFunction> read_angle_table(const Node& node, const Surroundings& surroundings) {
    std::optional curve = read_curve(node, "Degrees", surroundings);
    if (!curve) {
        return std::nullopt;
    }
    if (curve->x.front() != 0 || curve->x.back() != 180) {
        node.error(concat("runs from ", curve->x.front(), " to ", curve->x.back(),
                          ", but must have the angles from 0 to 180, in degrees"));
        return std::nullopt;
    }
    const AngleTable table{std::move(curve->x), std::move(curve->y)};
    if (std::ranges::min(table.values) < 0 || !std::isfinite(mean_cosine(table))) {
        node.error("must have values of 0 or more, and not only zeros: the light in a unit of solid angle");
        return std::nullopt;
    }
    return table;
}

/// The nodes of mua, radius, rho, nsph and nmed.
std::array<Node, 5> sphere_properties(const Node& row) {
    if (row.is_object()) {
        return {row.required("mua", "0.01"), row.required("radius", "0.5"), row.required("rho", "0.001"),
                row.required("nsph", "1.59"), row.required("nmed", "1.33")};
    }
    if (row.size() != 5) {
        row.mismatch("an object with mua, radius, rho, nsph and nmed, or a list of those five");
    }
    return {row.at(0), row.at(1), row.at(2), row.at(3), row.at(4)};
}

/// Zeros for a medium that has none.
Spheres spheres_in(const Medium& medium) {
    const auto* spheres = std::get_if<Spheres>(medium.phase.get());
    return spheres != nullptr ? *spheres : Spheres{.n = 0};
}

double largest_radius(const Scene& scene, std::size_t label) {
    double radius = spheres_in(scene.media[label]).radius_um;
    for (const Wavelength& wavelength : scene.spectrum) {
        radius = std::max(radius, spheres_in(wavelength.media[label]).radius_um);
    }
    return radius;
}

}  // namespace

void read_phase(const Node& phase, const PropertyReader& reader, std::span<Medium> media) {
    const bool has_spheres = phase["Radius"] || phase["Index"];
    const bool has_terms = phase["g1"] || phase["g2"] || phase["Share"];
    const bool has_table = phase["Degrees"] || phase["Value"] || phase["File"];
    if (std::ranges::count(std::array{has_spheres, has_terms, has_table}, true) != 1) {
        phase.mismatch(
            R"(one of {"Radius": 0.5, "Index": 1.59}, {"g1": 0.9, "g2": -0.3, "Share": 0.95}, {"Degrees": [...], "Value": [...]} and {"File": ...})");
        return;
    }
    const std::size_t errors = phase.problems().error_count();
    const double radius = has_spheres ? phase.required("Radius", "0.5").number() : 0;
    const Values indices = has_spheres ? reader.read(phase.required("Index", "1.59"), 1) : Values();
    for (std::size_t i = 0; i < media.size() && phase.problems().error_count() == errors; ++i) {
        if (!has_spheres && i > 0) {
            media[i].phase = media[0].phase;
            media[i].g = media[0].g;
            continue;
        }
        const std::optional<PhaseFunction> function =
            has_spheres ? std::optional<PhaseFunction>(
                              checked_spheres(phase, radius, indices[i], media[i].n, reader.wavelengths[i]))
            : has_terms ? read_two_terms(phase)
                        : read_angle_table(phase, reader.surroundings);
        if (function) {
            media[i].phase = std::make_shared<PhaseFunction>(*function);
            media[i].g = mean_cosine(*function);
        }
    }
}

std::vector<Node> sphere_rows(const Node& mie_scatter) {
    // MATLAB writes a list of one row as that row.
    const bool is_one_row =
        mie_scatter.is_object() || (mie_scatter.size() > 0 && mie_scatter.at(0).json().is_number());
    return is_one_row ? std::vector{mie_scatter} : mie_scatter.items(limits::medium_phases);
}

void read_spheres(const Node& row, const PropertyReader& reader, std::span<Medium> media) {
    const std::size_t errors = row.problems().error_count();
    const std::array<Node, 5> nodes = sphere_properties(row);
    const Values mua = reader.read(nodes[0], 0, PropertyReader::Kind::absorption);
    const double radius = nodes[1].number();
    const double density = nodes[2].number();
    const Values sphere_n = reader.read(nodes[3], 1);
    const Values medium_n = reader.read(nodes[4], 1);
    if (density < 0) {
        nodes[2].mismatch("0 or more, in spheres per cubic micrometre");
    }
    for (std::size_t i = 0; i < media.size() && row.problems().error_count() == errors; ++i) {
        Medium& medium = media[i];
        medium.mua = mua[i];
        medium.n = medium_n[i];
        if (density == 0 && medium.mus == 0) {
            continue;
        }
        if (const std::optional spheres =
                checked_spheres(row, radius, sphere_n[i], medium.n, reader.wavelengths[i])) {
            const MieSeries series(spheres->size, spheres->relative_n);
            const double g = series.mean_cosine();
            // A mus in Domain.Media wins over the density: as it is with g = 1, and else by its reduced
            // value.
            medium.mus = medium.mus == 0
                             ? 1000 * density * std::numbers::pi * radius * radius * series.efficiency()
                         : medium.g < 1 ? medium.mus * ((1 - medium.g) / (1 - g))
                                        : medium.mus;
            medium.g = g;
            medium.phase = std::make_shared<PhaseFunction>(*spheres);
        }
    }
}

Json phase_json(const Scene& scene, std::size_t label) {
    const PhaseFunction& phase = *scene.media[label].phase;
    if (const auto* terms = std::get_if<TwoTerms>(&phase)) {
        return {{"g1", terms->first_g}, {"g2", terms->second_g}, {"Share", terms->share}};
    }
    if (const auto* table = std::get_if<AngleTable>(&phase)) {
        return {{"Degrees", table->degrees}, {"Value", table->values}};
    }
    return {
        {"Radius", largest_radius(scene, label)},
        {"Index", property_json(scene, label, [](const Medium& medium) { return spheres_in(medium).n; })}};
}

// The dump's Domain.Media has the mus, so the density is not needed.
Json spheres_json(const Scene& scene, std::size_t label, const Json& mua) {
    return {{"mua", mua},
            {"radius", largest_radius(scene, label)},
            {"rho", 0},
            {"nsph", property_json(scene, label, [](const Medium& medium) { return spheres_in(medium).n; })},
            {"nmed", property_json(scene, label, &Medium::n)}};
}

}  // namespace mcsim

#include "input/media.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "input/files.hpp"
#include "input/scatterers.hpp"
#include "scene/limits.hpp"

namespace mcsim {
namespace {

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

/// mus = mus' / (1 - g).
void undo_reduction(const Node& reduced, std::span<Medium> media) {
    for (Medium& medium : media) {
        if (medium.mus < 0 || (medium.g == 1 && medium.mus > 0)) {
            reduced.error(medium.mus < 0 ? "must be 0 or more, in 1/mm"
                                         : "cannot be above 0 with g = 1; lower g");
            std::ranges::for_each(media, [](Medium& each) { each.mus = 0; });
            return;
        }
        medium.mus = medium.g < 1 ? medium.mus / (1 - medium.g) : 0;
    }
}

/// The nodes of mua, mus (or musp), g and n.
std::array<Node, 4> properties_of(const Node& row) {
    if (row.is_object()) {
        if (row["mus"] && row["musp"]) {
            row.error("has both mus and musp; keep one");
        }
        return {row.required("mua", "0.01"), row["musp"] ? row["musp"] : row.required("mus", "10"),
                row["Phase"] ? row["g"] : row.required("g", "0.9"), row.required("n", "1.37")};
    }
    if (row.size() != 4) {
        row.mismatch(R"({"mua": ..., "mus": ..., "g": ..., "n": ...} or the list [mua, mus, g, n])");
    }
    return {row.at(0), row.at(1), row.at(2), row.at(3)};
}

/// One label's medium at each wavelength.
std::vector<Medium> read_row(const Node& row, const PropertyReader& reader) {
    using enum PropertyReader::Kind;
    const std::array<Node, 4> nodes = properties_of(row);
    const Values mua = reader.read(nodes[0], 0, absorption);
    const Values mus = reader.read(nodes[1], 0, coefficient);
    const Values g = reader.read(nodes[2], 0);
    const Values n = reader.read(nodes[3], 1);
    const std::string name = row["Name"].text();
    const double flow = row["Db"].number();
    std::vector<Medium> media;
    for (std::size_t i = 0; i < mua.size(); ++i) {
        media.push_back({mua[i], mus[i], g[i], n[i], name, flow});
    }
    if (row["Phase"]) {
        read_phase(row["Phase"], reader, media);
        if (nodes[2] && std::abs(media[0].g - g[0]) > 1e-3) {
            nodes[2].warn(concat("is ignored: Phase has the mean cosine ", media[0].g));
        }
    }
    if (row["musp"]) {
        undo_reduction(nodes[1], media);
    }
    return media;
}

/// With concentrations, its absorption is added voxel by voxel instead.
void read_fluorophore(const Node& node, const PropertyReader& reader, bool has_concentrations,
                      std::span<Medium> media) {
    if (!node.is_object()) {
        node.mismatch(R"(an object such as {"mua": 0.005, "Yield": [0, 0.1], "Lifetime": 5e-10})");
        return;
    }
    const Values mua = reader.read(node.required("mua", "0.005"), 0, PropertyReader::Kind::coefficient);
    const Values yield = reader.read(node.required("Yield", "[0, 0.1]"), 0);
    const double lifetime = node["Lifetime"].number();
    for (std::size_t i = 0; i < media.size(); ++i) {
        media[i].fluorophore = {mua[i], yield[i], lifetime, media[i].mua};
        media[i].mua += has_concentrations ? 0 : mua[i];
    }
}

std::vector<Node> checked_sphere_rows(const Node& domain) {
    std::vector<Node> rows = sphere_rows(domain["MieScatter"]);
    if (!rows.empty() && rows.size() + 1 != domain["Media"].size()) {
        domain["MieScatter"].error(concat("has ", rows.size(), " rows, but needs one for each of the ",
                                          domain["Media"].size() - 1, " media after row 0 of Domain.Media"));
        rows.clear();
    }
    return rows;
}

}  // namespace

void read_media(const Node& domain, Scene& scene, const Surroundings& surroundings) {
    const Values sweep = read_wavelengths(domain["Wavelengths"]);
    const PropertyReader reader{sweep.empty() ? Values{scene.light.wavelength_nm} : sweep, !sweep.empty(),
                                surroundings};
    std::vector<Wavelength> spectrum;
    for (const double nm : reader.wavelengths) {
        spectrum.push_back({nm});
        // A wavelength from a range may differ from the one typed in its last digits.
        scene.light.wavelength_nm =
            std::abs(scene.light.wavelength_nm - nm) < 1e-9 * nm ? nm : scene.light.wavelength_nm;
    }
    const Node rows = domain.required("Media", "[[0, 0, 1, 1], [0.005, 1, 0.01, 1.37]]");
    if (!rows.has_length(1, limits::media)) {
        return;
    }
    require_memory(2.0 * static_cast<double>(sizeof(Medium) * rows.size() * spectrum.size()), "Domain.Media");
    const std::vector<Node> spheres = checked_sphere_rows(domain);
    scene.polarised = !spheres.empty();
    for (std::size_t label = 0; label < rows.size(); ++label) {
        const Node row = rows.at(label);
        std::vector<Medium> media = read_row(row, reader);
        if (label == 0 && (row["Phase"] || row["Fluorophore"])) {
            row.error("is the outside, of which only n counts; give Phase and Fluorophore to a later row");
        } else if (scene.polarised && row["Phase"]) {
            row["Phase"].error(
                "cannot be used with polarised light, whose phase functions are those of Domain.MieScatter");
        } else if (scene.polarised && label > 0) {
            read_spheres(spheres[label - 1], reader, media);
        }
        if (row["Fluorophore"]) {
            read_fluorophore(row["Fluorophore"], reader, static_cast<bool>(domain["Concentration"]), media);
            scene.fluoresces = true;
        }
        for (std::size_t i = 0; i < spectrum.size(); ++i) {
            spectrum[i].media.push_back(std::move(media[i]));
        }
    }
    scene.media = spectrum[0].media;
    if (!sweep.empty()) {
        scene.spectrum = Spectrum(std::move(spectrum));
    }
}

void dump_media(const Scene& scene, Json& domain) {
    for (std::size_t label = 0; label < scene.media.size(); ++label) {
        const Medium& first = scene.media[label];
        const auto of_dye = [&](double Fluorophore::*property) {
            return property_json(scene, label, [&](const Medium& medium) {
                return medium.fluorophore.value_or(Fluorophore()).*property;
            });
        };
        Json row{{"mua", first.fluorophore ? of_dye(&Fluorophore::host_mua)
                                           : property_json(scene, label, &Medium::mua)},
                 {"mus", property_json(scene, label, &Medium::mus)},
                 {"g", property_json(scene, label, &Medium::g)},
                 {"n", property_json(scene, label, &Medium::n)}};
        if (!first.name.empty()) {
            row["Name"] = first.name;
        }
        if (!scene.delays.empty() && first.flow != 0) {
            row["Db"] = first.flow;
        }
        if (first.fluorophore) {
            row["Fluorophore"] = {{"mua", of_dye(&Fluorophore::mua)},
                                  {"Yield", of_dye(&Fluorophore::yield)},
                                  {"Lifetime", first.fluorophore->lifetime}};
        }
        if (scene.polarised && label > 0) {
            domain["MieScatter"].push_back(spheres_json(scene, label, row["mua"]));
        } else if (first.phase) {
            row["Phase"] = phase_json(scene, label);
        }
        domain["Media"].push_back(std::move(row));
    }
}

}  // namespace mcsim

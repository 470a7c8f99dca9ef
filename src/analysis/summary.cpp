#include "analysis/summary.hpp"

#include <nlohmann/json.hpp>

#include "base/digest.hpp"
#include "base/text.hpp"

namespace mcsim {
namespace {

Json energy_json(const EnergyBalance& energy, double Estimate::*part) {
    Json faces;
    for (const std::size_t face : {0, 3, 1, 4, 2, 5}) {
        faces[face_names[face]] = energy.faces[face].*part;
    }
    return {{"specular", energy.specular.*part},
            {"missed", energy.missed.*part},
            {"absorbed", energy.absorbed.*part},
            {"escaped", energy.escaped.*part},
            {"expired", energy.expired.*part},
            {"roulette", energy.roulette.*part},
            {"faces", faces},
            {"reflected", energy.reflected.*part},
            {"transmitted", energy.transmitted.*part}};
}

Json media_json(const Scene& scene, const std::vector<Absorbed>& absorbed) {
    const Light& light = scene.light;
    Json media = Json::array();
    for (std::size_t i = 0; i < absorbed.size(); ++i) {
        Json medium{
            {"label", i + 1}, {"name", scene.media[i + 1].name}, {"absorbed", absorbed[i].share.value}};
        if (absorbed[i].has_error) {
            medium["absorbed_error"] = absorbed[i].share.error;
        }
        if (light.power_mw + light.pulse_energy_mj > 0) {
            medium[light.power_mw > 0 ? "absorbed_mw" : "absorbed_mj"] = absorbed[i].dose;
        }
        media.push_back(std::move(medium));
    }
    return media;
}

Json wavelength_json(const Scene& scene, const WavelengthSummary& one) {
    Json entry{{"photons", one.photons},
               {"energy", energy_json(one.energy, &Estimate::value)},
               {"energy_error", energy_json(one.energy, &Estimate::error)},
               {"absorbed_of_entered", one.energy.absorbed_of_entered.value},
               {"entered_weight", one.entered_weight},
               {"detected", one.detected},
               {"records", one.records},
               {"tally_hash", one.tally_hash}};
    if (!one.media.empty()) {
        entry["media"] = media_json(scene, one.media);
    }
    return entry;
}

}  // namespace

std::uint64_t Summary::total(std::uint64_t WavelengthSummary::*count) const {
    std::uint64_t sum = 0;
    for (const WavelengthSummary& one : wavelengths) {
        sum += one.*count;
    }
    return sum;
}

std::string Summary::tally_hash() const {
    Digest hash;
    for (const WavelengthSummary& one : wavelengths) {
        hash.add_bytes(one.tally_hash);
    }
    return wavelengths.size() == 1 ? wavelengths[0].tally_hash : hexadecimal(hash.value());
}

Json summary_json(const Scene& scene, const Summary& summary) {
    Json json{{"name", scene.output.name}, {"seed", scene.seed}};
    if (scene.replay) {
        json["replay"] = true;
    }
    // A sweep shows its first wavelength's shares at the top, and the counts of all.
    json.update(wavelength_json(scene, summary.wavelengths.at(0)));
    json["photons"] = summary.total(&WavelengthSummary::photons);
    json["detected"] = summary.total(&WavelengthSummary::detected);
    json["records"] = summary.total(&WavelengthSummary::records);
    json["tally_hash"] = summary.tally_hash();
    json["detectors"] = Json::array();
    for (std::size_t i = 0; i < summary.wavelengths.size(); ++i) {
        const auto with_wavelength = [&](Json entry) {
            if (!scene.spectrum.empty()) {
                entry["wavelength"] = scene.spectrum[i].nm;
            }
            return entry;
        };
        for (const Signal& signal : summary.wavelengths[i].signals) {
            json["detectors"].push_back(with_wavelength(signal_json(scene, signal)));
        }
        if (summary.wavelengths.size() > 1) {
            json["wavelengths"].push_back(
                with_wavelength(wavelength_json(scene.at_wavelength(i), summary.wavelengths[i])));
        }
    }
    json["warnings"] = summary.warnings;
    return json;
}

}  // namespace mcsim

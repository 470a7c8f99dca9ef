#include "analysis/summary.hpp"

#include <nlohmann/json.hpp>

#include "analysis/doses.hpp"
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
        if (light.has_dose()) {
            medium[light.has_dose_rate() ? "absorbed_mw" : "absorbed_mj"] = absorbed[i].dose;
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
    if (scene.fluoresces) {
        entry["energy"]["emitted"] = one.energy.emitted.value;
        entry["energy_error"]["emitted"] = one.energy.emitted.error;
    }
    if (!one.media.empty()) {
        entry["media"] = media_json(scene, one.media);
    }
    return entry;
}

Json probe_json(const Scene& scene, const Reading& reading) {
    Json entry{{"probe", reading.probe + 1},
               {"name", scene.probes[reading.probe].name},
               {"fluence", reading.value.value}};
    if (scene.has_volume_errors()) {
        entry["fluence_error"] = reading.value.error;
    }
    if (scene.light.has_dose()) {
        entry.update(
            {{"dose", reading.value.value * reading.dose}, {"units", fluence_dose_units(scene.light)}});
        if (scene.has_volume_errors()) {
            entry["dose_error"] = reading.value.error * reading.dose;
        }
    }
    return entry;
}

Json histogram_json(const Scene& scene, const DoseHistogram& histogram) {
    Json entry{{"label", histogram.label},
               {"name", scene.media[histogram.label].name},
               {"volume", histogram.volume_mm3},
               {"units", fluence_dose_units(scene.light)},
               {"mean", histogram.mean}};
    for (const int percent : {98, 95, 90, 50, 10, 2}) {
        entry[concat("d", percent)] = histogram.covering[percent];
    }
    if (histogram.d90_noise) {
        entry["d90_noise"] = *histogram.d90_noise;
    }
    return entry;
}

/// The lists "camera", "probes" and "doses". `nm` is 0 unless there is a spectrum.
void list_readings(const Scene& scene, const WavelengthSummary& one, double nm, Json& json) {
    const auto list = [&](const char* key, std::uint32_t emitter_number, Json entry) {
        if (scene.emitters() > 1 || scene.channels) {
            entry[emitter_name(scene)] = emitter_number;
        }
        if (nm > 0) {
            entry["wavelength"] = nm;
        }
        json[key].push_back(std::move(entry));
    };
    for (const Reading& image : one.images) {
        list("camera", image.emitter_number,
             {{"signal", image.value.value}, {"signal_error", image.value.error}});
    }
    for (const Reading& probe : one.probes) {
        list("probes", probe.emitter_number, probe_json(scene, probe));
    }
    for (const DoseHistogram& histogram : one.doses) {
        list("doses", histogram.emitter_number, histogram_json(scene, histogram));
    }
}

}  // namespace

WavelengthSummary summary_of_all(std::vector<WavelengthSummary> sources) {
    const auto have_run = std::ranges::count_if(sources, &WavelengthSummary::photons);
    // `share_of(source)` gives a reference to one of its shares.
    const auto average = [&](const auto& share_of) {
        Estimate sum;
        for (WavelengthSummary& source : sources) {
            sum = {sum.value + share_of(source).value, std::hypot(sum.error, share_of(source).error)};
        }
        share_of(sources[0]) = sum * (1 / static_cast<double>(std::max<std::ptrdiff_t>(have_run, 1)));
    };
    using Energy = EnergyBalance;
    for (const auto share : {&Energy::specular, &Energy::missed, &Energy::absorbed, &Energy::escaped,
                             &Energy::expired, &Energy::roulette, &Energy::reflected, &Energy::transmitted,
                             &Energy::absorbed_of_entered, &Energy::emitted}) {
        average([&](WavelengthSummary& source) -> Estimate& { return source.energy.*share; });
    }
    for (std::size_t face = 0; face < face_names.size(); ++face) {
        average([&](WavelengthSummary& source) -> Estimate& { return source.energy.faces[face]; });
    }
    WavelengthSummary& all = sources[0];
    for (std::size_t medium = 0; medium < all.media.size(); ++medium) {
        average([&](WavelengthSummary& source) -> Estimate& { return source.media[medium].share; });
    }
    Digest hash;
    hash.add_bytes(all.tally_hash);
    for (const WavelengthSummary& source : std::span(sources).subspan(1)) {
        all.photons += source.photons;
        all.detected += source.detected;
        all.records += source.records;
        all.entered_weight += source.entered_weight;
        hash.add_bytes(source.tally_hash);
        const auto append = [&](auto WavelengthSummary::*list) {
            std::ranges::copy(source.*list, std::back_inserter(all.*list));
        };
        append(&WavelengthSummary::signals);
        append(&WavelengthSummary::images);
        append(&WavelengthSummary::probes);
        append(&WavelengthSummary::doses);
        for (std::size_t medium = 0; medium < all.media.size(); ++medium) {
            all.media[medium].dose += source.media[medium].dose;
        }
    }
    all.tally_hash = hexadecimal(hash.value());
    std::ranges::sort(all.signals, {}, &Signal::channel);
    return std::move(all);
}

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
        list_readings(scene, summary.wavelengths[i], scene.spectrum.empty() ? 0 : scene.spectrum[i].nm, json);
        if (summary.wavelengths.size() > 1) {
            json["wavelengths"].push_back(
                with_wavelength(wavelength_json(scene.at_wavelength(i), summary.wavelengths[i])));
        }
    }
    if (scene.fluoresces) {
        json["fluorescence"] = {{"exciting_wavelength", scene.light.wavelength_nm},
                                {"note",
                                 "emitted light is energy for each unit of exciting energy that entered, and "
                                 "is not emitted again"}};
    }
    constexpr std::size_t most_listed = limits::medium_phases + 1;
    for (std::size_t label = 0; scene.media.size() <= most_listed && label < scene.media.size(); ++label) {
        const Medium& medium = scene.media[label];
        json["properties"].push_back({medium.mua, medium.mus, medium.g, medium.n});
    }
    json["warnings"] = summary.warnings;
    return json;
}

}  // namespace mcsim

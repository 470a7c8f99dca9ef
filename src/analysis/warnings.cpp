#include "analysis/warnings.hpp"

#include <cmath>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace mcsim {
namespace {

void check_balance(const TallyView& view, const EnergyBalance& energy, std::set<std::string>& warnings) {
    const double sum = energy.specular.value + energy.missed.value + energy.absorbed.value +
                       energy.escaped.value + energy.expired.value + energy.roulette.value;
    if (view.tallies.photons() > 0 && view.entered_share() == 0) {
        throw RunError("no light entered the tissue; see where the source points with `mcsim check`");
    }
    const double whole = view.layout.has_emission ? energy.emitted.value : 1;
    if (view.tallies.photons() > 0 && !(std::abs(sum - whole) < 0.01 * whole + 1e-15)) {
        throw RunError(concat("the energy shares add up to ", sum, ", not ", whole,
                              ", so the result is wrong and was not saved; ",
                              "try --math portable or another device"));
    }
    if (const std::uint64_t lost = view.photons_in(kernel::COUNT_LOST); lost > 0) {
        warnings.insert(concat(lost, " photons missed the tissue in all of their ", MOST_DRAWS,
                               " draws, and are not counted"));
    }
    if (const double longest = energy.expired.value > 0 ? view.scene.longest_flight() : INFINITY;
        view.scene.time.end() > longest) {
        warnings.insert(concat("photons still in flight at ", longest,
                               " s, the limit for this voxel size, were counted as expired"));
    }
}

/// A steady source's doses need all of its light.
void check_window(const Scene& scene, const EnergyBalance& energy, std::set<std::string>& warnings) {
    const double negligible = 0.01 * (scene.excitation ? energy.emitted.value : 1);
    if (scene.light.power_mw > 0 && (energy.expired.value > negligible || scene.time.start > 0)) {
        warnings.insert(
            "the time window leaves out light that a steady source delivers, so the doses are too low; "
            "start it at 0, and raise Forward.T1 until under 1% has expired");
    }
}

/// An error of a tenth of the value is what 100 equal photons give. With fewer, the rare heavy ones that make
/// up the true share may all be missing, and the error with them.
void check_shares(const TallyView& view, const EnergyBalance& energy, const std::vector<Absorbed>& media,
                  std::set<std::string>& faint) {
    const auto check = [&](const std::string& name, const Estimate& share) {
        if (!view.scene.replay && share.error * share.error * trusted_photons > share.value * share.value) {
            faint.insert(name);
        }
    };
    check("absorbed", energy.absorbed);
    if (!view.scene.is_guided()) {  // these are never its goal, and it says what holds far from that
        check("reflected", energy.reflected);
        check("transmitted", energy.transmitted);
    }
    for (std::size_t i = 0; i < media.size() && media[i].has_error; ++i) {
        check(concat("absorbed in medium ", i + 1), media[i].share);
    }
}

void warn_of_shares(const Scene& scene, const std::set<std::string>& faint, std::set<std::string>& warnings) {
    constexpr std::size_t most_named = 6;
    std::string list;
    std::size_t named = 0;
    for (const std::string& name : faint) {
        list += named++ < most_named ? concat(list.empty() ? "" : ", ", name) : "";
    }
    if (!faint.empty()) {
        warnings.insert(
            concat("a few photons carry the share", faint.size() > 1 ? "s " : " ", list,
                   faint.size() > most_named ? concat(" and ", faint.size() - most_named, " more") : "",
                   scene.wavelengths() > 1 ? " at some wavelengths" : "", ": under ", trusted_photons,
                   " effective photons are too few to trust a value or its error; run more photons"));
    }
}

void warn_of_idle_wavelengths(const Scene& scene, const std::vector<std::size_t>& idle,
                              std::set<std::string>& warnings) {
    if (!idle.empty() && !scene.spectrum.empty()) {
        warnings.insert(concat("no photons have run at ", scene.spectrum[idle[0]].nm, " nm",
                               idle.size() > 1 ? concat(" and ", idle.size() - 1, " more wavelengths") : "",
                               ", so all values there are 0"));
    }
}

void warn_of_detectors(const Scene& scene, Summary& summary) {
    const auto warn_of = [&](const auto& is_doubtful, const std::string& doubt, const std::string& advice) {
        std::set<int> numbers;
        for (const WavelengthSummary& one : summary.wavelengths) {
            for (const Signal& signal : one.signals) {
                if (is_doubtful(signal) && !one.is_dark) {
                    numbers.insert(signal.channel ? static_cast<int>(*signal.channel) + 1
                                                  : scene.receiver_number(signal.receiver));
                }
            }
        }
        std::string list;
        constexpr std::size_t most_named = 32;
        for (std::size_t named = 0; const int number : numbers) {
            list += named < most_named    ? concat(list.empty() ? "" : ", ", number)
                    : named == most_named ? concat(" and ", numbers.size() - named, " more")
                                          : "";
            ++named;
        }
        if (!numbers.empty() && !scene.replay) {
            summary.warnings.insert(concat(
                scene.channels ? "channel" : "detector", numbers.size() > 1 ? "s " : " ", list, doubt,
                scene.wavelengths() > 1 || (scene.emitters() > 1 && !scene.channels) ? " in some rows" : "",
                advice));
        }
    };
    const auto is_faint = [](const Signal& signal) { return signal.effective_photons < trusted_photons; };
    warn_of(is_faint, concat(" had fewer than ", trusted_photons, " effective photons"),
            concat(", too few to trust the signal or its error; run more photons",
                   scene.is_guided() ? "" : ", or add --guide"));
    warn_of([&](const Signal& signal) { return !signal.is_trusted() && !is_faint(signal); },
            " had a few very heavy families of photons",
            ", so the error may be understated and the signal low; run more photons");
    const std::uint64_t detected = summary.total(&WavelengthSummary::detected);
    const std::uint64_t records = summary.total(&WavelengthSummary::records);
    if (records < detected && scene.recording.max_records > 0) {
        summary.warnings.insert(concat(
            detected - records,
            " detected photons have no record, though they count in every total; -H raises the limit of ",
            scene.recording.max_records));
    }
}

void warn_of_readings(Summary& summary) {
    const auto is_faint = [](const Reading& reading) {
        return reading.value.value == 0 || reading.value.error * reading.value.error * trusted_photons >
                                               reading.value.value * reading.value.value;
    };
    for (const WavelengthSummary& one : summary.wavelengths) {
        if (!one.is_dark && std::ranges::any_of(one.images, is_faint)) {
            summary.warnings.insert(
                "too few photons reach the camera to trust its image or the errors; run more photons, widen "
                "its NA, or add --guide camera");
        }
        if (!one.is_dark && std::ranges::any_of(one.probes, is_faint)) {
            summary.warnings.insert(
                "too few photons reach some isotropic probes to trust their values or errors; run more "
                "photons, enlarge R, or add --guide probes");
        }
    }
}

}  // namespace

void check_wavelength(const TallyView& view, const WavelengthSummary& summary,
                      std::set<std::string>& faint_shares, std::set<std::string>& warnings) {
    check_balance(view, summary.energy, warnings);
    check_window(view.scene, summary.energy, warnings);
    check_shares(view, summary.energy, summary.media, faint_shares);
}

void check_run(const Scene& scene, const std::set<std::string>& faint_shares,
               const std::vector<std::size_t>& idle, Summary& summary) {
    warn_of_idle_wavelengths(scene, idle, summary.warnings);
    if (!scene.channels) {
        warn_of_shares(scene, faint_shares, summary.warnings);
    }
    warn_of_detectors(scene, summary);
    warn_of_readings(summary);
}

}  // namespace mcsim

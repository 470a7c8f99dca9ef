#include "analysis/energy.hpp"

#include <mutex>

namespace mcsim {
namespace {

Batches combined(Batches first, const Batches& second, double factor = 1) {
    accumulate(first, second, factor);
    return first;
}

/// Gives each of a mixed voxel's two labels what it absorbed there.
void split_absorbed(const TallyView& view, std::size_t sheet, const Bin& bin, Batches& first,
                    Batches& second) {
    const TallyLayout& layout = view.layout;
    Batches both{};
    view.accumulate_absorbed(both, sheet, bin, bin.portions[0]);
    Batches of_second{};
    view.accumulate_length(of_second, layout.volume_sheet(layout.has_length ? 3 : 2, 0, 0) + sheet,
                           bin.portions[0]);
    first = combined(first, combined(both, of_second, -1));
    second = combined(second, of_second);
}

/// By label from 1. Threads add integers, so their order changes no bit.
std::vector<Batches> absorbed_by_label(const TallyView& view, std::size_t emitter) {
    const TallyLayout& layout = view.layout;
    const Volume& volume = *view.scene.volume;
    std::vector<Sum> totals(std::size_t{layout.path_columns} * layout.batches);
    std::mutex mutex;
    view.for_each_layer(layout.gates, [&](std::size_t gate, std::size_t z) {
        const std::size_t sheet = layout.volume_sheet(0, emitter, gate);
        std::map<std::uint32_t, Batches> layer;
        std::pair<const std::uint32_t, Batches>* last = nullptr;
        view.visit_layer(view.tallies.volume, sheet, z, [&](const Bin& bin) {
            for (const Portion& portion : bin.portions) {
                if (portion.label == 0) {
                    continue;
                }
                last = last != nullptr && last->first == portion.label
                           ? last
                           : &*layer.try_emplace(portion.label).first;
                if (volume.mix.empty() || volume.mix[bin.index].other == 0) {
                    view.accumulate_absorbed(last->second, sheet, bin, portion);
                } else {
                    split_absorbed(view, sheet, bin, last->second, layer[volume.mix[bin.index].other]);
                }
            }
        });
        const std::lock_guard lock(mutex);
        for (const auto& [label, batches] : layer) {
            for (std::size_t batch = 0; batch < layout.batches; ++batch) {
                totals[std::size_t{label - 1} * layout.batches + batch] +=
                    static_cast<Sum>(batches[batch] / sum_unit);
            }
        }
    });
    std::vector<Batches> absorbed(layout.path_columns);
    for (std::size_t i = 0; i < totals.size(); ++i) {
        absorbed[i / layout.batches][i % layout.batches] = to_double(totals[i]);
    }
    return absorbed;
}

/// The same from the counters.
std::vector<Batches> counted_by_label(const TallyView& view, std::size_t emitter) {
    std::vector<Batches> absorbed;
    for (std::size_t label = 1; label <= view.layout.path_columns; ++label) {
        absorbed.push_back(view.counter(view.layout.medium_counter(emitter, label)));
    }
    return absorbed;
}

/// Not if some of the photons ran in a release without these counters.
bool counted_all_photons(const TallyView& view) {
    const TileSums& counters = view.tallies.counters;
    return view.layout.has_medium_sums &&
           counters.total(view.layout.medium_counter(0, 0)) == counters.total(kernel::COUNT_ENTERED);
}

}  // namespace

EnergyBalance::EnergyBalance(const TallyView& view) {
    using namespace kernel;
    const Denominator entered(view.counter(COUNT_ENTERED), counter_batches);
    const Denominator drawn = view.layout.has_emission ? entered : view.drawn();
    const auto leaving = [&](int face) {
        return drawn.divide(combined(view.counter(COUNT_FACE + face), view.counter(COUNT_VOID + face)));
    };
    if (view.layout.has_emission) {
        emitted = entered.divide(view.counter(view.layout.emission_counter()));
    } else {
        specular = drawn.divide(view.counter(COUNT_SPECULAR));
        missed = drawn.divide(view.counter(COUNT_MISSED));
    }
    absorbed = drawn.divide(view.counter(COUNT_ABSORBED));
    escaped = drawn.divide(view.counter(COUNT_FACE, 12));
    expired = drawn.divide(view.counter(COUNT_EXPIRED));
    roulette =
        drawn.divide(combined(view.counter(COUNT_ROULETTE_LOSS), view.counter(COUNT_ROULETTE_GAIN), -1));
    for (std::size_t face = 0; face < faces.size(); ++face) {
        faces[face] = drawn.divide(view.counter(COUNT_FACE + face));
    }
    reflected = leaving(view.beam.near_face());
    transmitted = leaving(view.beam.far_face());
    absorbed_of_entered = entered.divide(view.counter(COUNT_ABSORBED));
}

std::vector<Absorbed> add_absorbed_by_medium(const TallyView& view, ArrayBuilder& arrays) {
    const TallyLayout& layout = view.layout;
    const bool counted = counted_all_photons(view);
    if (!counted && (layout.quantities == 0 || view.scene.bins)) {
        return {};
    }
    const std::uint32_t batches = counted ? counter_batches : layout.batches;
    const Axis medium = arrays.scale("medium", "1", layout.path_columns, 1, 1);
    const auto values = arrays.by_emitter<double>("media/absorbed", "1", {medium});
    const auto errors =
        batches > 1 ? arrays.by_emitter<double>("media/absorbed_error", "1", {medium}) : std::span<double>();
    std::vector<Batches> together(medium.size);
    std::vector<Absorbed> media(medium.size);
    const std::vector<double> doses =
        view.scene.light.has_dose() ? view.entered_doses() : std::vector<double>(layout.emitters);
    Batches entered{};
    for (std::size_t emitter = 0; emitter < layout.emitters; ++emitter) {
        const std::vector<Batches> absorbed =
            counted ? counted_by_label(view, emitter) : absorbed_by_label(view, emitter);
        entered = combined(entered, view.entered_batches(emitter));
        for (std::size_t i = 0; i < medium.size; ++i) {
            const Estimate share = Denominator(view.entered_batches(emitter), batches).divide(absorbed[i]);
            values[emitter * medium.size + i] = share.value;
            if (!errors.empty()) {
                errors[emitter * medium.size + i] = share.error;
            }
            media[i].dose += share.value * doses[emitter];
            together[i] = combined(together[i], absorbed[i]);
        }
    }
    const Denominator all_entered(entered, batches);
    const double entered_share = layout.has_emission ? 1 : view.entered_share();
    for (std::size_t i = 0; i < media.size(); ++i) {
        media[i].share = all_entered.divide(together[i]) * entered_share;
        media[i].has_error = batches > 1;
    }
    return media;
}

}  // namespace mcsim

#include "guide/importance.hpp"

#include <algorithm>
#include <numeric>

namespace mcsim::guide {
namespace {

/// For `volume`, tissue below this share of the peak is dark. Up to `cheap_darkness` times the rest, as in a
/// slab, it is served alike. In an organ it is most of the tissue and would take nearly all the effort, so it
/// gets less.
constexpr double dark_depth = 3e-9, cheap_darkness = 0.25;

/// Spots, shared out among the cells of tissue around them.
class Footprint {
public:
    /// Spots beyond the grid are left out, or else count in the nearest cell.
    Footprint(const CellMedia& media, const Spots& spots, bool keeps_outer = false) {
        const CellGrid& grid = media.grid;
        for (const Spot& spot : spots) {
            if (!keeps_outer && !grid.holds(spot.position)) {
                continue;
            }
            const std::array near{grid.between(0, spot.position[0]), grid.between(1, spot.position[1]),
                                  grid.between(2, spot.position[2])};
            std::array<Share, 8> corners{};
            double total = 0;
            for (std::size_t corner = 0; corner < corners.size(); ++corner) {
                auto& [cell, weight] =
                    corners[corner] = {grid.index(near[0].cell, near[1].cell, near[2].cell), 1};
                for (std::size_t axis = 0; axis < 3; ++axis) {
                    const bool beyond = (corner >> axis & 1) != 0;
                    cell += beyond ? grid.strides[axis] : 0;
                    weight *= beyond ? near[axis].share : 1 - near[axis].share;
                }
                weight *= media.tissue[cell];
                total += weight;
            }
            for (const auto& [cell, weight] : corners) {
                if (weight > 0) {
                    shares_.push_back({cell, spot.weight * weight / total});
                }
            }
        }
    }

    double sum_of(const Field& field) const {
        double sum = 0;
        for (const auto& [cell, weight] : shares_) {
            sum += weight * field[cell];
        }
        return sum;
    }

    void add_to(Field& field, double strength) const {
        for (const auto& [cell, weight] : shares_) {
            field[cell] += static_cast<float>(weight * strength);
        }
    }

private:
    struct Share {
        std::size_t cell;
        double weight;
    };
    std::vector<Share> shares_;
};

/// The adjoint source of each step, from the fluence in each.
class AdjointSource {
public:
    AdjointSource(const Problem& problem, const CellMedia& media, const std::vector<Field>& fluence)
        : problem_(problem), media_(media), fluence_(fluence) {
        const double step_time = problem.duration / static_cast<double>(problem.steps);
        first_step_ = static_cast<std::size_t>(
            std::clamp(problem.window_start / step_time, 0.0, static_cast<double>(problem.steps - 1)));
        for (std::size_t step = 0; step < problem.steps; ++step) {
            const double middle = (static_cast<double>(step) + 0.5) * step_time;
            bins_.push_back(std::max(std::floor((middle - problem.window_start) / problem.bin_time), 0.0));
        }
        add_targets(problem.targets.named);
        add_targets(problem.targets.rings);
        if (problem.goal.kind == Subject::Kind::volume) {
            add_volume();
        }
    }

    Field at(std::size_t step) const {
        Field emitted = step >= first_step_ && !everywhere_.empty() ? everywhere_ : Field(media_.grid.size);
        for (const auto& [footprint, strengths] : targets_) {
            footprint.add_to(emitted, strengths[step]);
        }
        return emitted;
    }

private:
    /// About one over the sum of each step's bin, as far as the goal covers that bin.
    std::vector<double> strengths_for(const std::vector<double>& signal) const {
        std::vector<double> sums(signal.size());
        for (std::size_t step = first_step_; step < signal.size(); ++step) {
            for (std::size_t other = first_step_; other < signal.size(); ++other) {
                sums[step] += bins_[other] == bins_[step] ? signal[other] : 0;
            }
        }
        const auto peak = static_cast<std::size_t>(std::ranges::max_element(sums) - sums.begin());
        // Every split on the way to a target adds noise, and there is about one for each halving of the
        // light.
        const double halvings = std::max(2 - std::ilogb(std::max(sums[peak], least_share)), 2);
        std::vector<double> strengths(sums.size());
        for (std::size_t step = first_step_; step < sums.size(); ++step) {
            const double sum =
                std::max({sums[step], sums[peak] * (step < peak ? curve_rise : curve_fall), least_share});
            strengths[step] = halvings * std::sqrt(halvings) / sum;
        }
        return strengths;
    }

    /// Together they get one unit of effort.
    void add_targets(const std::vector<Spots>& targets) {
        const std::size_t first = targets_.size();
        double effort = 0;
        for (const Spots& spots : targets) {
            Footprint footprint(media_, spots);
            std::vector<double> signal;
            for (const Field& fluence : fluence_) {
                signal.push_back(footprint.sum_of(fluence));
            }
            std::vector<double> strengths = strengths_for(signal);
            effort += std::inner_product(signal.begin(), signal.end(), strengths.begin(), 0.0);
            targets_.emplace_back(std::move(footprint), std::move(strengths));
        }
        for (std::size_t i = first; i < targets_.size(); ++i) {
            for (double& strength : targets_[i].second) {
                strength /= std::max(effort, 1.0);
            }
        }
    }

    /// How fast each cell loses light, by absorption, by escape and to the window's end, over the mean of the
    /// tissue.
    Field relative_losses() const {
        Field losses(media_.grid.size);
        for (std::size_t cell = 0; cell < losses.size(); ++cell) {
            losses[cell] = media_.absorption[cell] + media_.escape[cell] +
                           static_cast<float>(media_.capacity[cell] / problem_.duration);
        }
        const double mean = std::accumulate(losses.begin(), losses.end(), 0.0) /
                            std::accumulate(media_.tissue.begin(), media_.tissue.end(), 0.0);
        for (float& loss : losses) {
            loss = loss > 0 ? static_cast<float>(loss / mean) : 0;
        }
        return losses;
    }

    /// An even error needs as many photons in every voxel, and so an importance near 1 / fluence. That takes
    /// a stronger source where light is soon lost, as in white matter or at the skin.
    void add_volume() {
        Field total(media_.grid.size);
        for (std::size_t step = first_step_; step < fluence_.size(); ++step) {
            std::ranges::transform(total, fluence_[step], total.begin(), std::plus());
        }
        const double dusk = std::ranges::max(total) * dark_depth;
        const Field losses = relative_losses();
        const auto effort_in = [&](std::size_t cell) {
            // The eighth root allows for diffusion's drift: far from the source it tends to find too little
            // light.
            const double depth = std::min(total[cell] / dusk, 1.0);
            return losses[cell] * std::min(total[cell] / least_share, 1.0) *
                   std::sqrt(std::sqrt(std::sqrt(depth)));
        };
        double bright = 0;
        double dark = 0;
        for (std::size_t cell = 0; cell < total.size(); ++cell) {
            (total[cell] < dusk ? dark : bright) += effort_in(cell);
        }
        const double affordable = dark > cheap_darkness * bright ? cheap_darkness * bright / dark : 1;
        const double dimming = affordable * affordable;
        const double effort = std::max(bright + dimming * dark, 1.0);
        everywhere_.resize(total.size());
        for (std::size_t cell = 0; cell < total.size(); ++cell) {
            everywhere_[cell] =
                total[cell] > 0 ? static_cast<float>(effort_in(cell) * (total[cell] < dusk ? dimming : 1) /
                                                     effort / total[cell])
                                : 0;
        }
    }

    const Problem& problem_;
    const CellMedia& media_;
    const std::vector<Field>& fluence_;
    std::size_t first_step_ = 0;  ///< that reaches into the time window
    std::vector<double> bins_;    ///< of each step
    std::vector<std::pair<Footprint, std::vector<double>>>
        targets_;  ///< each with its strength in every step
    Field everywhere_;
};

}  // namespace

Problem::Problem(const Scene& scene)
    : goal(scene.guide), emission(emission_of(scene.at_launch())), targets(targets_of(scene, goal)) {
    const double per_second = scene.grid.time_per_second();
    duration =
        std::max(std::min(scene.time.end(), scene.longest_flight()) * per_second - emission.time, 1e-3);
    window_start = scene.time.start * per_second - emission.time;
    bin_time = (scene.time.end() - scene.time.start) * per_second /
               (goal.kind == Subject::Kind::curves ? scene.curve_bins() : 1);
}

Importance::Importance(const Problem& problem, const CellMedia& media, const Diffusion& diffusion,
                       std::size_t map, const Excitation* excitation)
    : traffic(media.grid.size) {
    const Field dark(media.grid.size);
    const Spots& light = problem.emission.by_map[map];
    // Takes the steps in their order, or from the last. `source_at(step)` is called once for each.
    const auto solve = [&](const Diffusion& equation, bool is_adjoint, const auto& source_at) {
        std::vector<Field> fields(problem.steps);
        const Field* before = &dark;
        for (std::size_t i = 0; i < problem.steps; ++i) {
            const std::size_t step = is_adjoint ? problem.steps - 1 - i : i;
            before = &(fields[step] = equation.step(*before, source_at(step)));
        }
        return fields;
    };
    const auto launched = [&](std::size_t step) {
        Field emitted = dark;
        if (step == 0) {
            Footprint(media, light).add_to(emitted, 1);
        }
        return emitted;
    };
    const auto converted = [&](const std::vector<Field>& fields, Field& last) {
        return [&](std::size_t step) { return last = excitation->emitted(fields[step], last); };
    };

    const bool excites = excitation != nullptr;
    Field last = dark;
    const std::vector<Field> exciting =
        excites ? solve(excitation->diffusion, false, launched) : std::vector<Field>();
    const std::vector<Field> fluence =
        excites ? solve(diffusion, false, converted(exciting, last)) : solve(diffusion, false, launched);
    const AdjointSource source(problem, media, fluence);
    by_step = solve(diffusion, true, [&](std::size_t step) { return source.at(step); });
    if (excites) {
        last = dark;
        exciting_by_step = solve(excitation->diffusion, true, converted(by_step, last));
    }

    // The goal's sums add up to about 1 if they can be reached at all, and so does this.
    const double at_launch = Footprint(media, light, true).sum_of((excites ? exciting_by_step : by_step)[0]);
    if (!(at_launch > 1e-4 && std::isfinite(at_launch))) {
        by_step.clear();
        exciting_by_step.clear();
    }
    const auto normalise = [&](std::vector<Field>& importance, const std::vector<Field>& forward) {
        for (std::size_t step = 0; step < importance.size(); ++step) {
            for (std::size_t cell = 0; cell < traffic.size(); ++cell) {
                importance[step][cell] /= static_cast<float>(at_launch);
                traffic[cell] += static_cast<float>(static_cast<double>(media.capacity[cell]) *
                                                    forward[step][cell] * importance[step][cell]);
            }
        }
    };
    normalise(by_step, fluence);
    normalise(exciting_by_step, exciting);
}

}  // namespace mcsim::guide

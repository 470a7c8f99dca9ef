#pragma once

#include <algorithm>

#include "analysis/statistics.hpp"
#include "base/parallel.hpp"
#include "kernel/light.hpp"
#include "scene/limits.hpp"
#include "tally/tallies.hpp"

namespace mcsim {

/// What a voxel or a bin has of one label.
struct Portion {
    std::size_t cell;  ///< within any one sheet
    std::uint32_t label;
};

/// One value of a volume's array: a voxel, or one of the scene's Bins.
struct Bin {
    std::size_t index;
    std::span<const Portion> portions;  ///< in those of label 0 the tally has the light that escaped there
    double tissue;                      ///< the volume over which its fluence is a mean, in grid units
};

/// One wavelength's tallies beside its scene, and what all derived quantities need of them.
class TallyView {
public:
    /// The `drawn_shares` take long to sample and are the same at every wavelength, so views may share them.
    TallyView(Scene one_stage, const Tallies& sums, std::shared_ptr<std::vector<double>> drawn_shares = {});

    /// The weight that entered the tissue for one emitter, by batch of the counters or of the volume.
    Batches entered_batches(std::size_t emitter) const;
    Denominator entered(std::size_t emitter) const { return {entered_batches(emitter), counter_batches}; }
    Denominator entered_volume(std::size_t emitter) const {
        return {entered_batches(emitter), layout.batches};
    }
    /// All the weight that the sources drew.
    Denominator drawn() const;
    /// The part of that which entered.
    double entered_share() const;
    /// The part of each emitter's own light that entered.
    std::vector<double> entered_shares() const;
    /// The same in mW or mJ, for light that has a dose.
    std::vector<double> entered_doses() const;

    Batches counter(std::size_t cell, std::size_t count = 1) const {
        return batches_of(tallies.counters, cell, count);
    }
    /// A counter of photons, exactly.
    std::uint64_t photons_in(std::size_t cell) const {
        return static_cast<std::uint64_t>(tallies.counters.total(cell) >> 56);
    }
    std::uint64_t arrived_photons() const { return tallies.photons() - photons_in(kernel::COUNT_LOST); }

    // In these, `sheet` counts emitters and gates.

    /// Of the first quantity: the weighted length in tissue.
    void accumulate_length(Batches& into, std::size_t sheet, const Portion& portion) const {
        accumulate(into, tallies.volume, sheet * layout.sheet_cells + portion.cell);
    }
    void accumulate_absorbed(Batches& into, std::size_t sheet, const Bin& bin, const Portion& portion) const;
    /// Over the bin's tissue.
    Batches length_in(std::size_t sheet, const Bin& bin) const;
    /// The same over the volume of that tissue, for one voxel of a tally without Bins.
    Batches fluence_in(std::size_t sheet, std::size_t voxel) const;
    Sum total_in(const TileSums& sums, std::size_t sheet, const Bin& bin) const;
    /// The weight that escaped into label 0 there.
    double escaped_into(std::size_t sheet, const Bin& bin) const;
    /// Of a voxel, across the beam, in grid units.
    double cross_section(std::size_t voxel) const;

    /// MCX's raw sum of a volume quantity over the bin's tissue.
    double raw(Quantity quantity, std::size_t sheet, const Bin& bin) const;
    /// The same for a voxel of one grid unit: a fluence is over the bin's tissue, and other quantities are
    /// not.
    double per_unit_voxel(Quantity quantity, std::size_t sheet, const Bin& bin) const;
    /// What turns that, for each unit of light entered, into the quantity's own unit.
    double unit_of(Quantity quantity) const;

    /// Calls `visit(bin)` for one voxel of a tally without Bins.
    template <class Visit>
    void visit_voxel(std::size_t voxel, std::size_t cell, std::span<const Part> parts,
                     const Visit& visit) const {
        const Volume& volume = *scene.volume;
        std::array<Portion, limits::labels_per_voxel>
            portions;  // NOLINT(*-member-init): only the first few are used
        portions[0] = {cell, volume.labels[voxel]};
        for (std::size_t i = 0; i < parts.size(); ++i) {
            portions[i + 1] = {layout.grid.cells + volume.cuts->index_of(parts[i]), parts[i].label};
        }
        const Vec3 edges =
            scene.grid.is_uneven() ? scene.grid.voxel_size(volume.coordinates(voxel)) : Vec3{1, 1, 1};
        const double share =
            parts.empty() ? (portions[0].label != 0 ? 1 : 0) : tissue_share(volume, voxel, parts);
        visit(Bin{voxel, {portions.data(), 1 + parts.size()}, share * edges[0] * edges[1] * edges[2]});
    }

    /// Calls `visit(bin)` for the bins of layer `z`, but for most of those that are dark in `sheet`.
    template <class Visit>
    void visit_layer(const TileSums& sums, std::size_t sheet, std::size_t z, const Visit& visit) const {
        const auto is_lit = [&, first = sheet * layout.sheet_cells](std::size_t cell) {
            return sums.tile((first + cell) / tile_cells) != nullptr;
        };
        if (scene.bins) {
            visit_bins(z, visit);
            return;
        }
        const Volume& volume = *scene.volume;
        for (std::size_t y = 0, row = z * volume.size[1]; y < volume.size[1]; ++y, ++row) {
            const std::size_t first_cell =
                layout.grid.index(0, static_cast<std::int64_t>(y), static_cast<std::int64_t>(z));
            std::span parts = volume.cuts ? volume.cuts->parts_in_row(row) : std::span<const Part>();
            for (std::size_t x = 0; x < volume.size[0]; ++x) {
                const std::size_t voxel = row * volume.size[0] + x;
                bool lit = is_lit(first_cell + x);
                std::size_t count = 0;
                for (; count < parts.size() && parts[count].voxel == voxel; ++count) {
                    lit = lit || is_lit(layout.grid.cells + volume.cuts->index_of(parts[count]));
                }
                if (lit) {
                    visit_voxel(voxel, first_cell + x, parts.first(count), visit);
                } else if (parts.empty()) {
                    x += whole_tiles(first_cell + x + 1) - (first_cell + x + 1);
                }
                parts = parts.subspan(count);
            }
        }
    }

    /// Calls `layer(i, z)` for every layer of `count` sheets, on several threads.
    template <class Layer>
    void for_each_layer(std::size_t count, const Layer& layer) const {
        const std::array size = scene.tally_size();
        parallel_for(count * size[2], 1 + 16'384 / (std::size_t{size[0]} * size[1]),
                     [&](std::size_t begin, std::size_t end) {
                         for (std::size_t i = begin; i < end; ++i) {
                             layer(i / size[2], i % size[2]);
                         }
                     });
    }

    const Scene scene;
    const Tallies& tallies;
    const TallyLayout& layout;
    const KernelLight light;
    const BeamAxis beam;  ///< of the first source

private:
    template <class Visit>
    void visit_bins(std::size_t z, const Visit& visit) const {
        const Bins& bins = *scene.bins;
        const std::size_t area = std::size_t{bins.size[0]} * bins.size[1];
        std::vector<Portion> portions;
        for (std::size_t bin = z * area; bin < (z + 1) * area; ++bin) {
            portions.clear();
            for (std::size_t cell = bins.first_cells[bin]; cell < bins.first_cells[bin + 1]; ++cell) {
                portions.push_back({cell, bins.cell_labels[cell]});
            }
            visit(Bin{bin, portions, bins.tissue_volumes[bin]});
        }
    }

    std::pair<std::size_t, double> absorption(std::size_t sheet, const Bin& bin,
                                              const Portion& portion) const;

    std::shared_ptr<std::vector<double>> drawn_shares_;  ///< empty until they are needed
};

}  // namespace mcsim

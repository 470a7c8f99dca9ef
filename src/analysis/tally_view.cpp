#include "analysis/tally_view.hpp"

#include "kernel/source_survey.hpp"

namespace mcsim {

TallyView::TallyView(Scene one_stage, const Tallies& sums, std::shared_ptr<std::vector<double>> drawn_shares)
    : scene(std::move(one_stage)),
      tallies(sums),
      layout(sums.layout),
      light(kernel_light(scene)),
      beam(beam_axis(scene, scene.active_sources().front())),
      drawn_shares_(drawn_shares ? std::move(drawn_shares) : std::make_shared<std::vector<double>>()) {}

Batches TallyView::entered_batches(std::size_t emitter) const {
    return counter(layout.emitters > 1 ? TallyLayout::emitter_counter(emitter)
                                       : std::size_t{kernel::COUNT_ENTERED});
}

Denominator TallyView::drawn() const {
    static_assert(kernel::COUNT_MISSED == kernel::COUNT_ENTERED + 1 &&
                  kernel::COUNT_SPECULAR == kernel::COUNT_ENTERED + 2);
    return {counter(kernel::COUNT_ENTERED, 3), counter_batches};
}

double TallyView::entered_share() const {
    return drawn().divide(counter(kernel::COUNT_ENTERED)).value;
}

std::vector<double> TallyView::entered_shares() const {
    std::vector<double> shares(layout.emitters, entered_share());
    if (shares.size() > 1 && shares[0] < 1) {
        std::vector<double>& expected = *drawn_shares_;
        if (expected.empty()) {
            expected = drawn_shares(scene, light);
        }
        for (std::size_t emitter = 0; emitter < shares.size(); ++emitter) {
            const double entered = drawn().divide(entered_batches(emitter)).value;
            shares[emitter] = entered > 0 ? std::min(entered / expected[emitter], 1.0) : 0;
        }
    }
    return shares;
}

std::vector<double> TallyView::entered_doses() const {
    std::vector<double> doses = scene.emitted_doses();
    std::ranges::transform(doses, entered_shares(), doses.begin(), std::multiplies());
    return doses;
}

Batches TallyView::fluence_in(std::size_t sheet, std::size_t voxel) const {
    const std::array at = scene.volume->coordinates(voxel);
    Batches fluence{};
    visit_voxel(voxel, layout.grid.index(at[0], at[1], at[2]), scene.volume->parts_of(voxel),
                [&](const Bin& bin) {
                    accumulate(fluence, length_in(sheet, bin), bin.tissue > 0 ? 1 / bin.tissue : 0);
                });
    return fluence;
}

Batches TallyView::length_in(std::size_t sheet, const Bin& bin) const {
    Batches batches{};
    for (const Portion& portion : bin.portions) {
        if (portion.label != 0) {
            accumulate_length(batches, sheet, portion);
        }
    }
    return batches;
}

Sum TallyView::total_in(const TileSums& sums, std::size_t sheet, const Bin& bin) const {
    Sum total = 0;
    for (const Portion& portion : bin.portions) {
        total += portion.label != 0 ? sums.total(sheet * layout.sheet_cells + portion.cell) : 0;
    }
    return total;
}

double TallyView::escaped_into(std::size_t sheet, const Bin& bin) const {
    Sum total = 0;
    for (const Portion& portion : bin.portions) {
        total += portion.label == 0 ? tallies.volume.total(sheet * layout.sheet_cells + portion.cell) : 0;
    }
    return to_double(total);
}

double TallyView::cross_section(std::size_t voxel) const {
    const Vec3 edges = scene.grid.voxel_size(scene.volume->coordinates(voxel));
    return edges[(beam.axis + 1) % 3] * edges[(beam.axis + 2) % 3];
}

double TallyView::raw(Quantity quantity, std::size_t sheet, const Bin& bin) const {
    if (quantity != Quantity::energy) {
        return to_double(total_in(
            tallies.volume, layout.volume_sheet(quantity == Quantity::length ? 1 : 0, 0, 0) + sheet, bin));
    }
    double absorbed = 0;
    for (const Portion& portion : bin.portions) {
        if (portion.label != 0) {
            const auto [cell, mua] = absorption(sheet, bin, portion);
            absorbed += mua * to_double(tallies.volume.total(cell));
        }
    }
    return absorbed;
}

double TallyView::per_unit_voxel(Quantity quantity, std::size_t sheet, const Bin& bin) const {
    const bool is_sum = quantity == Quantity::energy || quantity == Quantity::length;
    return is_sum ? raw(quantity, sheet, bin) : bin.tissue > 0 ? raw(quantity, sheet, bin) / bin.tissue : 0;
}

double TallyView::unit_of(Quantity quantity) const {
    if (quantity == Quantity::energy || quantity == Quantity::length) {
        return 1;
    }
    return 1 / (scene.grid.face_area_mm2() * (quantity == Quantity::fluence_rate ? scene.time.step : 1));
}

void TallyView::accumulate_absorbed(Batches& into, std::size_t sheet, const Bin& bin,
                                    const Portion& portion) const {
    const auto [cell, mua] = absorption(sheet, bin, portion);
    accumulate(into, tallies.volume, cell, mua);
}

/// The cell to read for absorbed energy, and its factor. Where a cell has no one mua, the kernel tallies that
/// itself.
std::pair<std::size_t, double> TallyView::absorption(std::size_t sheet, const Bin& bin,
                                                     const Portion& portion) const {
    if (layout.has_absorbed) {
        return {(layout.volume_sheet(layout.has_length ? 2 : 1, 0, 0) + sheet) * layout.sheet_cells +
                    portion.cell,
                1};
    }
    const Volume& volume = *scene.volume;
    const double mua = volume.optics.empty() && !scene.concentration
                           ? scene.media[portion.label].mua
                           : scene.optics_at(bin.index, portion.label).mua;
    return {sheet * layout.sheet_cells + portion.cell, scene.grid.per_voxel(mua)};
}

}  // namespace mcsim

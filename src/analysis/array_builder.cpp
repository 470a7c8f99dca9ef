#include "analysis/array_builder.hpp"

#include <algorithm>

#include "tally/layout.hpp"

namespace mcsim {

std::string emitter_name(const Scene& scene) {
    return scene.light.pattern_count > 1 ? "pattern" : "source";
}

/// A scale can carry a frame's origin and flips. A frame that turns the axes is in /frame alone.
Axis ArrayBuilder::grid_scale(const Scene& scene, int axis) {
    const Grid& grid = scene.grid;
    const auto is_diagonal = [&](std::size_t row) {
        return (*grid.frame)[row][(row + 1) % 3] == 0 && (*grid.frame)[row][(row + 2) % 3] == 0;
    };
    const bool aligned = grid.frame && is_diagonal(0) && is_diagonal(1) && is_diagonal(2);
    const Binning binning = scene.bins ? scene.bins->binning : Binning{.end = scene.volume->size};
    std::vector<double> centres;
    std::vector<double> widths;
    for (std::uint32_t bin = 0; binning.slices_of(axis, bin)[0] < binning.end[axis]; ++bin) {
        const auto [first, end] = binning.slices_of(axis, bin);
        const double middle = (first + end - 1) / 2.0;
        centres.push_back(aligned            ? (*grid.frame)[axis][3] + middle * (*grid.frame)[axis][axis]
                          : grid.is_uneven() ? (grid.position(axis, first) + grid.position(axis, end)) / 2
                                             : grid.spacing_mm / 2 + middle * grid.spacing_mm);
        widths.push_back(end == first + 1 ? grid.mm(grid.thickness(axis, first))
                                          : grid.mm(grid.position(axis, end) - grid.position(axis, first)));
    }
    const std::string name(1, "xyz"[axis]);
    Axis made = scale(name, "mm", centres);
    if (grid.is_uneven() || scene.bins) {
        std::ranges::copy(widths, whole<double>("step/" + name, "mm", {made}).begin());
    }
    return made;
}

ArrayBuilder::ArrayBuilder(const Scene& scene) : scene_(scene) {
    if (const auto& bins = scene.bins; bins && bins->are_rings()) {
        const double width = bins->binning.ring_width_mm;
        bin_axes_ = {grid_scale(scene, bins->binning.beam_axis),
                     scale("radius", "mm", bins->size[0], width / 2, width)};
    } else {
        x = grid_scale(scene, 0);
        y = grid_scale(scene, 1);
        z = grid_scale(scene, 2);
        bin_axes_ = {z, y, x};
    }
    time = scale("time", "s", scene.time.gates, scene.time.start + scene.time.step / 2, scene.time.step);
    if (scene.grid.frame) {
        const auto frame = whole<double>("frame", "mm", {{"frame_row", 3}, {"frame_column", 4}});
        for (std::size_t i = 0; i < frame.size(); ++i) {
            frame[i] = (*scene.grid.frame)[i / 4][i % 4];
        }
    }
    if (scene.wavelengths() > 1) {
        stage_axes_.push_back({"wavelength", scene.wavelengths()});
    }
    if (scene.channels && scene.channels->sources.size() > 1) {
        std::vector<double> numbers;
        for (const Channels::Member& source : scene.channels->sources) {
            numbers.push_back(source.place + 1);
        }
        stage_axes_.push_back(scale("source", "1", numbers));
    } else if (scene.emitters() > 1 && !scene.channels) {
        emitter_ = scale(emitter_name(scene), "1", scene.emitters(), 1, 1);
    }
    if (!scene.spectrum.empty()) {
        std::ranges::transform(
            scene.spectrum, whole<double>("wavelength", "nm", {{"wavelength", scene.wavelengths()}}).begin(),
            &Wavelength::nm);
    }
}

Axis ArrayBuilder::receiver_axis() {
    if (receiver_.size == 0) {
        std::vector<double> numbers(TallyLayout(scene_).receivers);
        for (std::size_t receiver = 0; receiver < numbers.size(); ++receiver) {
            numbers[receiver] = scene_.receiver_number(receiver);
        }
        receiver_ = scale("detector", "1", numbers);
    }
    return receiver_;
}

std::span<double> ArrayBuilder::by_channel(const std::string& path, const std::string& units, Axes axes) {
    axes.insert(axes.begin(), {"channel", scene_.channels->pairs.size()});
    if (scene_.wavelengths() > 1) {
        axes.insert(axes.begin(), stage_axes_[0]);
    }
    return whole<double>(path, units, axes);
}

std::span<double> ArrayBuilder::by_signal(const std::string& name, const std::string& units, Axes axes,
                                          std::size_t emitter, std::size_t receiver) {
    const std::size_t size = axes.empty() ? 1 : axes[0].size;
    if (const auto& channels = scene_.channels) {
        const std::size_t row =
            stage_.wavelength * channels->pairs.size() + channels->sources[stage_.member].channels[receiver];
        return by_channel("channels/" + name, units, std::move(axes)).subspan(row * size, size);
    }
    axes.insert(axes.begin(), receiver_axis());
    return by_emitter<double>("detectors/" + name, units, std::move(axes))
        .subspan((emitter * receiver_.size + receiver) * size, size);
}

Axis ArrayBuilder::scale(const std::string& name, const std::string& units, std::size_t size, double first,
                         double step) {
    std::vector<double> values(size);
    for (std::size_t i = 0; i < size; ++i) {
        values[i] = first + static_cast<double>(i) * step;
    }
    return scale(name, units, values);
}

Axis ArrayBuilder::scale(const std::string& name, const std::string& units,
                         const std::vector<double>& values) {
    Axis axis{name, values.size()};
    std::ranges::copy(values, whole<double>(name, units, {axis}).begin());
    return axis;
}

}  // namespace mcsim

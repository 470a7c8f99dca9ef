#pragma once

#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/array.hpp"
#include "scene/scene.hpp"

namespace mcsim {

struct Axis {
    std::string name;
    std::size_t size = 0;
};
using Axes = std::vector<Axis>;

/// Some indices of an array's first axis, or of its first few together.
struct Rows {
    std::size_t first = 0, count = 0;
    std::size_t axes = 1;
};

/// Makes a result's arrays one stage at a time, with leading axes for wavelengths and emitters where there
/// are several. The scene must outlive it.
class ArrayBuilder {
public:
    explicit ArrayBuilder(const Scene& scene);

    /// The calls below are then for this stage, of a source.
    void turn_to(const Stage& stage) { stage_ = stage; }

    /// The present stage's pieces of the arrays.
    Arrays take_pieces() { return std::exchange(pieces_, {}); }

    /// The arrays that were made `whole`.
    Arrays take_wholes() { return std::exchange(wholes_, {}); }

    /// The present stage's part of an array that has an emitter axis: [emitter][axes...]. Zero at first.
    template <class T = float>
    std::span<T> by_emitter(const std::string& path, const std::string& units, Axes axes) {
        if (emitter_.size > 1 && !scene_.channels) {
            axes.insert(axes.begin(), emitter_);
        }
        return by_stage<T>(path, units, std::move(axes));
    }

    template <class T = float>
    std::span<T> by_stage(const std::string& path, const std::string& units, Axes axes) {
        axes.insert(axes.begin(), stage_axes_.begin(), stage_axes_.end());
        if (stage_axes_.empty()) {
            return make<T>(pieces_, path, units, axes);
        }
        const std::size_t sources = scene_.channels ? scene_.channels->sources.size() : 1;
        return make<T>(pieces_, path, units, axes,
                       Rows{stage_.wavelength * sources + stage_.member, 1, stage_axes_.size()});
    }

    /// What one of the present stage's receivers has of one of its emitters, in /detectors or in /channels.
    std::span<double> by_signal(const std::string& name, const std::string& units, Axes axes,
                                std::size_t emitter, std::size_t receiver);

    /// [wavelength][channel][axes...], whole.
    std::span<double> by_channel(const std::string& path, const std::string& units, Axes axes);

    /// The next values of a list whose length is not known yet. Once for each stage.
    template <class T>
    std::span<T> appended(const std::string& path, const std::string& units, const std::string& axis,
                          Rows rows) {
        const std::span<T> values = make<T>(pieces_, path, units, {{axis, rows.first + rows.count}}, rows);
        pieces_[path].grows = true;
        return values;
    }

    /// It has the numbers by which users know the receivers.
    Axis receiver_axis();

    /// The present stage's rows of a table that all stages share. With `filled` columns, the table
    /// is zero in the others, and the rows are given as [filled column][row].
    template <class T>
    std::span<T> table_rows(const std::string& path, const std::string& units, const Axes& axes, Rows rows,
                            const std::vector<std::size_t>& filled = {}) {
        return make<T>(pieces_, path, units, axes, rows, filled);
    }

    /// An array that is the same for all stages, or small enough to be held to the end.
    template <class T = float>
    std::span<T> whole(const std::string& path, const std::string& units, const Axes& axes) {
        return make<T>(wholes_, path, units, axes);
    }

    /// Gives an axis the scale first + i x step.
    Axis scale(const std::string& name, const std::string& units, std::size_t size, double first,
               double step);
    Axis scale(const std::string& name, const std::string& units, const std::vector<double>& values);

    /// These axes, and then those of the volume tally: z, y and x, or for rings the beam's axis and the
    /// radius.
    Axes over_bins(Axes axes) const {
        axes.insert(axes.end(), bin_axes_.begin(), bin_axes_.end());
        return axes;
    }

    Axis time, z, y, x;

private:
    Axis grid_scale(const Scene& scene, int axis);

    template <class T>
    static std::span<T> make(Arrays& among, const std::string& path, const std::string& units,
                             const Axes& axes, std::optional<Rows> rows = {},
                             const std::vector<std::size_t>& filled = {}) {
        const auto [place, fresh] = among.try_emplace(path);
        Array& array = place->second;
        if (fresh) {
            array = {.units = units,
                     .filled_columns = filled,
                     .first_row = rows ? rows->first : 0,
                     .row_axes = rows ? rows->axes : 1};
            std::size_t count = rows ? rows->count : 1;
            for (const Axis& axis : axes) {
                count *= rows && array.shape.size() < rows->axes ? 1
                         : filled.empty()                        ? axis.size
                                                                 : filled.size();
                array.axes.push_back(axis.name);
                array.shape.push_back(axis.size);
            }
            array.values = Zeroed<T>(count);
        }
        return std::get<Zeroed<T>>(array.values);
    }

    const Scene& scene_;
    Arrays pieces_, wholes_;
    Stage stage_;
    Axis emitter_, receiver_;
    Axes stage_axes_, bin_axes_;
};

/// "source" or "pattern".
std::string emitter_name(const Scene& scene);

}  // namespace mcsim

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

/// Some indices of an array's first axis.
struct Rows {
    std::size_t first = 0, count = 0;
};

/// Makes a result's arrays one wavelength at a time, with leading axes for wavelengths and channels where
/// there are several.
class ArrayBuilder {
public:
    explicit ArrayBuilder(const Scene& scene);

    /// The present wavelength's pieces of the arrays. The calls below are then for the next one.
    Arrays take_pieces() {
        ++wavelength_;
        return std::exchange(pieces_, {});
    }

    /// The arrays that were made `whole`.
    Arrays take_wholes() { return std::exchange(wholes_, {}); }

    /// The present wavelength's part of an array that has a channel axis: [channel][axes...]. Zero at first.
    template <class T = float>
    std::span<T> by_channel(const std::string& path, const std::string& units, Axes axes) {
        if (channel_.size > 1) {
            axes.insert(axes.begin(), channel_);
        }
        return by_wavelength<T>(path, units, std::move(axes));
    }

    template <class T = float>
    std::span<T> by_wavelength(const std::string& path, const std::string& units, Axes axes) {
        if (wavelengths_ == 1) {
            return make<T>(pieces_, path, units, axes);
        }
        axes.insert(axes.begin(), {"wavelength", wavelengths_});
        return make<T>(pieces_, path, units, axes, Rows{wavelength_, 1});
    }

    /// The present wavelength's rows of a table that all wavelengths share. With `filled` columns, the table
    /// is zero in the others, and the rows are given as [filled column][row].
    template <class T>
    std::span<T> table_rows(const std::string& path, const std::string& units, const Axes& axes, Rows rows,
                            const std::vector<std::size_t>& filled = {}) {
        return make<T>(pieces_, path, units, axes, rows, filled);
    }

    /// An array that is the same for all wavelengths, or small enough to be held to the end.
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
            array = {.units = units, .filled_columns = filled, .first_row = rows ? rows->first : 0};
            std::size_t count = 1;
            for (const Axis& axis : axes) {
                count *= array.shape.empty() ? (rows ? rows->count : axis.size)
                         : filled.empty()    ? axis.size
                                             : filled.size();
                array.axes.push_back(axis.name);
                array.shape.push_back(axis.size);
            }
            array.values = Zeroed<T>(count);
        }
        return std::get<Zeroed<T>>(array.values);
    }

    Arrays pieces_, wholes_;
    std::size_t wavelengths_;
    std::size_t wavelength_ = 0;
    Axis channel_;
    Axes bin_axes_;
};

/// "source" or "pattern".
std::string channel_name(const Scene& scene);

}  // namespace mcsim

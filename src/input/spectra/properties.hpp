#pragma once
// Optical properties that may vary with the wavelength.

#include <functional>

#include "input/files.hpp"
#include "input/json/node.hpp"
#include "scene/scene.hpp"

namespace mcsim {

/// One value for each wavelength, or a single one if there is no sweep.
using Values = std::vector<double>;

struct PropertyReader {
    enum class Kind { number, coefficient, absorption };

    /// A number, a list, a table, a power law, or for `absorption` a tissue's contents.
    Values read(const Node& node, double fallback, Kind kind = Kind::number) const;

    Values wavelengths;  ///< in nm: those of the sweep, or else the light's, which is 0 if it is not known
    bool is_sweep;
    const Surroundings& surroundings;
};

/// A number, or in a sweep a list, if the property varies.
Json property_json(const Scene& scene, std::size_t label,
                   const std::function<double(const Medium&)>& property);

}  // namespace mcsim

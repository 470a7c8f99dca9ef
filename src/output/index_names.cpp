#include "output/index_names.hpp"

#include "base/text.hpp"
#include "output/scene_view.hpp"

namespace mcsim {
namespace {

std::string place_name(const Scene& scene, const std::string& axis, std::size_t place) {
    if (axis == "wavelength" && place < scene.spectrum.size()) {
        return concat(scene.spectrum[place].nm, " nm");
    }
    if (axis == "label") {
        return medium_name(scene, recorded_labels(scene).at(place));
    }
    if (axis == "channel" && scene.channels) {
        const auto [source, detector] = scene.channels->pairs.at(place);
        return concat("S", source + 1, "-D", detector + 1);
    }
    place = axis == "source" && scene.channels ? scene.channels->sources.at(place).place : place;
    const std::string given =
        axis == "source" && place < scene.light.sources.size() ? scene.light.sources[place].name
        : axis == "detector" && place < scene.detectors.size() ? scene.detectors[place].name
                                                               : "";
    return given.empty() ? concat(axis, ' ', place + 1) : given;
}

}  // namespace

std::string index_name(const Scene& scene, const Array& array, std::size_t leading, std::size_t index) {
    std::string name;
    for (std::size_t axis = leading; axis-- > 0; index /= array.shape[axis]) {
        name = concat(place_name(scene, array.axes.at(axis), index % array.shape[axis]),
                      name.empty() ? "" : ", ", name);
    }
    return name;
}

}  // namespace mcsim

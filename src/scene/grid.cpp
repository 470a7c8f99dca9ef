#include "scene/grid.hpp"

#include <algorithm>
#include <numeric>

namespace mcsim {
namespace {

std::size_t nearest_slice(const Slices& slices, double index) {
    return static_cast<std::size_t>(std::clamp(index, 0.0, static_cast<double>(slices.starts.size() - 1)));
}

}  // namespace

Slices::Slices(std::vector<double> sizes)
    : thicknesses(std::move(sizes)),
      starts(thicknesses.size()),
      thinnest(std::ranges::min(thicknesses)),
      thickest(std::ranges::max(thicknesses)) {
    std::exclusive_scan(thicknesses.begin(), thicknesses.end(), starts.begin(), 0.0);
}

bool Grid::is_graded() const {
    return slices &&
           std::ranges::any_of(*slices, [](const Slices& along) { return along.starts.size() > 1; });
}

double Grid::thickness(int axis, std::int64_t slice) const {
    return slices ? (*slices)[axis].thicknesses[nearest_slice((*slices)[axis], static_cast<double>(slice))]
                  : 1;
}

Vec3 Grid::voxel_size(const std::array<std::int64_t, 3>& voxel) const {
    return {thickness(0, voxel[0]), thickness(1, voxel[1]), thickness(2, voxel[2])};
}

double Grid::least_edge() const {
    return slices ? std::ranges::min_element(*slices, {}, &Slices::thinnest)->thinnest : 1;
}

double Grid::longest_edge() const {
    return slices ? std::ranges::max_element(*slices, {}, &Slices::thickest)->thickest : 1;
}

double Grid::position(int axis, double place) const {
    if (!slices) {
        return place;
    }
    const Slices& along = (*slices)[axis];
    const std::size_t slice = nearest_slice(along, place);
    return along.starts[slice] + (place - static_cast<double>(slice)) * along.thicknesses[slice];
}

double Grid::index(int axis, double coordinate) const {
    if (!slices) {
        return coordinate;
    }
    const Slices& along = (*slices)[axis];
    const auto slice =
        std::upper_bound(along.starts.begin() + 1, along.starts.end(), coordinate) - along.starts.begin() - 1;
    return static_cast<double>(slice) + (coordinate - along.starts[slice]) / along.thicknesses[slice];
}

Vec3 Grid::position(const Vec3& places) const {
    return {position(0, places[0]), position(1, places[1]), position(2, places[2])};
}

Vec3 Grid::indices(const Vec3& point) const {
    return {index(0, point[0]), index(1, point[1]), index(2, point[2])};
}

}  // namespace mcsim

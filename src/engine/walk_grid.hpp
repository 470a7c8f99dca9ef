#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <variant>
#include <vector>

#include "kernel/types.hpp"
#include "scene/scene.hpp"

namespace mcsim {

/// The volume as the kernel reads it (World in cl/geometry/world.cl).
class WalkGrid {
public:
    explicit WalkGrid(const Scene& scene);

    /// Whether this is what `scene` would give: the wavelengths of a sweep share one.
    bool serves(const Scene& scene) const;

    std::span<const std::byte> codes() const;
    std::uint32_t code_bytes() const;

    /// Empty, or in bricks the first `optics_per_voxel` numbers of each voxel's kernel::Optics: only two if
    /// all tissue has the g and n of `shared_optics`.
    std::vector<float> optics;
    std::uint32_t optics_per_voxel = 0;
    VoxelOptics shared_optics;
    float shortest_free_path = 0;  ///< in `optics`
    std::vector<std::uint32_t> mix;
    std::vector<std::uint32_t> bin_cells;      ///< by the cells of a sheet without bins
    std::vector<std::uint32_t> column_labels;  ///< the scene's recorded_labels

private:
    void pack_optics();
    std::shared_ptr<const Volume> volume_;
    std::shared_ptr<const Bins> bins_;
    std::size_t labels_;
    Grid grid_;
    std::variant<std::vector<std::uint8_t>, std::vector<std::uint16_t>, std::vector<std::uint32_t>> codes_;
};

/// Coefficients in 1/mm, scaled to the voxel.
kernel::Optics kernel_optics(double mua, double mus, double g, double n, const Grid& grid);

}  // namespace mcsim

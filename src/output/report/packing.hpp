#pragma once
// Fits volumes into a page: compressed, and in blocks if they would be too large.

#include <algorithm>
#include <array>
#include <functional>
#include <string>

#include "analysis/result.hpp"
#include "base/divide_up.hpp"

namespace mcsim {

/// The voxels or bins of a volume, in blocks of `step` a side.
struct Blocks {
    std::array<std::uint32_t, 3> size{};
    std::size_t step = 1;

    std::size_t along(int axis) const { return divide_up(size[axis], step); }
    std::size_t count() const { return along(0) * along(1) * along(2); }

    /// Calls `visit(index)` for each voxel or bin of a block.
    template <class Visit>
    void for_members(std::size_t block, const Visit& visit) const {
        const std::array first{block % along(0) * step, block / along(0) % along(1) * step,
                               block / along(0) / along(1) * step};
        const auto end = [&](int axis) { return std::min<std::size_t>(first[axis] + step, size[axis]); };
        for (std::size_t z = first[2]; z < end(2); ++z) {
            for (std::size_t y = first[1]; y < end(1); ++y) {
                for (std::size_t x = first[0]; x < end(0); ++x) {
                    visit(x + size[0] * (y + size[1] * z));
                }
            }
        }
    }
};

/// Compressed, and in base64.
std::string pack_bytes(const std::string& bytes);

/// Packs `frames` volumes in the smallest blocks with which they fit in `budget` characters.
Json pack_to_fit(const std::array<std::uint32_t, 3>& size, std::size_t frames, double budget,
                 const std::function<std::string(std::size_t frame, const Blocks&)>& pack_one);

}  // namespace mcsim

#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "scene/cuts.hpp"

namespace mcsim {

/// The optical properties of one voxel: mua and mus in 1/mm, anisotropy, refractive index.
struct VoxelOptics {
    float mua = 0, mus = 0, g = 0, n = 1;
};

/// A voxel that acts as label `other` with probability `share` / 32767, drawn anew at each entry.
struct LabelMix {
    std::uint16_t other = 0;
    std::uint16_t share = 0;
};

/// What a volume with true surfaces was made from. A dump holds this in its place.
struct Recipe {
    std::vector<std::uint32_t> labels;        ///< before smoothing; empty if the shapes make the grid too
    std::string shapes;                       ///< a list, as JSON
    std::vector<std::uint64_t> split_voxels;  ///< in place of both, the bytes of MCX's svmc format
};

/// Null, or a number for each voxel.
using VoxelValues = std::shared_ptr<const std::vector<float>>;

/// The voxel grid. Voxel (i, j, k) fills [i, i+1) x [j, j+1) x [k, k+1); arrays run x-fastest.
struct Volume {
    std::array<std::uint32_t, 3> size{};
    /// A row of Scene::media for each voxel; 0 is outside. Formats without labels have 1 everywhere inside. A
    /// cut voxel has the label of its centre.
    std::vector<std::uint32_t> labels;
    /// Empty, or each voxel's properties, which then replace those of its label.
    std::vector<VoxelOptics> optics;
    /// Empty, or a second label for each voxel.
    std::vector<LabelMix> mix;
    /// False for the formats without labels: detected photons then have no columns by medium.
    bool labelled = true;
    std::shared_ptr<const Cuts> cuts;  ///< null if no true surface passes through a voxel
    std::shared_ptr<const Recipe> recipe;

    bool is_split() const { return recipe && !recipe->split_voxels.empty(); }

    /// Of a cut voxel, but for that of its centre's label.
    std::span<const Part> parts_of(std::size_t voxel) const {
        return cuts ? cuts->parts_of(voxel, voxel / size[0]) : std::span<const Part>();
    }

    bool has_label(std::uint32_t label) const;
    /// Calls `visit(label, share)` for what a voxel has of each label, 0 included.
    template <class Visit>
    void for_labels_in(std::size_t voxel, const Visit& visit) const {
        double rest = 1;
        for (const Part& part : parts_of(voxel)) {
            visit(part.label, double{part.share});
            rest -= part.share;
        }
        if (!mix.empty() && labels[voxel] != 0) {
            visit(std::uint32_t{mix[voxel].other}, mix[voxel].share / 32767.0);
            rest -= mix[voxel].share / 32767.0;
        }
        visit(labels[voxel], rest > 0 ? rest : 0);
    }
    /// Whether any voxel has each label, wholly or in part. Labels from `rows` up count as 0.
    std::vector<char> labels_in_use(std::size_t rows) const;

    /// The label at fractional indices, by the true surfaces; 0 beyond the grid.
    std::uint32_t label_at_point(const Vec3& indices) const;

    std::size_t voxels() const { return std::size_t{size[0]} * size[1] * size[2]; }
    std::size_t index(std::size_t x, std::size_t y, std::size_t z) const {
        return x + size[0] * (y + size[1] * z);
    }

    /// The inverse of `index`.
    std::array<std::int64_t, 3> coordinates(std::size_t voxel) const {
        const auto at = static_cast<std::int64_t>(voxel);
        return {at % size[0], at / size[0] % size[1], at / size[0] / size[1]};
    }

    /// The label at any whole coordinates; 0 beyond the grid.
    std::uint32_t label_at(std::int64_t x, std::int64_t y, std::int64_t z) const {
        const bool inside = x >= 0 && y >= 0 && z >= 0 && x < size[0] && y < size[1] && z < size[2];
        return inside ? labels[index(x, y, z)] : 0;
    }

    /// The axis that is one voxel thick if exactly one is, which makes the run two-dimensional; else -1.
    int flat_axis() const {
        if ((size[0] == 1) + (size[1] == 1) + (size[2] == 1) != 1) {
            return -1;
        }
        return size[0] == 1 ? 0 : size[1] == 1 ? 1 : 2;
    }
};

}  // namespace mcsim

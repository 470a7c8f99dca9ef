#pragma once
// The sensitivity matrix of a scene's channels (docs/instruments.md).
//
// Model: a row is the mean path of its channel's light in each voxel. The exact method has that from the
// detected photons themselves. The other takes the product of the source's fluence and the fluence that the
// detector would send back, which is exact where both are isotropic. That is scaled, medium by medium, to
// the partial paths of the detected photons. Reference: S. R. Arridge, Appl. Opt. 34, 7395 (1995).

#include <functional>
#include <map>
#include <memory>
#include <optional>

#include "analysis/array_builder.hpp"
#include "analysis/matrix_row.hpp"
#include "analysis/summary.hpp"
#include "scene/point_tree.hpp"

namespace mcsim {

using StageReader = std::function<std::shared_ptr<const Tallies>(std::size_t)>;

/// Writes each row as soon as those before it are there. The scene must outlive it.
class SensitivityMatrix {
public:
    SensitivityMatrix(const Scene& scene, StageReader read);

    /// `signals` are by the stage's receivers.
    void add_source(const TallyView& view, const Stage& stage, const std::vector<Signal>& signals,
                    ArrayBuilder& arrays);
    void finish(ArrayBuilder& arrays, Summary& summary);

private:
    std::vector<MatrixRow> product_rows(const TallyView& view, const Stage& stage,
                                        const std::vector<Signal>& signals);
    std::vector<MatrixRow> exact_rows(const TallyView& view, const std::vector<Signal>& signals) const;
    Zeroed<float> returning_light(const Stage& reversed);
    /// Makes its bins columns, rising and each once.
    void gather_columns(MatrixRow& row);
    void write_ready_rows(ArrayBuilder& arrays);

    const Scene& scene_;
    const Channels& channels_;
    StageReader read_;
    /// The fluence of each detector, up to a factor, while a later source of this wavelength needs it.
    std::map<std::size_t, Zeroed<float>> returning_;
    std::optional<PointTree> tree_;
    Zeroed<std::uint32_t> nearest_vertices_;  ///< of each voxel, from 1; 0 until it is needed
    std::map<std::size_t, MatrixRow> waiting_;
    std::vector<std::int64_t> row_starts_{0};
    double largest_cut_ = 0;
    bool lacks_returning_light_ = false;
};

}  // namespace mcsim

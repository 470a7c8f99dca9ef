#pragma once
// The sensitivity matrix of a scene's channels (docs/instruments.md).
//
// Model: a row is the mean path of its channel's light in each voxel. The exact method has that from the
// detected photons themselves. The other takes the product of the source's fluence and the fluence that the
// detector would send back, which is exact where both are isotropic. That is scaled to the mean path and
// the partial paths of the detected photons. Reference: S. R. Arridge, Appl. Opt. 34, 7395 (1995).

#include <atomic>
#include <deque>
#include <functional>
#include <future>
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

    /// For each stage that is not reversed, in order.
    void add_source(std::size_t index, ArrayBuilder& arrays);
    void finish(ArrayBuilder& arrays, Summary& summary);

private:
    /// A detector's fluence, up to a factor.
    using ReturningLight = std::shared_future<Zeroed<float>>;

    /// Sets other threads to make a source's rows.
    void start(std::size_t index);
    Zeroed<float> returning_light(std::size_t index);
    /// Makes its bins columns, rising and each once.
    void gather_columns(MatrixRow& row);
    void write_ready_rows(ArrayBuilder& arrays);

    const Scene& scene_;
    const Channels& channels_;
    StageReader read_;
    std::optional<PointTree> tree_;
    Zeroed<std::uint32_t> nearest_vertices_;  ///< of each voxel, from 1; 0 until it is needed
    std::map<std::size_t, MatrixRow> waiting_;
    std::vector<std::int64_t> row_starts_{0};
    double largest_cut_ = 0;
    std::atomic<bool> lacks_returning_light_ = false;
    std::size_t next_to_start_ = 0;
    std::map<std::size_t, ReturningLight> returning_;  ///< by stage, until its last source has started
    std::deque<std::future<std::vector<MatrixRow>>> started_;
};

}  // namespace mcsim

#pragma once
// From tallies to the arrays and the summary of a result.

#include <optional>
#include <span>

#include "analysis/matrix.hpp"
#include "analysis/photon_tables.hpp"
#include "analysis/summary.hpp"
#include "base/array_sink.hpp"

namespace mcsim {

enum class Detail {
    summary,   ///< no large arrays
    arrays,    ///< all of the HDF5 file's
    quantity,  ///< and the volume of the scene's output type
};

/// Takes the tallies of one stage after another. Each one's arrays go straight to the sink, so only its
/// part of the summary stays in memory. The scene and the sink must outlive it.
class Analysis {
public:
    /// `records` counts the detected photons that all stages have kept. Products need `read`.
    Analysis(const Scene& scene, std::size_t records, Detail detail, ArraySink& sink, StageReader read = {});

    /// For each stage that is not reversed, in order. Throws RunError if the result cannot be right.
    void add_stage(const Tallies& tallies, std::size_t index = 0);

    Summary finish(std::span<const TrajectoryPoint> trajectories);

private:
    void add_summary(const Stage& stage, WavelengthSummary summary);

    const Scene& scene_;
    Detail detail_;
    ArraySink& sink_;
    ArrayBuilder arrays_;
    std::optional<DetectedTable> detected_;
    std::optional<SensitivityMatrix> matrix_;
    std::vector<WavelengthSummary> of_sources_;  ///< of the present wavelength
    std::shared_ptr<std::vector<double>> drawn_shares_ = std::make_shared<std::vector<double>>();
    Summary summary_;
    std::set<std::string> faint_shares_;
    std::vector<std::size_t> idle_wavelengths_;
};

}  // namespace mcsim

#pragma once
// One simulation as a calling program drives it. Nothing here knows of Python.

#include <optional>

#include "engine/engine.hpp"
#include "input/load.hpp"
#include "jobs/run_saver.hpp"

namespace mcsim::python {

/// A Result whose /input is written out only when it is asked for, since that packs the whole volume.
struct HeldResult {
    static HeldResult read(const std::string& file);

    std::string input() const;
    /// A file that holds this same run keeps its state. Throws InputError rather than lose better work.
    void save(const std::string& file);

    Result result;
    std::optional<Scene> scene;  ///< none for a result that was read
};

/// A run in MCX's quantities and order.
struct McxOutput {
    /// Those that the scene asks for of "flux" and "dref" [part, source, detector, gate, z, y, x, pattern],
    /// "detp" [record, column], "seeds" [record, 16] and "traj" [point, 6], and "jmua" and its kin [part,
    /// pair, z, y, x].
    Arrays arrays;
    double normalizer = 1;
    double voxel_mm = 1;
    bool is_complex = false;    ///< the two parts are a real and an imaginary one
    std::uint32_t columns = 0;  ///< bits of Column
    std::size_t media = 0;      ///< the width of each field that has a column for each medium
};

class Job {
public:
    /// With a `file`, the run has checkpoints there, and `save` writes it. Throws InputError.
    Job(const InputRequest& request, const Plan& plan, const std::string& file);

    const std::vector<std::string>& warnings() const { return run_.warnings; }
    void advance(const Devices& devices, const std::vector<double>& shares, Control control);
    /// Gives warnings of what became of an earlier file.
    std::vector<std::string> save();

    HeldResult result(bool with_arrays) const;
    McxOutput mcx_output() const;
    Array mask() const;

private:
    Job(const InputRequest& request, const LoadedScene& loaded, const Plan& plan, const std::string& file);

    Run run_;
    RunSaver saver_;
};

}  // namespace mcsim::python

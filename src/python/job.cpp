#include "python/job.hpp"

#include <bit>

#include "analysis/mcx_view.hpp"
#include "input/dump.hpp"
#include "jobs/results.hpp"
#include "output/files.hpp"
#include "output/hdf5_file.hpp"
#include "output/mcx_files.hpp"

namespace mcsim::python {
namespace {

/// Moves the escaping light, which MCX keeps as negative values in zero voxels, into a volume of its own.
Zeroed<float> take_reflectance(const Volume& volume, McxResult& view) {
    Zeroed<float> reflectance(view.volume.size());
    for (std::size_t i = 0; i < reflectance.size(); ++i) {
        if (view.volume[i] != 0 && volume.labels[i / view.patterns % volume.voxels()] == 0) {
            reflectance[i] = -std::exchange(view.volume[i], 0.0F);
        }
    }
    return reflectance;
}

/// As in pmcx, a photon's number counts from 1 and is stored as the bits of a uint32.
Array trajectory_table(const std::vector<TrajectoryPoint>& points) {
    constexpr std::size_t columns = 6;
    Zeroed<float> table;
    table.reserve(points.size() * columns);
    for (const auto& [photon, position, weight, source] : points) {
        table.insert(table.end(), {std::bit_cast<float>(photon + 1), position[0], position[1], position[2],
                                   weight, static_cast<float>(source)});
    }
    return {std::move(table), {points.size(), columns}};
}

}  // namespace

HeldResult HeldResult::read(const std::string& file) {
    return {read_hdf5(file, [](const std::string& path) { return !path.starts_with("state/"); })};
}

std::string HeldResult::input() const {
    return scene ? scene_to_json(*scene) : result.input;
}

void HeldResult::save(const std::string& file) {
    require_writable(file);
    result.input = input();
    write_hdf5(file, result);
}

Job::Job(const InputRequest& request, const Plan& plan, std::string file)
    : Job(load_scene(request), plan, std::move(file)) {}

Job::Job(const LoadedScene& loaded, const Plan& plan, std::string file)
    : run_(loaded, plan), file_(std::move(file)) {
    run_.command_line = "python";
    run_.scene.output.format = Format::h5;
    if (!file_.empty()) {
        require_apart({file_}, loaded.files);
        require_writable(file_);
    }
}

void Job::advance(const Devices& devices, const std::vector<double>& shares, Control control) {
    if (!file_.empty()) {
        control.checkpoint = [this](const Run& /*so_far*/) { save(); };
    }
    Engine engine(devices, {shares, run_.plan.portable});
    mcsim::advance(run_, engine, control);
}

void Job::save() const {
    save_run(run_, {.hdf5_file = file_, .in_place = true});
}

HeldResult Job::result(bool with_arrays) const {
    const Detail full = run_.plan.with_quantity ? Detail::quantity : Detail::arrays;
    return {result_of(run_, with_arrays ? full : Detail::summary), run_.scene};
}

McxOutput Job::mcx_output() const {
    const Scene& scene = run_.scene;
    McxResult view = mcx_view(scene, run_.tallies[0], {});
    McxOutput output{.normalizer = view.normalizer,
                     .voxel_mm = scene.voxel_mm,
                     .columns = scene.output.columns,
                     .media = scene.volume->labelled ? scene.media.size() - 1 : 0};
    if (!view.volume.empty()) {
        const auto [nx, ny, nz] = scene.volume->size;
        const std::vector<std::size_t> shape{view.parts, view.sources, view.detectors, scene.time.gates, nz,
                                             ny,         nx,           view.patterns};
        if (scene.output.reflectance) {
            output.arrays["dref"] = {take_reflectance(*scene.volume, view), shape};
        }
        output.arrays["flux"] = {std::move(view.volume), shape};
    }
    if (!view.records.photons.empty()) {
        output.arrays["detp"] = detected_table(scene, view.records);
        if (scene.output.seeds) {
            output.arrays["seeds"] = seed_table(scene, view.records);
        }
    }
    if (scene.recording.trajectories) {
        output.arrays["traj"] = trajectory_table(run_.trajectories);
    }
    return output;
}

Array Job::mask() const {
    return mask_volume(run_.scene);
}

}  // namespace mcsim::python

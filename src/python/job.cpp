#include "python/job.hpp"

#include <bit>

#include "analysis/mcx_view.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"
#include "input/dump.hpp"
#include "jobs/results.hpp"
#include "output/files.hpp"
#include "output/hdf5/file.hpp"
#include "output/mcx/files.hpp"
#include "tally/seed_table.hpp"

namespace mcsim::python {
namespace {

/// Moves the escaping light, which MCX keeps as negative values in zero voxels, into a volume of its own.
Zeroed<float> take_reflectance(const Volume& volume, McxResult& view) {
    Zeroed<float> reflectance(view.volume.size());
    for (std::size_t i = 0; i < reflectance.size(); ++i) {
        const std::size_t voxel = i / view.patterns % volume.voxels();
        if (view.volume[i] != 0 && volume.labels[voxel] == 0 &&
            !std::ranges::any_of(volume.parts_of(voxel), &Part::label)) {
            reflectance[i] = -std::exchange(view.volume[i], 0.0F);
        }
    }
    return reflectance;
}

/// As in pmcx, a photon's number counts from 1 and is stored as the bits of a uint32.
Array trajectory_table(const Scene& scene, const std::vector<TrajectoryPoint>& points) {
    const Grid& grid = scene.grid;
    const std::size_t columns = scene.traces_stokes() ? 10 : 6;
    Zeroed<float> table;
    table.reserve(points.size() * columns);
    for (const auto& [photon, position, weight, source, stokes] : points) {
        const auto index = [&, at = position](int axis) {
            return static_cast<float>(grid.index(axis, at[axis]));
        };
        table.insert(table.end(), {std::bit_cast<float>(photon + 1), index(0), index(1), index(2), weight,
                                   static_cast<float>(source)});
        if (scene.traces_stokes()) {
            std::ranges::copy(iquv(stokes), std::back_inserter(table));
        }
    }
    return {std::move(table), {points.size(), columns}};
}

bool is_state(const std::string& path) {
    return path.starts_with("state/");
}

/// The state that a file must keep when `result`, which has none, is saved over it.
Arrays state_to_keep(const std::string& file, const Result& result) {
    Result earlier;
    bool has_state = false;
    try {
        if (!std::filesystem::is_regular_file(file)) {
            return {};
        }
        earlier = read_hdf5(file, [&](const std::string& path) {
            has_state = has_state || is_state(path);
            return false;
        });
    } catch (const InputError&) {
        return {};  // It is no result, or one that `resume` could not read either.
    }
    const auto agree = [&](const char* key) {
        return earlier.summary.value(key, Json()) == result.summary.value(key, Json());
    };
    if (earlier.input == result.input && agree("tally_hash") && agree("photons")) {
        return read_hdf5(file, is_state).arrays;
    }
    const auto is_partial = [](const Result& one) { return one.summary.value("partial", Json()) == true; };
    if (is_partial(result) && (has_state || !is_partial(earlier))) {
        throw InputError(concat(file,
                                " holds a run that is finished or can be resumed, and this partial result "
                                "would replace it; save it under another name"));
    }
    return {};
}

}  // namespace

HeldResult HeldResult::read(const std::string& file) {
    return {read_hdf5(file, [](const std::string& path) { return !is_state(path); })};
}

std::string HeldResult::input() const {
    return scene ? scene_to_json(*scene) : result.input;
}

void HeldResult::save(const std::string& file) {
    require_writable(file, Content::result);
    result.input = input();
    // Python has views of the arrays, so the state joins a copy of them.
    if (Arrays state = state_to_keep(file, result); !state.empty()) {
        Result whole = result;
        whole.arrays.merge(state);
        write_hdf5(file, whole);
    } else {
        write_hdf5(file, result);
    }
}

Job::Job(const InputRequest& request, const Plan& plan, const std::string& file)
    : Job(request, load_scene(request), plan, file) {}

Job::Job(const InputRequest& request, const LoadedScene& loaded, const Plan& plan, const std::string& file)
    : run_(loaded, plan), saver_({.hdf5_file = file, .in_place = true}) {
    require_room_for_arrays(run_.scene);
    run_.command_line = "python";
    run_.scene.output.format = Format::h5;
    if (!file.empty()) {
        saver_.prepare(run_, InputFiles(files_read(request, loaded)));
    }
}

void Job::advance(const Devices& devices, const std::vector<double>& shares, Control control) {
    if (!saver_.hdf5_file().empty()) {
        control.checkpoint = [this](const Run& /*so_far*/) { save(); };
    }
    Engine engine(devices, {shares, run_.plan.portable});
    mcsim::advance(run_, engine, control);
}

std::vector<std::string> Job::save() {
    return saver_.save(run_).file_warnings;
}

HeldResult Job::result(bool with_arrays) const {
    const Detail full = run_.plan.with_quantity ? Detail::quantity : Detail::arrays;
    return {result_of(run_, with_arrays ? full : Detail::summary), run_.scene};
}

McxOutput Job::mcx_output() const {
    const Scene& scene = run_.scene;
    McxResult view =
        scene.channels || scene.wavelengths() > 1 ? McxResult() : mcx_view(scene, *run_.tallies.read(0), {});
    McxOutput output{.normalizer = view.normalizer,
                     .voxel_mm = scene.grid.spacing_mm,
                     .is_complex = scene.has_complex_volume(),
                     .columns = scene.output.columns,
                     .media = scene.volume->labelled ? scene.media.size() - 1 : 0};
    if (!view.volume.empty()) {
        const auto [nx, ny, nz] = scene.tally_size();
        const std::vector<std::size_t> shape{view.parts, view.sources, view.detectors, scene.time.gates, nz,
                                             ny,         nx,           view.patterns};
        if (scene.output.reflectance) {
            output.arrays["dref"] = {take_reflectance(*scene.volume, view), shape};
        }
        output.arrays["flux"] = {std::move(view.volume), shape};
        for (std::size_t i = 0; const std::string& name : adjoint_properties(scene.recording.adjoint)) {
            output.arrays[name == "dcoeff" ? "jd" : "j" + name] = {
                std::move(view.adjoint[i++]),
                {view.parts, scene.light.sources.size() * scene.detectors.size(), nz, ny, nx}};
        }
    }
    if (!view.records.photons.empty()) {
        output.arrays["detp"] = detected_table(scene, view.records);
        if (scene.output.seeds) {
            output.arrays["seeds"] = seed_table(scene, view.records);
        }
    }
    if (scene.recording.trajectories) {
        output.arrays["traj"] = trajectory_table(scene, run_.trajectories);
    }
    return output;
}

Array Job::mask() const {
    return mask_volume(run_.scene);
}

}  // namespace mcsim::python

#include "tally/memory_needs.hpp"

#include <algorithm>

#include "base/platform/system.hpp"
#include "base/text.hpp"
#include "tally/records.hpp"
#include "tally/tile_sums.hpp"

namespace mcsim {
namespace {

struct Factor {
    std::size_t count;
    const char* noun;  ///< in the plural
};

/// The product of the factors, in items of `item_bytes`. Factors of 1 go unmentioned.
Need product(const char* what, std::size_t item_bytes, std::initializer_list<Factor> factors) {
    Need need{"", static_cast<double>(item_bytes)};
    for (const auto& [count, noun] : factors) {
        need.bytes *= static_cast<double>(count);
        need.what += count > 1 ? concat(need.what.empty() ? "" : " x ", count, " ", noun) : "";
    }
    need.what = concat(what, " (", need.what, ")");
    return need;
}

Factor emitters_of(const Scene& scene) {
    return {scene.emitters(), scene.light.pattern_count > 1 ? "patterns" : "sources"};
}

Need detector_sums(const Scene& scene, const TallyLayout& layout) {
    return product("the detectors' sums", sizeof(Sum) * counter_batches,
                   {emitters_of(scene),
                    {layout.receivers, "detectors"},
                    {layout.receiver_stride(), "time bins and other sums"}});
}

Need ring_sums(const Scene& scene, const TallyLayout& layout) {
    return product("the rings' sums", sizeof(Sum) * counter_batches,
                   {emitters_of(scene), {layout.rings, "rings"}});
}

Need image_sums(const Scene& scene, const TallyLayout& layout) {
    return product("the camera's sums", sizeof(Sum) * counter_batches * layout.images,
                   {emitters_of(scene), {layout.gates, "gates"}, {layout.pixels, "pixels"}});
}

struct Remedy {
    const char* advice;
    void (*apply)(Scene&);
};

/// Those that give up least come first.
constexpr Remedy remedies[]{
    {"leave out the volume's errors with --no-errors", [](Scene& s) { s.recording.errors = false; }},
    {"keep fewer records, as with -H 1000",
     [](Scene& s) { s.recording.max_records = std::min<std::uint64_t>(s.recording.max_records, 1000); }},
    {"run one source at a time, with Optode.Channels or with Optode.Source.ID 1, 2 and so on",
     [](Scene& s) { s.light.selection = s.light.selection < 0 ? 1 : s.light.selection; }},
    {"run one wavelength at a time", [](Scene& s) { s.spectrum = {}; }},
    {"run one pattern at a time", [](Scene& s) { s.light.pattern_count = 1; }},
    {"leave out the complex fluence with Session.DoSaveComplex 0",
     [](Scene& s) { s.recording.complex = false; }},
    {"set Session.CurveBins to 1", [](Scene& s) { s.recording.curve_bins = 1; }},
    {"give the camera at most 64 x 64 pixels",
     [](Scene& s) {
         s.camera.columns = std::min(s.camera.columns, 64U);
         s.camera.rows = std::min(s.camera.rows, 64U);
     }},
    {"use one time gate", [](Scene& s) { s.time.gates = 1; }},
    {"list one detector at a time",
     [](Scene& s) { s.detectors.resize(std::min(s.detectors.size(), s.channels ? SIZE_MAX : 1)); }},
    {"leave out the volume with -S 0",
     [](Scene& s) { s.recording.volume = s.recording.volume && is_sensitivity(s.recording.quantity); }},
};

std::string advise(const Scene& scene, const std::function<double(const Scene&)>& overfill) {
    std::string alone;
    std::string together;
    Scene lighter = scene;
    for (const auto& [advice, apply] : remedies) {
        Scene changed = scene;
        apply(changed);
        alone += overfill(changed) <= 1 ? concat(alone.empty() ? "" : ", or ", advice) : "";
        apply(changed = lighter);
        if (overfill(lighter) > 1 && overfill(changed) < 0.95 * overfill(lighter)) {
            together += concat(together.empty() ? "" : ", and ", advice);
            lighter = changed;
        }
    }
    return !alone.empty()           ? "It fits if you " + alone
           : overfill(lighter) <= 1 ? "It fits if you " + together
                                    : "It needs more memory, or a smaller volume";
}

}  // namespace

double total_bytes(const Needs& needs) {
    double bytes = 0;
    for (const Need& need : needs) {
        bytes += need.bytes;
    }
    return bytes;
}

Needs tally_needs(const Scene& whole) {
    const Scene scene = whole.largest_stage();
    const TallyLayout layout(scene);
    const Factor voxels{layout.sheet_cells, scene.bins ? "cells of bins" : "voxels with their border"};
    return {product("the volume's sums", sizeof(Sum) * layout.quantities,
                    {emitters_of(scene), {layout.gates, "gates"}, voxels, {layout.batches, "error batches"}}),
            product("the sums of the detectors' maps", sizeof(Sum) * layout.moment_count,
                    {emitters_of(scene), {layout.receivers, "detectors"}, {layout.gates, "gates"}, voxels}),
            detector_sums(scene, layout), ring_sums(scene, layout), image_sums(scene, layout)};
}

Needs least_device_needs(const Scene& whole) {
    const Scene scene = whole.largest_stage();
    const TallyLayout layout(scene);
    const Factor voxels{layout.sheet_cells, scene.bins ? "cells of bins" : "voxels with their border"};
    return {product("one gate of the volume", layout.quantities > 0 ? sizeof(Sum) : 0,
                    {voxels, {layout.batches, "error batches"}}),
            product("one detector's map", layout.moment_count > 0 ? sizeof(Sum) : 0, {voxels}),
            product("the voxels' properties",
                    (scene.volume->optics.empty() ? scene.volume->cuts ? 8 : 2 : sizeof(VoxelOptics)) +
                        (scene.bins ? 4 : 0),
                    {{layout.grid.cells, "voxels with their border"}}),
            detector_sums(scene, layout),
            ring_sums(scene, layout),
            image_sums(scene, layout)};
}

Needs array_needs(const Scene& scene) {
    const TallyLayout layout(scene.largest_stage());
    const Factor wavelengths{scene.wavelengths(), "wavelengths"};
    const Factor emitters =
        scene.channels ? Factor{scene.channels->sources.size(), "sources"} : emitters_of(scene);
    const Factor detectors{layout.receivers, "detectors"};
    const Factor gates{layout.gates, "gates"};
    const Factor voxels{scene.tally_bins(), scene.bins ? "bins" : "voxels"};
    const std::size_t volumes =
        !scene.saves_volumes() ? 0 : (layout.batches > 1 ? 2 : 1) * (layout.has_complex ? 3 : 1);
    const std::size_t adjoint =
        adjoint_properties(scene.recording.adjoint).size() * (layout.has_complex ? 2 : 1);
    return {product("the fluence", sizeof(float) * volumes, {wavelengths, emitters, gates, voxels}),
            product("the detectors' maps", scene.channels ? 0 : sizeof(float) * layout.moment_count,
                    {wavelengths, emitters, detectors, gates, voxels}),
            product("the adjoint maps", 2 * sizeof(float) * adjoint,
                    {wavelengths,
                     {scene.light.sources.size(), "sources"},
                     {scene.detectors.size(), "detectors"},
                     voxels}),
            product("the camera's images", 2 * sizeof(float) * layout.images,
                    {wavelengths, emitters, gates, {layout.pixels, "pixels"}}),
            product("the detectors' curves", 2 * sizeof(double),
                    {wavelengths, emitters, detectors, {layout.curve_bins, "time bins"}})};
}

Need record_need(const Scene& scene) {
    const std::size_t records = scene.detects() ? std::min(scene.recording.max_records, scene.photons) : 0;
    const std::size_t labels = records > 0 ? recorded_labels(scene).size() : 0;
    // MCX's formats have a column for every medium. An array takes no more than the records that fill it.
    const std::size_t columns = scene.output.format == Format::h5 ? labels : scene.media.size() - 1;
    return product("the records of detected photons",
                   2 * (sizeof(DetectedPhoton) + (scene.polarised ? sizeof(StokesNumbers) : 0)) +
                       (labels + columns) * sizeof(MediumVisit),
                   {{records, "records"}});
}

Needs process_needs(const Scene& scene) {
    // Measured with PoCL: its compiler and what a run holds in passing, then a stack and a heap for each
    // thread.
    const double driver = 1050e6 + 72e6 * static_cast<double>(std::min<std::size_t>(usable_cores(), 16));
    const Scene one = scene.largest_stage();
    Needs needs = tally_needs(one);
    needs.push_back(record_need(one));
    for (Need& need : needs) {
        need.bytes *= tallies_in_memory(scene);
    }
    std::ranges::move(array_needs(one), std::back_inserter(needs));
    needs.push_back({"the OpenCL driver", driver});
    return needs;
}

std::string explain_shortage(const Scene& scene, const std::function<Needs(const Scene&)>& needs_of,
                             Room room) {
    const auto overfill = [&](const Scene& changed) {
        const Needs needs = needs_of(changed);
        return std::max(total_bytes(needs) / room.total,
                        std::ranges::max(needs, {}, &Need::bytes).bytes / room.largest);
    };
    const Need largest = std::ranges::max(needs_of(scene), {}, &Need::bytes);
    return concat("The largest part, ", byte_size(largest.bytes), ", is for ", largest.what, ". ",
                  advise(scene, overfill));
}

}  // namespace mcsim

#include "input/dump.hpp"

#include <algorithm>

#include "base/jdata_array.hpp"
#include "base/parallel.hpp"
#include "input/instrument.hpp"
#include "input/media.hpp"
#include "input/options/plain.hpp"
#include "input/optode_units.hpp"
#include "input/readings.hpp"
#include "input/tally_region.hpp"
#include "input/volume/dump.hpp"
#include "input/volume/voxel_values.hpp"
#include "tally/seed_table.hpp"

namespace mcsim {
namespace {

/// Extension keys are written only where they say something, so that MCX can run a plain scene's dump.
template <class Value>
void put_unless(Json& object, const char* key, const Value& value, const Value& usual = {}) {
    if (value != usual) {
        object[key] = value;
    }
}

Json special_number(double value) {
    return std::isnan(value)   ? Json("_NaN_")
           : std::isinf(value) ? Json(value < 0 ? "-_Inf_" : "_Inf_")
                               : Json(value);
}

std::string face_letters(const Boundaries& boundaries) {
    std::string letters;
    for (const Face face : boundaries.faces) {
        letters += static_cast<char>(face);
    }
    for (const bool detecting : boundaries.detecting) {
        letters += detecting ? '1' : '0';
    }
    return letters.ends_with("000000") ? letters.substr(0, 6) : letters;
}

Json session_json(const Scene& scene, int debug_flags) {
    const Recording& recording = scene.recording;
    const Output& output = scene.output;
    Json session;
    session["ID"] = output.name;
    session["Photons"] = scene.photons;
    session["RNGSeed"] = scene.seed;
    session["DoPartialPath"] =
        recording.detect && recording.stop_when_full ? Json(3) : Json(recording.detect);
    // SaveDataMask has the columns that these two add.
    session["DoSaveExit"] = false;
    session["DoDCS"] = false;
    session["SaveDataMask"] = output.columns;
    session["DoAutoThread"] = true;
    session["DebugFlag"] = (debug_flags & debug_progress) | (recording.trajectories ? debug_trajectories : 0);
    session["OutputType"] =
        std::string(1, recording.adjoint != 0 ? recording.adjoint : static_cast<char>(recording.quantity));
    put_unless(session, "BCFlags", face_letters(scene.boundaries), std::string("______"));
    put_unless(session, "ZipType", codec_names[static_cast<int>(output.codec)], codec_names[0]);
    put_unless(session, "Guide", scene.guide, std::string());
    if (scene.bins) {
        session["Tally"] = tally_region_json(scene.bins->binning);
    }
    if (scene.replay) {
        const Array seeds = seed_table(scene, *scene.replay);
        session["Replay"] =
            packed_array(bytes_of(seeds.as<std::uint8_t>()), "uint8", seeds.shape, output.codec);
    }
    return session;
}

Json domain_json(const Scene& scene) {
    Json domain = {{"MediaFormat", layout_of(dump_format(scene)).name},
                   {"LengthUnit", scene.grid.spacing_mm},

                   {"Dim", scene.volume->size},
                   {"OriginType", 1}};
    dump_media(scene, domain);
    if (scene.concentration) {
        domain["Concentration"] = voxel_values_json(scene, *scene.concentration);
    }
    put_unless(domain, "InverseCDF", scene.phase_table);
    for (const Wavelength& wavelength : scene.spectrum) {
        domain["Wavelengths"].push_back(wavelength.nm);
    }
    if (scene.grid.frame) {
        domain["Frame"] = *scene.grid.frame;
    }
    for (int axis = 0; scene.grid.is_uneven() && axis < 3; ++axis) {
        const std::vector<double>& list = (*scene.grid.slices)[axis].thicknesses;
        domain["Step"].push_back(list.size() > 1 ? Json(list) : Json(list[0]));
    }
    if (const auto& recipe = scene.volume->recipe; recipe && !recipe->labels.empty()) {
        put_unless(domain, "Paint", Json::parse(recipe->shapes), Json::array());
    }
    return domain;
}

/// Flat for one source, and a row for each of several.
template <class Value>
Json for_each_source(const Light& light, const Value& value_of) {
    Json rows = Json::array();
    for (const Source& source : light.sources) {
        rows.push_back(value_of(source));
    }
    return rows.size() == 1 ? rows[0] : rows;
}

Json pattern_json(const Light& light, Codec codec) {
    constexpr std::size_t longest_list = 4096;
    const std::size_t count = light.pattern.size();
    if (count > longest_list) {
        return {{"Data", packed_array(bytes_of(light.pattern), "single", {count}, codec)}};
    }
    // MCX needs only the product of the three.
    const Vec4& first = light.leading_source().param1;
    const auto across = static_cast<std::size_t>(light.type == SourceType::pattern ? first[3] : first[0]);
    return {{"Nx", across},
            {"Ny", count / across / light.pattern_count},
            {"Nz", light.pattern_count},
            {"Data", light.pattern}};
}

void dump_doses(const Light& light, Json& json) {
    if (light.has_own_strengths()) {
        json[light.power_mw > 0 ? "Power" : "PulseEnergy"] =
            for_each_source(light, [](const Source& source) { return source.strength; });
    } else {
        put_unless(json, "Power", light.power_mw);
        put_unless(json, "PulseEnergy", light.pulse_energy_mj);
    }
    if (light.sources[0].exposure_s > 0) {
        json["Exposure"] = for_each_source(light, [](const Source& source) { return source.exposure_s; });
    }
}

Json source_json(const Light& light, Codec codec) {
    const auto position = [&](const Source& source) {
        Json numbers = source.position;
        if (source.weight != 1 || light.sources.size() > 1) {
            numbers.push_back(source.weight);
        }
        return numbers;
    };
    const auto direction = [](const Source& source) {
        return Json{source.direction[0], source.direction[1], source.direction[2],
                    special_number(source.focal_length)};
    };
    Json json = {{"Type", source_type_names[static_cast<int>(light.type)]},
                 {"Pos", for_each_source(light, position)},
                 {"Dir", for_each_source(light, direction)},
                 {"Param1", for_each_source(light, [](const Source& source) { return source.param1; })},
                 {"Param2", for_each_source(light, [](const Source& source) { return source.param2; })},
                 {"SrcNum", light.pattern_count}};
    if (std::ranges::any_of(light.sources,
                            [](const Source& source) { return source.numerical_aperture > 0; })) {
        json["NA"] = for_each_source(light, [](const Source& source) { return source.numerical_aperture; });
    }
    if (std::ranges::any_of(light.sources, [](const Source& source) { return !source.name.empty(); })) {
        json["Name"] = for_each_source(light, [](const Source& source) { return source.name; });
    }
    if (light.has_own_types()) {
        json["Type"] = for_each_source(light, [&](const Source& source) {
            return source_type_names[static_cast<int>(light.type_of(source))];
        });
    }
    if (std::ranges::any_of(
            light.sources, [&](const Source& source) { return light.type_of(source) == SourceType::glow; })) {
        json["Label"] = for_each_source(light, [](const Source& source) { return source.label; });
    }
    dump_doses(light, json);
    put_unless(json, "AngleInverseCDF", light.angle_table);
    if (!light.frequencies.empty()) {
        const bool single = light.frequencies.size() == 1 && light.frequencies[0] != 0;
        json["Frequency"] = single ? Json(light.frequencies[0]) : Json(light.frequencies);
    }
    if (!light.pattern.empty()) {
        json["Pattern"] = pattern_json(light, codec);
    }
    return json;
}

Json optode_json(const Scene& scene) {
    Json optode;
    Json source = source_json(scene.light, scene.output.codec);
    const bool needs_wavelength = !scene.delays.empty() || scene.fluoresces || scene.has_medium_phases();
    put_unless(source, "WaveLength", needs_wavelength ? scene.light.wavelength_nm : 0);
    if (const Vec3& stokes = scene.light.stokes; scene.polarised) {
        source["IQUV"] = {1, stokes[0], stokes[1], stokes[2]};
    }
    if (scene.light.brightness) {
        source["Brightness"] = voxel_values_json(scene, *scene.light.brightness);
    }
    optode["Source"] = dump_section(*find_section("Source"), scene, std::move(source));
    optode["Detector"] = Json::array();
    for (const Detector& detector : scene.detectors) {
        Json json = {{"Pos", detector.position}, {"R", detector.radius}};
        put_unless(json, "Dir", detector.direction);
        if (scene.light.selection == Light::with_detectors) {
            json["Dir"].push_back(special_number(detector.focal_length));
        }
        put_unless(json, "InnerR", detector.inner_radius);
        put_unless(json, "NA", detector.numerical_aperture);
        put_unless(json, "Name", detector.name);
        if (detector.shape == Detector::Shape::rectangle) {
            json["Edges"] = std::array{detector.edge_u, detector.edge_v};
        }
        optode["Detector"].push_back(std::move(json));
    }
    if (scene.rings.count > 0) {
        optode["Rings"] = {{"Count", scene.rings.count},
                           {"Width", scene.rings.width},
                           {"NA", scene.rings.numerical_aperture}};
    }
    if (scene.grid.is_uneven()) {
        optode["Unit"] = unit_names[static_cast<int>(Unit::grid_mm)];
    }
    return optode;
}

std::string dump(const Scene& scene, int debug_flags, const Json& shapes) {
    Json root;
    const auto add_section = [&](const char* name, Json structured) {
        root[name] = dump_section(*find_section(name), scene, std::move(structured));
    };
    Json session = session_json(scene, debug_flags);
    Json optode = optode_json(scene);
    dump_instrument(scene, session, optode);
    dump_readings(scene, session, optode);
    add_section("Session", std::move(session));
    add_section("Forward", {{"T0", scene.time.start}, {"T1", scene.time.end()}, {"Dt", scene.time.step}});
    add_section("Domain", domain_json(scene));
    add_section("Optode", std::move(optode));
    // A packed volume needs no escapes, and may be hundreds of megabytes: it is put in afterwards. It is the
    // last text of all.
    std::string_view packed;
    if (shapes.contains("_ArrayZipData_")) {
        packed = shapes["_ArrayZipData_"].get_ref<const std::string&>();
        for (const auto& [key, value] : shapes.items()) {
            root["Shapes"][key] = key == "_ArrayZipData_" ? Json("") : value;
        }
    } else {
        root["Shapes"] = shapes;
    }
    const std::string rest = root.dump(1, '\t', false, Json::error_handler_t::replace) + "\n";
    std::string text;
    text.reserve(rest.size() + packed.size());
    touch_pages(std::as_writable_bytes(std::span(text.data(), text.capacity())));
    text.append(rest).insert(rest.rfind('"'), packed);
    return text;
}

}  // namespace

std::string scene_to_json(const Scene& scene) {
    return scene_to_json(scene, volume_json(scene));
}

std::string scene_to_json(const Scene& scene, const Json& volume) {
    return dump(scene, 0, volume);
}

std::string dump_input(const LoadedScene& loaded) {
    return dump(loaded.scene, loaded.debug_flags,
                loaded.shape_list.is_null() ? volume_json(loaded.scene) : loaded.shape_list);
}

}  // namespace mcsim

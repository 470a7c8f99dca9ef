#pragma once

#include <algorithm>
#include <map>

#include "base/codec.hpp"
#include "base/errors.hpp"
#include "input/load.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace mcsim {

/// A 12 mm cube of label 1, lit at the middle of its z = 0 face.
inline const std::string small_cube = R"({
    "Session": {"ID": "small", "Photons": 100, "RNGSeed": 7},
    "Domain": {"OriginType": 1,
               "Media": [[0, 0, 1, 1], [0.01, 1, 0.5, 1.4], [0.03, 5, 0.9, 1.2]]},
    "Optode": {"Source": {"Pos": [6, 6, 0], "Dir": [0, 0, 1]}},
    "Shapes": [{"Grid": {"Tag": 1, "Size": [12, 12, 12]}}]})";

/// `small_cube` with `changes`, the members of an overlay.
inline InputRequest changed(const std::string& changes) {
    return {.input = small_cube, .overlays = {"{" + changes + "}"}};
}

inline Scene scene_with(const std::string& changes) {
    return load_scene(changed(changes)).scene;
}

inline std::string refusal(const InputRequest& request) {
    try {
        load_scene(request);
    } catch (const InputError& error) {
        return error.what();
    }
    return "accepted";
}

inline std::string warnings_of(const InputRequest& request) {
    std::string text;
    for (const std::string& warning : load_scene(request).warnings) {
        text += warning + "\n";
    }
    return text;
}

/// Each overlay must be refused with a message that holds its phrase.
inline void check_refusals(const std::vector<std::pair<std::string, std::string>>& cases) {
    for (const auto& [changes, phrase] : cases) {
        INFO(changes);
        CHECK_THAT(refusal(changed(changes)), ContainsSubstring(phrase));
    }
}

inline std::size_t count_label(const Scene& scene, std::uint32_t label) {
    return std::ranges::count(scene.volume->labels, label);
}

template <class T>
Array array_of(const std::vector<T>& values, std::vector<std::size_t> shape) {
    return {Zeroed<T>(values.begin(), values.end()), std::move(shape)};
}

inline bool near(const Vec3& a, const Vec3& b, double tolerance = 1e-9) {
    return norm(a - b) <= tolerance;
}

}  // namespace mcsim

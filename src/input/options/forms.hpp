#pragma once
// The forms of structured values, by the names under which the table uses them.

#include "input/json/jdata.hpp"
#include "input/options/form.hpp"
#include "scene/limits.hpp"
#include "scene/optodes.hpp"

namespace mcsim::table {

inline constexpr Form integer = whole();
inline constexpr Form positive = number_above(0);
inline constexpr Form not_negative = number_from(0);
inline constexpr Form cosine = number_from(-1, 1);
inline constexpr Form jdata = object("JData");
inline constexpr Form letters_or_bits = either(text, integer);
inline constexpr Form face_pattern =
    with_keywords(text, R"("pattern": "^([_ramcRAMC]{0,6}|[_ramcRAMC]{6}[01_]{1,6})$")");
/// MCX's number 3 is lzip, which is not supported.
inline constexpr Form codec_number = with_keywords(whole(0, 6), R"("not": {"const": 3})");

inline constexpr Form numbers = list_of(number);
inline constexpr Form texts = list_of(text);
inline constexpr Form toggles = list_of(toggle);
inline constexpr Form two_numbers = list_of(number, 2, 2);
inline constexpr Form three_numbers = list_of(number, 3, 3);
inline constexpr Form four_numbers = list_of(number, 4, 4);
inline constexpr Form six_numbers = list_of(number, 6, 6);
inline constexpr Form count = whole(1);
inline constexpr Form label = whole(0);
inline constexpr Form pixel_count = whole(1, limits::pixels_per_side);
inline constexpr Form source_type = choice(source_type_names);
inline constexpr Form counts = list_of(count);
inline constexpr Form three_counts = list_of(count, 3, 3);
inline constexpr Form three_or_four_numbers = list_of(number, 3, 4);
inline constexpr Form number_or_numbers = either(number, numbers);

inline constexpr Form shape = object("Shapes");
inline constexpr Form layer_rows = list_of(three_numbers, 1);
inline constexpr Form layers = either(three_numbers, layer_rows);
inline constexpr Form bound_rows = list_of(two_numbers, 1);

inline constexpr Form four_properties = list_of(anything, 4, 4);
inline constexpr Form medium = either(object("Media"), four_properties);
inline constexpr Form five_properties = list_of(anything, 5, 5);
inline constexpr Form spheres = either(object("Spheres"), five_properties);
inline constexpr Form sphere_rows = list_of(spheres);
inline constexpr Form spheres_or_rows = either(five_properties, sphere_rows);
inline constexpr Form spectrum = object("Spectrum");
inline constexpr Form coefficient_sweep = either(list_of(not_negative), spectrum);
inline constexpr Form cosine_sweep = either(list_of(cosine), spectrum);
inline constexpr Form index_sweep = either(list_of(positive), spectrum);
inline constexpr Form wavelength_range = object("Wavelengths");
inline constexpr Form wavelengths = either(list_of(number, 1, limits::wavelengths), wavelength_range);

inline constexpr Form position_rows = list_of(three_or_four_numbers, 1);
inline constexpr std::array<std::string_view, 3> special_number_names{"_NaN_", "_Inf_", "-_Inf_"};
inline constexpr Form special_number = choice(special_number_names);
inline constexpr Form any_number = either(number, special_number);
inline constexpr Form direction = list_of(any_number, 3, 4);
inline constexpr Form direction_rows = list_of(direction, 1);
inline constexpr Form parameter_row = list_of(number, 0, 4);
inline constexpr Form parameter_rows = list_of(parameter_row);
inline constexpr Form parameter_lists = either(parameter_row, parameter_rows);
inline constexpr Form file_or_jdata = either(text, jdata);
inline constexpr Form pattern_values = either(numbers, file_or_jdata);
inline constexpr Form detector = either(object("Detector"), four_numbers);
inline constexpr Form detectors = list_of(detector);
inline constexpr Form probe = object("Probe");
inline constexpr Form isotropic_probe = either(object("IsotropicProbe"), three_or_four_numbers);
inline constexpr Form isotropic_probes = list_of(isotropic_probe);
inline constexpr Form source_types = list_of(source_type);
inline constexpr Form labels = list_of(label);
inline constexpr Form positives = list_of(positive);
inline constexpr Form two_positives = list_of(positive, 2, 2);
inline constexpr Form two_pixel_counts = list_of(pixel_count, 2, 2);
inline constexpr Form channel = list_of(count, 2, 2);
inline constexpr Form channel_rows = list_of(channel);
inline constexpr Form channel_lists = either(channel, channel_rows);
inline constexpr Form vertex_rows = list_of(three_numbers, 1);

}  // namespace mcsim::table

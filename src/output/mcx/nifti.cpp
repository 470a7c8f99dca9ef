#include "output/mcx/nifti.hpp"

#include <cstring>

namespace mcsim {
namespace {

constexpr std::int32_t header_size = 348;

/// The patient's direction in which one axis of the grid mostly runs.
std::string direction_letter(const Frame& frame, int axis) {
    int nearest = 0;
    for (int row = 1; row < 3; ++row) {
        nearest = std::abs(frame[row][axis]) > std::abs(frame[nearest][axis]) ? row : nearest;
    }
    return {(frame[nearest][axis] < 0 ? "lpi" : "ras")[nearest]};
}

}  // namespace

std::string nifti_header(const Scene& scene, std::size_t volumes, bool detached) {
    constexpr std::int16_t float32 = 16, scanner_frame = 1;
    constexpr char mm_and_microseconds = 26;
    std::string header(detached ? header_size : header_size + 4, 0);
    const auto put = [&](std::size_t offset, const auto& field) {
        std::memcpy(&header[offset], &field, sizeof field);
    };
    const auto narrow = [](auto... lengths) { return std::array{static_cast<std::int16_t>(lengths)...}; };
    const auto single = [](auto... numbers) { return std::array{static_cast<float>(numbers)...}; };
    const auto& size = scene.volume->size;
    const Vec3 h = scene.grid.voxel_size({}) * scene.grid.spacing_mm;

    put(0, header_size);
    put(40, narrow(4, size[0], size[1], size[2], volumes, 1, 1, 1));  // dim
    put(70, narrow(float32, 32));                                     // datatype, bitpix
    put(76, single(1, h[0], h[1], h[2], scene.time.step * 1e6));      // pixdim
    put(108, single(detached ? 0 : header.size()));                   // vox_offset
    put(123, mm_and_microseconds);                                    // xyzt_units
    if (scene.grid.frame) {
        put(254, scanner_frame);  // sform_code
        for (std::size_t row = 0; row < 3; ++row) {
            put(280 + 16 * row, std::apply(single, (*scene.grid.frame)[row]));  // srow_x, srow_y, srow_z
        }
    }
    header.replace(344, 3, detached ? "ni1" : "n+1");
    return header;
}

Json jnifti_document(const Scene& scene, const std::string& description, Json data) {
    const Vec3 h = scene.grid.voxel_size({}) * scene.grid.spacing_mm;
    const Vec3 edges = scene.grid.voxel_size({});
    const Frame frame = scene.grid.frame.value_or(
        Frame{Vec4{edges[0], 0, 0, 0}, Vec4{0, edges[1], 0, 0}, Vec4{0, 0, edges[2], 0}});
    const Json& shape = data.at("_ArraySize_");
    Json voxel_size{h[0], h[1], h[2], scene.time.step, 1, 1};
    voxel_size.get_ref<Json::array_t&>().resize(shape.size());
    Json header{{"NIIHeaderSize", header_size},
                {"Dim", shape},
                {"DataType", data.at("_ArrayType_")},
                {"BitDepth", 32},
                {"VoxelSize", voxel_size},
                {"Unit", {{"L", "mm"}, {"T", "s"}}},
                {"Orientation",
                 {{"x", direction_letter(frame, 0)},
                  {"y", direction_letter(frame, 1)},
                  {"z", direction_letter(frame, 2)}}},
                {"LastSliceID", scene.time.gates},
                {"Name", scene.output.name},
                {"Description", description},
                {"AuxFile", ""},
                {"NIIFormat", "jnifti"},
                {"Affine", frame},
                {"Quatern", {{"b", 0}, {"c", 0}, {"d", 0}}},
                {"QuaternOffset", {{"x", 0}, {"y", 0}, {"z", 0}}}};
    for (const char* key : {"ScaleSlope", "SliceType", "MaxIntensity", "SForm"}) {
        header[key] = 1;
    }
    for (const char* key : {"Param1", "Param2", "Param3", "Intent", "FirstSliceID", "ScaleOffset",
                            "MinIntensity", "SliceTime", "TimeOffset", "QForm"}) {
        header[key] = 0;
    }
    Json document{{"_DataInfo_", {{"JNIFTIVersion", "0.5"}, {"Comment", "Created by mcsim " MCSIM_VERSION}}},
                  {"NIFTIHeader", header},
                  {"NIFTIData", nullptr}};
    document["NIFTIData"] = std::move(data);
    return document;
}

}  // namespace mcsim

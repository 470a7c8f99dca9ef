// Raw files, JData arrays, the per-voxel formats, NIfTI and HDF5.

#include <hdf5_hl.h>

#include "base/hdf5.hpp"
#include "input/support.hpp"

using namespace mcsim;

namespace {

/// Labels of a 2 x 3 x 4 volume with x fastest: 2 at (1, 0, 0) and at (0, 2, 3), else 1.
template <class T>
std::vector<T> marked(bool z_fastest = false) {
    std::vector<T> labels(24, 1);
    labels[z_fastest ? 12 : 1] = labels[z_fastest ? 11 : 22] = 2;
    return labels;
}

InputRequest small_volume(const std::string& changes) {
    return changed(R"("Optode.Source.Pos": [0.5, 0.5, 0], )" + changes);
}

InputRequest from_file(const Scratch& scratch, const std::string& name, const std::string& more = "") {
    InputRequest request = small_volume(R"("Domain": {"VolumeFile": ")" + name + "\"" + more + "}");
    request.base_folder = scratch.folder();
    return request;
}

void check_marked(const InputRequest& request) {
    const Scene scene = load_scene(request).scene;
    CHECK(scene.volume->size == std::array<std::uint32_t, 3>{2, 3, 4});
    CHECK(scene.volume->labels == marked<std::uint32_t>());
}

InputRequest packed(const std::string& annotations, Codec codec, std::string_view bytes) {
    return small_volume(R"("Shapes": {)" + annotations + R"(, "_ArrayZipType_": ")" +
                        std::string(codec_names[static_cast<int>(codec)]) + R"(", "_ArrayZipData_": ")" +
                        to_base64(compress(codec, bytes)) + "\"}");
}

/// A column of two voxels of 0.5 mm, from a raw file.
template <class T>
Scene column(const std::string& format, const std::vector<T>& values) {
    const Scratch scratch;
    scratch.write("v.bin", bytes_of(values));
    return load_scene(from_file(scratch, "v.bin",
                                R"(, "Dim": [1, 1, 2], "LengthUnit": 0.5, "MediaFormat": ")" + format + "\""))
        .scene;
}

void check_optics(const Scene& scene, const std::array<float, 4>& expected) {
    const VoxelOptics& optics = scene.volume->optics.at(0);
    CHECK(std::array{optics.mua, optics.mus, optics.g, optics.n} == expected);
    CHECK(scene.volume->labels[1] == 0);
}

}  // namespace

TEST_CASE("raw labels of each width, in either order") {
    const Scratch scratch;
    for (const bool z_fastest : {false, true}) {
        scratch.write("byte", bytes_of(marked<std::uint8_t>(z_fastest)));
        scratch.write("short", bytes_of(marked<std::uint16_t>(z_fastest)));
        scratch.write("integer", bytes_of(marked<std::uint32_t>(z_fastest)));
        for (const std::string format : {"byte", "short", "integer"}) {
            InputRequest request =
                from_file(scratch, format, R"(, "Dim": [2, 3, 4], "MediaFormat": ")" + format + "\"");
            request.z_fastest = z_fastest;
            check_marked(request);
        }
    }
    CHECK_THAT(refusal(from_file(scratch, "short", R"(, "Dim": [2, 3, 4])")),
               ContainsSubstring("MediaFormat to short"));
    CHECK_THAT(refusal(from_file(scratch, "byte", R"(, "Dim": [2, 3, 5])")),
               ContainsSubstring("has 24 bytes"));
    CHECK_THAT(refusal(from_file(scratch, "byte")), ContainsSubstring("Domain.Dim: is missing"));
    CHECK_THAT(refusal(from_file(scratch, "absent")), ContainsSubstring("no such file"));
}

TEST_CASE("JData arrays with each codec, order and type") {
    const std::string size = R"("_ArraySize_": [2, 3, 4], "_ArrayType_": )";
    for (const Codec codec :
         {Codec::zlib, Codec::gzip, Codec::base64, Codec::lzma, Codec::lz4, Codec::lz4hc}) {
        check_marked(packed(size + R"("int16")", codec, bytes_of(marked<std::int16_t>(true))));
    }
    check_marked(packed(size + R"("double", "_ArrayOrder_": "c")", Codec::zlib, bytes_of(marked<double>())));
    check_marked(small_volume(R"("Shapes": {)" + size + R"("uint8", "_ArrayData_": )" +
                              Json(marked<int>(true)).dump() + "}"));
    InputRequest in_memory = small_volume(R"("Shapes": {"_ArrayRef_": "vol"})");
    in_memory.arrays["vol"] = array_of(marked<std::int32_t>(true), {2, 3, 4});
    check_marked(in_memory);
}

TEST_CASE("JData arrays that are not what they claim are refused") {
    const std::string size = R"("_ArraySize_": [2, 3, 4], "_ArrayType_": )";
    CHECK_THAT(refusal(packed(size + R"("uint8")", Codec::zlib, std::string(1 << 22, '\0'))),
               ContainsSubstring("declare 2 x 3 x 4 uint8"));
    CHECK_THAT(refusal(packed(R"("_ArraySize_": [1e9, 1e9, 1e9], "_ArrayType_": "uint8")", Codec::zlib, "x")),
               ContainsSubstring("is not possible"));
    CHECK_THAT(refusal(packed(size + R"("single")", Codec::zlib, bytes_of(std::vector<float>(24, 0.5F)))),
               ContainsSubstring("set Domain.MediaFormat"));
    CHECK_THAT(refusal(packed(size + R"("int8")", Codec::zlib, std::string(24, '\xff'))),
               ContainsSubstring("holds -1"));
    CHECK_THAT(refusal(packed(size + R"("uint8")", Codec::zlib, std::string(24, '\3'))),
               ContainsSubstring("label 3 has no medium"));
}

TEST_CASE("JData's byte order and shuffle are undone, and other annotations are refused") {
    const std::string size = R"("_ArraySize_": [2, 3, 4], "_ArrayType_": "uint16")";
    std::string big_endian;
    std::string low_bytes;
    for (const std::uint8_t label : marked<std::uint8_t>(true)) {
        big_endian += {'\0', static_cast<char>(label)};
        low_bytes += static_cast<char>(label);
    }
    const std::string high_bytes(24, '\0');
    const std::string big = R"(, "_ArrayZipEndian_": "Big")";
    const std::string shuffled = R"(, "_ArrayShuffle_": 2)";
    check_marked(packed(size + big, Codec::zlib, big_endian));
    check_marked(packed(size + shuffled, Codec::zlib, low_bytes + high_bytes));
    check_marked(packed(size + big + shuffled, Codec::base64, high_bytes + low_bytes));
    const auto with = [&](const std::string& annotation) {
        return packed(size + ", " + annotation, Codec::zlib, bytes_of(marked<std::uint16_t>(true)));
    };
    check_marked(with(R"("_ArrayZipLevel_": 9, "_ArrayIsComplex_": false)"));
    for (const char* annotation : {R"("_ArrayShuffle_": -8)", R"("_ArrayIsSparse_": true)",
                                   R"("_ArrayIsComplex_": 1)", R"("_ArrayShape_": "diag")"}) {
        CHECK_THAT(refusal(with(annotation)), ContainsSubstring("is not supported"));
    }
}

TEST_CASE("a long _ArrayData_ keeps its order, and names its bad element") {
    std::vector<int> labels(std::size_t{2} * 3 * 2000, 1);
    labels[4097] = labels.back() = 2;
    const auto listed = [](const Json& elements) {
        return small_volume(R"("Shapes": {"_ArrayType_": "uint8", "_ArraySize_": [2, 3, 2000],
            "_ArrayOrder_": "c", "_ArrayData_": )" +
                            elements.dump() + "}");
    };
    CHECK(std::ranges::equal(load_scene(listed(labels)).scene.volume->labels, labels, std::ranges::equal_to(),
                             [](std::uint32_t label) { return static_cast<int>(label); }));
    for (const Json& bad : {Json(256), Json("one"), Json(nullptr), Json::array({1})}) {
        Json elements = labels;
        elements[5000] = bad;
        CHECK_THAT(refusal(listed(elements)), ContainsSubstring("Shapes._ArrayData_[5000]: "));
    }
    labels.pop_back();
    CHECK_THAT(refusal(listed(labels)), ContainsSubstring("is a list of 11999"));
}

TEST_CASE("the float formats keep every bit, and NaN is outside") {
    check_optics(column<float>("mua_float", {1e-9F, NAN}), {1e-9F, 1, 0.5F, 1.4F});
    check_optics(column<float>("muamus_float", {0, 123.456F, 1, NAN}), {0, 123.456F, 0.5F, 1.4F});
    const Scene scene = column<float>("asgn_float", {0.1F, 2, -0.3F, 1.5F, NAN, 0, 0, 0});
    check_optics(scene, {0.1F, 2, -0.3F, 1.5F});
    CHECK_FALSE(scene.volume->labelled);
    CHECK(scene.media.size() == 2);
    CHECK_THROWS_WITH(column<float>("mua_float", {0, -1}), ContainsSubstring("mua in voxel (0, 0, 1) is -1"));
}

TEST_CASE("the packed formats follow MCX's formulae") {
    // As float16, 0x3400 is 0.25 and 0x4200 is 3. They are per voxel, here of 0.5 mm.
    check_optics(column<std::uint16_t>("muamus_half", {0x3400, 0x4200, 0, 0}), {0.5F, 6, 0.5F, 1.4F});
    check_optics(column<std::uint16_t>("muamus_short", {13107, 65535, 0, 0}), {0.014F, 5, 0.5F, 1.4F});
    check_optics(column<std::uint8_t>("asgn_byte", {255, 51, 0, 127, 0, 0, 0, 0}), {0.03F, 1.8F, 0.5F, 1.2F});
    const Scene plus = column<std::uint16_t>("labelplus", {2 | 1 << 14, 0x4200, 0, 0x4200});
    check_optics(plus, {0.03F, 6, 0.9F, 1.2F});
    CHECK(plus.volume->labels[0] == 2);
    check_optics(column<std::uint16_t>("labelplus", {1 | 2 << 14, 0x3400, 0, 0}), {0.01F, 1, 0.25F, 1.4F});
    const Scene mixed = column<std::uint16_t>("mixlabel", {1 | 2 << 8, 1000, 2, 0});
    CHECK(mixed.volume->labels == std::vector<std::uint32_t>{1, 2});
    CHECK(mixed.volume->mix[0].other == 2);
    CHECK(mixed.volume->mix[0].share == 1000);
}

TEST_CASE("an HDF5 volume brings its voxel size") {
    const Scratch scratch;
    {
        const auto lock = hdf5::lock();
        const hdf5::Handle file(
            H5Fcreate((scratch / "v.h5").c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT));
        const std::array<hsize_t, 3> shape{4, 3, 2};
        const double edge = 0.2;
        H5LTmake_dataset_short(file, "labels", 3, shape.data(), marked<short>().data());
        H5LTset_attribute_double(file, "labels", "voxel_size", &edge, 1);
    }
    check_marked(from_file(scratch, "v.h5"));
    CHECK(load_scene(from_file(scratch, "v.h5", R"(, "Dataset": "/labels")")).scene.grid.spacing_mm == 0.2);
    CHECK(load_scene(from_file(scratch, "v.h5", R"(, "LengthUnit": 3)")).scene.grid.spacing_mm == 3);
    CHECK_THAT(refusal(from_file(scratch, "v.h5", R"(, "Dataset": "other")")),
               ContainsSubstring("cannot read other"));
    CHECK_THAT(refusal({.input = scratch / "v.h5"}), ContainsSubstring("the /input of an mcsim result"));
}

#ifdef MCSIM_HAS_NIFTI
namespace {

/// A NIfTI-1 file of 2 x 3 x 4 voxels whose x runs from right to left.
template <class T>
std::string nifti(const std::vector<T>& values, std::int16_t datatype, float slice_mm = 0.5F) {
    std::string bytes(352, '\0');
    const auto put = [&](std::size_t offset, const auto& list) {
        bytes.replace(offset, bytes_of(list).size(), bytes_of(list));
    };
    put(0, std::array{348});
    put(40, std::array<std::int16_t, 8>{3, 2, 3, 4, 1, 1, 1, 1});
    put(70, std::array<std::int16_t, 2>{datatype, 8 * sizeof(T)});
    put(76, std::array<float, 9>{1, 0.5F, 0.5F, slice_mm, 0, 0, 0, 0, 352});
    put(254, std::array<std::int16_t, 1>{1});
    put(280, std::array<float, 12>{-0.5F, 0, 0, 10, 0, 0.5F, 0, -20, 0, 0, slice_mm, 30});
    put(344, std::string("n+1"));
    return bytes.append(bytes_of(values));
}

}  // namespace

TEST_CASE("a NIfTI volume brings its voxel size and frame") {
    const Scratch scratch;
    const std::string labels = nifti(marked<std::int16_t>(), 4);
    scratch.write("v.nii.gz", compress(Codec::gzip, labels));
    check_marked(from_file(scratch, "v.nii.gz"));

    InputRequest request = from_file(scratch, "v.nii.gz");
    request.overlays.emplace_back(
        R"({"Optode": {"Unit": "mm", "Source": {"Pos": [9.5, -20, 30], "Dir": [3, 0, 4]}}})");
    const Scene scene = load_scene(request).scene;
    CHECK(scene.grid.spacing_mm == 0.5);
    CHECK(near(scene.light.sources[0].position, {1.5, 0.5, 0.5}));
    CHECK(near(scene.light.sources[0].direction, {-0.6, 0, 0.8}));
    CHECK(near(scene.grid.to_mm({1.5, 0.5, 0.5}), {9.5, -20, 30}));

    std::vector<float> mua(24, 0.25F);
    mua[5] = NAN;
    scratch.write("mua.nii", nifti(mua, 16));
    CHECK(count_label(load_scene(from_file(scratch, "mua.nii", R"(, "MediaFormat": "mua_float")")).scene,
                      0) == 1);

    scratch.write("cut.nii", labels.substr(0, 380));
    scratch.write("thick.nii", nifti(std::vector<float>(mua.size(), 1), 16, 2));
    CHECK_THAT(refusal(from_file(scratch, "cut.nii")), ContainsSubstring("ends before its last voxel"));
    CHECK(load_scene(from_file(scratch, "thick.nii")).scene.grid.is_uneven());
}

TEST_CASE("a packed volume with any one bit flipped is refused, or is still the same volume") {
    const Scratch scratch;
    // The bytes after the voxels put the checksum beyond what reading the voxels alone would reach.
    const std::string file =
        compress(Codec::gzip, nifti(marked<std::uint8_t>(), 2) + std::string(1 << 16, 0));
    std::size_t refused = 0;
    for (std::size_t at = 0; at < file.size(); ++at) {
        std::string flipped = file;
        flipped[at] = static_cast<char>(flipped[at] ^ 1 << at % 8);
        scratch.write("v.nii.gz", flipped);
        if (refusal(from_file(scratch, "v.nii.gz")) != "accepted") {
            ++refused;
        } else {
            check_marked(from_file(scratch, "v.nii.gz"));
        }
    }
    CHECK(refused > file.size() / 3);  // in a run of zeros, many distances copy the same bytes
    scratch.write("v.nii.gz", file.substr(0, file.size() - 3));
    CHECK_THAT(refusal(from_file(scratch, "v.nii.gz")), ContainsSubstring("checksum"));
}
#endif

TEST_CASE("a Step that disagrees with LengthUnit draws a warning") {
    CHECK_THAT(warnings_of(changed(R"("Domain": {"LengthUnit": 1, "Step": [0.5, 0.5, 0.5]})")),
               ContainsSubstring("voxels are then 0.5 mm"));
    CHECK(warnings_of(changed(R"("Domain": {"LengthUnit": 0.5, "Step": [1, 1, 1]})")).empty());
}

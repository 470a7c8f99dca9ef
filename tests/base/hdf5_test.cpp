#include "base/hdf5.hpp"

#include "support/catch.hpp"
#include "support/scratch.hpp"

using namespace mcsim;

TEST_CASE("a failed HDF5 call throws the system's cause") {
    const Scratch scratch;
    const auto lock = hdf5::lock();
    CHECK_THROWS_WITH(hdf5::open_for_reading(scratch / "absent.h5"), "No such file or directory");
}

TEST_CASE("a string of fixed length is read without its padding, and handles close their objects") {
    const Scratch scratch;
    const auto lock = hdf5::lock();
    {
        const hdf5::Handle file(
            H5Fcreate((scratch / "a.h5").c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT));
        const hdf5::Handle type(H5Tcopy(H5T_C_S1));
        H5Tset_size(type, 8);
        const hdf5::Handle space(H5Screate(H5S_SCALAR));
        const hdf5::Handle text(H5Dcreate2(file, "text", type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
        H5Dwrite(text, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, "skin\0\0\0");
    }
    CHECK(H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_ALL) == 0);
    const hdf5::Handle file = hdf5::open_for_reading(scratch / "a.h5");
    CHECK(hdf5::read_text(file, "text") == "skin");
    CHECK_THROWS_AS(hdf5::read_text(file, "other"), hdf5::Error);
    CHECK(hdf5::read_text_attribute(file, "absent").empty());
}

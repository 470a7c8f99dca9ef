#include "device/driver_advice.hpp"

#include <fstream>

#include "support/catch.hpp"
#include "support/scratch.hpp"

TEST_CASE("the advice names the driver of this machine's GPU, and this distribution's command") {
    const Scratch scratch;
    const auto write = [&](const std::filesystem::path& file, const char* text) {
        std::filesystem::create_directories(scratch.folder() / file.parent_path());
        std::ofstream(scratch.folder() / file) << text;
    };
    CHECK_THAT(mcsim::driver_advice(scratch.folder()),
               ContainsSubstring("its maker's driver") && ContainsSubstring("usually called pocl"));

    write("etc/os-release", "NAME=\"Rocky Linux\"\nID=rocky\nID_LIKE=\"rhel centos fedora\"\n");
    write("sys/bus/pci/devices/a/class", "0x030200\n");
    write("sys/bus/pci/devices/a/vendor", "0x10de\n");
    write("sys/bus/pci/devices/b/class", "0x020000\n");  // a network card
    write("sys/bus/pci/devices/b/vendor", "0x8086\n");
    CHECK_THAT(mcsim::driver_advice(scratch.folder()), ContainsSubstring("NVIDIA") &&
                                                           ContainsSubstring("dnf install pocl") &&
                                                           !ContainsSubstring("Intel"));
}

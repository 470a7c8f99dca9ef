# Finds the compiler and every required package, and names all that are missing in one message.

set(missing "")

# mcsim_require(FOUND DEBIAN FEDORA HOMEBREW): notes a package, by its names, unless the variable FOUND is true.
macro(mcsim_require found debian fedora homebrew)
  if(NOT ${found})
    list(APPEND missing ${debian})
    string(APPEND missing_on_fedora " ${fedora}")
    string(APPEND missing_on_homebrew " ${homebrew}")
  endif()
endmacro()

# Small libraries are linked statically where they can be, so that a copied binary runs on a cluster node.
function(mcsim_find_small_library variable name)
  find_library(${variable} NAMES lib${name}.a ${name})
endfunction()

include(CheckLanguage)
check_language(CXX)
mcsim_require(CMAKE_CXX_COMPILER g++ gcc-c++ llvm)
if(CMAKE_CXX_COMPILER)  # without one nothing can be looked for, so all is listed
  enable_language(C CXX)
  find_package(Threads REQUIRED)
  find_package(ZLIB QUIET)
  find_package(HDF5 QUIET COMPONENTS C HL)
  find_package(nlohmann_json 3.10 QUIET)
  find_package(CLI11 QUIET)
  find_package(OpenCL QUIET)
  find_path(MCSIM_OPENCL_BINDINGS CL/opencl.hpp)  # macOS has OpenCL, but not this
  find_path(MCSIM_LZ4_HEADERS lz4frame.h)
  mcsim_find_small_library(MCSIM_LZ4 lz4)
  find_package(Python 3.10 QUIET COMPONENTS Interpreter Development.Module)
  if(MCSIM_TESTS)
    find_package(Catch2 QUIET)
  endif()
endif()

mcsim_require(ZLIB_FOUND zlib1g-dev zlib-devel zlib)
mcsim_require(HDF5_FOUND libhdf5-dev hdf5-devel hdf5)
mcsim_require(nlohmann_json_FOUND nlohmann-json3-dev json-devel nlohmann-json)
mcsim_require(CLI11_FOUND libcli11-dev cli11-devel cli11)
mcsim_require(OpenCL_FOUND ocl-icd-opencl-dev ocl-icd-devel opencl-icd-loader)
mcsim_require(MCSIM_OPENCL_BINDINGS opencl-clhpp-headers opencl-headers opencl-clhpp-headers)
mcsim_require(MCSIM_LZ4_HEADERS liblz4-dev lz4-devel lz4)
if(SKBUILD)
  mcsim_require(Python_FOUND python3-dev python3-devel python)
endif()
if(MCSIM_TESTS)
  mcsim_require(Catch2_FOUND catch2 catch-devel catch2)
endif()

if(missing)
  list(JOIN missing " " missing)
  message(FATAL_ERROR "mcsim cannot be built without these packages:\n"
                      "  Debian, Ubuntu:  apt install ${missing}\n"
                      "  Fedora:          dnf install${missing_on_fedora}\n"
                      "  macOS:           brew install${missing_on_homebrew}")
endif()

# FindHDF5 does not say what its libraries need, and static ones must be linked in that order.
target_link_libraries(hdf5::hdf5_hl INTERFACE hdf5::hdf5)
target_link_libraries(hdf5::hdf5 INTERFACE ZLIB::ZLIB ${CMAKE_DL_LIBS})

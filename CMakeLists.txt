cmake_minimum_required(VERSION 3.22)
project(mcsim VERSION 0.1.0 LANGUAGES NONE
        DESCRIPTION "Monte Carlo photon transport in voxel volumes, on OpenCL devices")

option(MCSIM_TESTS "Build the tests" ON)
option(MCSIM_WERROR "Treat compiler warnings as errors" OFF)
set(MCSIM_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
set(MCSIM_BUNDLED_LICENCES "" CACHE PATH "For tools/package: the licences of the libraries that are linked in")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
# Most of a small file's time goes on the libraries' templates, so each target is compiled as one unit.
option(CMAKE_UNITY_BUILD "Compile each target as one unit" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
set(CMAKE_OPTIMIZE_DEPENDENCIES ON)  # a layer need not wait until those below it are linked
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)

include(cmake/Dependencies.cmake)
include(GNUInstallDirs)
include(cmake/Layers.cmake)
include(cmake/Embed.cmake)

# A layer may include only those before it; tools/check-layers reads this line.
set(MCSIM_LAYERS base scene geometry kernel guide tally scene/validate input device engine analysis output jobs cluster cli python)
foreach(layer IN LISTS MCSIM_LAYERS)
  add_subdirectory(src/${layer})
endforeach()
include(cmake/Packaging.cmake)

if(MCSIM_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(benchmarks)
endif()

if(MCSIM_SANITIZE)
  add_compile_options(-fsanitize=${MCSIM_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${MCSIM_SANITIZE})
endif()

function(mcsim_compile_options target)
  # Without contraction, what the host computes for a kernel is the same on every processor.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers
                                           -ffp-contract=off $<$<BOOL:${MCSIM_WERROR}>:-Werror>)
  # From GCC 13 this takes any reference that comes from a call with a temporary argument for one to that argument.
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
    target_compile_options(${target} PRIVATE -Wno-dangling-reference)
  endif()
endfunction()

# mcsim_layer(NAME LIBRARIES...): the static library mcsim_NAME, from the sources in and below the current
# folder, but for those of a layer of their own.
function(mcsim_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$|/platform/")
  file(GLOB inner_layers */CMakeLists.txt)
  foreach(inner IN LISTS inner_layers)
    cmake_path(GET inner PARENT_PATH folder)
    file(GLOB inner_sources ${folder}/*.cpp)
    list(REMOVE_ITEM sources ${inner_sources})
  endforeach()
  add_library(mcsim_${name} STATIC ${sources})
  target_include_directories(mcsim_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR})
  target_link_libraries(mcsim_${name} PUBLIC ${ARGN})
  mcsim_compile_options(mcsim_${name})
endfunction()

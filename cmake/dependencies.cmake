# Nothing is downloaded, and all that is missing is named at once. Except for zlib and utf8proc,
# irlens uses only the headers of its dependencies.
add_library(irlens_dependencies INTERFACE)
if(DEFINED ENV{CONDA_PREFIX})
  list(APPEND CMAKE_PREFIX_PATH $ENV{CONDA_PREFIX} $ENV{CONDA_PREFIX}/Library)
endif()

set(irlens_missing_packages)
# Some packages refuse a request for an earlier major version, so versions are compared here.
# Further arguments are other spellings of the package's name.
function(irlens_require package least header debian_package)
  set(CMAKE_SIZEOF_VOID_P "") # Headers serve any target, whatever the package was built for.
  find_package(${package} CONFIG QUIET NAMES ${package} ${ARGN} CMAKE_FIND_ROOT_PATH_BOTH)
  if(${package}_FOUND AND ${package}_VERSION VERSION_GREATER_EQUAL least)
    get_filename_component(configuration ${${package}_CONFIG} DIRECTORY)
    # Its configuration is in PREFIX/share/cmake/NAME, or up to one folder deeper.
    find_path(IRLENS_INCLUDE_${package} ${header} NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH
      PATHS ${configuration} PATH_SUFFIXES ../../include ../../../include ../../../../include)
  endif()
  if(IRLENS_INCLUDE_${package})
    get_filename_component(folder ${IRLENS_INCLUDE_${package}} ABSOLUTE)
    target_include_directories(irlens_dependencies SYSTEM INTERFACE ${folder})
  else()
    message(STATUS "${package} ${least} or later was not found")
    set(irlens_missing_packages ${irlens_missing_packages} ${debian_package} PARENT_SCOPE)
  endif()
endfunction()

include(${CMAKE_CURRENT_LIST_DIR}/archives.cmake)
list(APPEND irlens_missing_packages ${irlens_missing_archives})
foreach(name zlib utf8proc)
  find_path(IRLENS_INCLUDE_${name} ${name}.h)
  if(IRLENS_INCLUDE_${name})
    target_include_directories(irlens_dependencies SYSTEM INTERFACE ${IRLENS_INCLUDE_${name}})
  endif()
endforeach()
if(IRLENS_LIBRARY_utf8proc MATCHES "utf8proc\\.a$")
  target_compile_definitions(irlens_dependencies INTERFACE UTF8PROC_STATIC)
endif()

irlens_require(CLI11 2.1 CLI/App.hpp libcli11-dev)
irlens_require(FastFloat 3.4 fast_float/fast_float.h libfast-float-dev)
irlens_require(FlatBuffers 1.12 flatbuffers/flatbuffers.h libflatbuffers-dev flatbuffers Flatbuffers)
irlens_require(fmt 8.1 fmt/core.h libfmt-dev)
irlens_require(RapidJSON 1.1 rapidjson/document.h rapidjson-dev)
irlens_require(tomlplusplus 3.0 toml++/toml.h libtomlplusplus-dev)
if(IRLENS_TESTS)
  irlens_require(GTest 1.11 gtest/gtest.h libgtest-dev)
endif()
# It must be the one that came with the headers, and Python packages put others on the PATH.
find_program(IRLENS_FLATC flatc HINTS ${IRLENS_INCLUDE_FlatBuffers}/../bin NO_CMAKE_FIND_ROOT_PATH)
if(NOT IRLENS_FLATC)
  list(APPEND irlens_missing_packages flatbuffers-compiler)
endif()

if(irlens_missing_packages)
  list(JOIN irlens_missing_packages " " names)
  message(FATAL_ERROR "Some packages are missing. On Debian or Ubuntu:\n  apt-get install ${names}\n"
    "On any system, in a clone:\n  micromamba create -f environment.yml\n  micromamba activate irlens")
endif()

target_link_libraries(irlens_dependencies INTERFACE irlens::archives)

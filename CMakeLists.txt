cmake_minimum_required(VERSION 3.21)
project(irlens VERSION 0.1.0 LANGUAGES CXX)

option(IRLENS_TESTS "Build the library's unit tests" OFF)
option(IRLENS_PYTHON "Build the Python extension; pip turns this on" OFF)
option(IRLENS_UNITY "Compile each folder as one file, which is fastest for a first build" ON)
option(IRLENS_STATIC "Link the Linux command so that it needs no library at run time" OFF)
option(IRLENS_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(IRLENS_FUZZ "Build the libFuzzer target, which needs Clang" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

# In a conda environment, utf8proc is a shared library outside the system's folders.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON CACHE BOOL "")

include(cmake/dependencies.cmake)
include(cmake/system.cmake)

add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)
# GCC 12 warns falsely on ordinary uses of std::string.
add_compile_options("$<$<CXX_COMPILER_ID:GNU>:-Wno-restrict;-Wno-stringop-overflow;-Wno-array-bounds>")
if(IRLENS_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
  # Relocating the tables behind the sanitizer's messages would double the time of each short run.
  add_link_options($<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:-no-pie>)
endif()
if(IRLENS_FUZZ)
  # Tracing comparisons costs more speed than it wins ground.
  add_compile_options(-fsanitize=fuzzer-no-link -fno-sanitize-coverage=trace-cmp
    -fsanitize-ignorelist=${PROJECT_SOURCE_DIR}/tests/fuzz/ignored.txt)
endif()
# RapidJSON 1.1.0 has a template that cannot compile and is never used, so those are parsed on use.
add_compile_options(
  "$<$<CXX_COMPILER_ID:Clang>:-fdelayed-template-parsing;-Wno-delayed-template-parsing-in-cxx20>")

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.cpp)
# The heap is tuned for the command alone; a library must leave that to its program.
file(GLOB command_sources CONFIGURE_DEPENDS src/cli/*.cpp src/os/heap.cpp)
list(REMOVE_ITEM library_sources ${command_sources})
irlens_keep_own_system(library_sources)

include(cmake/unity.cmake)
if(IRLENS_UNITY)
  # These configure a library with macros, or replace `new`.
  set_source_files_properties(src/base/format.cpp src/check/toml_document.cpp src/os/heap.cpp
    PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  # GCC takes the included sources for headers, where unnamed namespaces would be a fault.
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  irlens_unite(library_sources)
  irlens_unite(command_sources)
endif()

include(cmake/schemas.cmake)
include(cmake/viewer.cmake)

add_library(irlens STATIC ${library_sources})
add_dependencies(irlens irlens_schemas)
target_sources(irlens PRIVATE ${irlens_viewer_source})
target_include_directories(irlens SYSTEM PRIVATE ${irlens_schema_headers})
add_library(irlens::irlens ALIAS irlens)
target_compile_features(irlens PUBLIC cxx_std_20)
target_include_directories(irlens PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> PRIVATE src)
target_link_libraries(irlens PRIVATE
  $<BUILD_INTERFACE:irlens_dependencies> $<INSTALL_INTERFACE:irlens::archives>)
# It goes into shared libraries too, and hidden symbols keep that from slowing it.
set_target_properties(irlens PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
set(irlens_common_headers
  <algorithm> <array> <charconv> <cmath> <complex> <deque> <filesystem> <functional> <map> <memory>
  <memory_resource> <optional> <ranges> <set> <span> <string> <unordered_map> <variant> <vector>
  ${PROJECT_SOURCE_DIR}/src/base/format.h <irlens/model.h>)
target_precompile_headers(irlens PRIVATE ${irlens_common_headers})
# FlexBuffers would otherwise need FlatBuffers' library, for conversions that are never used.
target_compile_definitions(irlens PRIVATE FLATBUFFERS_LOCALE_INDEPENDENT=0)

add_executable(irlens_command ${command_sources})
set_target_properties(irlens_command PROPERTIES OUTPUT_NAME irlens)
target_compile_definitions(irlens_command PRIVATE IRLENS_VERSION="${PROJECT_VERSION}")
target_include_directories(irlens_command PRIVATE src)
target_link_libraries(irlens_command PRIVATE irlens irlens_dependencies)
irlens_link_command(irlens_command)
if(EMSCRIPTEN)
  add_subdirectory(web)
endif()

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/install.cmake)
endif()
if(IRLENS_PYTHON)
  add_subdirectory(python/native)
endif()
if(IRLENS_TESTS)
  add_subdirectory(tests/unit)
endif()
if(IRLENS_FUZZ)
  add_subdirectory(tests/fuzz)
endif()

# A unity build: each top-level folder of src/ is compiled as one file. Most of a build's time goes
# into instantiating and optimizing the same library templates for every file, and this does it
# once for each folder. So private names must differ within such a folder.

# Optimizing takes two thirds of the time. -O3 pays only in the folders that commands spend their
# time in, and -O2 does not in those that run once or wait for files.
set(irlens_optimization_default -O2 -ftree-vectorize)
foreach(unit analysis_weights base compat formats_support model)
  set(irlens_optimization_${unit} -O3)
endforeach()
foreach(unit bundle cli embed extract os requests)
  set(irlens_optimization_${unit} -O1)
endforeach()
# GCC limits inlining by the growth of the whole file, which would leave calls in these inner loops.
# It takes that limit from the precompiled header, so these files do without one.
foreach(unit formats_mlir formats_onnx layout)
  set_source_files_properties(${PROJECT_BINARY_DIR}/unity/${unit}.cpp
    PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
  set(irlens_optimization_${unit} -O3 $<$<CXX_COMPILER_ID:GNU>:--param=inline-unit-growth=200>)
endforeach()
# Only GCC 12 can use a precompiled header that was made at another level of optimization.
if(CMAKE_BUILD_TYPE STREQUAL Release AND IRLENS_UNITY AND
    NOT (CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13))
  add_compile_options(${irlens_optimization_default})
  set(irlens_header_needs_its_level ON)
endif()
set(irlens_separate_subfolders analysis/discovery analysis/memory analysis/weights render/memory
  dialects/shapes formats/executorch formats/mlir formats/onnx
  formats/support)

# Replaces the sources in the named list with generated files that include them.
function(irlens_unite list_name)
  set(result)
  set(units)
  foreach(source IN LISTS ${list_name})
    get_source_file_property(is_separate ${source} SKIP_UNITY_BUILD_INCLUSION)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR}/src)
    if(NOT folder IN_LIST irlens_separate_subfolders)
      string(REGEX REPLACE "/.*" "" folder ${folder})
    endif()
    string(MAKE_C_IDENTIFIER ${folder} unit)
    if(is_separate)
      list(APPEND result ${source})
      irlens_optimize(${source} ${unit})
    else()
      list(APPEND units ${unit})
      string(APPEND includes_${unit} "#include \"${source}\"\n")
    endif()
  endforeach()
  list(REMOVE_DUPLICATES units)
  foreach(unit IN LISTS units)
    set(file ${PROJECT_BINARY_DIR}/unity/${unit}.cpp)
    file(CONFIGURE OUTPUT ${file} CONTENT "${includes_${unit}}" @ONLY)
    list(APPEND result ${file})
    irlens_optimize(${file} ${unit})
  endforeach()
  set(${list_name} ${result} PARENT_SCOPE)
endfunction()

function(irlens_optimize file unit)
  set(level ${irlens_optimization_default})
  if(DEFINED irlens_optimization_${unit})
    set(level ${irlens_optimization_${unit}})
    if(irlens_header_needs_its_level)
      set_property(SOURCE ${file} PROPERTY SKIP_PRECOMPILE_HEADERS ON)
    endif()
  endif()
  set_property(SOURCE ${file} APPEND PROPERTY COMPILE_OPTIONS "$<$<CONFIG:Release>:${level}>")
endfunction()

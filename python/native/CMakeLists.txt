find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

# nanobind compiles its own sources here, and they shadow names.
add_compile_options(-Wno-shadow)
file(GLOB binding_sources CONFIGURE_DEPENDS *.cpp)
nanobind_add_module(_native STABLE_ABI NB_SUPPRESS_WARNINGS NB_DOMAIN irlens ${binding_sources})
target_include_directories(_native PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(_native PRIVATE irlens irlens_dependencies)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # Frameworks bring their own zlib and FlatBuffers into the same process.
  target_link_options(_native PRIVATE LINKER:--exclude-libs,ALL)
  if(IRLENS_STATIC)
    target_link_options(_native PRIVATE -static-libstdc++ -static-libgcc)
  endif()
elseif(MINGW)
  target_link_options(_native PRIVATE -static)
endif()

if(SKBUILD)
  install(TARGETS _native DESTINATION irlens COMPONENT wheel EXCLUDE_FROM_ALL)
  install(TARGETS irlens_command DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT wheel EXCLUDE_FROM_ALL)
endif()

# What differs between Linux, macOS, Windows and WebAssembly.
if(MSVC)
  message(FATAL_ERROR "irlens needs GCC or Clang. On Windows, environment.yml has MinGW's GCC.")
endif()
if(EMSCRIPTEN)
  # With 64-bit addresses a file over 4 GiB opens, and sizes overflow where they do natively.
  add_compile_options(-sMEMORY64 -fwasm-exceptions)
  add_link_options(-sMEMORY64 -fwasm-exceptions)
elseif(MINGW)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    message(FATAL_ERROR "On Windows, irlens needs GCC 13 or later. GCC 12 garbles paths in UTF-8.")
  endif()
  add_compile_options(-Wa,-mbig-obj)
endif()

# Drops the files of other systems from the named list. WebAssembly is POSIX with some exceptions.
function(irlens_keep_own_system list_name)
  set(sources ${${list_name}})
  if(WIN32)
    list(FILTER sources EXCLUDE REGEX "/src/os/(posix|wasm)/")
  elseif(EMSCRIPTEN)
    list(FILTER sources EXCLUDE REGEX "/src/os/(windows/|posix/(process|progress_line))")
  else()
    list(FILTER sources EXCLUDE REGEX "/src/os/(windows|wasm)/")
  endif()
  set(${list_name} ${sources} PARENT_SCOPE)
endfunction()

function(irlens_link_command target)
  if(MINGW)
    # Linux's default stack, which the limits on nesting count on.
    target_link_options(${target} PRIVATE -static LINKER:--stack,8388608)
  elseif(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT IRLENS_SANITIZE)
    # Loading the shared C++ runtime takes longer than printing a small model.
    target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc)
    target_compile_definitions(${target} PRIVATE IRLENS_REPLACE_NEW)
    if(IRLENS_STATIC)
      # Before glibc 2.34, threads need functions that nothing refers to by name.
      target_link_options(${target} PRIVATE -static)
      target_link_libraries(${target} PRIVATE -Wl,--whole-archive -lpthread -Wl,--no-whole-archive)
    endif()
  endif()
endfunction()

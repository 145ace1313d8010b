# For macOS on Arm, with Zig's Clang, libc++ and system headers.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR arm64)
set(CMAKE_CXX_COMPILER zig c++ -target aarch64-macos.13.0)
set(CMAKE_CXX_ARCHIVE_CREATE "zig ar qc <TARGET> <OBJECTS>")
set(CMAKE_CXX_ARCHIVE_FINISH "zig ranlib <TARGET>")
set(CMAKE_INSTALL_NAME_TOOL true)
set(CMAKE_DISABLE_PRECOMPILE_HEADERS ON)

cmake_minimum_required(VERSION 3.21)
project(toy_compiler LANGUAGES CXX)

find_package(irlens 0.1 REQUIRED)

add_executable(toy_compiler toy_compiler.cpp)
target_link_libraries(toy_compiler PRIVATE irlens::irlens)

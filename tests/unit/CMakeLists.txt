find_package(GTest REQUIRED)

file(GLOB test_sources CONFIGURE_DEPENDS *.cpp)
add_executable(irlens_tests ${test_sources} ../fuzz/exercise.cpp)
set_target_properties(irlens_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_definitions(irlens_tests PRIVATE IRLENS_ROOT="${PROJECT_SOURCE_DIR}")
target_include_directories(irlens_tests PRIVATE ${PROJECT_SOURCE_DIR}/src ../fuzz)
target_link_libraries(irlens_tests PRIVATE irlens irlens_dependencies GTest::gtest_main)
# Optimizing the tests would take longer than running them.
target_compile_options(irlens_tests PRIVATE -O0)
target_precompile_headers(irlens_tests PRIVATE <gtest/gtest.h> ${irlens_common_headers})

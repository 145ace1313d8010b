#pragma once

#include <cstdint>

// Marks a function that is built a second time for AVX2, and chosen when the program starts.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#define IRLENS_VECTORIZED __attribute__((target_clones("avx2", "default")))
#else
#define IRLENS_VECTORIZED
#endif

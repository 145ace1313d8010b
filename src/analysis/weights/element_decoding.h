#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "analysis/weights/moments.h"
#include "model/tensor_values.h"

// Turns stored elements into numbers and adds them to Moments, with SIMD for the common types.
namespace irlens {

/// The magnitude of a complex element, and else its value. Throws Error for a string.
double magnitude_or_value(const Scalar& element);

/// True for real types whose width is a power of two, so that no element straddles two bytes.
bool supports_bulk_decoding(ElementType element);

/// For a type of up to 16 bits: the value of each bit pattern.
std::vector<float> decoding_table(ElementType element);

/// Adds the `count` elements in `bytes`. A type of up to 16 bits needs its decoding table.
void add_elements(Moments& moments, ElementType element, std::span<const char> bytes,
                  std::uint64_t count, const std::vector<float>& table);

}  // namespace irlens

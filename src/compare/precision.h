#pragma once

#include <string_view>
#include <vector>

#include "compare/pairs.h"
#include "compare/program.h"

namespace irlens::comparing {

constexpr double kLargestFloat16 = 65504;

/// What rounding to one element type explains, as relative errors.
struct Precision {
  std::string_view name = "exact arithmetic";
  double each = 0;   ///< In one operator.
  double whole = 0;  ///< In a whole model.
};

inline Precision coarser(const Precision& a, const Precision& b) { return b.each > a.each ? b : a; }

/// Integers are taken to be quantized.
Precision precision_of(ElementType element);

/// What a node computes in, with the nodes inside it.
struct Arithmetic {
  Precision precision;
  unsigned products = 0;
  Sensitivity sensitivity = Sensitivity::none;
};

/// By node.
std::vector<Arithmetic> arithmetic_of(const Program& program);

/// float16 or bfloat16 if most float32 tensors of one run hold only numbers of that type.
ElementType precision_in_disguise(const std::vector<ValuePair>& pairs);

}  // namespace irlens::comparing

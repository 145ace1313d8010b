#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>

#include "dialects/call.h"

// The counts of multiply-accumulates that several dialects share.
namespace irlens::dialects {

/// For an operator that has multiply-accumulates which irlens cannot count.
Work no_formula(const Call& call);
/// For an operator that runs code which the model does not show.
Work hidden_work(const Call& call);

/// Each element of the result takes one slice of the kernel, which is operand `kernel`. A negative
/// axis counts from the end.
template <std::size_t kernel, std::int64_t kernel_output_axis>
Work convolution(const Call& call) {
  return elements(call.output()) * elements_without(call.input(kernel), kernel_output_axis);
}

/// Each element of the image meets one slice of the kernel.
template <std::size_t image, std::size_t kernel, std::int64_t kernel_input_axis>
Work transposed_convolution(const Call& call) {
  return elements(call.input(image)) * elements_without(call.input(kernel), kernel_input_axis);
}

/// For a kernel that is flat or packed: each of its elements is used once at each position.
Count weights_per_channel(const Type& image, Count weights, Count channels);

/// A matrix product whose first factor is operand `first` and is summed over its last axis. The
/// second factor may then be packed or transposed in any way.
template <std::size_t first>
Work rows_times_matrix(const Call& call) {
  return elements(call.output()) * extent(call.input(first), -1);
}

/// With batch axes, and flags that say which factors have their last two axes swapped.
Work matrix_product(const Type& result, const Type& a, std::optional<std::int64_t> is_a_swapped,
                    const Type& b, std::optional<std::int64_t> is_b_swapped);

/// The result's elements, each summed over these axes of a factor.
Work contraction(const Type& result, const Type& factor,
                 const std::optional<std::vector<std::int64_t>>& axes);

Work einsum(std::string_view equation, std::span<const Type* const> operands);
/// With the attribute `equation`, on all operands.
Work einsum_of_inputs(const Call& call);

/// For a recurrent layer: each of the operands `weights` that is given is used once for each step
/// of each sequence in operand 0.
Work recurrent(const Call& call, std::initializer_list<std::size_t> weights);

/// The work of the attention scores and their weighted sum. A mask, causal or not, does not reduce
/// it.
Count attention(const Type& query, const Type& result, Count keys);

}  // namespace irlens::dialects

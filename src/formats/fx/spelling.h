#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "dialects/argument_names.h"
#include "model/builder.h"

// Converts printed targets, types and literals to the form that the adapter of live graphs gives
// them.
namespace irlens::fx {

struct Target {
  explicit Target(std::string_view printed);
  /// Names for the positional arguments, as far as they are known.
  std::vector<Parameter> parameters(std::size_t count) const;

  std::string qualified;     ///< `aten.add.Tensor`, `torch.nn.functional.relu`
  std::string op;            ///< `aten.add.Tensor`, `functional.relu`
  bool is_operator = false;  ///< From `torch.ops`, or a dialect of ExecuTorch.
};

/// The text must be a copy.
Type annotated_type(Builder& builder, std::string_view text);

/// Adds what an annotation says beside the type: strides, the device, and a tensor's subclass.
void add_storage(Builder& builder, Attributes& metadata, std::string_view annotation);

/// The items of a list or tuple.
std::optional<std::vector<std::string_view>> sequence_items(std::string_view text,
                                                            std::string_view quotes);

AttributeValue literal_of(Builder& builder, std::string_view text, std::string_view quotes,
                          unsigned depth = 0);

}  // namespace irlens::fx

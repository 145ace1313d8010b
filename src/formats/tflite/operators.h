#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "formats/tflite/schema.h"
#include "model/builder.h"

namespace irlens::tflite {

/// `CONV_2D`, or a custom operator's own name. The result lives as long as the model.
std::string_view operator_name(Builder& builder, const fb::OperatorCode& code);

bool is_custom(const fb::OperatorCode& code);

/// Empty where it is not known.
std::string_view operand_name(std::string_view op, std::size_t position);

/// If the options were written for another operator whose options have the same layout, that
/// operator's name. Otherwise empty. The runtime ignores such options.
std::string_view foreign_options(const fb::Operator& fb_operator, std::string_view op);

struct Options {
  struct Called {
    std::string label;
    std::int64_t subgraph;
  };

  /// Reads the options of a builtin operator.
  Options(Builder& builder, const fb::Operator& fb_operator);

  /// Adds the entries of a FlexBuffer map. False if the bytes are something else.
  bool add_flexbuffer(Builder& builder, std::string_view bytes);

  std::vector<Attribute> attributes;
  std::vector<Called> called;
};

}  // namespace irlens::tflite

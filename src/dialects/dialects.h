#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "dialects/table.h"

namespace irlens::dialects {

extern const Dialect kOnnx;
extern const Dialect kOnnxMl;
extern const Dialect kOnnxPreview;
extern const Dialect kOnnxTraining;
extern const Dialect kOrt;       ///< com.microsoft
extern const Dialect kOrtNchwc;  ///< com.microsoft.nchwc
extern const Dialect kOrtNhwc;   ///< com.ms.internal.nhwc
extern const Dialect kHlo;
extern const Dialect kTosa;
extern const Dialect kTflite;
extern const Dialect kTensorRtNetwork;
extern const Dialect kTensorRtEngine;
extern const Dialect kXnnpack;
extern const Dialect kCutlass;

std::span<const Dialect* const> onnx_domains();
/// The table of one of ONNX's domains, or null.
const Dialect* onnx_domain(std::string_view domain);
/// The version of a domain that a model imports, or 0.
std::int64_t onnx_opset(const Model& model, std::string_view domain);
/// Whether the attribute has its default, by the schema of the node's opset or, for some, by ONNX's
/// documentation.
std::optional<bool> is_onnx_default(const Call& call, const Attribute& attribute);

/// Also `all-to-all-start` and the like, which XLA prints for `async-start`.
std::optional<Operator> find_hlo_operator(std::string_view op);

/// Of a custom call.
bool is_target_without_products(std::string_view target);
/// Also for TFLite's StableHLO operators.
Work stablehlo_convolution(const Call& call);

}  // namespace irlens::dialects

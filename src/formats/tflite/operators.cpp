#include "formats/tflite/operators.h"

#include <flatbuffers/flexbuffers.h>

#include <algorithm>

#include "base/fail.h"
#include "base/strings.h"
#include "formats/support/flatbuffer.h"
#include "formats/support/graph_draft.h"
#include "formats/support/opaque_bytes.h"
#include "formats/support/scanner.h"

namespace irlens::tflite {
namespace {

// Indexed by BuiltinOperator.
constexpr std::string_view kBuiltins[] = {"ADD",
                                          "AVERAGE_POOL_2D",
                                          "CONCATENATION",
                                          "CONV_2D",
                                          "DEPTHWISE_CONV_2D",
                                          "DEPTH_TO_SPACE",
                                          "DEQUANTIZE",
                                          "EMBEDDING_LOOKUP",
                                          "FLOOR",
                                          "FULLY_CONNECTED",
                                          "HASHTABLE_LOOKUP",
                                          "L2_NORMALIZATION",
                                          "L2_POOL_2D",
                                          "LOCAL_RESPONSE_NORMALIZATION",
                                          "LOGISTIC",
                                          "LSH_PROJECTION",
                                          "LSTM",
                                          "MAX_POOL_2D",
                                          "MUL",
                                          "RELU",
                                          "RELU_N1_TO_1",
                                          "RELU6",
                                          "RESHAPE",
                                          "RESIZE_BILINEAR",
                                          "RNN",
                                          "SOFTMAX",
                                          "SPACE_TO_DEPTH",
                                          "SVDF",
                                          "TANH",
                                          "CONCAT_EMBEDDINGS",
                                          "SKIP_GRAM",
                                          "CALL",
                                          "CUSTOM",
                                          "EMBEDDING_LOOKUP_SPARSE",
                                          "PAD",
                                          "UNIDIRECTIONAL_SEQUENCE_RNN",
                                          "GATHER",
                                          "BATCH_TO_SPACE_ND",
                                          "SPACE_TO_BATCH_ND",
                                          "TRANSPOSE",
                                          "MEAN",
                                          "SUB",
                                          "DIV",
                                          "SQUEEZE",
                                          "UNIDIRECTIONAL_SEQUENCE_LSTM",
                                          "STRIDED_SLICE",
                                          "BIDIRECTIONAL_SEQUENCE_RNN",
                                          "EXP",
                                          "TOPK_V2",
                                          "SPLIT",
                                          "LOG_SOFTMAX",
                                          "DELEGATE",
                                          "BIDIRECTIONAL_SEQUENCE_LSTM",
                                          "CAST",
                                          "PRELU",
                                          "MAXIMUM",
                                          "ARG_MAX",
                                          "MINIMUM",
                                          "LESS",
                                          "NEG",
                                          "PADV2",
                                          "GREATER",
                                          "GREATER_EQUAL",
                                          "LESS_EQUAL",
                                          "SELECT",
                                          "SLICE",
                                          "SIN",
                                          "TRANSPOSE_CONV",
                                          "SPARSE_TO_DENSE",
                                          "TILE",
                                          "EXPAND_DIMS",
                                          "EQUAL",
                                          "NOT_EQUAL",
                                          "LOG",
                                          "SUM",
                                          "SQRT",
                                          "RSQRT",
                                          "SHAPE",
                                          "POW",
                                          "ARG_MIN",
                                          "FAKE_QUANT",
                                          "REDUCE_PROD",
                                          "REDUCE_MAX",
                                          "PACK",
                                          "LOGICAL_OR",
                                          "ONE_HOT",
                                          "LOGICAL_AND",
                                          "LOGICAL_NOT",
                                          "UNPACK",
                                          "REDUCE_MIN",
                                          "FLOOR_DIV",
                                          "REDUCE_ANY",
                                          "SQUARE",
                                          "ZEROS_LIKE",
                                          "FILL",
                                          "FLOOR_MOD",
                                          "RANGE",
                                          "RESIZE_NEAREST_NEIGHBOR",
                                          "LEAKY_RELU",
                                          "SQUARED_DIFFERENCE",
                                          "MIRROR_PAD",
                                          "ABS",
                                          "SPLIT_V",
                                          "UNIQUE",
                                          "CEIL",
                                          "REVERSE_V2",
                                          "ADD_N",
                                          "GATHER_ND",
                                          "COS",
                                          "WHERE",
                                          "RANK",
                                          "ELU",
                                          "REVERSE_SEQUENCE",
                                          "MATRIX_DIAG",
                                          "QUANTIZE",
                                          "MATRIX_SET_DIAG",
                                          "ROUND",
                                          "HARD_SWISH",
                                          "IF",
                                          "WHILE",
                                          "NON_MAX_SUPPRESSION_V4",
                                          "NON_MAX_SUPPRESSION_V5",
                                          "SCATTER_ND",
                                          "SELECT_V2",
                                          "DENSIFY",
                                          "SEGMENT_SUM",
                                          "BATCH_MATMUL",
                                          "PLACEHOLDER_FOR_GREATER_OP_CODES",
                                          "CUMSUM",
                                          "CALL_ONCE",
                                          "BROADCAST_TO",
                                          "RFFT2D",
                                          "CONV_3D",
                                          "IMAG",
                                          "REAL",
                                          "COMPLEX_ABS",
                                          "HASHTABLE",
                                          "HASHTABLE_FIND",
                                          "HASHTABLE_IMPORT",
                                          "HASHTABLE_SIZE",
                                          "REDUCE_ALL",
                                          "CONV_3D_TRANSPOSE",
                                          "VAR_HANDLE",
                                          "READ_VARIABLE",
                                          "ASSIGN_VARIABLE",
                                          "BROADCAST_ARGS",
                                          "RANDOM_STANDARD_NORMAL",
                                          "BUCKETIZE",
                                          "RANDOM_UNIFORM",
                                          "MULTINOMIAL",
                                          "GELU",
                                          "DYNAMIC_UPDATE_SLICE",
                                          "RELU_0_TO_1",
                                          "UNSORTED_SEGMENT_PROD",
                                          "UNSORTED_SEGMENT_MAX",
                                          "UNSORTED_SEGMENT_SUM",
                                          "ATAN2",
                                          "UNSORTED_SEGMENT_MIN",
                                          "SIGN",
                                          "BITCAST",
                                          "BITWISE_XOR",
                                          "RIGHT_SHIFT",
                                          "STABLEHLO_LOGISTIC",
                                          "STABLEHLO_ADD",
                                          "STABLEHLO_DIVIDE",
                                          "STABLEHLO_MULTIPLY",
                                          "STABLEHLO_MAXIMUM",
                                          "STABLEHLO_RESHAPE",
                                          "STABLEHLO_CLAMP",
                                          "STABLEHLO_CONCATENATE",
                                          "STABLEHLO_BROADCAST_IN_DIM",
                                          "STABLEHLO_CONVOLUTION",
                                          "STABLEHLO_SLICE",
                                          "STABLEHLO_CUSTOM_CALL",
                                          "STABLEHLO_REDUCE",
                                          "STABLEHLO_ABS",
                                          "STABLEHLO_AND",
                                          "STABLEHLO_COSINE",
                                          "STABLEHLO_EXPONENTIAL",
                                          "STABLEHLO_FLOOR",
                                          "STABLEHLO_LOG",
                                          "STABLEHLO_MINIMUM",
                                          "STABLEHLO_NEGATE",
                                          "STABLEHLO_OR",
                                          "STABLEHLO_POWER",
                                          "STABLEHLO_REMAINDER",
                                          "STABLEHLO_RSQRT",
                                          "STABLEHLO_SELECT",
                                          "STABLEHLO_SUBTRACT",
                                          "STABLEHLO_TANH",
                                          "STABLEHLO_SCATTER",
                                          "STABLEHLO_COMPARE",
                                          "STABLEHLO_CONVERT",
                                          "STABLEHLO_DYNAMIC_SLICE",
                                          "STABLEHLO_DYNAMIC_UPDATE_SLICE",
                                          "STABLEHLO_PAD",
                                          "STABLEHLO_IOTA",
                                          "STABLEHLO_DOT_GENERAL",
                                          "STABLEHLO_REDUCE_WINDOW",
                                          "STABLEHLO_SORT",
                                          "STABLEHLO_WHILE",
                                          "STABLEHLO_GATHER",
                                          "STABLEHLO_TRANSPOSE",
                                          "DILATE",
                                          "STABLEHLO_RNG_BIT_GENERATOR",
                                          "REDUCE_WINDOW",
                                          "STABLEHLO_COMPOSITE",
                                          "STABLEHLO_SHIFT_LEFT",
                                          "STABLEHLO_CBRT",
                                          "STABLEHLO_CASE"};
// clang-format on

constexpr std::pair<std::string_view, std::string_view> kOperands[] = {
    {"CONV_2D", "input filter bias"},
    {"CONV_3D", "input filter bias"},
    {"DEPTHWISE_CONV_2D", "input filter bias"},
    {"TRANSPOSE_CONV", "output_shape filter input bias"},
    {"CONV_3D_TRANSPOSE", "output_shape filter input bias"},
    {"FULLY_CONNECTED", "input weights bias"},
    {"SVDF", "input weights_feature weights_time bias state"},
    {"PRELU", "input alpha"},
    {"RESHAPE", "input shape"},
    {"TRANSPOSE", "input perm"},
    {"PAD", "input paddings"},
    {"PADV2", "input paddings value"},
    {"MIRROR_PAD", "input paddings"},
    {"MEAN", "input axis"},
    {"SUM", "input axis"},
    {"REDUCE_MAX", "input axis"},
    {"REDUCE_MIN", "input axis"},
    {"ARG_MAX", "input axis"},
    {"EXPAND_DIMS", "input axis"},
    {"SPLIT", "axis input"},
    {"SPLIT_V", "input sizes axis"},
    {"SLICE", "input begin size"},
    {"STRIDED_SLICE", "input begin end strides"},
    {"GATHER", "input indices"},
    {"EMBEDDING_LOOKUP", "indices table"},
    {"RESIZE_BILINEAR", "input size"},
    {"RESIZE_NEAREST_NEIGHBOR", "input size"},
};

// Old writers set only the deprecated 8-bit code, and new ones cap it at 127.
std::int32_t builtin_code_of(const fb::OperatorCode& code) {
  return std::max<std::int32_t>(code.deprecated_builtin_code(), code.builtin_code());
}

std::vector<Attribute> entries_of(Builder& builder, const flexbuffers::Map& map, unsigned depth);

template <class Vector>
List flexbuffer_list(Builder& builder, const Vector& vector, unsigned depth);

AttributeValue flexbuffer_value(Builder& builder, const flexbuffers::Reference& value,
                                unsigned depth) {
  builder.charge_memory(sizeof(AttributeValue));
  if (value.IsBool()) return value.AsBool();
  if (value.IsIntOrUint()) return value.AsInt64();
  if (value.IsFloat()) {
    const double number = value.AsDouble();
    return static_cast<double>(value.AsFloat()) == number ? AttributeValue(value.AsFloat())
                                                          : number;
  }
  if (value.IsString())
    return builder.copy(std::string_view(value.AsString().c_str(), value.AsString().size()));
  if (value.IsKey()) return builder.copy(value.AsKey());
  if (value.IsBlob()) {
    const flexbuffers::Blob blob = value.AsBlob();
    return opaque_bytes(builder, {reinterpret_cast<const char*>(blob.data()), blob.size()});
  }
  if (depth == kMaxNesting) fail("an operator's options nest more than {} deep", kMaxNesting);
  if (value.IsMap()) return Map{builder.copy(entries_of(builder, value.AsMap(), depth + 1))};
  if (value.IsVector()) return flexbuffer_list(builder, value.AsVector(), depth + 1);
  if (value.IsTypedVector()) return flexbuffer_list(builder, value.AsTypedVector(), depth + 1);
  if (value.IsFixedTypedVector())
    return flexbuffer_list(builder, value.AsFixedTypedVector(), depth + 1);
  return {};
}

template <class Vector>
List flexbuffer_list(Builder& builder, const Vector& vector, unsigned depth) {
  std::vector<AttributeValue> values;
  values.reserve(vector.size());
  for (std::size_t i = 0; i < vector.size(); ++i)
    values.push_back(flexbuffer_value(builder, vector[i], depth));
  return {builder.copy(values)};
}

std::vector<Attribute> entries_of(Builder& builder, const flexbuffers::Map& map, unsigned depth) {
  std::vector<Attribute> entries;
  entries.reserve(map.size());
  for (std::size_t i = 0; i < map.size(); ++i)
    entries.push_back(
        {builder.copy(map.Keys()[i].AsKey()), flexbuffer_value(builder, map.Values()[i], depth)});
  return entries;
}

}  // namespace

bool is_custom(const fb::OperatorCode& code) {
  return builtin_code_of(code) == std::ranges::find(kBuiltins, "CUSTOM") - std::begin(kBuiltins);
}

std::string_view operator_name(Builder& builder, const fb::OperatorCode& code) {
  if (is_custom(code) && !bytes_of(code.custom_code()).empty())
    return builder.copy(bytes_of(code.custom_code()));
  const std::int32_t number = builtin_code_of(code);
  return number >= 0 && number < std::ssize(kBuiltins) ? kBuiltins[number]
                                                       : builder.copy(concat("BUILTIN_", number));
}

std::string_view operand_name(std::string_view op, std::size_t position) {
  const auto* found =
      std::ranges::find(kOperands, op, [](const auto& entry) { return entry.first; });
  std::string_view names = found == std::end(kOperands) ? "" : found->second;
  for (; position > 0 && !names.empty(); --position) take_until(names, " ");
  return take_until(names, " ");
}

std::string_view foreign_options(const fb::Operator& fb_operator, std::string_view op) {
  const std::string_view owner =
      member_name(*fb::BuiltinOptionsTypeTable(),
                  static_cast<std::int64_t>(fb_operator.builtin_options_type()));
  return owner == op || std::ranges::count(kBuiltins, owner) == 0 ? "" : owner;
}

// tflite_options.fbs says what the names of fields mean.
Options::Options(Builder& builder, const fb::Operator& fb_operator) {
  std::vector<Attribute> fields = union_fields(
      builder, *fb::BuiltinOptionsTypeTable(),
      static_cast<std::int64_t>(fb_operator.builtin_options_type()), fb_operator.builtin_options());
  if (fields.empty())
    fields = union_fields(builder, *fb::BuiltinOptions2TypeTable(),
                          static_cast<std::int64_t>(fb_operator.builtin_options_2_type()),
                          fb_operator.builtin_options_2());
  for (auto [name, value] : fields) {
    const auto* bytes = value.as<std::string_view>();
    if (consume(name, "graph_")) {
      const List* list = value.as<List>();
      for (std::size_t i = 0;
           const AttributeValue& item : list != nullptr ? list->items : std::span(&value, 1))
        called.push_back({list != nullptr ? concat(name, '_', i++) : std::string(name),
                          std::get<std::int64_t>(item)});
    } else if (consume(name, "flex_")) {
      if (!bytes->empty() && !add_flexbuffer(builder, *bytes))
        attributes.push_back({name, opaque_bytes(builder, *bytes)});
    } else if (!name.starts_with("no_")) {
      attributes.push_back({name, value});
    }
  }
}

bool Options::add_flexbuffer(Builder& builder, std::string_view bytes) {
  // The verifier needs aligned bytes, and accepts a key without a terminator, so add one.
  std::vector<std::uint8_t> copy(bytes.size() + 1);
  std::ranges::copy(bytes, copy.begin());
  std::vector<std::uint8_t> visited;
  builder.charge_memory(copy.size());
  if (copy.size() >= FLATBUFFERS_MAX_BUFFER_SIZE ||
      !flexbuffers::VerifyBuffer(copy.data(), bytes.size(), &visited))
    return false;
  const flexbuffers::Reference root = flexbuffers::GetRoot(copy.data(), bytes.size());
  if (!root.IsMap()) return false;
  std::ranges::copy(entries_of(builder, root.AsMap(), 0), std::back_inserter(attributes));
  return true;
}

}  // namespace irlens::tflite

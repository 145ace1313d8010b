#include "formats/tosa/numbering.h"

#include <algorithm>

#include "base/fail.h"
#include "base/strings.h"
#include "model/element_type.h"

namespace irlens::tosa {
namespace {

using Names = std::vector<std::string_view>;

constexpr std::string_view kBinary =
    " ADD ARITHMETIC_RIGHT_SHIFT BITWISE_AND BITWISE_OR BITWISE_XOR INTDIV LOGICAL_AND "
    "LOGICAL_LEFT_SHIFT LOGICAL_RIGHT_SHIFT LOGICAL_OR LOGICAL_XOR MAXIMUM MINIMUM MUL POW SUB "
    "TABLE "
    "ABS BITWISE_NOT CEIL CLZ";
constexpr std::string_view kData =
    " REDUCE_MAX REDUCE_MIN REDUCE_PRODUCT REDUCE_SUM CONCAT PAD RESHAPE REVERSE SLICE TILE "
    "TRANSPOSE "
    "GATHER SCATTER RESIZE CAST RESCALE CONST IDENTITY CUSTOM COND_IF WHILE_LOOP";
constexpr std::string_view kVariables = " VARIABLE VARIABLE_WRITE VARIABLE_READ CONST_SHAPE";
constexpr std::string_view kSince11 =
    " MATMUL_T_BLOCK_SCALED CAST_FROM_BLOCK_SCALED CAST_TO_BLOCK_SCALED DIM CONCAT_SHAPE ADD_SHAPE "
    "SUB_SHAPE MUL_SHAPE SLICE_SHAPE EXP2_SHAPE LOG2_CEIL_SHAPE LOG2_FLOOR_SHAPE MAX_SHAPE "
    "MIN_SHAPE "
    "MOD_SHAPE DIV_CEIL_SHAPE DIV_FLOOR_SHAPE ASSERT_EQUAL_SHAPE CONV2D_BLOCK_SCALED "
    "MAX_POOL2D_ADAPTIVE AVG_POOL2D_ADAPTIVE RESHAPE_BLOCK_SCALED ROW_GATHER_BLOCK_SCALED "
    "ROW_GATHER "
    "MATMUL_T ARGMIN";

// A list of names that is indexed by enum value, from 1.
Names numbered(std::initializer_list<std::string_view> parts) {
  Names names{""};
  for (std::string_view words : parts) {
    for (words = trimmed(words); !words.empty();) names.push_back(take_until(words, " "));
  }
  return names;
}

Names old_ops() {
  constexpr std::string_view kFirst =
      "ARGMAX AVG_POOL2D CONV2D CONV3D DEPTHWISE_CONV2D FULLY_CONNECTED MATMUL MAX_POOL2D "
      "TRANSPOSE_CONV2D CLAMP RELUN SIGMOID TANH";
  constexpr std::string_view kMiddle =
      "EXP FLOOR LOG LOGICAL_NOT NEGATE RECIPROCAL RSQRT SELECT EQUAL GREATER GREATER_EQUAL "
      "REDUCE_ANY REDUCE_ALL";
  constexpr std::string_view kLast =
      "FFT2D RFFT2D ERF DIM CONST_SHAPE CONCAT_SHAPE ADD_SHAPE SUB_SHAPE MUL_SHAPE DIV_SHAPE COS "
      "SIN";
  return numbered({kFirst, kBinary, kMiddle, kData, kLast});
}

Names current_ops(std::string_view after_loop, std::string_view last) {
  constexpr std::string_view kFirst =
      "ARGMAX AVG_POOL2D CONV2D CONV3D DEPTHWISE_CONV2D FFT2D MATMUL MAX_POOL2D RFFT2D "
      "TRANSPOSE_CONV2D CLAMP ERF SIGMOID TANH";
  constexpr std::string_view kMiddle =
      "COS EXP FLOOR LOG LOGICAL_NOT NEGATE RECIPROCAL RSQRT SIN SELECT EQUAL GREATER "
      "GREATER_EQUAL REDUCE_ALL REDUCE_ANY";
  return numbered({kFirst, kBinary, kMiddle, kData, after_loop, last});
}

Names old_elements() {
  return numbered(
      {"BOOL UINT8 INT4 INT8 INT16 INT32 INT48 FP32 UINT16 FP16 BF16 SHAPE FP8E4M3 FP8E5M2"});
}

Names current_elements() {
  return numbered(
      {"BOOL INT4 INT8 INT16 INT32 INT48 FP32 FP16 BF16 SHAPE FP8E4M3 FP8E5M2 FP6E2M3 FP6E3M2 "
       "FP4E2M1 FP8UE8M0 INT64 MXINT8"});
}

// Since late 2024 an attribute's tag is its operator's number. Before, only CLAMP's was.
bool tags_follow_codes(const Evidence& evidence) {
  constexpr std::uint32_t kOldClamp = 10;
  return std::ranges::any_of(evidence.codes_and_tags, [](const auto& seen) {
    return seen.first == seen.second && seen.first != 0 && seen.first != kOldClamp;
  });
}

// Under the right numbering, constants have no inputs, and few other operators can do without.
bool fits(const Names& ops, const Evidence& evidence) {
  const auto name = [&](std::uint32_t code) { return code < ops.size() ? ops[code] : ""; };
  return std::ranges::all_of(evidence.codes_of_constants,
                             [&](auto code) { return name(code).starts_with("CONST"); }) &&
         std::ranges::none_of(
             evidence.codes_with_inputs,
             [&](auto code) { return name(code).empty() || name(code).starts_with("CONST"); }) &&
         std::ranges::all_of(evidence.codes_without_inputs, [&](auto code) {
           const std::string_view op = name(code);
           return op.starts_with("CONST") || op.starts_with("VARIABLE") || op == "CUSTOM" ||
                  op == "YIELD";
         });
}

bool fits(const Names& elements, std::span<const Evidence::Constant> constants) {
  constexpr std::uint64_t kMaxPadding = 7;
  return std::ranges::all_of(constants, [&](const Evidence::Constant& constant) {
    if (constant.element >= elements.size()) return false;
    const std::uint64_t needed =
        (constant.count * traits(element_named(elements[constant.element])).bits + 7) / 8;
    return constant.bytes >= needed && constant.bytes - needed <= kMaxPadding;
  });
}

// For the drafts from after operators were renumbered. Element types were renumbered later, when
// the unsigned ones were dropped, and only the sizes of constants tell whether a file is from
// before or after that.
void number_late_draft(Numbering& numbering, const Evidence& evidence) {
  // For a while YIELD came before the last four operators. Of those, only CONST_SHAPE can be
  // recognised, by its data.
  constexpr std::uint32_t kConstShape = 75;
  const bool has_yield = evidence.codes_of_constants.contains(kConstShape + 1);
  const bool is_sure = has_yield || evidence.codes_of_constants.contains(kConstShape);
  numbering.ops = current_ops(has_yield ? "YIELD" : "", is_sure ? kVariables : "");
  const bool may_be_old = fits(old_elements(), evidence.constants);
  const bool may_be_current = fits(current_elements(), evidence.constants);
  if (may_be_current && !may_be_old) {
    numbering.elements = current_elements();
    numbering.attributes = Numbering::Layout::current;
  } else if (may_be_old && !may_be_current) {
    numbering.elements = old_elements();
  } else {
    numbering.omitted = "element types and attributes";
  }
}

}  // namespace

Numbering::Numbering(const Evidence& evidence) {
  const Version& version = evidence.version;
  if (version.major > 1)
    fail("this is TOSA {}, and irlens reads up to 1.1; upgrade irlens", version.text());
  const bool is_stable_schema =
      version.major == 1 && (!version.is_draft || version.minor > 1 || evidence.has_late_fields);
  if (is_stable_schema) {
    ops = current_ops(kVariables, kSince11);
    elements = current_elements();
    attributes = Layout::current;
    cast_has_attributes = version.minor > 0;
    return;
  }
  if (version.major == 1 && tags_follow_codes(evidence)) {
    number_late_draft(*this, evidence);
  } else {
    ops = old_ops();
    elements = old_elements();
    constexpr int kFirstKnown = 70;
    constexpr int kLastKnown = 90;
    if (version.major == 0 && version.minor >= kFirstKnown && version.minor <= kLastKnown)
      attributes = Layout::old;
  }
  const bool is_release = version.major == 0 && !version.is_draft && attributes == Layout::old;
  if (!is_release &&
      (!fits(ops, evidence) || (!evidence.has_regions && evidence.produces_inputs))) {
    fail(
        "this TOSA file ({}) numbers its operators in a way that irlens does not know; write it "
        "again with a released version",
        version.text());
  }
  const bool has_attributes = std::ranges::any_of(
      evidence.codes_and_tags, [](const auto& seen) { return seen.second != 0; });
  if (omitted.empty() && attributes == Layout::unknown && has_attributes) omitted = "attributes";
}

}  // namespace irlens::tosa

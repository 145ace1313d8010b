#include "analysis/structure/value_text.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "base/overloaded.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "irlens/error.h"
#include "model/element_type.h"
#include "model/tensor_values.h"

namespace irlens {
namespace {

constexpr std::size_t kMostElements = 64;
constexpr std::size_t kPreviewElements = 8;

std::string_view separator(const ValueStyle& style) { return style.compact ? "," : ", "; }

template <class Real>
void append_real(std::string& out, Real number, const ValueStyle& style) {
  constexpr int kCompactDigits = 5;
  char digits[32];
  const auto result = style.compact ? std::to_chars(digits, std::end(digits), number,
                                                    std::chars_format::general, kCompactDigits)
                                    : std::to_chars(digits, std::end(digits), number);
  out.append(digits, result.ptr);
}

void append_scalar(std::string& out, const Scalar& scalar, ElementType element,
                   const ValueStyle& style) {
  const auto append_part = [&](double number) {
    if (element == ElementType::float64 || element == ElementType::complex128) {
      append_real(out, number, style);
    } else {
      append_real(out, static_cast<float>(number), style);
    }
  };
  std::visit(Overloaded{
                 [&](bool flag) { out += flag ? "true" : "false"; },
                 [&](double number) { append_part(number); },
                 [&](std::complex<double> number) {
                   append_part(number.real());
                   if (!std::signbit(number.imag())) out += '+';
                   append_part(number.imag());
                   out += 'j';
                 },
                 [&](std::string_view text) { out += in_quotes(text); },
                 [&](auto integer) {
                   // Slices use the largest integer for "to the end".
                   if (style.compact && std::cmp_equal(integer, INT64_MAX)) {
                     out += "max";
                   } else {
                     append(out, integer);
                   }
                 },
             },
             scalar);
}

void append_tensor(std::string& out, const Model& model, TensorId id, const ValueStyle& style) {
  out += style.compact ? short_type_name(model[id].type) : to_string(model[id].type);
  if (!style.read_weights && !is_in_memory(model, id)) return;
  out += ' ';
  try {
    append_elements(out, model, id, style);
  } catch (const Error& error) {
    append(out, '(', error.what(), ')');
  }
}

}  // namespace

void append_elements(std::string& out, const Model& model, TensorId id, const ValueStyle& style) {
  TensorValues values(model, id);
  const auto dims = values.type().dims;
  const bool whole = values.size() <= std::min(style.max_items, kMostElements);
  const std::uint64_t shown = whole ? values.size() : std::min(style.max_items, kPreviewElements);
  const std::size_t depth = whole && shown > 0 ? dims.size() : 1;

  std::string text(depth, '[');
  for (std::uint64_t index = 0; index < shown; ++index) {
    if (index > 0) {
      std::size_t ended = 0;  // The number of axes that end before this element.
      for (std::uint64_t rest = index; whole; ++ended) {
        const auto extent = static_cast<std::uint64_t>(dims[dims.size() - 1 - ended].size);
        if (rest % extent != 0) break;
        rest /= extent;
      }
      text.append(ended, ']').append(separator(style)).append(ended, '[');
    }
    append_scalar(text, values.at(index), values.type().element, style);
  }
  if (!whole) append(text, separator(style), "...");
  out += text.append(depth, ']');
}

void append_value(std::string& out, const Model& model, const AttributeValue& value,
                  const ValueStyle& style) {
  const auto append_some = [&](const auto& items, auto append_item) {
    const std::size_t shown = std::min(items.size(), style.max_items);
    append_joined(out, items.first(shown), separator(style), append_item);
    if (shown < items.size()) append(out, separator(style), "... ", items.size() - shown, " more");
  };
  std::visit(
      Overloaded{
          [&](std::monostate) { out += "none"; },
          [&](bool flag) { out += flag ? "true" : "false"; },
          [&](std::int64_t number) { append(out, number); },
          [&](float number) { append_real(out, number, style); },
          [&](double number) { append_real(out, number, style); },
          [&](std::string_view text) { out += style.compact ? printable(text) : in_quotes(text); },
          [&](Verbatim verbatim) { append_printable(out, verbatim.text); },
          [&](Reference reference) { append_printable(out += '@', reference.name); },
          [&](const Type* type) { out += to_string(*type); },
          [&](TensorId tensor) { append_tensor(out, model, tensor, style); },
          [&](GraphId graph) { append(out, "graph ", in_quotes(model[graph].name)); },
          [&](List list) {
            out += '[';
            append_some(list.items,
                        [&](const auto& item) { append_value(out, model, item, style); });
            out += ']';
          },
          [&](Map map) {
            out += '{';
            append_some(map.entries, [&](const Attribute& entry) {
              append_printable(out, entry.name);
              append_value(out += ": ", model, entry.value, style);
            });
            out += '}';
          },
      },
      static_cast<const AttributeValue::variant&>(value));
}

std::string value_text(const Model& model, const AttributeValue& value, const ValueStyle& style) {
  std::string text;
  append_value(text, model, value, style);
  return text;
}

}  // namespace irlens

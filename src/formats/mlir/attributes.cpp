#include "formats/mlir/attributes.h"

#include <algorithm>
#include <cstring>

#include "base/fail.h"
#include "base/parse_real.h"
#include "base/strings.h"
#include "formats/mlir/elements.h"
#include "formats/mlir/tokens.h"
#include "model/element_type.h"
#include "model/tensor_values.h"

namespace irlens::mlir {
namespace {

// StableHLO's structures of axes. Their fields become attributes of the operator, as in VHLO.
bool is_structure_of_axes(std::string_view head) {
  const std::string_view dialect = take_until(head, ".");
  return (dialect == "#stablehlo" || dialect == "#mhlo" || dialect == "#chlo") &&
         (head == "dot" || head == "gather" || head == "scatter" || head == "ragged_dot");
}

}  // namespace

std::string_view AttributeReader::interned(std::string_view name) {
  if (const auto found = names_.find(name); found != names_.end()) return found->second;
  const std::string_view kept = builder_.copy(name);
  return names_[kept] = kept;
}

// Small tensors are decoded now. A fault in a large one shows when it is read.
TensorData AttributeReader::data_at(std::string_view stored, TensorData::Decoder decode,
                                    const Type& type) {
  if (!type.byte_size()) return TensorData::absent(MissingCause::unparsed_text);
  if (type.byte_size() > kSmallTensorBytes)
    return {.source = backing_.source,
            .offset = static_cast<std::uint64_t>(stored.data() - backing_.text.data()),
            .size = stored.size(),
            .decode = decode};
  try {
    return {.resident = builder_.copy(decode(stored, type))};
  } catch (const Error& error) {
    return TensorData::absent(builder_.copy(std::string_view(error.what())));
  }
}

TensorId AttributeReader::scalar(std::string_view number, const Type& type) {
  return builder_.add(Tensor{type}, data_at(number, decode_dense, type));
}

TensorId AttributeReader::tensor(std::string_view literal, const Type& type) {
  const std::string_view head = head_of(literal);
  const std::string_view contents = trimmed(contents_of(literal));
  TensorData data = TensorData::absent(head == "sparse" ? MissingCause::unparsed_text
                                                        : MissingCause::not_in_text);
  if (head == "dense") {
    data = data_at(contents, decode_dense, type);
  } else if (const auto resource = document_.resources.find(contents);
             resource != document_.resources.end()) {
    data = data_at(resource->second, decode_resource, type);
  } else if (const auto blob = backing_.blobs.find(string_value(contents));
             blob != backing_.blobs.end()) {
    data = {
        .source = backing_.blob_source, .offset = blob->second.offset, .size = blob->second.size};
    if (type.byte_size() != data.size || traits(type.element).bits < 8) data.decode = decode_raw;
    if (type.byte_size() <= kSmallTensorBytes && data.size <= 8 * kSmallTensorBytes)
      data = data_at(backing_.blob_source->read(data.offset, data.size), decode_raw, type);
  }
  return builder_.add(Tensor{type}, data);
}

// Old files have `dense<[1, 0]> : tensor<2xi64>` where new ones have `array<i64: 1, 0>`.
AttributeValue AttributeReader::axes_or_tensor(TensorId id) {
  const Model& model = builder_.model();
  const ElementType element = model[id].type.element;
  if (!is_in_memory(model, id) ||
      (element != ElementType::int64 && element != ElementType::boolean))
    return id;
  TensorValues stored(model, id);
  std::vector<AttributeValue> items;
  for (std::uint64_t i = 0; i < stored.size(); ++i) {
    const Scalar item = stored.at(i);
    items.push_back(element == ElementType::boolean ? AttributeValue(std::get<bool>(item))
                                                    : AttributeValue(std::get<std::int64_t>(item)));
  }
  return List{builder_.copy(items)};
}

AttributeValue AttributeReader::number(std::string_view digits, std::string_view type) {
  const ElementType element = types_.of(type).element;
  if (traits(element).encoding == Encoding::floating ||
      (type.empty() && digits.find('.') != std::string_view::npos)) {
    std::optional<double> real = parse_real(digits);
    if (std::uint64_t bits = 0;
        digits.starts_with("0x") &&
        std::from_chars(digits.data() + 2, digits.data() + digits.size(), bits, 16).ec ==
            std::errc() &&
        !type.empty())
      real = decode_float(element, bits);
    if (real)
      return type.empty() || element == ElementType::float64
                 ? AttributeValue(*real)
                 : AttributeValue(static_cast<float>(*real));
  } else if (const auto integer = parse_number<std::int64_t>(digits)) {
    return element == ElementType::boolean ? AttributeValue(*integer != 0)
                                           : AttributeValue(*integer);
  }
  return Verbatim{builder_.copy(digits)};
}

AttributeValue AttributeReader::of_dialect(std::string_view token, bool keeps_tensors,
                                           unsigned depth) {
  const std::string_view head = head_of(token);
  const std::string_view contents = contents_of(token);
  if (head == kUndecoded)
    return builder_.add(Tensor{}, TensorData::absent(MissingCause::unparsed_text));
  // `#stablehlo<comparison_direction LT>`
  if (head == "#stablehlo" || head == "#mhlo" || head == "#chlo" || head == "#vhlo") {
    if (const auto words = tokens_of(contents); words.size() == 2 && is_word(words[1]))
      return Verbatim{interned(words[1])};
  }
  constexpr std::string_view kWrappers[] = {"#vhlo.array_v1", "#vhlo.bool_v1",    "#vhlo.dict_v1",
                                            "#vhlo.float_v1", "#vhlo.integer_v1", "#vhlo.string_v1",
                                            "#vhlo.tensor_v1"};
  if (std::ranges::count(kWrappers, head) != 0) return value_of(contents, keeps_tensors, depth + 1);
  return Verbatim{builder_.copy(aliases_.expanded(token))};
}

AttributeValue AttributeReader::parse(std::string_view text, bool keeps_tensors, unsigned depth) {
  std::string_view rest = text;
  const std::string_view first = take_token(rest);
  const std::string_view second = take_token(rest);
  const std::string_view type = second == ":" ? take_token(rest) : rest.substr(0, 0);
  if (first.empty() || (!second.empty() && second != ":") || !peek_token(rest).empty())
    return Verbatim{builder_.copy(aliases_.expanded(text))};
  const std::string_view head = head_of(first);
  if (first[0] == '"') return builder_.copy(string_value(first));
  if (first == "true" || first == "false" || first == "unit") return first != "false";
  if (first[0] == '-' || (first[0] >= '0' && first[0] <= '9')) return number(first, type);
  if (head == "dense" || head == "dense_resource" || head == "sparse" || head == "opaque") {
    const TensorId id = tensor(first, types_.of(type));
    return keeps_tensors ? id : axes_or_tensor(id);
  }
  if (first[0] == '[' || head == "array") {
    std::string_view list = contents_of(first);
    const std::string_view item_type = head == "array" ? trimmed(take_until(list, ":")) : "";
    std::vector<AttributeValue> items;
    for (const std::string_view item : comma_separated(list))
      items.push_back(item_type.empty() || is_word(item) ? value_of(item, false, depth + 1)
                                                         : number(item, item_type));
    return List{builder_.copy(items)};
  }
  if (first[0] == '{') {
    AttributeList entries;
    add_entries(entries, contents_of(first), depth + 1);
    return Map{builder_.copy(entries)};
  }
  return first[0] == '#' && type.empty() ? of_dialect(first, keeps_tensors, depth)
                                         : Verbatim{builder_.copy(aliases_.expanded(text))};
}

AttributeValue AttributeReader::value_of(std::string_view text, bool keeps_tensors,
                                         unsigned depth) {
  constexpr std::size_t kLongestRemembered = 1024;
  if (depth > kMaxNesting) fail("an attribute nests more than {} deep", kMaxNesting);
  const std::string_view own = aliases_.resolved(text);
  // A list is read anew each time, so that aliases of lists of aliases use up the memory budget.
  const bool is_remembered = !keeps_tensors && own.size() <= kLongestRemembered &&
                             (own.find('#') == std::string_view::npos || own[0] == '#');
  if (const auto found = is_remembered ? known_.find(own) : known_.end(); found != known_.end())
    return found->second;
  const AttributeValue value = parse(own, keeps_tensors, depth);
  if (is_remembered) known_.emplace(own, value);
  return value;
}

void AttributeReader::add_entry(AttributeList& to, std::string_view key, std::string_view value,
                                unsigned depth) {
  if (depth > kMaxNesting) fail("an attribute nests more than {} deep", kMaxNesting);
  value = aliases_.resolved(value);
  if (is_structure_of_axes(head_of(value))) return add_entries(to, contents_of(value), depth + 1);
  const bool holds_data =
      key == "value" || key == "values" || key == "initial_value" || key.ends_with(".value");
  to.push_back(
      {interned(key), value.empty() ? AttributeValue(true) : value_of(value, holds_data, depth)});
}

void AttributeReader::add_entries(AttributeList& to, std::string_view text, unsigned depth) {
  for (std::string_view entry : comma_separated(text)) {
    const std::string_view key = aliases_.resolved(take_token(entry));
    std::string_view value = entry;
    const bool has_value = take_token(value) == "=";
    add_entry(to, string_value(head_of(key) == "#vhlo.string_v1" ? contents_of(key) : key),
              trimmed(has_value ? value : entry), depth);
  }
}

}  // namespace irlens::mlir

#include "formats/support/flatbuffer.h"

#include <algorithm>
#include <optional>

#include "base/strings.h"
#include "formats/support/file_range.h"
#include "formats/support/graph_draft.h"

namespace irlens {
namespace {

using flatbuffers::TypeTable;

std::optional<std::size_t> member_index(const TypeTable& type, std::int64_t number) {
  for (std::size_t i = 0; i < type.num_elems; ++i) {
    if (number == (type.values != nullptr ? type.values[i] : static_cast<std::int64_t>(i)))
      return i;
  }
  return std::nullopt;
}

const TypeTable* member_type(const TypeTable& union_type, std::int64_t tag) {
  const auto index = member_index(union_type, tag);
  if (!index || union_type.type_codes[*index].sequence_ref < 0) return nullptr;
  return union_type.type_refs[union_type.type_codes[*index].sequence_ref]();
}

struct Field {
  Builder& builder;
  const flatbuffers::Table& table;
  flatbuffers::voffset_t slot;
  bool is_vector;
  std::int64_t default_value;

  template <class Stored>
  const flatbuffers::Vector<Stored>* vector() const {
    return table.GetPointer<const flatbuffers::Vector<Stored>*>(slot);
  }
  template <class Stored, class Shown>
  AttributeValue read() const {
    if (!is_vector)
      return static_cast<Shown>(table.GetField<Stored>(slot, static_cast<Stored>(default_value)));
    return list_of(builder, items(vector<Stored>()),
                   [](Stored x) { return static_cast<Shown>(x); });
  }
};

AttributeValue field_value(const Field& field, flatbuffers::ElementaryType type) {
  switch (type) {
    case flatbuffers::ET_BOOL:
      return field.read<std::uint8_t, bool>();
    case flatbuffers::ET_CHAR:
      return field.read<std::int8_t, std::int64_t>();
    case flatbuffers::ET_LONG:
      return field.read<std::int64_t, std::int64_t>();
    case flatbuffers::ET_SHORT:
      return field.read<std::int16_t, std::int64_t>();
    case flatbuffers::ET_INT:
      return field.read<std::int32_t, std::int64_t>();
    case flatbuffers::ET_UINT:
      return field.read<std::uint32_t, std::int64_t>();
    case flatbuffers::ET_FLOAT:
      return field.read<float, float>();
    case flatbuffers::ET_UCHAR:
      if (!field.is_vector) return field.read<std::uint8_t, std::int64_t>();
      [[fallthrough]];
    case flatbuffers::ET_STRING:
      return field.builder.copy(bytes_of(field.vector<char>()));
    default:
      return {};
  }
}

AttributeValue with_names(Builder& builder, const TypeTable& type, const AttributeValue& value) {
  if (const List* list = value.as<List>())
    return list_of(builder, list->items,
                   [&](const AttributeValue& item) { return with_names(builder, type, item); });
  const auto* number = value.as<std::int64_t>();
  const std::string_view name = number != nullptr ? member_name(type, *number) : "";
  return name.empty() ? value : Verbatim{name};
}

}  // namespace

flatbuffers::Verifier verifier_for(std::string_view bytes) {
  constexpr flatbuffers::uoffset_t kDepth = 64;
  const std::size_t size = std::min<std::size_t>(bytes.size(), FLATBUFFERS_MAX_BUFFER_SIZE - 1);
  return {reinterpret_cast<const std::uint8_t*>(bytes.data()), size, kDepth,
          static_cast<flatbuffers::uoffset_t>(size / sizeof(flatbuffers::uoffset_t))};
}

const void* empty_vector() {
  static constexpr flatbuffers::uoffset_t kLength[2] = {};
  return kLength;
}

std::string_view member_name(const TypeTable& type, std::int64_t number) {
  const auto index = member_index(type, number);
  return index ? type.names[*index] : "";
}

std::vector<Attribute> union_fields(Builder& builder, const TypeTable& union_type, std::int64_t tag,
                                    const void* table) {
  if (table == nullptr || member_type(union_type, tag) == nullptr) return {};
  const TypeTable& type = *member_type(union_type, tag);
  std::vector<Attribute> fields;
  for (std::size_t i = 0; i < type.num_elems; ++i) {
    const flatbuffers::TypeCode code = type.type_codes[i];
    std::string_view default_value = type.names[i];
    const std::string_view name = take_until(default_value, "_or_");
    const Field field{builder, *static_cast<const flatbuffers::Table*>(table),
                      flatbuffers::FieldIndexToOffset(static_cast<flatbuffers::voffset_t>(i)),
                      code.is_repeating != 0,
                      parse_number<std::int64_t>(default_value).value_or(0)};
    AttributeValue value =
        field_value(field, static_cast<flatbuffers::ElementaryType>(code.base_type));
    if (code.sequence_ref >= 0)
      value = with_names(builder, *type.type_refs[code.sequence_ref](), value);
    fields.push_back({name, value});
  }
  return fields;
}

// Walks the table's vtable: its own size, the table's size, and then an offset for each field. A
// field extends to the next one, or to the table's end.
UnknownFields::UnknownFields(Builder& builder, std::string_view buffer, const TypeTable& union_type,
                             std::int64_t tag, const void* table) {
  if (table == nullptr || tag == 0) return;
  const auto start = static_cast<std::size_t>(static_cast<const char*>(table) - buffer.data());
  const std::size_t vtable = start - number_at<std::int32_t>(buffer, start);
  const auto entry = [&](std::size_t i) -> std::size_t {
    return number_at<std::uint16_t>(buffer, vtable + (2 * i));
  };
  const TypeTable* known = member_type(union_type, tag);
  constexpr std::size_t kVtableHeaderEntries = 2;
  const std::size_t first = kVtableHeaderEntries + (known == nullptr ? 0 : known->num_elems);
  const std::size_t count = entry(0) / 2;
  if (count <= first) return;
  builder.charge_memory(count * sizeof(std::size_t));
  std::vector<std::size_t> ends;
  for (std::size_t i = 1; i < count; ++i) ends.push_back(entry(i));
  std::ranges::sort(ends);
  for (std::size_t i = first; i < count; ++i) {
    const auto end = std::ranges::upper_bound(ends, entry(i));
    if (entry(i) == 0 || end == ends.end()) continue;
    const std::size_t at = std::min(start + entry(i), buffer.size());
    const std::string_view bytes = buffer.substr(at, *end - entry(i));
    std::int64_t bits = 0;
    std::memcpy(&bits, bytes.data(), std::min(bytes.size(), sizeof bits));
    const auto offset = number_at<std::uint32_t>(bytes, 0);
    may_hold_offsets |= offset > 0 && offset % 4 == 0 && offset < buffer.size() - at;
    numbers.push_back({builder.copy(concat("field_", i - kVtableHeaderEntries)), bits});
  }
}

void UnknownFields::report(Builder& builder, NodeId node) const {
  if (may_hold_offsets)
    builder.note("it has options that are newer than irlens, which may show only part", node);
}

}  // namespace irlens

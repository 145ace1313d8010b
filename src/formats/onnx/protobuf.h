#pragma once

#include <protozero/pbf_reader.hpp>

#include <cstdint>
#include <string_view>
#include <utility>

#include "formats/onnx/fields.h"
#include "model/builder.h"

namespace irlens::onnx {

// Protobuf's key: a field's number together with its wire type. protozero's getters only assert the
// wire type, so every `case` must match both.
constexpr std::uint32_t varint(std::uint32_t field) { return field << 3U; }
constexpr std::uint32_t fixed64(std::uint32_t field) { return field << 3U | 1U; }
constexpr std::uint32_t bytes(std::uint32_t field) { return field << 3U | 2U; }
constexpr std::uint32_t fixed32(std::uint32_t field) { return field << 3U | 5U; }

/// Throws protozero::exception where the bytes are not protobuf.
class Message : public protozero::pbf_reader {
 public:
  explicit Message(std::string_view data) : pbf_reader(data.data(), data.size()) {}

  std::uint32_t key() const { return tag_and_type(); }
  std::string_view get_text() {
    const protozero::data_view view = get_view();
    return {view.data(), view.size()};
  }

  /// One element of a repeated integer field, or a packed run of them.
  template <class Visit>
  void get_integers(Visit visit) {
    if (wire_type() == protozero::pbf_wire_type::varint) {
      visit(get_int64());
      return;
    }
    for (const std::int64_t number : get_packed_int64()) visit(number);
  }
};

/// The last occurrence of a length-delimited field, or empty.
inline std::string_view text_field(std::string_view data, std::uint32_t field) {
  std::string_view text;
  for (Message message(data); message.next(field, protozero::pbf_wire_type::length_delimited);) {
    text = message.get_text();
  }
  return text;
}

/// Calls `visit` with the number and content of each length-delimited field.
template <class Visit>
void for_each_text_field(std::string_view data, Visit visit) {
  for (Message message(data); message.next();) {
    const std::uint32_t field = message.tag();
    if (message.key() == bytes(field)) {
      visit(field, message.get_text());
    } else {
      message.skip();
    }
  }
}

/// The key and value of a StringStringEntryProto.
inline std::pair<std::string_view, std::string_view> string_entry(std::string_view data) {
  return {text_field(data, StringStringEntryProto::kKey),
          text_field(data, StringStringEntryProto::kValue)};
}

inline Attribute read_entry(Builder& builder, std::string_view data) {
  const auto [key, value] = string_entry(data);
  return {builder.copy(key), builder.copy(value)};
}

}  // namespace irlens::onnx

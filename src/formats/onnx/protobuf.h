#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <exception>
#include <string_view>
#include <utility>

#include "formats/onnx/fields.h"
#include "model/builder.h"

namespace irlens::onnx {

// Protobuf's key: a field's number together with its wire type. The getters do not check the wire
// type, so every `case` must match both.
constexpr std::uint32_t varint(std::uint32_t field) { return field << 3U; }
constexpr std::uint32_t fixed64(std::uint32_t field) { return field << 3U | 1U; }
constexpr std::uint32_t bytes(std::uint32_t field) { return field << 3U | 2U; }
constexpr std::uint32_t fixed32(std::uint32_t field) { return field << 3U | 5U; }

/// Thrown where the bytes are not protobuf.
struct Corrupt : std::exception {
  explicit Corrupt(bool ends_early = false) : is_cut_off(ends_early) {}
  const char* what() const noexcept override { return "part of the file is corrupt"; }

  bool is_cut_off;
};

/// Reads protobuf's wire format. After each `next`, call one getter or `skip`.
class Message {
 public:
  explicit Message(std::string_view data) : rest_(data) {}

  /// False at the end.
  bool next() {
    constexpr std::uint32_t kFirstReserved = 19'000;
    constexpr std::uint32_t kLastReserved = 19'999;
    if (rest_.empty()) return false;
    key_ = static_cast<std::uint32_t>(get_varint());
    const bool has_wire_type = key_ <= bytes(tag()) || key_ == fixed32(tag());
    if (!has_wire_type || tag() == 0 || (tag() >= kFirstReserved && tag() <= kLastReserved))
      throw Corrupt();
    return true;
  }
  /// These skip all other fields.
  bool next_field(std::uint32_t field) {
    for (; next(); skip()) {
      if (tag() == field) return true;
    }
    return false;
  }
  bool next_key(std::uint32_t key) {
    for (; next(); skip()) {
      if (key_ == key) return true;
    }
    return false;
  }

  std::uint32_t key() const { return key_; }
  std::uint32_t tag() const { return key_ >> 3U; }
  /// What has not been read.
  std::string_view rest() const { return rest_; }

  std::uint64_t get_varint() {
    constexpr unsigned kMostBits = 70;
    std::uint64_t number = 0;
    for (unsigned shift = 0; shift < kMostBits; shift += 7) {
      const auto byte = static_cast<unsigned char>(take(1)[0]);
      number |= std::uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return number;
    }
    throw Corrupt();
  }
  std::int64_t get_int64() { return static_cast<std::int64_t>(get_varint()); }
  std::int32_t get_int32() { return static_cast<std::int32_t>(get_varint()); }
  std::uint32_t get_fixed32() { return get_fixed<std::uint32_t>(); }
  std::uint64_t get_fixed64() { return get_fixed<std::uint64_t>(); }
  float get_float() { return get_fixed<float>(); }
  std::string_view get_text() { return take(get_varint()); }

  /// One element of a repeated integer field, or a packed run of them.
  template <class Visit>
  void get_integers(Visit visit) {
    if (key_ == varint(tag())) {
      visit(get_int64());
      return;
    }
    for (Message run(get_text()); !run.rest_.empty();) visit(run.get_int64());
  }
  template <class Visit>
  void get_packed_floats(Visit visit) {
    for (Message run(get_text()); !run.rest_.empty();) visit(run.get_float());
  }

  void skip() {
    if (key_ == varint(tag())) {
      get_varint();
    } else {
      take(key_ == bytes(tag()) ? get_varint() : key_ == fixed64(tag()) ? 8 : 4);
    }
  }

 private:
  std::string_view take(std::uint64_t count) {
    if (count > rest_.size()) throw Corrupt(/*ends_early=*/true);
    const std::string_view taken(rest_.data(), count);
    rest_.remove_prefix(count);
    return taken;
  }
  template <class Number>
  Number get_fixed() {
    static_assert(std::endian::native == std::endian::little);
    Number number = 0;
    std::memcpy(&number, take(sizeof number).data(), sizeof number);
    return number;
  }

  std::string_view rest_;
  std::uint32_t key_ = 0;
};

/// The last occurrence of a length-delimited field, or empty.
inline std::string_view text_field(std::string_view data, std::uint32_t field) {
  std::string_view text;
  for (Message message(data); message.next_key(bytes(field));) {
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

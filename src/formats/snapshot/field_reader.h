#pragma once

#include <algorithm>
#include <span>
#include <string_view>
#include <vector>

#include "base/fail.h"
#include "formats/support/json.h"
#include "model/builder.h"

namespace irlens::snapshot_format {

/// Reads what the rows of a snapshot are made of. A missing key gives its default; anything
/// malformed, or an id out of range, throws Error.
class FieldReader {
 public:
  FieldReader(Builder& builder, const Json& root) : builder_(builder), root_(root) {}

  std::string_view text(const Json& json, const char* what);
  std::string_view text_field(const Json& object, const char* key);
  static std::int64_t integer(const Json& json, const char* what);
  Type type_field(const Json& object, const char* key = "type");
  Attributes attributes_field(const Json& object, const char* key);

  /// `table` is the key of the table that the id is a row of.
  template <class Id>
  Id id(const Json& json, const char* table) const {
    if (as_unsigned(json, table) >= array_member(root_, table).size()) {
      fail("\"{}\" has no row {}", table, json.GetUint64());
    }
    return static_cast<Id>(json.GetUint64());
  }
  template <class Id>
  Id optional_id(const Json* json, const char* table) const {
    return json == nullptr || json->IsNull() ? Id::none : id<Id>(*json, table);
  }

  template <class Enum>
  static Enum enum_field(const Json& object, const char* key,
                         std::span<const std::string_view> names) {
    const Json* json = member(object, key);
    if (json == nullptr) return Enum{};
    const auto found = std::ranges::find(names, as_string(*json, key));
    if (found == names.end()) fail("\"{}\" is not a known {}", as_string(*json, key), key);
    return static_cast<Enum>(found - names.begin());
  }

  template <class Read>
  auto list(std::span<const Json> items, Read read) {
    std::vector<decltype(read(items[0]))> results;
    results.reserve(items.size());
    for (const Json& item : items) results.push_back(read(item));
    return builder_.copy(results);
  }

 private:
  Type type(const Json& json, unsigned depth);
  AttributeValue tagged_value(const Json& json, unsigned depth);
  AttributeValue value(const Json& json, unsigned depth);
  Attributes pairs(std::span<const Json> items, unsigned depth);

  Builder& builder_;
  const Json& root_;
};

std::string decoded_base64(const Json& json, const char* what);

}  // namespace irlens::snapshot_format

#pragma once

#include <rapidjson/document.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace irlens {

using Json = rapidjson::Value;

/// Whether the bytes start a JSON object, or an array of them, in any Unicode encoding.
bool starts_like_json(std::string_view bytes);

class JsonDocument {
 public:
  /// Throws Error, with the line, if the JSON is broken.
  explicit JsonDocument(std::string_view bytes);
  JsonDocument(const JsonDocument&) = delete;
  JsonDocument& operator=(const JsonDocument&) = delete;

  const Json& root() const { return document_; }

 private:
  std::string text_;  // The document's strings point into it.
  rapidjson::Document document_;
};

/// Null if there is no such member or it is `null`, or if `object` is not an object.
const Json* member(const Json& object, const char* key);

// These throw Error, naming `what` or the key, if something is missing or of the wrong kind.
const Json& required(const Json& object, const char* key);
std::string_view as_string(const Json& json, std::string_view what);
std::uint64_t as_unsigned(const Json& json, std::string_view what);
std::int64_t as_integer(const Json& json, std::string_view what);
std::span<const Json::Member> as_object(const Json& json, std::string_view what);
std::span<const Json> as_array(const Json& json, std::string_view what);
// These are empty if there is no such member.
std::string_view string_member(const Json& object, const char* key);
std::span<const Json::Member> object_member(const Json& object, const char* key);
std::span<const Json> array_member(const Json& object, const char* key);

}  // namespace irlens

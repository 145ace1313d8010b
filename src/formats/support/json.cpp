#include "formats/support/json.h"

#include <rapidjson/error/en.h>

#include <algorithm>

#include "base/fail.h"
#include "base/strings.h"
#include "formats/support/text.h"

namespace irlens {
namespace {

// TensorRT writes two separator characters unescaped, and may end with NULs.
std::string repaired_text(std::string_view bytes) {
  std::string text = to_utf8(bytes);
  text.resize(text.find_last_not_of('\0') + 1);
  if (text.find('\x1e') == std::string::npos && text.find('\x1f') == std::string::npos) return text;
  std::string escaped;
  for (const char c : text) {
    if (c == '\x1e' || c == '\x1f') {
      escaped += c == '\x1e' ? "\\u001e" : "\\u001f";
    } else {
      escaped += c;
    }
  }
  return escaped;
}

}  // namespace

bool starts_like_json(std::string_view bytes) {
  constexpr std::size_t kLength = 1024;
  std::string start = to_utf8(bytes.substr(0, kLength));
  std::erase_if(start, [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; });
  return start.starts_with("{\"") || start.starts_with("{}") || start.starts_with("[{\"");
}

JsonDocument::JsonDocument(std::string_view bytes) : text_(repaired_text(bytes)) {
  constexpr unsigned kFlags = rapidjson::kParseInsituFlag | rapidjson::kParseIterativeFlag |
                              rapidjson::kParseNanAndInfFlag | rapidjson::kParseFullPrecisionFlag |
                              rapidjson::kParseValidateEncodingFlag;
  // In a character that is cut off, RapidJSON reads up to three bytes past the end.
  const std::size_t size = text_.size();
  rapidjson::InsituStringStream stream(text_.append(3, '\0').data());
  document_.ParseStream<kFlags>(stream);
  if (!document_.HasParseError() && stream.Tell() == size) return;

  const std::size_t offset = document_.HasParseError() ? document_.GetErrorOffset() : stream.Tell();
  const auto line = 1 + std::ranges::count(repaired_text(bytes).substr(0, offset), '\n');
  if (offset >= size) {
    fail("the JSON is cut off at line {}; write or copy the file again", line);
  }
  fail("the JSON is broken at line {}: {} Mend it, or write the file again", line,
       text_[offset] == '\0' ? "It holds a NUL character."
                             : rapidjson::GetParseError_En(document_.GetParseError()));
}

const Json* member(const Json& object, const char* key) {
  if (!object.IsObject()) return nullptr;
  const auto found = object.FindMember(key);
  return found == object.MemberEnd() || found->value.IsNull() ? nullptr : &found->value;
}

const Json& required(const Json& object, const char* key) {
  const Json* found = member(object, key);
  if (found == nullptr) fail("\"{}\" is missing", key);
  return *found;
}

std::string_view as_string(const Json& json, std::string_view what) {
  if (!json.IsString()) fail("\"{}\" must be a string", what);
  return {json.GetString(), json.GetStringLength()};
}

std::uint64_t as_unsigned(const Json& json, std::string_view what) {
  if (!json.IsUint64()) fail("\"{}\" must be a whole number", what);
  return json.GetUint64();
}

std::int64_t as_integer(const Json& json, std::string_view what) {
  if (!json.IsInt64()) fail("\"{}\" must be an integer", what);
  return json.GetInt64();
}

std::span<const Json::Member> as_object(const Json& json, std::string_view what) {
  if (!json.IsObject()) fail("\"{}\" must be an object", what);
  return {json.MemberBegin().operator->(), json.MemberCount()};
}

std::string_view string_member(const Json& object, const char* key) {
  const Json* found = member(object, key);
  return found == nullptr ? std::string_view() : as_string(*found, key);
}

std::span<const Json::Member> object_member(const Json& object, const char* key) {
  const Json* found = member(object, key);
  return found == nullptr ? std::span<const Json::Member>() : as_object(*found, key);
}

std::span<const Json> as_array(const Json& json, std::string_view what) {
  if (!json.IsArray()) fail("\"{}\" must be an array", what);
  return {json.Begin(), json.Size()};
}

std::span<const Json> array_member(const Json& object, const char* key) {
  const Json* found = member(object, key);
  return found == nullptr ? std::span<const Json>() : as_array(*found, key);
}

}  // namespace irlens

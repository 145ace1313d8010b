#include "formats/json.h"

#include <rapidjson/encodedstream.h>
#include <rapidjson/error/en.h>
#include <rapidjson/memorystream.h>

#include <algorithm>

#include "base/fail.h"

namespace irlens {
namespace {

using UnicodeStream = rapidjson::AutoUTFInputStream<unsigned, rapidjson::MemoryStream>;

}  // namespace

bool starts_like_json(std::string_view bytes) {
  rapidjson::MemoryStream memory(bytes.data(), bytes.size());
  UnicodeStream stream(memory);
  rapidjson::SkipWhitespace(stream);
  if (stream.Take() != '{') return false;
  rapidjson::SkipWhitespace(stream);
  return stream.Peek() == '"' || stream.Peek() == '}';
}

JsonDocument parse_json(std::string_view bytes) {
  constexpr unsigned kFlags = rapidjson::kParseIterativeFlag | rapidjson::kParseNanAndInfFlag |
                              rapidjson::kParseFullPrecisionFlag;
  rapidjson::MemoryStream memory(bytes.data(), bytes.size());
  UnicodeStream stream(memory);
  JsonDocument document;
  document.ParseStream<kFlags, rapidjson::AutoUTF<unsigned>>(stream);
  if (!document.HasParseError()) return document;

  const auto line = 1 + std::ranges::count(bytes.substr(0, document.GetErrorOffset()), '\n');
  if (document.GetErrorOffset() >= bytes.size()) {
    fail("the JSON is cut off at line {}; write or copy the file again", line);
  }
  fail("the JSON is broken at line {}: {} Mend it, or write the file again", line,
       rapidjson::GetParseError_En(document.GetParseError()));
}

const Json* member(const Json& object, const char* key) {
  if (!object.IsObject()) return nullptr;
  const auto found = object.FindMember(key);
  return found == object.MemberEnd() ? nullptr : &found->value;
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

std::span<const Json> as_array(const Json& json, std::string_view what) {
  if (!json.IsArray()) fail("\"{}\" must be an array", what);
  return {json.Begin(), json.Size()};
}

std::span<const Json> array_member(const Json& object, const char* key) {
  const Json* found = member(object, key);
  return found == nullptr ? std::span<const Json>() : as_array(*found, key);
}

}  // namespace irlens

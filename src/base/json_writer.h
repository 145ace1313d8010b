#pragma once

#include <rapidjson/writer.h>

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace irlens {

/// Writes JSON that is valid whatever the strings hold, with one line for each record.
class JsonWriter {
 public:
  JsonWriter() : writer_(sink_) {}

  void value(bool flag) { writer_.Bool(flag); }
  void value(double number) { writer_.Double(number); }
  void value(std::signed_integral auto number) { writer_.Int64(number); }
  void value(std::unsigned_integral auto number) { writer_.Uint64(number); }
  /// Bytes that are not UTF-8 are spelled out as `\xff`.
  void value(std::string_view text);
  void value(const char* text) { value(std::string_view(text)); }
  template <class T>
  void value(const std::optional<T>& content) {
    content ? value(*content) : null();
  }
  void null() { writer_.Null(); }
  /// Digits that are already formatted.
  void number(std::string_view digits) {
    writer_.RawValue(digits.data(), digits.size(), rapidjson::kNumberType);
  }

  JsonWriter& key(std::string_view name) {
    value(name);
    return *this;
  }
  template <class T>
  void field(std::string_view name, const T& content) {
    key(name).value(content);
  }

  template <class WriteFields>
  void object(WriteFields write_fields) {
    writer_.StartObject();
    write_fields();
    writer_.EndObject();
  }
  template <class Items, class WriteItem>
  void array(const Items& items, WriteItem write_item) {
    writer_.StartArray();
    for (const auto& item : items) write_item(item);
    writer_.EndArray();
  }
  /// An array of objects, each on its own line.
  template <class Items, class WriteFields>
  void records(const Items& items, WriteFields write_fields) {
    array(items, [&](const auto& item) {
      writer_.StartObject();
      sink_.text.insert(sink_.text.size() - 1, 1, '\n');
      write_fields(item);
      writer_.EndObject();
    });
  }

  std::string finish() { return std::move(sink_.text += '\n'); }

 private:
  // The names are those of RapidJSON's stream concept.
  struct Sink {
    using Ch = char;
    void Put(char c) { text += c; }  // NOLINT(readability-identifier-naming)
    void Flush() {}                  // NOLINT(readability-identifier-naming)
    std::string text;
  };

  Sink sink_;
  rapidjson::Writer<Sink> writer_;
};

}  // namespace irlens

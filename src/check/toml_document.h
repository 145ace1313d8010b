#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace irlens::checks {

struct Setting;
using Settings = std::vector<Setting>;

struct Setting : std::variant<bool, std::int64_t, std::string, Settings> {
  using variant::variant;

  template <class T>
  const T* as() const {
    return std::get_if<T>(this);
  }
};

struct Comments {
  std::vector<std::string> above;
  std::string beside;
};

struct Entry {
  std::string key;
  Setting value;
  std::uint32_t line = 0;
  Comments comments;
};

struct Section {
  std::string name;  ///< Empty for the keys before the first table.
  std::vector<Entry> entries;
  std::uint32_t line = 0;
  Comments comments;

  Entry* find(std::string_view key);
  void set(std::string_view key, Setting value);
};

/// TOML of one level, with its comments. Deeper keys are joined with dots, so that an operator's
/// name means the same with quotes and without.
struct Document {
  Document() = default;
  /// Throws Error, with the line, for what is not TOML.
  explicit Document(std::string_view bytes);

  Section* find(std::string_view name);
  /// Adds it if need be.
  Section& operator[](std::string_view name);
  /// The entries of tables come out sorted.
  std::string text() const;

  std::vector<Section> sections = std::vector<Section>(1);
  std::vector<std::string> last_comments;
};

}  // namespace irlens::checks

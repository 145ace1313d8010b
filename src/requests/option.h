#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace irlens::requests {

/// One row of a request's table of options. It gives both the command's flag and Python's keyword:
///
///     Option("--depth N", &depth, "Open this many levels").excludes("flat")
struct Option {
  using Path = std::filesystem::path;
  using Pairs = std::vector<std::pair<std::string, std::string>>;
  /// The member that the option fills, whose type decides what it takes. A bool is a switch, an int
  /// counts how often its flag is given, and a vector's option may be repeated.
  using Target = std::variant<bool*, int*, std::optional<unsigned>*, std::string*,
                              std::optional<std::string>*, Path*, std::optional<Path>*,
                              std::vector<std::string>*, std::vector<Path>*, Pairs*>;

  /// `usage` is `--json`, or `-o,--output OUT`, or `FILE` for a positional argument.
  Option(std::string_view usage, Target member, std::string_view description);

  Option required() &&;
  Option one_of(std::vector<std::string_view> words) &&;
  /// One flag takes several values, as in `--show layers attrs`.
  Option takes_several() &&;
  /// The two options cannot both be given.
  Option excludes(std::string_view other_keyword) &&;
  /// It is refused without the other option. `reason` continues a sentence that starts with its
  /// name.
  Option needs(std::string_view other_keyword, std::string_view reason) &&;

  /// The first long flag, or the positional argument's name.
  std::string_view name() const;
  /// `all_edges` for `--all-edges`.
  std::string keyword() const;
  bool is_switch() const { return std::holds_alternative<bool*>(target); }
  bool takes_pairs() const { return std::holds_alternative<Pairs*>(target); }
  bool takes_number() const { return std::holds_alternative<std::optional<unsigned>*>(target); }
  bool takes_paths() const;
  bool takes_nodes() const { return value_name.starts_with("NODE"); }
  bool takes_named_values() const {
    return value_name.starts_with("NAME=") || value_name.starts_with("NAME:");
  }
  bool is_repeatable() const;
  /// Whether its member is true, or holds something.
  bool is_set() const;

  std::string_view flags;
  std::string_view value_name;
  Target target;
  std::string_view help;
  std::string_view heading = "Options";  ///< In the help, which hides options without a heading.
  bool is_required = false;
  bool has_several_values = false;
  std::vector<std::string_view> choices;
  std::vector<std::string_view> excluded;
  std::string_view needed;
  std::string_view why_needed;
};

using Options = std::vector<Option>;

Options operator+(Options first, const Options& second);
Options under_heading(std::string_view heading, Options options);

}  // namespace irlens::requests

#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace irlens::share {

/// Takes the home and install folders off paths, whichever system they come from. Two files that
/// would get the same path stay apart: the second starts with `~2`.
class ShortPaths {
 public:
  enum class Text : std::uint8_t {
    path,   ///< One path, whatever characters it has.
    words,  ///< Any text, which may contain paths.
    name,   ///< A node's or value's. `/home/fc/Gemm` is then a path of modules.
  };

  /// It knows this process's user and home from the start.
  ShortPaths();

  /// Learns users' names from the home folders in the text, to recognise them in paths such as
  /// `/scratch/alice`.
  void learn(std::string_view text, Text kind);
  /// Keeps other files from getting this path, if it needs no shortening itself.
  void reserve(std::string_view path);

  /// Nothing if the text stays as it is.
  std::optional<std::string> shorten(std::string_view text, Text kind);

 private:
  struct Cut {
    std::size_t from = 0;
    std::size_t to = 0;
    std::string_view mark;
  };
  class Path;

  std::size_t home_length(const Path& path);
  std::optional<Cut> find_cut(std::string_view text, Text kind, bool follows_call);
  template <class Visit>
  void for_each_cut(std::string_view text, Text kind, Visit visit);
  unsigned number_of(const std::string& shortened, std::string_view root);

  std::string own_home_;
  std::set<std::string, std::less<>> users_;
  std::map<std::string, std::map<std::string, unsigned, std::less<>>> roots_;
};

}  // namespace irlens::share

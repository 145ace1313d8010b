#include "share/short_paths.h"

#include <algorithm>
#include <cstdlib>
#include <initializer_list>
#include <vector>

#include "base/ascii.h"
#include "base/strings.h"
#include "os/environment.h"

namespace irlens::share {
namespace {

constexpr std::size_t kNotFound = std::string_view::npos;

bool is_one_of(std::string_view part, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, part) != names.end();
}

bool ends_path(char c) {
  return static_cast<unsigned char>(c) <= ' ' ||
         std::string_view("\"'`,;:=()[]{}<>|*?").find(c) != kNotFound;
}

// A URL spells separators as %2F and %5C.
std::size_t separator_length(std::string_view text, std::size_t at) {
  if (at >= text.size()) return 0;
  if (text[at] == '/' || text[at] == '\\') return 1;
  return text[at] == '%' && is_one_of(text.substr(at, 3), {"%2F", "%2f", "%5C", "%5c"}) ? 3 : 0;
}

bool has_drive(std::string_view path) {
  return path.size() > 2 && is_letter(path[0]) && path[1] == ':' && separator_length(path, 2) > 0;
}

// Where a folder such as `Ann O'Neil` or `Program Files (x86)` ends, if the text goes on like one.
std::size_t end_of_spaced_folder(std::string_view text, std::size_t at, char quote) {
  constexpr std::size_t kLongestFolder = 64;
  if (at + 1 >= text.size() || (text[at] != ' ' && text[at] != '\'') || text[at] == quote ||
      (quote == 0 && !is_capital(text[at + 1]) && is_ascii(text[at + 1])))
    return kNotFound;
  for (std::size_t end = at + 1; end < std::min(text.size(), at + kLongestFolder); ++end) {
    if (separator_length(text, end) > 0 || (quote != 0 && text[end] == quote))
      return text[end - 1] == ' ' ? kNotFound : end;
    const bool starts_option = text[end - 1] == ' ' && (text[end] == '-' || text[end] == '.');
    if (starts_option ||
        (ends_path(text[end]) && std::string_view(" '()").find(text[end]) == kNotFound))
      break;
  }
  return kNotFound;
}

std::size_t end_of_path(std::string_view text, std::size_t start, std::size_t at) {
  const char before = start == 0 ? ' ' : text[start - 1];
  const char quote = before == '"' || before == '\'' ? before : '\0';
  const bool is_absolute = start == at || has_drive(text.substr(start));
  for (; at < text.size(); ++at) {
    // In a quoted string, `\n/` is a new line and another path.
    if (at > start + 1 && text[at] == '/' && is_one_of(text.substr(at - 2, 2), {"\\n", "\\t"}) &&
        separator_length(text, start) + start != at)
      return at;
    if (!ends_path(text[at])) continue;
    const std::size_t end = is_absolute ? end_of_spaced_folder(text, at, quote) : kNotFound;
    if (end == kNotFound) break;
    at = end - 1;
  }
  return at;
}

// Most texts have no separator, and most names that do are like `/layer1/conv/Conv_output_0`.
bool may_hold_path(std::string_view text, bool is_name) {
  const auto has = [text](char c) { return text.find(c) != kNotFound; };
  if (has('\\') || has('%')) return true;
  if (!has('/')) return false;
  const std::string_view last = text.substr(text.rfind('/') + 1);
  return !is_name || last.empty() || !is_capital(last[0]) || last.find('.') != kNotFound ||
         has(' ') || has('-');
}

}  // namespace

// The folders and the file of a path, without its drive.
class ShortPaths::Path {
 public:
  explicit Path(std::string_view path)
      : text(path), is_absolute(has_drive(path) || separator_length(path, 0) > 0) {
    for (std::size_t at = has_drive(path) ? 2 : 0; at < path.size();) {
      std::size_t end = at;
      while (end < path.size() && separator_length(path, end) == 0) ++end;
      if (end > at) parts.push_back(path.substr(at, end - at));
      at = end + separator_length(path, end);
    }
  }

  std::size_t start_of(std::size_t part) const {
    return static_cast<std::size_t>(parts[part].data() - text.data());
  }
  std::size_t end_of(std::size_t part) const { return start_of(part) + parts[part].size(); }

  /// ONNX exporters name nodes like `/root/conv/Conv`.
  bool ends_like_an_operator() const {
    return is_capital(parts.back()[0]) && parts.back().find('.') == kNotFound;
  }

  /// How many leading parts of the path are a Python environment's folder. 0 if it lies in none.
  std::size_t install_length() const {
    for (std::size_t i = parts.size(); i-- > 0;) {
      const std::string_view before = i == 0 ? "" : parts[i - 1];
      const bool is_last = i + 1 == parts.size();
      if (is_one_of(parts[i], {"site-packages", "dist-packages"})) return is_last ? i : i + 1;
      if (is_one_of(before, {"lib", "lib64"}) && parts[i].starts_with("python")) return i;
      if (parts[i] == "Lib" && has_drive(text)) return i;
      if (is_last || !is_one_of(parts[i + 1], {"bin", "Scripts", "lib", "lib64", "include"}))
        continue;
      if (is_one_of(parts[i], {"venv", ".venv"}) || is_conda(parts[i]) ||
          is_one_of(before, {"envs", "venvs", ".virtualenvs", "virtualenvs"}))
        return i + 1;
    }
    return 0;
  }

  static bool is_conda(std::string_view part) {
    return is_one_of(part, {"conda", ".conda", "miniconda", "miniconda3", "anaconda", "anaconda3",
                            "miniforge3", "mambaforge", "micromamba"});
  }

  std::string_view text;
  bool is_absolute;
  std::vector<std::string_view> parts;
};

ShortPaths::ShortPaths() : own_home_(environment("HOME")) {
  while (own_home_.ends_with('/')) own_home_.pop_back();
  if (const std::string_view user = environment("USER"); !user.empty() && user != "root")
    users_.emplace(user);
}

// How many parts make up a home folder, whose user is noted. 0 if the path is in none.
std::size_t ShortPaths::home_length(const Path& path) {
  const auto& parts = path.parts;
  const auto of_user = [&](std::size_t part) {
    if (parts[part] != "root") users_.emplace(parts[part]);
    return part + 1;
  };
  if (!own_home_.empty() && path.text.starts_with(own_home_)) {
    for (std::size_t i = 0; i < parts.size(); ++i) {
      if (path.end_of(i) == own_home_.size() && (i > 0 || !path.ends_like_an_operator()))
        return of_user(i);
    }
  }
  if (parts[0] == "root") return path.ends_like_an_operator() ? 0 : 1;
  for (std::size_t i = 0; i + 1 < parts.size(); ++i) {
    if (is_one_of(parts[i], {"home", "homes", "Users", "users", "Documents and Settings"}))
      return of_user(i + 1);
  }
  // On clusters a home can be anywhere, but a folder such as `.cache` shows that its parent is one.
  for (std::size_t i = 2; i < parts.size(); ++i) {
    if ((Path::is_conda(parts[i]) ||
         is_one_of(parts[i], {".local", ".cache", ".pyenv", ".virtualenvs"})) &&
        !is_one_of(parts[0], {"usr", "opt"}))
      return of_user(i - 1);
  }
  return 0;
}

std::optional<ShortPaths::Cut> ShortPaths::find_cut(std::string_view text, Text kind,
                                                    bool follows_call) {
  const Path path(text);
  const auto& parts = path.parts;
  if (parts.empty()) return std::nullopt;
  const bool is_short = parts[0][0] == '~' && !path.is_absolute;
  const bool starts_with_parent = parts[0] == ".." || parts[0] == "…";
  // `-I/home/alice/include`, `train@/home/alice/train.py`
  if (!path.is_absolute && !is_short && !starts_with_parent && parts.size() > 1 &&
      parts[0] != "..." &&
      (parts[0][0] == '-' || parts[0].back() == '@' ||
       (kind == Text::words && is_one_of(parts[1], {"home", "Users"})))) {
    auto cut = find_cut(text.substr(path.end_of(0)), kind, false);
    if (cut) *cut = {cut->from + path.end_of(0), cut->to + path.end_of(0), cut->mark};
    return cut;
  }
  const bool may_be_in_home =
      (path.is_absolute || starts_with_parent) &&
      (kind != Text::name || (!follows_call && !path.ends_like_an_operator()));
  const std::size_t home = may_be_in_home ? home_length(path) : 0;
  if (const std::size_t install = path.install_length(); install > 0 && install >= home)
    return Cut{0, path.start_of(install), ""};
  if (is_short && parts[0].size() > 1 && is_letter(parts[0][1])) return Cut{0, path.end_of(0), "~"};
  if (!may_be_in_home) return std::nullopt;

  // `/scratch/alice`, `/tmp/torchinductor_alice`, `/tmp/pytest-of-alice`
  for (std::size_t i = parts.size(); i-- > home;) {
    const auto is_user = [&](std::size_t from) { return users_.contains(parts[i].substr(from)); };
    if (is_user(0) || is_user(parts[i].find('_', 1) + 1) || is_user(parts[i].rfind('-') + 1) ||
        users_.contains(parts[i].substr(0, parts[i].find_first_of("-_"))))
      return Cut{0, path.end_of(i), "..."};
  }
  return home == 0 ? std::nullopt : std::optional(Cut{0, path.end_of(home - 1), "~"});
}

// Calls `visit(start, path, cut)` for each path that must be shortened.
template <class Visit>
void ShortPaths::for_each_cut(std::string_view text, Text kind, Visit visit) {
  if (kind == Text::path) {
    if (const auto cut = find_cut(text, kind, false)) visit(0, text, *cut);
    return;
  }
  if (!may_hold_path(text, kind == Text::name)) return;
  for (std::size_t done = 0, at = 0; at < text.size();) {
    if (separator_length(text, at) == 0) {
      ++at;
      continue;
    }
    std::size_t start = at;
    while (start > done && !ends_path(text[start - 1])) --start;
    if (start == at && start >= done + 2 && has_drive(text.substr(start - 2)) &&
        (start == 2 || !is_alphanumeric(text[start - 3])))
      start -= 2;
    const std::string_view before = text.substr(0, start);
    done = at = std::max(end_of_path(text, start, at), at + 1);
    if (before.ends_with("http:") || before.ends_with("https:")) continue;
    const std::string_view path = text.substr(start, done - start);
    if (const auto cut = find_cut(path, kind, before.ends_with(')'))) visit(start, path, *cut);
  }
}

void ShortPaths::learn(std::string_view text, Text kind) {
  for_each_cut(text, kind, [](std::size_t, std::string_view, const Cut&) {});
}

void ShortPaths::reserve(std::string_view path) {
  if (!find_cut(path, Text::path, false)) number_of(std::string(path), "");
}

unsigned ShortPaths::number_of(const std::string& shortened, std::string_view root) {
  auto& roots = roots_[shortened];
  return roots.try_emplace(std::string(root), roots.size() + 1).first->second;
}

std::optional<std::string> ShortPaths::shorten(std::string_view text, Text kind) {
  std::optional<std::string> out;
  std::size_t done = 0;
  for_each_cut(text, kind, [&](std::size_t start, std::string_view path, const Cut& cut) {
    const std::string_view rest = path.substr(cut.to);
    const unsigned number =
        number_of(concat(cut.mark, rest), path.substr(cut.from, cut.to - cut.from));
    if (!out) out.emplace();
    append(*out, text.substr(done, start + cut.from - done));
    if (number == 1) {
      append(*out, cut.mark, rest);
    } else {
      append(*out, '~', number, cut.mark.empty() ? "/" : "", rest);
    }
    done = start + path.size();
  });
  if (out) *out += text.substr(done);
  return out;
}

}  // namespace irlens::share

#include "base/file_names.h"

#include <algorithm>
#include <filesystem>

#include "base/strings.h"

namespace irlens {

namespace {

// On Windows, `nul.npy` is no file.
bool names_device(std::string_view name) {
  if (std::filesystem::path::preferred_separator != '\\') return false;
  const std::string stem = lowercase(take_until(name, "."));
  const bool is_port = stem.size() == 4 && (stem.starts_with("com") || stem.starts_with("lpt")) &&
                       stem[3] >= '0' && stem[3] <= '9';
  return is_port || stem == "con" || stem == "prn" || stem == "aux" || stem == "nul";
}

}  // namespace

std::string harmless_file_name(std::string_view wanted) {
  constexpr std::size_t kLongest = 120;
  const auto is_harmful = [](char c) {
    return (c < '0' || c > '9') && (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') &&
           std::string_view("._-+").find(c) == std::string_view::npos;
  };
  // The end has the extension.
  std::string name(wanted.substr(wanted.size() - std::min(wanted.size(), kLongest)));
  std::ranges::replace_if(name, is_harmful, '_');
  if (name.empty() || name[0] == '.' || name[0] == '-' || names_device(name))
    name.insert(0, 1, '_');
  return name;
}

std::string unused_file_name(std::string_view wanted, std::set<std::string>& taken) {
  const std::filesystem::path plain = harmless_file_name(wanted);
  std::string name = plain.string();
  for (unsigned number = 2; !taken.insert(lowercase(name)).second; ++number)
    name = concat(plain.stem().string(), '-', number, plain.extension().string());
  return name;
}

}  // namespace irlens

#include "formats/stages/pass_folder.h"

#include <cstdint>
#include <set>

#include "base/fail.h"
#include "base/strings.h"
#include "formats/stages/sources.h"

namespace irlens::pass_folder {

namespace {

using NumberedFiles = std::set<std::pair<std::uint64_t, std::filesystem::path>>;

NumberedFiles numbered_files(const std::filesystem::path& folder, std::error_code& error) {
  NumberedFiles numbered;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    const std::string name = entry.path().filename().string();
    const auto number =
        parse_number<std::uint64_t>(name.substr(0, name.find_first_not_of("0123456789")));
    const bool holds_external_weights = entry.path().extension() == ".data";
    if (number && !holds_external_weights && !entry.is_directory())
      numbered.emplace(*number, entry.path());
  }
  return numbered;
}

}  // namespace

bool has_passes(const std::filesystem::path& path) {
  std::error_code error;
  return numbered_files(path, error).size() > 1;
}

bool recognises(const std::filesystem::path& path) {
  std::error_code unreadable;
  return std::filesystem::is_directory(path, unreadable);
}

Stages open(const std::filesystem::path& folder, const LoadOptions& options) {
  std::error_code error;
  const NumberedFiles numbered = numbered_files(folder, error);
  if (error) fail("{}: {}", folder.string(), error.message());
  if (numbered.size() < 2)
    fail("{} has fewer than two files whose names start with a number", folder.string());

  std::vector<Stage> stages;
  stages.reserve(numbered.size());
  for (const auto& [number, file] : numbered)
    stages.push_back(file_stage(file.stem().string(), file, options));
  return Stages(std::move(stages));
}

}  // namespace irlens::pass_folder

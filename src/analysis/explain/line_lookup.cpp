#include "analysis/explain/line_lookup.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "base/fail.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "dialects/format_traits.h"
#include "model/dataflow.h"
#include "model/entry_graphs.h"
#include "model/source_lines.h"

namespace irlens {
namespace {

std::string normal_path(std::string_view path) {
  std::string text(path);
  std::ranges::replace(text, '\\', '/');
  return std::filesystem::path(text).lexically_normal().generic_string();
}

bool ends_with_path(std::string_view whole, std::string_view end) {
  return whole == end || whole.ends_with(concat('/', end));
}

// A failure bundle hides the start of each path, and writes `~`, `~2` or `...` in its place.
std::string_view without_placeholder(std::string_view path) {
  if (path.starts_with('~') || path.starts_with(".../")) take_until(path, "/");
  return path;
}

using LinesByFile = std::map<std::string_view, std::map<std::uint32_t, SourceLine>>;

LinesByFile index_lines(const Model& model) {
  LinesByFile files;
  const std::vector<bool> in_view = graphs_in_view(model);
  for (const NodeId id : node_ids(model)) {
    if (model[id].trace == TraceId::none || !in_view[row(model[id].graph)]) continue;
    for (const Frame& frame : model[model[id].trace]) {
      SourceLine& line =
          files[frame.file].try_emplace(frame.line, SourceLine{&frame}).first->second;
      if (line.nodes.empty() || line.nodes.back() != id) line.nodes.push_back(id);
    }
  }
  return files;
}

[[noreturn]] void fail_for_file(const LinesByFile& files, std::string_view typed) {
  constexpr std::size_t kFilesListed = 5;
  std::vector<std::string> names;
  for (const bool from_library : {false, true}) {
    for (const auto& [file, lines] : files) {
      if (is_library_frame({file}) == from_library) names.push_back(printable(file));
    }
  }
  fail("no node comes from a file {}; they come from {}", in_quotes(typed),
       join_some(names, kFilesListed));
}

[[noreturn]] void fail_for_line(const std::set<std::uint32_t>& known, std::string_view place,
                                std::uint32_t line) {
  std::vector<std::string> nearest;
  const auto after = known.upper_bound(line);
  if (after != known.begin()) nearest.push_back(concat(*std::prev(after)));
  if (after != known.end()) nearest.push_back(concat(*after));
  fail("no node comes from {}; the nearest that do{} {}", printable(place),
       nearest.size() == 1 ? "es is line" : " are lines", join(nearest, " and "));
}

}  // namespace

std::vector<SourceLine> find_source_lines(const Model& model, std::string_view place) {
  place = trimmed(place);
  const std::size_t colon = place.rfind(':');
  const auto line = parse_number<std::uint32_t>(place.substr(colon + 1));
  if (colon == std::string_view::npos || colon == 0 || !line)
    fail("{} is no line of source; give a file and a number, as in model.py:102", in_quotes(place));
  const LinesByFile files = index_lines(model);
  if (files.empty()) {
    fail("this model records no source lines{}",
         traits_of(model).accepts_etrecord ? "; give its ETRecord with --etrecord" : "");
  }
  const std::string typed = normal_path(place.substr(0, colon));
  std::vector<SourceLine> found;
  std::set<std::uint32_t> known;
  for (const auto& [file, lines] : files) {
    const std::string recorded = normal_path(file);
    if (!ends_with_path(recorded, typed) &&
        !ends_with_path(typed, typed.starts_with('~') ? recorded : without_placeholder(recorded)))
      continue;
    for (const auto& [number, source] : lines) known.insert(number);
    if (const auto hit = lines.find(*line); hit != lines.end()) found.push_back(hit->second);
  }
  if (known.empty()) fail_for_file(files, typed);
  if (found.empty()) fail_for_line(known, place, *line);
  return found;
}

}  // namespace irlens

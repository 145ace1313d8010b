// The `NAME_per-layer.csv` of `vela --verbose-performance`. A row is named after a result in Vela's
// input, sometimes with a suffix. For fused operators, that is the last one's.

#include <algorithm>
#include <cmath>
#include <map>

#include "base/fail.h"
#include "base/parse_real.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "model/dataflow.h"
#include "profiles/profilers.h"

namespace irlens {
namespace {

struct VelaRow {
  std::string op;
  std::string name;
  double cycles = 0;
  bool is_on_cpu = false;
};

// Takes one row of CSV off the text. A row of empty cells has none.
std::vector<std::string> take_csv_row(std::string_view& text, char separator) {
  std::vector<std::string> cells(1);
  for (bool is_quoted = false; !text.empty();) {
    const char c = text[0];
    text.remove_prefix(1);
    if (c == '"' && !(is_quoted && text.starts_with('"'))) {
      is_quoted = !is_quoted;
    } else if (is_quoted || (c != separator && c != '\n' && c != '\r')) {
      cells.back() += c;
      text.remove_prefix(c == '"' ? 1 : 0);
    } else if (c == separator) {
      cells.emplace_back();
    } else {
      break;
    }
  }
  for (std::string& cell : cells) cell = std::string(trimmed(cell));
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

std::string heading_of(std::string_view text) {
  constexpr std::size_t kLongest = 2000;
  text = trimmed(text).substr(0, kLongest);
  return lowercase(text.substr(0, text.find_first_of("\r\n")));
}

std::vector<VelaRow> vela_rows(std::string_view text) {
  // A spreadsheet may have saved it with another separator.
  const std::string first = heading_of(text = trimmed(text));
  const char separator = first[std::min(first.find_first_of(",;\t"), first.size() - 1)];
  const std::vector<std::string> heading = take_csv_row(text, separator);
  std::vector<VelaRow> rows;
  while (!text.empty()) {
    const std::vector<std::string> cells = take_csv_row(text, separator);
    if (cells.empty()) continue;
    const auto cell = [&](std::string_view name) {
      const auto column =
          static_cast<std::size_t>(std::ranges::find(heading, name, lowercase) - heading.begin());
      return column < std::min(cells.size(), heading.size()) ? cells[column] : "";
    };
    if (cell("name").empty() || cells.size() > heading.size())
      fail("row {} is cut off or damaged", rows.size() + 1);
    // Beside semicolons, a point may separate thousands.
    const std::string count = cell("op cycles");
    const std::optional<double> cycles = parse_real(count);
    if (!cycles || !std::isfinite(*cycles) || *cycles < 0 ||
        (separator == ';' && count.find('.') != std::string::npos))
      fail("row {} has {} for its cycles; give the file as Vela wrote it", rows.size() + 1,
           in_quotes(count));
    rows.push_back({cell("original operator").empty() ? cells[0] : cell("original operator"),
                    cell("name"), *cycles, cell("target") == "CPU"});
  }
  return rows;
}

// For each row, how many runs of rows on the NPU have begun. Each run becomes one call.
std::vector<std::size_t> partitions_of(const std::vector<VelaRow>& rows) {
  std::vector<std::size_t> partitions(rows.size());
  for (std::size_t i = 0, count = 0; i < rows.size(); ++i)
    partitions[i] = count += !rows[i].is_on_cpu && (i == 0 || rows[i - 1].is_on_cpu) ? 1 : 0;
  return partitions;
}

// The longest name that the row's starts with, up to a separator.
NodeId node_named_in(const std::map<std::string_view, NodeId>& nodes, std::string_view name) {
  for (std::size_t end = name.size(); end != std::string_view::npos && end > 0;
       end = name.find_last_of("_/", end - 1)) {
    if (const auto found = nodes.find(name.substr(0, end)); found != nodes.end())
      return found->second;
  }
  return NodeId::none;
}

}  // namespace

bool is_vela_profile(std::string_view bytes) {
  const std::string heading = heading_of(bytes);
  return heading.find("nng operator") != std::string::npos &&
         heading.find("op cycles") != std::string::npos;
}

void read_vela_profile(Profile& profile, const Model& model, std::string_view bytes,
                       const LoadOptions&) {
  std::map<std::string_view, NodeId> nodes;
  std::vector<NodeId> npu_calls;
  for (const NodeId id : node_ids(model)) {
    const Node& node = model[id];
    if (node.kind == Node::Kind::constant) continue;
    if (node.kind == Node::Kind::delegate_call && lowercase(node.op).starts_with("ethos"))
      npu_calls.push_back(id);
    for (const ValueId result : node.outputs) {
      if (result != ValueId::none) nodes.emplace(model[result].name, id);
    }
    if (!node.name.empty()) nodes.emplace(node.name, id);
  }
  const std::vector<VelaRow> rows = vela_rows(bytes);
  std::size_t joined = 0;
  std::size_t on_cpu = 0;
  const std::vector<std::size_t> partitions = partitions_of(rows);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const VelaRow& each = rows[i];
    NodeId id = node_named_in(nodes, each.name);
    if (id != NodeId::none) ++joined;
    if (!each.is_on_cpu && (npu_calls.size() == 1 || npu_calls.size() == partitions.back()))
      id = npu_calls[std::min(partitions[i], npu_calls.size()) - 1];
    if (each.is_on_cpu) {
      ++on_cpu;
    } else if (id != NodeId::none) {
      profile.add(id, each.cycles);
    } else {
      profile.unassigned[concat(each.op, ", not in this file")] += each.cycles;
    }
  }
  // Vela's output keeps only the names at the borders of what it compiled, and a .pte none.
  if (npu_calls.empty() ? 2 * joined <= rows.size() : joined == 0 && npu_calls.size() > 1)
    fail("it is of another model: {} of its {} name an operator of this one", joined,
         counted(rows.size(), "row"));
  if (joined == 0)
    profile.notes.emplace_back(
        "the profile shares no name with this model, so nothing shows that it is this one's");
  if (on_cpu == rows.size())
    fail("Vela left every operator to the CPU, for which it estimates nothing");
  profile.is_in_cycles = true;
  profile.method = concat(
      "Vela's estimate of the NPU's cycles",
      on_cpu == 0 ? "" : concat(". It has none for ", counted(on_cpu, "operator"), " on the CPU"));
}

}  // namespace irlens

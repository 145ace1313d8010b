// The `NAME_per-layer.csv` of `vela --verbose-performance`. A row is named after a result in Vela's
// input, sometimes with a suffix. For fused operators, that is the last one's.

#include <algorithm>
#include <cmath>
#include <map>

#include "base/fail.h"
#include "base/parse_real.h"
#include "base/strings.h"
#include "formats/support/scanner.h"
#include "model/dataflow.h"
#include "profiles/profilers.h"

namespace irlens {
namespace {

struct VelaRow {
  std::string_view op;
  std::string_view name;
  double cycles = 0;
  bool is_on_cpu = false;
};

std::vector<VelaRow> vela_rows(std::string_view text) {
  std::vector<std::string_view> lines = lines_of(text);
  std::erase_if(lines, [](std::string_view line) { return trimmed(line).empty(); });
  const std::vector<std::string_view> heading = items_of(lines[0], ",", "\"");
  const auto column = [&](std::string_view name) {
    return static_cast<std::size_t>(std::ranges::find(heading, name) - heading.begin());
  };
  std::vector<VelaRow> rows;
  for (std::string_view line : std::span(lines).subspan(1)) {
    // The name comes last, and may hold commas and brackets.
    std::vector<std::string_view> cells;
    while (cells.size() + 1 < heading.size()) cells.push_back(take_until(line, ","));
    line = trimmed(line);
    if (line.size() > 1 && line.starts_with('"')) line = line.substr(1, line.size() - 2);
    const std::optional<double> cycles = column("Op Cycles") < cells.size()
                                             ? parse_real(trimmed(cells[column("Op Cycles")]))
                                             : std::nullopt;
    if (line.empty() || !cycles || !std::isfinite(*cycles) || *cycles < 0)
      fail("row {} is cut off or damaged", rows.size() + 1);
    rows.push_back({cells[0], line, *cycles,
                    column("Target") < cells.size() && cells[column("Target")] == "CPU"});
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
  const std::string_view heading = take_until(bytes = trimmed(bytes), "\n");
  return heading.find(",NNG Operator,") != std::string_view::npos &&
         heading.find(",Op Cycles,") != std::string_view::npos;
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

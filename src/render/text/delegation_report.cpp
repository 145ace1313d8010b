#include "render/text/delegation_report.h"

#include <algorithm>

#include "base/strings.h"
#include "base/unicode.h"
#include "dialects/format_traits.h"
#include "model/metadata_keys.h"
#include "model/names.h"
#include "model/source_lines.h"
#include "render/text/table.h"

namespace irlens::render {
namespace {

constexpr std::size_t kMostCalls = 40;

std::string count_text(std::optional<std::uint64_t> count) {
  return count ? with_commas(*count) : "unknown";
}

std::string crossing_text(const Delegation::Crossing& crossing) {
  const std::string size = crossing.max_bytes ? human_bytes(*crossing.max_bytes) : "unknown size";
  return concat(counted(crossing.tensors, "tensor"), ", ",
                crossing.max_bytes && !crossing.bytes ? "at most " : "", size);
}

bool has_inferred_outputs(const Model& model, const Delegation::Call& call) {
  return find<bool>(model[call.node].metadata, keys::kOutputsInferred) != nullptr;
}

void write_backends(std::string& out, const Delegation& delegation, bool may_have_etrecord,
                    bool colour) {
  Table table({{Ink::op}, kNumber, kNumber, {}, {}});
  table.add_heading({"Placement", "Partitions", "Operators", "In", "Out"});
  for (const auto& [name, backend] : delegation.backends) {
    table.add({name_cell(name), with_commas(backend.calls), count_text(backend.operators),
               crossing_text(backend.inputs), crossing_text(backend.outputs)});
  }
  table.add({"fallback", "", with_commas(delegation.fallback.count())});
  table.write(out += '\n', "", colour);
  if (!delegation.total.operators)
    write_footnote(out,
                   concat("unknown: the file does not say what a delegate took",
                          may_have_etrecord ? "; --etrecord does." : "."),
                   colour);
}

void write_operators(std::string& out, const Delegation& delegation, bool colour) {
  std::map<std::string_view, std::pair<std::size_t, std::size_t>> rows;
  for (const OperatorUse* use : delegation.delegated.sorted())
    rows[use->name].first = use->nodes.size();
  for (const OperatorUse* use : delegation.fallback.sorted())
    rows[use->name].second = use->nodes.size();
  std::erase_if(rows, [](const auto& row) { return row.second.first + row.second.second == 0; });
  if (rows.empty()) return;
  Table table({{Ink::op}, kNumber, kNumber});
  table.add_heading({"Source operator", "Delegated", "Fallback"});
  const auto cell = [](std::size_t count) { return count > 0 ? with_commas(count) : "-"; };
  for (const auto& [name, counts] : rows) {
    std::string delegated = cell(counts.first);
    if (!delegation.total.operators)
      delegated = counts.first > 0 ? concat(delegated, " + ?") : "unknown";
    table.add({name_cell(name), delegated, cell(counts.second)});
  }
  table.write(out += '\n', "", colour);
}

void write_calls(std::string& out, const Model& model, const Delegation& delegation, bool colour) {
  const std::span calls(delegation.calls);
  if (calls.size() > 1) {
    Table table({{Ink::dim}, {Ink::op}, kNumber, {}, {}});
    table.add_heading({"Partition", "Backend", "Operators", "In", "Out"});
    for (const Delegation::Call& call : calls.first(std::min(calls.size(), kMostCalls))) {
      table.add({node_address(model, call.node), name_cell(call.backend),
                 count_text(call.operators), crossing_text(call.inputs),
                 crossing_text(call.outputs)});
    }
    table.write(out += '\n', "", colour);
  }
  if (calls.size() > kMostCalls)
    write_footnote(out, concat(with_commas(calls.size() - kMostCalls), " more; see --json."),
                   colour);
  if (std::ranges::any_of(calls, [&](const auto& c) { return has_inferred_outputs(model, c); }))
    write_footnote(out, "Which tensors go in and which come out is inferred.", colour);
}

void write_fallbacks(std::string& out, const Model& model, const Delegation& delegation,
                     bool colour) {
  std::string lines;
  for (const OperatorUse* use : delegation.fallback.sorted()) {
    const auto has_details = [&](NodeId id) { return !location_text(model, model[id]).empty(); };
    if (std::ranges::none_of(use->nodes, has_details)) continue;
    paint(lines, name_cell(use->name), Ink::op, colour);
    append(lines, '\n', node_lines(model, use->nodes));
  }
  if (lines.empty()) return;
  paint(out += '\n', "Fallbacks", Ink::heading, colour);
  append(out, '\n', lines);
}

void write_partitions(JsonWriter& json, const Delegation::Partitions& partitions) {
  json.field("operators", partitions.operators);
  json.field("payload_operators", partitions.payload_operators);
  for (const auto& [name, crossing] :
       {std::pair("inputs", partitions.inputs), std::pair("outputs", partitions.outputs)}) {
    json.key(name).object([&] {
      json.field("tensors", crossing.tensors);
      json.field("bytes", crossing.bytes);
      json.field("max_bytes", crossing.max_bytes);
    });
  }
}

void write_counts(JsonWriter& json, const OperatorUses& uses, bool is_known) {
  if (!is_known) {
    json.null();
    return;
  }
  json.object([&] {
    for (const OperatorUse* use : uses.sorted()) {
      if (!use->nodes.empty()) json.field(use->name, use->nodes.size());
    }
  });
}

}  // namespace

std::string node_lines(const Model& model, std::span<const NodeId> nodes) {
  constexpr std::size_t kMostLines = 8;
  constexpr std::size_t kMostAddresses = 4;
  constexpr std::size_t kCodeLimit = 100;
  std::vector<std::pair<std::string, std::vector<std::string>>> groups;
  std::size_t left_out = 0;
  for (const NodeId id : nodes) {
    std::string origin = location_text(model, model[id]);
    if (const Frame* frame = source_frame(model, model[id]); frame && !frame->code.empty())
      append(origin, ": ", printable(shortened(frame->code, kCodeLimit)));
    auto same = std::ranges::find(groups, origin, [](const auto& entry) { return entry.first; });
    if (same == groups.end() && groups.size() < kMostLines)
      same = groups.insert(same, {origin, {}});
    if (same == groups.end()) {
      ++left_out;
    } else {
      same->second.push_back(node_address(model, id));
    }
  }
  std::string out;
  for (const auto& [origin, addresses] : groups)
    append(out, "    ", join_some(addresses, kMostAddresses), origin.empty() ? "" : "  ", origin,
           '\n');
  if (left_out > 0) append(out, "    and ", with_commas(left_out), " more; see --json\n");
  return out;
}

void write_nodes(JsonWriter& json, const Model& model, std::span<const NodeId> nodes) {
  const auto text_or_null = [&](std::string_view name, const std::string& text) {
    text.empty() ? json.key(name).null() : json.field(name, text);
  };
  json.records(nodes, [&](NodeId id) {
    const Frame* frame = source_frame(model, model[id]);
    json.field("node", node_address(model, id));
    json.field("name", model[id].name);
    json.field("op", model[id].op);
    text_or_null("module", std::string(module_of(model, model[id])));
    text_or_null("source", frame == nullptr ? "" : concat(frame->file, ':', frame->line));
    text_or_null("not_delegated", rejection_reason(model[id]));
  });
}

void write_delegation(std::string& out, const Model& model, const Delegation& delegation,
                      bool colour) {
  write_backends(out, delegation, traits_of(model).supports_delegates, colour);
  write_calls(out, model, delegation, colour);
  write_operators(out, delegation, colour);
  write_fallbacks(out, model, delegation, colour);
}

void write_delegation(JsonWriter& json, const Model& model, const Delegation& delegation) {
  json.key("delegation").object([&] {
    json.key("backends").records(delegation.backends, [&](const auto& backend) {
      json.field("name", backend.first);
      json.field("partitions", backend.second.calls);
      write_partitions(json, backend.second);
    });
    json.key("partitions").records(delegation.calls, [&](const Delegation::Call& call) {
      json.field("node", node_address(model, call.node));
      json.field("backend", call.backend);
      write_partitions(json, call);
      json.field("outputs_inferred", has_inferred_outputs(model, call));
    });
    write_counts(json.key("fallback"), delegation.fallback, true);
    write_counts(json.key("delegated"), delegation.delegated,
                 delegation.total.operators.has_value());
    write_counts(json.key("payload"), delegation.payload,
                 delegation.total.payload_operators.has_value());
    std::vector<NodeId> nodes;
    for (const OperatorUse* use : delegation.fallback.sorted())
      nodes.insert(nodes.end(), use->nodes.begin(), use->nodes.end());
    std::ranges::sort(nodes);
    write_nodes(json.key("fallback_nodes"), model, nodes);
  });
}

}  // namespace irlens::render

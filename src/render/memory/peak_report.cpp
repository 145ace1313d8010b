#include "render/memory/peak_report.h"

#include <algorithm>

#include "analysis/memory/arenas.h"
#include "analysis/memory/lifetimes.h"
#include "analysis/structure/effective_scopes.h"
#include "base/arithmetic.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "dialects/format_traits.h"
#include "dialects/result_storage.h"
#include "model/names.h"
#include "model/source_lines.h"
#include "render/text/table.h"

namespace irlens::render {
namespace {

// The peak of the entry graph that needs most, with what both forms of the report say about it.
class PeakReport {
 public:
  explicit PeakReport(const Model& model)
      : model_(model), lifetimes_(largest_lifetimes(model)), scopes_(effective_scopes(model)) {}

  void write(std::string& out, bool colour) const;
  void write(JsonWriter& json) const;

 private:
  static constexpr std::size_t kMostRows = 10;

  bool is_whole() const { return lifetimes_.gaps.empty(); }
  NodeId peak_node() const {
    return lifetimes_.steps.empty() ? NodeId::none : lifetimes_.steps[lifetimes_.peak_step];
  }
  std::string_view kind_of(const Buffer& buffer) const;
  std::string_view module_of(NodeId id) const {
    return id == NodeId::none ? "" : model_[scopes_[row(id)]].path;
  }
  const Frame* frame_of(NodeId id) const {
    return id == NodeId::none ? nullptr : source_frame(model_, model_[id]);
  }
  std::vector<NodeId> delegate_calls() const;
  std::vector<std::string> cells(const Buffer& buffer) const;
  void write_live(std::string& out, bool colour) const;
  void write_plan(std::string& out, bool colour) const;
  void write_basis(std::string& out, bool colour) const;
  void write_place(JsonWriter& json, NodeId id) const;
  void write_buffer(JsonWriter& json, const Buffer& buffer) const;

  const Model& model_;
  Lifetimes lifetimes_;
  std::vector<ScopeId> scopes_;
};

std::string_view PeakReport::kind_of(const Buffer& buffer) const {
  constexpr std::string_view kNames[] = {"activation", "input", "output", "state", "scratch"};
  const bool is_inner =
      buffer.kind == Buffer::Kind::scratch && model_[buffer.node].kind != Node::Kind::delegate_call;
  return is_inner ? "subgraph" : kNames[row(buffer.kind)];
}

std::vector<NodeId> PeakReport::delegate_calls() const {
  std::vector<NodeId> calls = lifetimes_.steps;
  std::erase_if(calls, [&](NodeId id) { return model_[id].kind != Node::Kind::delegate_call; });
  return calls;
}

std::vector<std::string> PeakReport::cells(const Buffer& buffer) const {
  const bool has_value = buffer.value != ValueId::none;
  const bool has_node = buffer.node != NodeId::none;
  const std::string_view module = module_of(buffer.node);
  const Frame* frame = frame_of(buffer.node);
  return {has_value ? name_cell(model_[buffer.value].name) : concat('(', kind_of(buffer), ')'),
          has_value ? to_string(model_[buffer.value].type) : "",
          buffer.bytes ? human_bytes(*buffer.bytes) : "?",
          has_node ? name_cell(concat(node_address(model_, buffer.node), ' ',
                                      shown_op(model_[buffer.node])))
                   : std::string(kind_of(buffer)),
          concat(name_cell(module),
                 !module.empty() && is_guessed(model_, scopes_, buffer.node) ? " (guessed)" : ""),
          frame == nullptr ? "" : name_cell(file_and_line(*frame))};
}

void PeakReport::write_live(std::string& out, bool colour) const {
  const std::vector<const Buffer*> live = lifetimes_.at_peak();
  std::vector<std::vector<std::string>> rows;
  rows.reserve(kMostRows);
  for (std::size_t i = 0; i < std::min(live.size(), kMostRows); ++i)
    rows.push_back(cells(*live[i]));
  const auto heading = [&](std::size_t column, std::string_view text) {
    const bool is_used = std::ranges::any_of(rows, [&](auto& r) { return !r[column].empty(); });
    return std::string(is_used ? text : "");
  };
  Table table({{}, {.ink = Ink::type, .most_width = kMostTypeWidth}, kNumber, {Ink::op}, {}, {}});
  table.add_heading({is_whole() ? "Live at the peak" : "Live there", "Type", "Size", "From",
                     heading(4, "Module"), heading(5, "Source")});
  for (std::vector<std::string>& cells : rows) table.add(std::move(cells));
  if (live.size() > kMostRows) {
    std::uint64_t rest = 0;
    for (const Buffer* buffer : std::span(live).subspan(kMostRows))
      add_saturating(rest, buffer->bytes.value_or(0));
    table.add({concat('(', with_commas(live.size() - kMostRows), " more)"), "",
               concat(human_bytes(rest), live.back()->bytes ? "" : " + ?"), "", "", ""});
  }
  table.write(out, "  ", colour);
}

void PeakReport::write_plan(std::string& out, bool colour) const {
  for (const ArenaUse& arena : arena_uses(model_, lifetimes_)) {
    if (arena.bytes == 0) continue;
    append(out, "Arena ", arena.number, " has ", with_commas(arena.bytes), " bytes: at most ",
           with_commas(arena.live_bytes), " are live at once, and ",
           with_commas(arena.lost_bytes()), " are lost to packing.\n");
  }
  const std::vector<NodeId> calls = delegate_calls();
  if (calls.empty()) return;
  Table table({{Ink::op}, kNumber});
  table.add_heading({"Delegate call", "Scratch"});
  for (const NodeId id : std::span(calls).first(std::min(calls.size(), kMostRows))) {
    const auto bytes = delegate_scratch(model_[id]).bytes;
    table.add({name_cell(concat(node_address(model_, id), ' ', model_[id].op)),
               bytes ? human_bytes(*bytes) : "unknown"});
  }
  if (calls.size() > kMostRows)
    table.add({concat('(', with_commas(calls.size() - kMostRows), " more)"), ""});
  table.write(out, "  ", colour);
}

void PeakReport::write_basis(std::string& out, bool colour) const {
  for (const std::string& gap : lifetimes_.gaps)
    write_footnote(out, concat("?: in the peak, ", gap, '.'), colour);
  const auto is_outside = [](const Buffer* b) {
    return b->arena == 0 && b->kind != Buffer::Kind::scratch;
  };
  if (!lifetimes_.is_planned) {
    write_footnote(
        out, "A lower bound, if nodes run one at a time in file order and are not fused.", colour);
  } else if (std::ranges::any_of(lifetimes_.at_peak(), is_outside)) {
    write_footnote(out, "Some of these tensors are in no arena; the caller provides their memory.",
                   colour);
  }
  const bool has_control_flow = std::ranges::any_of(lifetimes_.steps, [&](NodeId id) {
    return model_[id].kind != Node::Kind::delegate_call && !model_[id].subgraphs.empty();
  });
  if (lifetimes_.is_planned && has_control_flow)
    write_footnote(out, "Inside loops and branches, more may be live than is counted.", colour);
  if (traits_of(model_).weights != FormatTraits::Weights::marked)
    write_footnote(out, "Weights that the graph takes as inputs count as inputs.", colour);
}

void PeakReport::write(std::string& out, bool colour) const {
  if (lifetimes_.steps.empty()) return;
  paint(out += '\n', "Peak memory", Ink::heading, colour);
  if (model_.entry_graphs().size() > 1)
    append(out, " of ", name_cell(model_[lifetimes_.graph].name));
  const std::string place = printable(describe(model_, peak_node()));
  if (is_whole()) {
    append(out, ": ", lifetimes_.is_planned ? "" : "at least ", human_bytes(lifetimes_.peak_bytes),
           ", at ", place, '\n');
  } else if (lifetimes_.peak_bytes == 0) {
    out += ": ?\n";
  } else {
    append(out, ": ", human_bytes(lifetimes_.peak_bytes), " + ?; the known part peaks at ", place,
           '\n');
  }
  if (lifetimes_.peak_bytes > 0) write_live(out, colour);
  write_plan(out, colour);
  write_basis(out, colour);
}

void PeakReport::write_place(JsonWriter& json, NodeId id) const {
  if (id == NodeId::none) return;
  json.field("node", node_address(model_, id));
  json.field("node_name", model_[id].name);
  json.field("op", qualified_op(model_[id]));
  if (const std::string_view module = module_of(id); !module.empty()) {
    json.field("module", module);
    if (is_guessed(model_, scopes_, id)) json.field("module_is_guessed", true);
  }
  if (const Frame* frame = frame_of(id)) json.field("source", file_and_line(*frame));
}

void PeakReport::write_buffer(JsonWriter& json, const Buffer& buffer) const {
  json.field("kind", kind_of(buffer));
  if (buffer.value != ValueId::none) {
    json.field("name", model_[buffer.value].name);
    json.field("type", to_string(model_[buffer.value].type));
  }
  json.field("bytes", buffer.bytes);
  write_place(json, buffer.node);
  if (buffer.arena == 0) return;
  json.field("arena", buffer.arena);
  if (buffer.value != ValueId::none) json.field("offset", buffer.offset);
}

void PeakReport::write(JsonWriter& json) const {
  // A delegate's scratch lies outside a plan, and is listed by itself.
  const bool is_known = is_whole() || (lifetimes_.is_planned && lifetimes_.knows_all_tensors);
  json.field("peak_bytes", is_known ? std::optional(lifetimes_.peak_bytes) : std::nullopt);
  json.key("memory").object([&] {
    json.field("graph", model_[lifetimes_.graph].name);
    json.field("basis", lifetimes_.is_planned ? "plan" : "lower_bound");
    json.field("known_bytes", lifetimes_.peak_bytes);
    json.key("lacks").array(lifetimes_.gaps, [&](const std::string& gap) { json.value(gap); });
    write_place(json, peak_node());
    json.key("live").records(lifetimes_.at_peak(),
                             [&](const Buffer* buffer) { write_buffer(json, *buffer); });
    json.key("arenas").records(arena_uses(model_, lifetimes_), [&](const ArenaUse& arena) {
      json.field("arena", arena.number);
      json.field("bytes", arena.bytes);
      json.field("live_bytes", arena.live_bytes);
      json.field("lost_bytes", arena.lost_bytes());
    });
    json.key("delegates").records(delegate_calls(), [&](NodeId id) {
      write_place(json, id);
      json.field("scratch_bytes", delegate_scratch(model_[id]).bytes);
    });
  });
}

}  // namespace

void write_peak(std::string& out, const Model& model, bool colour) {
  PeakReport(model).write(out, colour);
}

void write_peak(JsonWriter& json, const Model& model) { PeakReport(model).write(json); }

}  // namespace irlens::render

#include "formats/executorch/etrecord.h"

#include <algorithm>

#include "base/fail.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "formats/executorch/edge_graph.h"
#include "formats/executorch/record_match.h"

namespace irlens::executorch {
namespace {

constexpr std::string_view kEdgeProgram = "edge_dialect_exported_program";

const Json* method_entry(const JsonDocument& map, std::string_view method) {
  return member(map.root(), std::string(method).c_str());
}

std::vector<std::int64_t> handles_in(const Json& json) {
  if (!json.IsArray()) return {as_integer(json, "debug handle")};
  std::vector<std::int64_t> handles;
  for (const Json& handle : as_array(json, ""))
    handles.push_back(as_integer(handle, "debug handle"));
  return handles;
}

[[noreturn]] void fail_mismatched_record(std::string_view why) {
  fail(
      "it was not saved with this program: {}; use the record of the same export, made after any "
      "pass that changes what the model computes",
      why);
}

void check_delegates(const Builder& builder, std::span<const NodeId> instructions,
                     const Json* delegates) {
  for (std::size_t i = 0; delegates != nullptr && i < instructions.size(); ++i) {
    if (instructions[i] == NodeId::none) continue;
    const Node& node = builder.model()[instructions[i]];
    if (builder.model()[node.graph].role != Graph::Role::entry) continue;
    const Json* entry = member(*delegates, concat(i).c_str());
    const std::string_view backend = entry == nullptr ? "" : string_member(*entry, "name");
    if (backend != (node.kind == Node::Kind::delegate_call ? node.op : "")) {
      fail_mismatched_record(concat("they disagree about instruction ", i));
    }
  }
}

}  // namespace

bool is_etrecord(const ZipArchive& archive) { return archive.find("ETRECORD_V0") != nullptr; }

void read_etrecord(Builder& builder, ZipArchive& archive) {
  constexpr std::size_t kPeeked = 64;
  std::vector<std::string_view> names;
  for (const auto& [name, entry] : archive.entries()) {
    if (archive.peek(entry, kPeeked).find("\"graph_module\"") != std::string::npos)
      names.push_back(name);
  }
  std::ranges::stable_partition(
      names, [](std::string_view name) { return name.starts_with(kEdgeProgram); });
  torch_export::Context context(builder);
  for (const std::string_view name : names) {
    try {
      const JsonDocument document(archive.read(name));
      torch_export::Program(context, document.root(), torch_export::pickled_weights(builder))
          .read(name);
    } catch (const Error& error) {
      fail("the ETRecord's graph {} is damaged: {}; save it again", in_quotes(name), error.what());
    }
  }
  builder.info() = {"etrecord", "V0"};
}

ETRecord::ETRecord(Builder& builder, const Source& file)
    : builder_(builder), mapping_(file), archive_([&] {
        if (!ZipArchive::recognises(mapping_.bytes())) fail("it is not an ETRecord");
        return ZipArchive({nullptr, 0, mapping_.bytes()});
      }()) {
  if (!is_etrecord(archive_)) fail("it is not an ETRecord");
  handles_ = read_map("debug_handle_map");
  delegates_ = read_map("delegate_map");
  output_counts_ = read_map("instruction_id_to_num_outs_map");
}

std::unique_ptr<JsonDocument> ETRecord::read_map(std::string_view name) {
  return std::make_unique<JsonDocument>(archive_.find(name) == nullptr ? "{}"
                                                                       : archive_.read(name));
}

std::map<std::size_t, std::size_t> ETRecord::output_counts(std::string_view method) const {
  std::map<std::size_t, std::size_t> counts;
  for (const auto& entry : object_member(output_counts_->root(), std::string(method).c_str())) {
    if (const auto instruction = parse_number<std::size_t>(as_string(entry.name, ""))) {
      counts[*instruction] = as_unsigned(entry.value, "number of outputs");
    }
  }
  return counts;
}

void ETRecord::require_methods(const std::vector<std::string_view>& methods) const {
  for (const auto& entry : as_object(handles_->root(), "debug_handle_map")) {
    const std::string_view method = as_string(entry.name, "");
    if (std::ranges::count(methods, method) == 0)
      fail_mismatched_record(concat("the program has no method ", in_quotes(method)));
  }
}

void ETRecord::annotate(GraphId graph, std::span<const NodeId> instructions, NodeId first) {
  const std::string_view method = builder_[graph].name;
  if (instructions.empty()) return;
  const Json* handles = method_entry(*handles_, method);
  if (handles == nullptr) fail_mismatched_record(concat("it maps no method ", in_quotes(method)));
  const Json* delegates = method_entry(*delegates_, method);
  check_delegates(builder_, instructions, delegates);
  // With `transform_passes`, this is the graph that was partitioned.
  std::string name = concat("edge_after_transform/", method);
  if (archive_.find(name) == nullptr) name = concat(kEdgeProgram, '/', method);
  // Early records hold one edge graph, which is that of `forward`.
  if (archive_.find(name) == nullptr && method == "forward") name = kEdgeProgram;
  if (archive_.find(name) == nullptr) {
    builder_.note(concat("the ETRecord has no edge graph for the method ", in_quotes(method)));
    return;
  }

  Handles mapped;
  for (const auto& entry : as_object(*handles, "debug_handle_map")) {
    const std::size_t index =
        parse_number<std::size_t>(as_string(entry.name, "")).value_or(SIZE_MAX);
    if (index >= instructions.size() || instructions[index] == NodeId::none) {
      fail_mismatched_record("it maps instructions that the program does not have");
    }
    mapped[instructions[index]] = handles_in(entry.value);
  }
  std::multimap<NodeId, NodeId> payload_nodes;
  for (std::size_t i = row(first); i < builder_.model().nodes().size(); ++i) {
    const auto id = static_cast<NodeId>(i);
    payload_nodes.emplace(builder_[builder_[id].graph].parent, id);
  }

  EdgeGraph edge(builder_, archive_.read(name));
  if (const std::string why = find_mismatch(builder_.model(), graph, first, mapped, edge.root());
      !why.empty())
    fail_mismatched_record(concat("in ", in_quotes(method), ", ", why));

  const auto is_call = [&](NodeId id) { return builder_[id].kind == Node::Kind::delegate_call; };
  // Passes change some operators after the edge graph is saved, but not most.
  std::ptrdiff_t agreement = 0;
  for (const auto& [id, own] : mapped) {
    const bool agrees = is_call(id) || (!own.empty() && edge.describe_kernel(id, own[0]));
    if (is_call(id) || builder_[id].op.starts_with("aten::")) agreement += agrees ? 1 : -1;
  }
  if (agreement < 0) fail_mismatched_record("most of their operators differ");
  for (const auto& [id, own] : mapped) {
    if (!is_call(id)) continue;
    std::vector<NodeId> inside;
    for (auto [at, end] = payload_nodes.equal_range(id); at != end; ++at)
      inside.push_back(at->second);
    edge.describe_delegate(id, own, inside);
  }
}

}  // namespace irlens::executorch

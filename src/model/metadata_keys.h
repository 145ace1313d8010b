#pragma once

#include <span>
#include <string_view>

#include "irlens/model.h"

// Metadata that readers of any format may set, and that reports look for. docs/snapshot.md
// describes each.
namespace irlens::keys {

// Of a model.
constexpr std::string_view kFileParts = "file_parts";
constexpr std::string_view kProfiles = "profiles";
constexpr std::string_view kBindings = "bindings";
constexpr std::string_view kBackendText = "backend_text";
constexpr std::string_view kFailure = "failure";
constexpr std::string_view kRun = "profiled_run";
constexpr std::string_view kEngine = "engine";
constexpr std::string_view kStronglyTyped = "strongly_typed";

// Of a graph.
constexpr std::string_view kDescription = "description";
constexpr std::string_view kFrames = "frames";
constexpr std::string_view kSymbols = "symbols";
constexpr std::string_view kArenas = "arenas";
constexpr std::string_view kKernels = "kernels";
constexpr std::string_view kSharedBody = "shared_body";

// Of a node.
constexpr std::string_view kTime = "time_ms";
constexpr std::string_view kCycles = "cycles";
constexpr std::string_view kProvider = "provider";  // None if the node ran no kernel of its own.
constexpr std::string_view kInstruction = "instruction";
constexpr std::string_view kDebugHandle = "debug_handle";
constexpr std::string_view kPayloadOffset = "payload_offset";
constexpr std::string_view kLazyShape = "lazy_shape";
constexpr std::string_view kLazyTail = "lazy_tail";
constexpr std::string_view kOutputsInferred = "outputs_inferred";
constexpr std::string_view kNotDelegated = "not_delegated";
constexpr std::string_view kTraced = "traced";
constexpr std::string_view kChange = "irlens_change";  // Of a graph and the model too.
constexpr std::string_view kDisabled = "disabled";
constexpr std::string_view kOpName = "op_name";
constexpr std::string_view kBlock = "block";  // Its label, in MLIR, unless it is the first.

// Of a node, a value or a graph's outputs.
/// In the graph of a diff: the name of an operand that stands for an edge of the first model.
constexpr std::string_view kRemovedEdge = "(before)";
/// There, the lines of a change that describe the first model's nodes start with this.
constexpr std::string_view kBefore = "before: ";
/// The only line of a node that has its change from the new fusion or call around it.
constexpr std::string_view kInsideNewCall = "as part of a new call";
constexpr std::string_view kFailureSite = "failure_site";
constexpr std::string_view kCall = "fx_call";
// Inside that.
constexpr std::string_view kCallKind = "kind";
constexpr std::string_view kCallTarget = "target";
constexpr std::string_view kCallPositional = "positional";

// Of a value.
constexpr std::string_view kRole = "role";
constexpr std::string_view kFormat = "format";
constexpr std::string_view kQuantization = "quantization";
constexpr std::string_view kErrors = "errors";
// The role of a weight that is a delegate's code or data, and no tensor of the model.
constexpr std::string_view kPayloadRole = "payload";

// Not metadata: an attribute and a subgraph of delegate calls, the operator of a node that has only
// a name, and the formats that are shown in ways of their own.
constexpr std::string_view kPayloadBytes = "payload_bytes";
constexpr std::string_view kAbsorbed = "absorbed";
constexpr std::string_view kUnknownOp = "Unknown";
constexpr std::string_view kNetworkFormat = "tensorrt-network";

}  // namespace irlens::keys

namespace irlens {

/// Empty if there is no such list.
inline std::span<const AttributeValue> list_items(Attributes attributes, std::string_view name) {
  const List* list = find<List>(attributes, name);
  return list == nullptr ? List().items : list->items;
}

/// In a model that `merged` made: `added`, `fused` and so on, or nothing.
inline std::string_view change_of(const Node& node) {
  const auto items = list_items(node.metadata, keys::kChange);
  const auto* word = items.empty() ? nullptr : items[0].as<std::string_view>();
  return word == nullptr ? "" : *word;
}

}  // namespace irlens

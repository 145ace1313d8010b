#include <algorithm>

#include "base/overloaded.h"
#include "base/strings.h"
#include "base/topological_order.h"
#include "formats/support/graph_draft.h"
#include "irlens/embed.h"
#include "model/metadata_keys.h"

namespace irlens::detail {
namespace {

using Uses = std::vector<Use<std::uint32_t>>;

class Walker {
 public:
  explicit Walker(const NumberedIr& ir) : ir_(ir), draft_(builder_, ir.name), results_(ir.size) {}
  NumberedWalk walk() &&;

 private:
  NodeDescription describe(std::uint32_t node);
  Type type_of(const NodeDescription::Result& result);
  Attributes copy(const NodeDescription::Entries& entries);
  void locate(Node& node, const NodeDescription& description);
  std::vector<std::uint32_t> results_used() const;
  Subject define(std::uint32_t node, std::uint32_t results_used);
  ValueId value_of(const Use<std::uint32_t>& use);
  void add_backend_text();

  const NumberedIr& ir_;
  Builder builder_;
  GraphDraft draft_;
  std::vector<std::vector<ValueId>> results_;
};

// The node that a compiler fails on is often one that it cannot describe either.
NodeDescription Walker::describe(std::uint32_t node) {
  try {
    return ir_.describe(node);
  } catch (const std::exception& error) {
    builder_.warn_incomplete(concat("it could not be described: ", error.what()),
                             static_cast<NodeId>(builder_.model().nodes().size()));
    return {.op = std::string(keys::kUnknownOp)};
  }
}

Type Walker::type_of(const NodeDescription::Result& result) {
  std::vector<Dim> dims;
  dims.reserve(result.sizes.size());
  for (const std::int64_t size : result.sizes) dims.push_back(size < 0 ? Dim() : Dim::of(size));
  return {Type::Kind::tensor, result.element, true, {}, builder_.copy(dims)};
}

Attributes Walker::copy(const NodeDescription::Entries& entries) {
  const Overloaded convert{
      [&](const std::string& text) { return AttributeValue(builder_.copy(text)); },
      [&]<class T>(const std::vector<T>& items) {
        return AttributeValue(list_of(builder_, items, std::identity()));
      },
      [](auto scalar) { return AttributeValue(scalar); },
  };
  std::vector<Attribute> attributes;
  for (const auto& [name, literal] : entries)
    attributes.push_back({builder_.copy(name), std::visit(convert, literal)});
  return builder_.copy(attributes);
}

void Walker::locate(Node& node, const NodeDescription& description) {
  if (!description.module.empty()) node.scope = ScopeId::root;
  for (std::string_view rest = description.module; !rest.empty();)
    node.scope = builder_.scope(node.scope, take_until(rest, "."));
  std::vector<Frame> frames;
  frames.reserve(description.stack.size());
  for (const auto& [file, line, function, code] : description.stack)
    frames.push_back({builder_.copy(file), line, builder_.copy(function), builder_.copy(code)});
  if (!frames.empty()) node.trace = builder_.add(builder_.copy(frames));
  if (!description.backend.empty())
    node.placement = builder_.copy_one(Placement{builder_.copy(description.backend)}).data();
}

std::vector<std::uint32_t> Walker::results_used() const {
  std::vector<std::uint32_t> counts(ir_.size, 1);
  const auto count = [&](const Uses& uses) {
    for (const auto& [node, result] : uses) {
      if (node) counts[*node] = std::max(counts[*node], result + 1);
    }
  };
  count(ir_.roots);
  for (std::uint32_t node = 0; node < ir_.size; ++node) count(ir_.operands(node));
  return counts;
}

// Operands come later, since in a cycle they may not be defined yet.
Subject Walker::define(std::uint32_t node, std::uint32_t results_used) {
  const NodeDescription description = describe(node);
  const auto& types = description.results;
  const std::string name = description.name.empty()
                               ? concat('%', description.is_input ? "in" : "",
                                        description.is_input ? builder_.model().values().size()
                                                             : builder_.model().nodes().size())
                               : description.name;
  std::vector<ValueId>& results = results_[node];
  if (description.is_input && ir_.operands(node).empty() && types.size() <= 1) {
    results = {draft_.add_input(name, types.empty() ? Type() : type_of(types[0]))};
    builder_[results[0]].metadata = copy(description.metadata);
    return results[0];
  }
  const std::size_t count = types.empty() ? results_used : types.size();
  for (std::size_t i = 0; i < count; ++i) {
    results.push_back(draft_.add_value(count == 1 ? name : concat(name, '.', i),
                                       types.empty() ? Type() : type_of(types[i])));
  }
  Node row{.name = builder_.copy(description.name),
           .op = builder_.copy(description.op),
           .attributes = copy(description.attributes),
           .metadata = copy(description.metadata)};
  locate(row, description);
  return draft_.add_node(row, {}, results);
}

ValueId Walker::value_of(const Use<std::uint32_t>& use) {
  if (!use.node) return ValueId::none;
  const std::vector<ValueId>& results = results_[*use.node];
  if (use.result < results.size()) return results[use.result];
  return draft_.add_value(concat("result ", use.result, " of ", builder_[results[0]].name), {},
                          Value::Kind::undefined);
}

void Walker::add_backend_text() {
  if (!ir_.backend_text) return;
  try {
    builder_.extend(builder_.info().metadata, keys::kBackendText,
                    builder_.copy(ir_.backend_text()));
  } catch (const std::exception& error) {
    builder_.note(concat("the backend gave no text: ", error.what()));
  }
}

NumberedWalk Walker::walk() && {
  constexpr std::size_t kMostCycles = 100;
  const Buckets<std::uint32_t> operands(ir_.size, [&](auto add) {
    for (std::uint32_t node = 0; node < ir_.size; ++node) {
      for (const auto& use : ir_.operands(node)) {
        if (use.node) add(node, *use.node);
      }
    }
  });
  // The roots have the lowest numbers, so this is the post-order from them.
  std::vector<std::vector<std::uint32_t>> cycles;
  std::vector<std::uint32_t> order = topological_order(operands, [&](auto cycle) {
    if (cycles.size() < kMostCycles &&
        (cycles.empty() || !std::ranges::equal(cycles.back(), cycle)))
      cycles.emplace_back(cycle.begin(), cycle.end());
  });

  const std::vector<std::uint32_t> used = results_used();
  std::vector<Subject> subjects(ir_.size);
  for (const std::uint32_t node : order) subjects[node] = define(node, used[node]);
  for (const std::uint32_t node : order) {
    std::vector<Operand> inputs;
    for (const auto& use : ir_.operands(node)) inputs.push_back({value_of(use)});
    if (!inputs.empty()) builder_[std::get<NodeId>(subjects[node])].inputs = builder_.copy(inputs);
  }
  for (const auto& root : ir_.roots) {
    if (root.node) draft_.add_output(value_of(root));
  }
  draft_.finish();
  builder_.info().format = "embedded";
  add_backend_text();
  return {std::move(order), std::move(cycles), std::move(subjects), std::move(builder_).finish()};
}

}  // namespace

NumberedWalk walk(const NumberedIr& ir) { return Walker(ir).walk(); }

}  // namespace irlens::detail

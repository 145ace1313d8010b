#include "dialects/operators.h"

#include <algorithm>
#include <unordered_map>

#include "base/arithmetic.h"
#include "base/strings.h"
#include "dialects/call.h"
#include "dialects/dialects.h"
#include "dialects/format_traits.h"
#include "dialects/mlir.h"
#include "dialects/name_guess.h"
#include "dialects/torch.h"
#include "model/metadata_keys.h"

namespace irlens {
namespace {

using dialects::Dialect;
using dialects::Flags;
using dialects::Operator;

// Nodes that readers make, whatever the format.
constexpr dialects::Row kCommonRows[] = {
    {OperatorKind::shape, "constant state"},
    {OperatorKind::shape, "get_attr getitem", dialects::kAliases},
    {OperatorKind::layout, "identity view=reshape", dialects::kAliases},
    {OperatorKind::indexing, "concat"},
    {OperatorKind::control_flow, "block cond loop", dialects::kAliases},
    {OperatorKind::other, "function", dialects::kRunsSubgraphs | dialects::kAliases},
    {OperatorKind::delegate, "delegate", dialects::kRunsSubgraphs | dialects::kMayHaveEffects},
};
constexpr Dialect kCommon{.rows = kCommonRows};

// The table of a set that has only one. Null for the others.
const Dialect* only_table_of(OperatorSet set) {
  switch (set) {
    case OperatorSet::tflite:
      return &dialects::kTflite;
    case OperatorSet::tosa:
      return &dialects::kTosa;
    case OperatorSet::cutlass:
      return &dialects::kCutlass;
    case OperatorSet::tensorrt_network:
      return &dialects::kTensorRtNetwork;
    case OperatorSet::tensorrt_engine:
      return &dialects::kTensorRtEngine;
    default:
      return nullptr;
  }
}

void add_names(std::vector<KnownOperator>& names, const Dialect& dialect, bool is_backends) {
  for (const dialects::Row& row : dialect.rows) {
    for (std::string_view rest = row.names; !rest.empty();) {
      std::string_view entry = take_until(rest, " ");
      names.push_back({concat(dialect.prefix, take_until(entry, "=")), is_backends});
    }
  }
}

}  // namespace

struct Operators::Lookup {
  // The second tells apart nodes of one `op`: a domain, or how Python called it.
  using Key = std::pair<std::string_view, std::string_view>;
  struct KeyHash {
    std::size_t operator()(const Key& key) const {
      return mix(std::hash<std::string_view>()(key.first), key.second.size());
    }
  };
  struct Entry {
    std::optional<Operator> op;
    std::optional<OperatorKind> guess;
    std::optional<const dialects::ShapeRow*> shape_rule;
  };

  explicit Lookup(const Model& described) : model(described), set(traits_of(described).operators) {}

  std::optional<Operator> search(const Key& key) const {
    const auto [op, qualifier] = key;
    switch (set) {
      case OperatorSet::onnx: {
        const Dialect* dialect = dialects::onnx_domain(qualifier);
        return dialect != nullptr ? find_in(*dialect, op) : std::nullopt;
      }
      case OperatorSet::torch:
        return dialects::find_torch_operator(op, qualifier);
      case OperatorSet::hlo:
        return dialects::find_hlo_operator(op);
      case OperatorSet::mlir:
        return dialects::find_mlir_operator(op, qualifier);
      default: {
        const Dialect* table = only_table_of(set);
        return table != nullptr && qualifier.empty() ? find_in(*table, op) : std::nullopt;
      }
    }
  }

  Entry& entry(const Key& key) {
    const auto [found, is_new] = entries.try_emplace(key);
    if (is_new) found->second.op = search(key);
    return found->second;
  }

  Entry& entry(const Node& node) {
    if (set == OperatorSet::mlir) return entry(Key{node.op, dialects::mlir_qualifier(model, node)});
    return entry(
        Key{node.op, set == OperatorSet::torch ? dialects::torch_callee(node) : node.domain});
  }

  const Operator* common(std::string_view name) {
    const auto [found, is_new] = commons.try_emplace(name);
    if (is_new) found->second = find_in(kCommon, name);
    return found->second ? &*found->second : nullptr;
  }

  // What the model defines itself comes before any table.
  bool calls_own_definition(const Node& node) const {
    if (node.subgraphs.empty()) return false;
    if (set == OperatorSet::torch) return dialects::torch_callee(node) == "call_module";
    return set == OperatorSet::onnx && std::ranges::any_of(node.subgraphs, [&](Subgraph s) {
             return model[s.graph].role == Graph::Role::function;
           });
  }

  const Operator* find(const Node& node) {
    if (node.kind == Node::Kind::delegate_call) return common("delegate");
    if (calls_own_definition(node)) return common("function");
    if (node.is_implied) {
      if (const Operator* made = common(node.op)) return made;
    }
    if (const Entry& listed = entry(node); listed.op) return &*listed.op;
    if (node.kind == Node::Kind::constant) return common("constant");
    return node.kind == Node::Kind::alias ? common("identity") : nullptr;
  }

  Flags flags(const Node& node, const Operator& op) const {
    return op.dialect->flags != nullptr ? op.dialect->flags({model, node, op}) : op.flags;
  }

  dialects::Access access(const Node& node, std::size_t operand) {
    const Operator* op = find(node);
    const bool has_storage = set == OperatorSet::torch;
    if (op == nullptr || operand >= node.inputs.size()) return {.may_alias = has_storage};
    dialects::Access found;
    if (op->dialect->access != nullptr) found = op->dialect->access({model, node, *op}, operand);
    found.writes = found.writes || (operand == 0 && (op->flags & dialects::kWritesFirst) != 0);
    found.may_alias =
        has_storage && (found.may_alias || found.writes || (op->flags & dialects::kAliases) != 0);
    return found;
  }

  // Empty where the attribute has no default that the table knows.
  std::optional<bool> is_default(const Node& node, const Attribute& attribute) {
    const Operator* op = find(node);
    if (op == nullptr) return std::nullopt;
    for (const dialects::Default& known : op->dialect->defaults) {
      if (known.attribute != attribute.name ||
          (!known.ops.empty() && !dialects::has_word(known.ops, op->name)))
        continue;
      return dialects::equals_literal(attribute.value, known.value);
    }
    return op->dialect->is_default != nullptr
               ? op->dialect->is_default({model, node, *op}, attribute)
               : std::nullopt;
  }

  const Model& model;
  OperatorSet set;
  std::unordered_map<Key, Entry, KeyHash> entries;
  std::unordered_map<std::string_view, std::optional<Operator>> commons;
};

Operators::Operators(const Model& model) : lookup_(std::make_unique<Lookup>(model)) {}
Operators::Operators(Operators&& other) noexcept = default;
Operators::~Operators() = default;

bool Operators::is_known(const Node& node) const { return lookup_->find(node) != nullptr; }

OperatorKind Operators::kind(const Node& node) const {
  const Operator* op = lookup_->find(node);
  return op != nullptr ? op->kind : OperatorKind::other;
}

OperatorKind Operators::likely_kind(const Node& node) const {
  const Operator* op = lookup_->find(node);
  if (op != nullptr && op->name != "function") return op->kind;
  std::optional<OperatorKind>& guess = lookup_->entry(node).guess;
  if (!guess) guess = dialects::guess_kind(node.op);
  return *guess;
}

std::string_view Operators::canonical(const Node& node) const {
  const Operator* op = lookup_->find(node);
  return op != nullptr ? op->canonical : "";
}

std::size_t Operators::commuting_operands(const Node& node) const {
  const Operator* op = node.inputs.size() < 2 ? nullptr : lookup_->find(node);
  if (op == nullptr || (op->kind != OperatorKind::elementwise && op->kind != OperatorKind::shape))
    return 0;
  const Flags flags = lookup_->flags(node, *op);
  if ((flags & dialects::kAllCommute) != 0) return node.inputs.size();
  return (flags & dialects::kCommutes) != 0 ? 2 : 0;
}

bool Operators::commutes(const Node& node) const {
  return !node.inputs.empty() && commuting_operands(node) == node.inputs.size();
}

bool Operators::is_default(const Node& node, const Attribute& attribute) const {
  return lookup_->is_default(node, attribute) == true;
}

bool Operators::overrides_default(const Node& node, const Attribute& attribute) const {
  return lookup_->is_default(node, attribute) == false;
}

bool Operators::is_bookkeeping(const Node& node, std::string_view attribute) const {
  // These attributes come with the format, so unknown operators have them too.
  if (const Dialect* table = only_table_of(lookup_->set))
    return dialects::has_word(table->bookkeeping, attribute);
  if (lookup_->model.info().format == "lazy-ir")
    return dialects::has_word(dialects::kLazyDump.bookkeeping, attribute);
  const Operator* op = lookup_->find(node);
  return op != nullptr && dialects::has_word(op->dialect->bookkeeping, attribute);
}

std::int64_t Operators::opset(const Node& node) const {
  if (lookup_->set != OperatorSet::onnx || lookup_->calls_own_definition(node)) return 0;
  return dialects::onnx_opset(lookup_->model, node.domain);
}

bool Operators::keeps_meaning(const Node& node, std::int64_t later_opset) const {
  const std::int64_t own = opset(node);
  if (own == later_opset) return true;
  const Operator* op = lookup_->find(node);
  return op != nullptr && op->dialect->keeps_meaning != nullptr &&
         op->dialect->keeps_meaning({lookup_->model, node, *op}, own, later_opset);
}

Effects Operators::effects(const Node& node) const {
  const Operator* op = lookup_->find(node);
  if (op == nullptr) return Effects::unknown;
  const Flags flags = lookup_->flags(node, *op);
  if ((flags & dialects::kHasEffects) != 0) return Effects::some;
  for (std::size_t operand = 0; operand < node.inputs.size(); ++operand) {
    if (writes(node, operand)) return Effects::some;
  }
  const bool hides_its_graphs = (flags & dialects::kRunsSubgraphs) != 0 && node.subgraphs.empty();
  return (flags & dialects::kMayHaveEffects) != 0 || hides_its_graphs ? Effects::unknown
                                                                      : Effects::none;
}

bool Operators::writes(const Node& node, std::size_t operand) const {
  return lookup_->access(node, operand).writes;
}

bool Operators::may_alias(const Node& node, std::size_t operand) const {
  return lookup_->access(node, operand).may_alias;
}

bool Operators::is_random(const Node& node) const {
  const Operator* op = lookup_->find(node);
  return op != nullptr && (lookup_->flags(node, *op) & dialects::kRandom) != 0;
}

bool Operators::reads_only_shapes(const Node& node) const {
  const Operator* op = lookup_->find(node);
  return op != nullptr && (op->flags & dialects::kReadsShapes) != 0;
}

Work Operators::work(const Node& node) const {
  const Operator* op = lookup_->find(node);
  if (op == nullptr)
    return {.missing =
                node.op == keys::kUnknownOp ? Work::Missing::contents : Work::Missing::meaning};
  // How often a block runs depends on the branches between blocks.
  if (op->work != nullptr && lookup_->set == OperatorSet::mlir &&
      irlens::find<std::string_view>(node.metadata, keys::kBlock) != nullptr)
    return {.missing = Work::Missing::formula};
  if (op->work != nullptr) return op->work({lookup_->model, node, *op});
  if ((op->flags & dialects::kRunsSubgraphs) != 0 && node.subgraphs.empty())
    return {.missing = Work::Missing::contents};
  return {.macs = 0};
}

const dialects::ShapeRow* Operators::shape_rule(const Node& node) const {
  Lookup::Entry& entry = lookup_->entry(node);
  if (!entry.op || entry.op->dialect->find_shape_rule == nullptr ||
      lookup_->set == OperatorSet::mlir)
    return nullptr;
  if (!entry.shape_rule) entry.shape_rule = entry.op->dialect->find_shape_rule(entry.op->name);
  return *entry.shape_rule;
}

std::vector<KnownOperator> Operators::vocabulary() const {
  using namespace dialects;
  std::vector<KnownOperator> names;
  const std::string_view format = lookup_->model.info().format;
  if (const Dialect* table = only_table_of(lookup_->set)) add_names(names, *table, false);
  if (lookup_->set == OperatorSet::hlo) add_names(names, kHlo, false);
  if (lookup_->set == OperatorSet::onnx) {
    for (const Dialect* domain : onnx_domains()) add_names(names, *domain, false);
  }
  for (const Dialect* dialect :
       lookup_->set == OperatorSet::mlir ? mlir_dialects() : std::span<const Dialect* const>())
    add_names(names, *dialect, false);
  if (lookup_->set != OperatorSet::torch) return names;
  for (const Dialect* space : torch_namespaces()) add_names(names, *space, false);
  for (std::string& variant : torch_variants()) names.push_back({std::move(variant), false});
  if (format == "pte" || format == "bpte") {
    for (const Dialect* backend : {&kXnnpack, &kTosa}) add_names(names, *backend, true);
  } else {
    for (const Dialect* python : {&kTorchFunctions, &kTorchModules, &kPythonFunctions})
      add_names(names, *python, false);
  }
  return names;
}

}  // namespace irlens

#include "dialects/traffic.h"

#include <algorithm>
#include <vector>

#include "base/arithmetic.h"
#include "dialects/subgraph_calls.h"
#include "dialects/table.h"
#include "model/names.h"
#include "model/tensor_values.h"

namespace irlens {
namespace {

using Pattern = Movements::Pattern;
using MovedBytes = std::optional<std::uint64_t>;

struct PatternRow {
  Pattern pattern;
  std::string_view names;
};

// Reshapes, and whatever PyTorch's schemas call a view, need no row.
constexpr PatternRow kPatternRows[] = {
    {Pattern::nothing,
     "BitCast Optional OptionalGetElement OptionalHasElement SequenceAt SequenceConstruct "
     "SequenceEmpty SequenceErase SequenceInsert SequenceLength "
     "add-dependency after-all async-done async-update bitcast constant copy-done domain "
     "get-tuple-element opt-barrier parameter tuple all-gather-done all-reduce-done "
     "collective-permute-done "
     "BITCAST VAR_HANDLE YIELD signal wait shape_call "
     "Constant GuardsFn Size Uninitialized _assert _assert_scalar _assert_tensor_metadata "
     "_cat_nop _check _check_is_size _enter_autocast _exit_autocast _log_api_usage_once "
     "_select_copy_nop _set_grad_enabled _slice_copy_nop alloc device_data empty empty_like "
     "empty_permuted empty_strided free new_empty new_empty_strided sym_constrain_range "
     "sym_constrain_range_for_size wait_tensor"},
    {Pattern::dropout, "Dropout dropout dropout_ dropout1d dropout2d dropout3d feature_dropout"},
    {Pattern::ignores_first,
     "EyeLike RandomNormalLike RandomUniformLike ZEROS_LIKE copy copy_ fill fill_ full_like "
     "new_full new_ones new_zeros normal_ ones_like rand_like randint_like randn_like uniform_ "
     "zero_ zeros_like"},
    {Pattern::ignores_second, "CastLike type_as"},
    {Pattern::selects,
     "ArrayFeatureExtractor Compress Crop DynamicSlice Gather GatherElements GatherND Slice "
     "dynamic-slice gather slice "
     "GATHER GATHER_ND ROW_GATHER SLICE STABLEHLO_DYNAMIC_SLICE STABLEHLO_GATHER STABLEHLO_SLICE "
     "STRIDED_SLICE XNNStaticSlice "
     "__getitem__ _unsafe_index as_strided_copy diagonal_copy generic_slice getitem index "
     "index_select masked_select narrow_copy select select_copy slice_copy take take_along_dim"},
    {Pattern::looks_up,
     "GatherBlockQuantized TorchEmbedding EMBEDDING_LOOKUP Embedding EmbeddingBag _embedding_bag "
     "_embedding_bag_forward_only embedding embedding_2bit embedding_4bit embedding_bag "
     "embedding_byte quantized_embedding_byte"},
    {Pattern::embeds, "EmbedLayerNormalization QEmbedLayerNormalization"},
    {Pattern::updates,
     "TensorScatter dynamic-update-slice scatter DYNAMIC_UPDATE_SLICE KV_CACHE_UPDATE "
     "STABLEHLO_DYNAMIC_UPDATE_SLICE index_copy_ scatter_ slice_scatter_"},
    {Pattern::fusion, "fusion fusion-start kgen dag CudaFusionGroup FusionGroup TensorExprGroup"},
    {Pattern::on_data,
     "EMBEDDING_LOOKUP_SPARSE GatherPacked HASHTABLE_FIND HASHTABLE_LOOKUP _index_put_impl_ "
     "index_add_ index_fill_ index_put_ masked_scatter_ put_ scatter_add_ scatter_reduce_ setitem "
     "update_cache update_cache_with_indices update_cross_attn_cache"},
};

// How far a value is followed through views.
constexpr int kMostViews = 8;

MovedBytes sum_of_bytes(MovedBytes a, MovedBytes b) {
  if (!a || !b) return std::nullopt;
  add_saturating(*a, *b);
  return a;
}

MovedBytes at_most(MovedBytes part, MovedBytes whole) {
  return part && whole ? std::min(*part, *whole) : part;
}

const Type& first_result_type(const Model& model, const Node& node) {
  static constexpr Type kUnknown;
  return node.outputs.empty() || node.outputs[0] == ValueId::none ? kUnknown
                                                                  : model[node.outputs[0]].type;
}

bool holds_indices(const Type& type) {
  return type.element == ElementType::int32 || type.element == ElementType::int64;
}

// Formats pass the indices before or after the table.
MovedBytes looked_up_bytes(const Model& model, const Node& node, const Type& type) {
  const Type* indices = nullptr;
  const Type* table = nullptr;
  for (const Operand& operand : node.inputs) {
    if (operand.value == ValueId::none) continue;
    const Type& each = model[operand.value].type;
    const Type*& role = holds_indices(each) ? indices : table;
    if (role == nullptr) role = &each;
  }
  if (holds_indices(type)) return type.byte_size();
  if (indices == nullptr || table == nullptr || table->dims.empty()) return std::nullopt;
  if (const auto* axis = find<std::int64_t>(node.attributes, "gather_axis"); axis && *axis != 0)
    return std::nullopt;
  // Scales and zero points have a row for each of the table's.
  const MovedBytes whole = type.byte_size();
  if (!whole || type.dims.empty() || type.dims[0].size != table->dims[0].size || whole == 0)
    return whole;
  const auto rows = static_cast<std::uint64_t>(type.dims[0].size);
  return checked_product(at_most(indices->element_count(), rows), (*whole + rows - 1) / rows);
}

// The operand with the new elements.
ValueId update_of(const Node& node) {
  const std::string_view name = bare_op(node.op);
  if (node.inputs.size() < 2) return ValueId::none;
  if (name == "scatter") return node.inputs.size() == 3 ? node.inputs[2].value : ValueId::none;
  if (name != "scatter_" && name != "index_copy_") return node.inputs[1].value;
  return node.inputs.size() > 2 ? node.inputs.back().value : ValueId::none;
}

}  // namespace

Movements::Movements(const Model& model, const Operators& operators)
    : model_(model), operators_(operators), set_(traits_of(model).operators) {}

Pattern Movements::listed_pattern(const Node& node) {
  const auto [found, is_new] = listed_.try_emplace(node.op, Pattern::whole);
  if (!is_new) return found->second;
  const std::string_view name = bare_op(node.op);
  // XLA and PyTorch mean different things by these.
  if (name == (set_ == OperatorSet::hlo ? "copy" : "scatter")) return Pattern::whole;
  for (const PatternRow& row : kPatternRows) {
    if (dialects::has_word(row.names, name)) found->second = row.pattern;
  }
  return found->second;
}

Pattern Movements::pattern(const Node& node) {
  if (node.is_implied || node.kind == Node::Kind::constant || node.kind == Node::Kind::alias)
    return Pattern::nothing;
  const Pattern listed = listed_pattern(node);
  if (listed == Pattern::dropout) {
    const bool may_train = set_ == OperatorSet::torch
                               ? calls_module(node) || operators_.is_random(node)
                               : node.inputs.size() > 2 && node.inputs[2].value != ValueId::none;
    return may_train ? Pattern::whole : Pattern::nothing;
  }
  if (listed != Pattern::whole && listed != Pattern::selects && listed != Pattern::ignores_second)
    return listed;
  const OperatorKind kind = operators_.kind(node);
  if (kind == OperatorKind::shape && operators_.reads_only_shapes(node)) return Pattern::nothing;
  if (kind != OperatorKind::layout && kind != OperatorKind::indexing &&
      kind != OperatorKind::shape && kind != OperatorKind::conversion)
    return listed;
  if (set_ != OperatorSet::torch) {
    const std::string_view canonical = operators_.canonical(node);
    return canonical == "reshape" || canonical == "identity" ? Pattern::nothing : listed;
  }
  if (node.inputs.empty() || node.inputs[0].value == ValueId::none ||
      !operators_.may_alias(node, 0) || operators_.writes(node, 0))
    return listed;
  // These return their operand if they can, and otherwise copy it.
  if (kind == OperatorKind::conversion) {
    const ElementType from = model_[node.inputs[0].value].type.element;
    const bool is_same =
        from != ElementType::unknown && from == first_result_type(model_, node).element;
    return is_same ? Pattern::nothing : listed;
  }
  const std::string_view name = bare_op(node.op);
  const bool is_indexed_by_tensor =
      (name == "getitem" || name == "__getitem__") &&
      std::ranges::any_of(node.inputs.subspan(1), [&](const Operand& index) {
        return index.value != ValueId::none && !model_[index.value].type.dims.empty();
      });
  return is_indexed_by_tensor || name == "contiguous" ? listed : Pattern::nothing;
}

MovedBytes Movements::size(const Type& type) const {
  if (type.kind == Type::Kind::tensor) return type.byte_size();
  if (type.kind == Type::Kind::opaque) {
    return dialects::has_word("Device None NoneType str token", type.spelling) ? MovedBytes(0)
                                                                               : std::nullopt;
  }
  // ONNX's sequences do not state their length. All others are tuples.
  if (type.kind != Type::Kind::sequence || set_ == OperatorSet::onnx) return std::nullopt;
  MovedBytes sum = 0;
  for (const Type& item : type.children) sum = sum_of_bytes(sum, size(item));
  return sum;
}

// A broadcast view is larger than the memory behind it.
MovedBytes Movements::stored_size(ValueId id) {
  const Value& value = model_[id];
  if (value.type.kind == Type::Kind::sparse && value.tensor != TensorId::none)
    return tensor_bytes(model_, value.tensor);
  MovedBytes bytes = size(value.type);
  for (int depth = 0; set_ == OperatorSet::torch && depth < kMostViews; ++depth) {
    if (model_[id].producer == NodeId::none) break;
    const Node& view = model_[model_[id].producer];
    if (view.inputs.empty() || operators_.kind(view) != OperatorKind::layout ||
        pattern(view) != Pattern::nothing)
      break;
    id = view.inputs[0].value;
    if (id == ValueId::none || view.outputs.size() != 1) break;
    bytes = at_most(bytes, model_[id].type.byte_size());
  }
  return bytes;
}

MovedBytes Movements::read_from(const Node& node, Pattern how, std::size_t operand) {
  const auto [id, role] = node.inputs[operand];
  if (id == ValueId::none || role == "out" || role == "control") return 0;
  const Type& type = model_[id].type;
  if (how == Pattern::looks_up) return looked_up_bytes(model_, node, type);
  if (operand == 0 && (how == Pattern::ignores_first || how == Pattern::updates)) {
    // XLA's scatter combines the old elements with the new.
    const ValueId update = node.op == "scatter" ? update_of(node) : ValueId::none;
    return update == ValueId::none ? 0 : stored_size(update);
  }
  if (operand == 1 && how == Pattern::ignores_second) return 0;
  const bool is_table = how == Pattern::embeds && operand >= 2 && operand <= 4;
  if (!is_table && (operand != 0 || how != Pattern::selects)) return stored_size(id);
  Type selected = first_result_type(model_, node);
  if (is_table) selected.element = type.element;
  return at_most(size(selected), stored_size(id));
}

MovedBytes Movements::read_by(const Node& node, Pattern how) {
  // An operand that is passed twice is read once.
  std::vector<std::pair<ValueId, std::uint64_t>> reads;
  reads.reserve(node.inputs.size());
  for (std::size_t i = 0; i < node.inputs.size(); ++i) {
    const MovedBytes bytes = read_from(node, how, i);
    if (!bytes) return std::nullopt;
    reads.emplace_back(node.inputs[i].value, *bytes);
  }
  std::ranges::sort(reads, std::greater());
  std::uint64_t sum = 0;
  for (std::size_t i = 0; i < reads.size(); ++i) {
    if (i == 0 || reads[i].first != reads[i - 1].first) add_saturating(sum, reads[i].second);
  }
  // A plug-in keeps its weights in attributes.
  for (const Attribute& attribute : node.domain.empty() ? Attributes() : node.attributes) {
    if (const auto* tensor = attribute.value.as<TensorId>())
      add_saturating(sum, tensor_bytes(model_, *tensor));
  }
  return sum;
}

MovedBytes Movements::written_by(const Node& node, Pattern how) {
  if (how == Pattern::updates) {
    const ValueId update = update_of(node);
    return update == ValueId::none ? std::nullopt : size(model_[update].type);
  }
  MovedBytes sum = 0;
  for (const ValueId id : node.outputs) {
    if (id != ValueId::none) sum = sum_of_bytes(sum, size(model_[id].type));
  }
  return sum;
}

// What a fusion reads of a parameter: all of it, unless it only takes slices or updates it.
MovedBytes Movements::read_inside(ValueId id, int depth) {
  const MovedBytes whole = size(model_[id].type);
  MovedBytes sum = 0;
  for (const NodeId user : model_.users(id)) {
    const Node& node = model_[user];
    const Pattern how = pattern(node);
    const bool is_first_operand_only = !node.inputs.empty() && node.inputs[0].value == id &&
                                       std::ranges::count(node.inputs, id, &Operand::value) == 1;
    if (!is_first_operand_only) return whole;
    if (how == Pattern::selects || how == Pattern::updates) {
      sum = sum_of_bytes(sum, read_from(node, how, 0));
    } else if (how == Pattern::nothing && node.outputs.size() == 1 &&
               node.outputs[0] != ValueId::none && depth < kMostViews) {
      sum = sum_of_bytes(sum, read_inside(node.outputs[0], depth + 1));
    } else {
      return whole;
    }
  }
  return model_.users(id).empty() ? whole : at_most(sum, whole);
}

// What a fusion writes of a result: all of it, unless it updates a part in place.
MovedBytes Movements::written_inside(ValueId id, int depth) {
  const Value& value = model_[id];
  if (value.producer == NodeId::none || depth == kMostViews) return size(value.type);
  const Node& node = model_[value.producer];
  const Pattern how = pattern(node);
  if (how == Pattern::updates) return written_by(node, how);
  const bool is_wrapper =
      node.op == "bitcast" ? node.inputs.size() == 1 : node.op == "tuple" && depth == 0;
  if (!is_wrapper) return size(value.type);
  MovedBytes sum = 0;
  for (const Operand& operand : node.inputs) {
    if (operand.value != ValueId::none)
      sum = sum_of_bytes(sum, written_inside(operand.value, depth + 1));
  }
  return sum;
}

Movement Movements::fused(const Node& node) {
  if (set_ != OperatorSet::hlo || node.subgraphs.size() != 1) {
    return {read_by(node, Pattern::whole), written_by(node, Pattern::whole), Work::Missing::shapes,
            true};
  }
  const GraphId graph = node.subgraphs[0].graph;
  const auto [found, is_new] = fused_.try_emplace(graph, Movement{.covers_subgraphs = true});
  Movement& movement = found->second;
  if (!is_new) return movement;
  for (const Port& port : model_[graph].inputs)
    movement.read = sum_of_bytes(movement.read, read_inside(port.value, 0));
  for (const Port& port : model_[graph].outputs)
    movement.written = sum_of_bytes(movement.written, written_inside(port.value, 0));
  return movement;
}

Movement Movements::of(const Node& node) {
  const auto unknown = [](Work::Missing why) { return Movement{std::nullopt, std::nullopt, why}; };
  if (!operators_.is_known(node) && !node.is_implied) return unknown(operators_.work(node).missing);
  const OperatorKind kind = operators_.kind(node);
  if (listed_pattern(node) == Pattern::fusion && node.domain.empty()) return fused(node);
  if (!node.subgraphs.empty() &&
      (kind == OperatorKind::control_flow || control_of(model_, node) != Control::unknown))
    return {};
  const Pattern how = pattern(node);
  if (how == Pattern::nothing) return {};
  if (how == Pattern::on_data) return unknown(Work::Missing::formula);
  if (kind == OperatorKind::other || kind == OperatorKind::delegate ||
      kind == OperatorKind::control_flow) {
    if (operators_.work(node).missing == Work::Missing::contents)
      return unknown(Work::Missing::contents);
    if (kind == OperatorKind::control_flow) return {};
  }
  // How much of a cache is attended to is an operand's value.
  if (kind == OperatorKind::attention && operators_.work(node).missing == Work::Missing::formula)
    return unknown(Work::Missing::formula);
  // ONNX-ML keeps trees and coefficients in lists, of which the data decides how much is read.
  if (node.domain == "ai.onnx.ml" && how == Pattern::whole)
    return {std::nullopt, written_by(node, how), Work::Missing::formula};
  return {read_by(node, how), written_by(node, how), Work::Missing::shapes, true};
}

}  // namespace irlens

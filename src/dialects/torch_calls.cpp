// What a call of one of PyTorch's operators does, given its arguments.

#include <algorithm>

#include "base/strings.h"
#include "dialects/call.h"
#include "dialects/torch.h"

namespace irlens::dialects {
namespace {

using Argument = TorchSchema::Argument;

// Where `torch.nn.functional` takes `inplace`.
constexpr std::pair<std::size_t, std::string_view> kInPlacePositions[] = {
    {1, "hardsigmoid hardswish mish relu relu6 selu silu"},
    {2, "celu elu leaky_relu"},
    {3,
     "alpha_dropout dropout dropout1d dropout2d dropout3d feature_alpha_dropout hardtanh "
     "threshold"},
    {4, "rrelu"}};

// These update their running statistics, though their schemas do not say so.
constexpr std::string_view kUpdateStatistics =
    "_batch_norm_impl_index batch_norm cudnn_batch_norm instance_norm miopen_batch_norm "
    "native_batch_norm";

bool is_python(const Call& call) {
  return call.op.dialect == &kTorchFunctions || call.op.dialect == &kPythonFunctions;
}

bool is_list(const Type& type) { return type.known() && type.kind != Type::Kind::tensor; }

// Whether the call may be of this overload. If its name gives none, TorchScript's own overloads are
// taken for lists and strings, and ATen's for tensors.
bool is_candidate(const Call& call, const TorchSchema& schema) {
  const std::vector<TorchSchema>& all = call.op.schemas;
  if (all.size() == 1) return true;
  if (schema.has_outs()) return false;
  const bool wants_script = is_list(call.input(0)) && !is_python(call);
  return schema.has("+script") == wants_script ||
         std::ranges::none_of(all, [&](const TorchSchema& other) {
           return !other.has_outs() && other.has("+script") == wants_script;
         });
}

template <class Test>
bool any_schema(const Call& call, Test test) {
  return std::ranges::any_of(call.op.schemas, [&](const TorchSchema& schema) {
    return is_candidate(call, schema) && test(schema);
  });
}

// `name` is that of an operand or attribute: the argument's own, `arg2`, or empty.
const Argument* argument_of(const TorchSchema& schema, std::string_view name,
                            std::size_t position) {
  const std::vector<Argument>& all = schema.arguments();
  if (!name.empty()) {
    const auto named = std::ranges::find(all, name, &Argument::name);
    if (named != all.end()) return &*named;
    if (name == "input")
      position = 0;  // Python's name for `self`.
    else
      position = name.starts_with("arg")
                     ? parse_number<std::size_t>(name.substr(3)).value_or(SIZE_MAX)
                     : SIZE_MAX;
  }
  return position < all.size() ? &all[position] : nullptr;
}

// Whether one of these arguments is known to be false or 0, as given or by default.
bool is_off(const Call& call, std::string_view names) {
  for (const TorchSchema& schema : call.op.schemas) {
    for (std::size_t i = 0; i < schema.arguments().size(); ++i) {
      const Argument& argument = schema.arguments()[i];
      if (!has_word(names, argument.name) || !is_candidate(call, schema)) continue;
      const AttributeValue* given = call.attribute(Call::Argument{argument.name, i});
      if (given == nullptr && argument.name == "train") given = call.attribute("training");
      if (given != nullptr ? equals_literal(*given, "0") || equals_literal(*given, "false")
          : call.inputs({argument.name, i}).empty()
              ? argument.default_value == "0"
              : call.integers({argument.name, i}) == std::vector<std::int64_t>{0})
        return true;
    }
  }
  return false;
}

bool asks_for_in_place(const Call& call) {
  const auto* listed = std::ranges::find_if(
      kInPlacePositions, [&](const auto& entry) { return has_word(entry.second, call.op.name); });
  if (listed == std::end(kInPlacePositions)) return false;
  const AttributeValue* flag = call.attribute(Call::Argument{"inplace", listed->first});
  return flag != nullptr && !equals_literal(*flag, "false");
}

// `x + 2 * y` does not commute, nor does joining lists, nor a call that also names its result.
bool may_swap_operands(const Call& call) {
  const std::span<const Operand> operands = call.node.inputs;
  if (operands.size() < 2 || operands[1].name == "out") return false;
  if (const AttributeValue* alpha = call.attribute(Call::Argument{"alpha", 2}))
    if (!equals_literal(*alpha, "1")) return false;
  if (operands.size() > 2 && operands[2].name != "out" &&
      call.integers({"alpha", 2}) != std::vector<std::int64_t>{1})
    return false;
  if (call.op.schemas.size() == 1 && !call.op.schemas[0].has("+script")) return true;
  // Python joins lists and strings with `+`, so the types must be known.
  const bool may_join = call.op.name == "add" ? !is_python(call) : call.op.name == "_operator.add";
  return std::ranges::all_of(std::array<std::size_t, 2>{0, 1}, [&](std::size_t i) {
    const Type& type = call.input(i);
    return type.known() ? !is_list(type) && type.element != ElementType::string : !may_join;
  });
}

// A pooling's stride defaults to its kernel size, which PyTorch writes as an empty list.
bool equals_kernel_size(const Call& call, const AttributeValue& stride) {
  const auto steps = integers_of(stride);
  return steps && (steps->empty() || steps == call.integers({"kernel_size", 1}));
}

}  // namespace

Flags torch_flags(const Call& call) {
  Flags flags = call.op.flags;
  if ((flags & kCommutes) != 0 && !may_swap_operands(call)) flags &= ~kCommutes;
  if (any_schema(call, [](const TorchSchema& schema) {
        return schema.has("+void") && !schema.has_outs();
      }))
    flags |= kHasEffects;
  if (any_schema(call, [](const TorchSchema& schema) { return schema.has("+random"); }) &&
      !is_off(call, "dropout dropout_p train training"))
    flags |= kRandom;
  return flags;
}

Access torch_access(const Call& call, std::size_t operand) {
  const std::string_view name = call.node.inputs[operand].name;
  Access access;
  any_schema(call, [&](const TorchSchema& schema) {
    if (const Argument* argument = argument_of(schema, name, operand)) {
      access.writes = access.writes || argument->is_written;
      access.may_alias = access.may_alias || argument->is_aliased;
    }
    return false;
  });
  if (name == "out" && (is_python(call) || call.op.schemas.size() != 1)) access.writes = true;
  if (operand == 0 && is_python(call) && asks_for_in_place(call)) access.writes = true;
  // With `max_norm`, Python's embeddings renormalize their weight in place.
  if (operand == 1 && is_python(call) && has_word("embedding embedding_bag", call.op.name)) {
    const AttributeValue* limit = call.attribute(Call::Argument{"max_norm", 3});
    access.writes = limit != nullptr && !equals_literal(*limit, "none");
  }
  // Python's `batch_norm` takes its operands in another order than ATen's.
  if (operand > 0 && name != "weight" && name != "bias" &&
      has_word(kUpdateStatistics, call.op.name) && !is_off(call, "training use_input_stats"))
    access.writes = true;
  return access;
}

std::optional<bool> is_torch_default(const Call& call, const Attribute& attribute) {
  const auto& [name, value] = attribute;
  if (has_word("inplace non_blocking pin_memory requires_grad", name) &&
      equals_literal(value, "false"))
    return true;
  if (name == "layout" && equals_literal(value, "strided")) return true;
  // Python's functions have defaults of their own, and place their arguments otherwise.
  if (is_python(call))
    return name == "alpha" && has_word("add sub", call.op.name)
               ? std::optional(equals_literal(value, "1"))
               : std::nullopt;
  std::optional<std::string_view> agreed;
  const bool overloads_disagree = any_schema(call, [&](const TorchSchema& schema) {
    const Argument* argument = argument_of(schema, name, SIZE_MAX);
    if (argument != nullptr && !agreed) agreed = argument->default_value;
    return argument != nullptr && agreed != argument->default_value;
  });
  if (overloads_disagree || !agreed) return std::nullopt;
  // Formats differ in whether they keep a `None` that had to be passed.
  if (agreed->empty()) return equals_literal(value, "none") ? std::optional(true) : std::nullopt;
  if (name == "stride" && agreed == "[]") return equals_kernel_size(call, value);
  return equals_literal(value, *agreed);
}

}  // namespace irlens::dialects

#include "formats/executorch/record_match.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "base/strings.h"
#include "base/unicode.h"
#include "model/metadata_keys.h"

namespace irlens::executorch {
namespace {

using Role = Step::Role;
using StepList = std::vector<const Step*>;

std::string mismatch_text(std::string_view in_program, std::string_view in_record) {
  return printable(concat("the program has ", shortened(in_program, 200), " where the record has ",
                          shortened(in_record, 200)));
}

std::string with_result(const Step& step) {
  return concat(step.op, step.results.empty() ? "" : ' ' + to_string(step.results[0]));
}

bool is_small_integer(const Type& type) {
  using enum ElementType;
  constexpr ElementType kSmallIntegers[] = {int2, int4, int8, int16, uint2, uint4, uint8, uint16};
  return std::ranges::count(kSmallIntegers, type.element) != 0;
}

bool is_float(const Type& type) {
  using enum ElementType;
  constexpr ElementType kFloats[] = {bfloat16, float16, float32};
  return std::ranges::count(kFloats, type.element) != 0;
}

// The sizes, sorted and without ones, because passes change layouts. For a dynamic size, a program
// has a bound such as `<=9`.
std::vector<std::int64_t> known_sizes(const Type& type) {
  std::vector<std::int64_t> sizes;
  for (const Dim& dim : type.dims) {
    if (dim.is_static()) sizes.push_back(dim.size);
    if (dim.symbol.starts_with("<="))
      sizes.push_back(parse_number<std::int64_t>(dim.symbol.substr(2)).value_or(1));
  }
  std::erase(sizes, 1);
  std::ranges::sort(sizes);
  return sizes;
}

// Backends flatten and reshape, so static tensors need only have as many elements.
bool sizes_may_agree(const Type& in_program, const Type& in_record) {
  if (!in_program.ranked || !in_record.ranked) return true;
  if (in_program.element_count() && in_record.element_count())
    return in_program.element_count() == in_record.element_count();
  return in_program.dims.size() != in_record.dims.size() || in_record.element_count() ||
         std::ranges::includes(known_sizes(in_program), known_sizes(in_record));
}

// A pass may quantize or transpose an input or output.
bool ports_may_agree(const Type& in_program, const Type& in_record) {
  if (is_float(in_program) && is_float(in_record) && in_program.element != in_record.element)
    return false;
  if (!in_record.element_count())
    return !in_program.element_count() &&
           std::ranges::includes(known_sizes(in_program), known_sizes(in_record));
  return in_program.element_count() && known_sizes(in_program) == known_sizes(in_record);
}

// A program also returns the buffers that it changes.
std::string ports_differ(std::vector<Type> in_program, std::vector<Type> in_record, bool inputs) {
  if (in_record.empty()) return {};
  const auto listed = [&](const std::vector<Type>& types) {
    std::vector<std::string> texts;
    texts.reserve(types.size());
    for (const Type& type : types) texts.push_back(to_string(type));
    return texts.empty() ? "none" : join_some(texts, 4);
  };
  const auto is_scalar = [](const Type& type) { return known_sizes(type).empty(); };
  std::string both = mismatch_text(
      concat(inputs ? "the inputs " : "the outputs ", listed(in_program)), listed(in_record));
  std::erase_if(in_record, [](const Type& type) { return !type.ranked; });
  auto at = in_program.begin();
  for (const Type& wanted : in_record) {
    if (is_scalar(wanted) && wanted.element_count()) continue;
    const auto passed = at;
    at = std::find_if(at, in_program.end(),
                      [&](const Type& type) { return ports_may_agree(type, wanted); });
    if (at == in_program.end() || (inputs && !std::all_of(passed, at, is_scalar))) return both;
    ++at;
  }
  return !inputs || std::all_of(at, in_program.end(), is_scalar) ? "" : both;
}

// For a kernel or an XNNPACK node, and the one edge node that it was made from.
std::string steps_differ(const Step& made, const Step& source) {
  const auto is_nonlinear = [](const Step& step) {
    return step.role == Role::function || step.role == Role::clamp;
  };
  const auto is_arithmetic = [](const Step& step) {
    return step.role == Role::sum || step.role == Role::scaling;
  };
  // A function may be decomposed, with only its last sum or product keeping the handle.
  const bool is_other_operator =
      made.role == source.role
          ? made.role == Role::function && made.canonical != source.canonical
          : (is_arithmetic(made) && (is_arithmetic(source) || source.role == Role::clamp)) ||
                (made.role == Role::product && is_nonlinear(source)) ||
                (is_nonlinear(made) && source.role != Role::unknown);
  if (is_other_operator) return mismatch_text(made.op, source.op);
  if (made.role != source.role || (made.role != Role::product && made.role != Role::statistics) ||
      made.canonical != source.canonical || made.canonical.empty() || made.results.empty() ||
      source.results.empty())
    return {};
  if (!sizes_may_agree(made.results[0], source.results[0]))
    return mismatch_text(with_result(made), with_result(source));
  if (made.canonical == "conv" && made.operands.size() > 1 && source.operands.size() > 1 &&
      !sizes_may_agree(made.operands[1], source.operands[1]))
    return mismatch_text(concat("a kernel ", to_string(made.operands[1])),
                         to_string(source.operands[1]));
  return {};
}

std::string handles_differ(const Steps& program, const Steps& record) {
  std::map<std::int64_t, std::pair<StepList, StepList>> by_handle;
  for (const Steps* side : {&program, &record}) {
    for (const Step& step : side->steps) {
      if (!step.handle || step.role == Role::data_movement) continue;
      auto& [made, sources] = by_handle[*step.handle];
      (side == &program ? made : sources).push_back(&step);
    }
  }
  for (const auto& [handle, pair] : by_handle) {
    if (pair.first.size() != 1 || pair.second.size() != 1) continue;
    if (std::string why = steps_differ(*pair.first[0], *pair.second[0]); !why.empty()) return why;
  }
  return {};
}

// XNNPACK's nodes carry the handles of the partition that they were made from.
std::string partitions_differ(const Model& model, const Handles& handles) {
  for (const auto& [call, own] : handles) {
    if (model[call].op != "XnnpackBackend" || model[call].subgraphs.empty() || own.empty())
      continue;
    const std::set<std::int64_t> absorbed(own.begin(), own.end());
    const GraphId payload = model[call].subgraphs[0].graph;
    // A payload's nodes come right before its call.
    for (const Node& node : std::views::reverse(model.nodes().first(row(call)))) {
      if (node.kind == Node::Kind::delegate_call) break;
      const auto* handle = find<std::int64_t>(node.metadata, keys::kDebugHandle);
      if (node.graph == payload && handle != nullptr && *handle > 0 && !absorbed.contains(*handle))
        return mismatch_text(node.op, "nothing that it could be made from");
    }
  }
  return {};
}

// Pairs similar steps of the program and the record, and finds those that are left over.
class UnpairedSteps {
 public:
  UnpairedSteps(const Steps& program, const Steps& record) {
    for (const Step& step : program.steps) groups_[key_of(step)].made.push_back(&step);
    for (const Step& step : record.steps) {
      Group& group = groups_[key_of(step)];
      (step.may_vanish ? group.optional : group.needed).push_back(&step);
    }
  }

  /// With `is_unique`, only a step of which the other side has none at all.
  const Step* in_program(Role role, bool is_unique = false) const {
    for (const auto& [key, group] : groups_) {
      const std::size_t sources = group.needed.size() + group.optional.size();
      if (key.first == role && group.made.size() > sources && (!is_unique || sources == 0))
        return group.made.back();
    }
    return nullptr;
  }
  const Step* in_record(Role role, bool is_unique = false) const {
    for (const auto& [key, group] : groups_) {
      if (key.first == role && group.needed.size() > group.made.size() &&
          (!is_unique || group.made.empty()))
        return group.needed.back();
    }
    return nullptr;
  }
  /// Whether the record has more of it, counting those that may vanish.
  bool may_come_from(Role role) const {
    return std::ranges::any_of(groups_, [&](const auto& entry) {
      const auto& [key, group] = entry;
      return key.first == role && group.needed.size() + group.optional.size() > group.made.size();
    });
  }

 private:
  struct Group {
    StepList made;
    StepList needed;
    StepList optional;
  };

  static std::pair<Role, std::string_view> key_of(const Step& step) {
    if (step.role != Role::function && step.role != Role::unknown && step.role != Role::statistics)
      return {step.role, {}};
    return {step.role, step.canonical.empty() ? step.op : step.canonical};
  }

  std::map<std::pair<Role, std::string_view>, Group> groups_;
};

bool has_small_integer_tensors(const Steps& side) {
  return std::ranges::any_of(side.steps, [](const Step& step) {
    return std::ranges::any_of(step.operands, is_small_integer) ||
           std::ranges::any_of(step.results, is_small_integer);
  });
}

// `keeps_operators` is true if the method has only kernels and XNNPACK, which rewrite little.
std::string quantization_differs(const Steps& program, const Steps& record, bool keeps_operators) {
  const auto is_quantized = [](const Step& step) {
    return step.canonical == "quantize" ||
           (step.role == Role::product && std::ranges::any_of(step.operands, is_small_integer));
  };
  const auto must_quantize = [](const Step& step) {
    return step.canonical == "quantize" && !step.may_vanish;
  };
  if (!record.is_partial && !has_small_integer_tensors(record) &&
      std::ranges::any_of(program.steps, is_quantized))
    return "the program is quantized, and the record is not";
  if (keeps_operators && !has_small_integer_tensors(program) &&
      std::ranges::any_of(record.steps, must_quantize))
    return "the record is quantized, and the program is not";
  return {};
}

std::string operators_differ(const Steps& program, const Steps& record, bool keeps_operators) {
  const UnpairedSteps unpaired(program, record);
  const bool may_be_fused = unpaired.in_program(Role::unknown) != nullptr;
  const bool may_be_split =
      unpaired.may_come_from(Role::unknown) || unpaired.may_come_from(Role::function);
  const bool may_be_decomposed = may_be_fused || unpaired.in_program(Role::sum) != nullptr ||
                                 unpaired.in_program(Role::scaling) != nullptr;
  if (const Step* lost = unpaired.in_record(Role::function);
      lost != nullptr && !may_be_decomposed) {
    if (const Step* instead = unpaired.in_program(Role::function))
      return mismatch_text(instead->op, lost->op);
    // Where there are several, a pass may have merged two that are the same.
    if (const Step* only = unpaired.in_record(Role::function, true))
      return mismatch_text("nothing", only->op);
  }
  if (const Step* made = unpaired.in_program(Role::function, true);
      made != nullptr && !may_be_split)
    return mismatch_text(made->op, "nothing like it");
  if (!keeps_operators) return {};

  const auto is_unmapped_product = [](const Step& step) {
    return step.role == Role::product && !step.handle;
  };
  if (const Step* made = unpaired.in_program(Role::product);
      made != nullptr && !may_be_split && !unpaired.may_come_from(Role::statistics) &&
      std::ranges::any_of(program.steps, is_unmapped_product))
    return mismatch_text(concat("one more ", made->op), "none");
  // A quantized tensor's range clamps by itself.
  if (has_small_integer_tensors(program)) return {};
  if (const Step* made = unpaired.in_program(Role::clamp, true); made != nullptr && !may_be_split)
    return mismatch_text(made->op, "nothing like it");
  if (const Step* lost = unpaired.in_record(Role::clamp, true); lost != nullptr && !may_be_fused)
    return mismatch_text("nothing", lost->op);
  return {};
}

// Whatever a backend does with a product, its result is somewhere in the payload.
std::string products_differ(const Steps& program, const Steps& record) {
  if (UnpairedSteps(program, record).in_program(Role::unknown) != nullptr) return {};
  std::set<std::uint64_t> sizes;
  for (const Step& step : program.steps) {
    if (step.operands.empty()) continue;  // A constant may have any size by chance.
    for (const Type& type : step.results) sizes.insert(type.element_count().value_or(0));
  }
  for (const Step& step : record.steps) {
    if (step.role != Role::product || step.may_vanish || step.results.empty()) continue;
    if (const auto count = step.results[0].element_count(); count && !sizes.contains(*count))
      return mismatch_text("no result of that size", with_result(step));
  }
  return {};
}

// Of an opaque delegate, only the boundary shows.
std::string boundaries_differ(const Model& model, const Handles& handles, const Steps& record) {
  std::set<std::uint64_t> sizes;
  for (const Step& step : record.steps) {
    for (const auto* types : {&step.operands, &step.results}) {
      for (const Type& type : *types) {
        if (type.ranked && !type.element_count()) return {};
        sizes.insert(type.element_count().value_or(1));
      }
    }
  }
  for (const auto& [call, own] : handles) {
    if (model[call].kind != Node::Kind::delegate_call || sizes.empty()) continue;
    for (const ValueId result : model[call].outputs) {
      const auto count = model[result].type.element_count();
      if (count && *count > 1 && !sizes.contains(*count))
        return mismatch_text(concat(model[call].op, ' ', to_string(model[result].type)),
                             "no such tensor");
    }
  }
  return {};
}

}  // namespace

std::string find_mismatch(const Model& model, GraphId method, NodeId first, const Handles& handles,
                          const Json& edge_program) {
  Builder scratch;
  const Steps record = edge_steps(model, method, edge_program, handles, scratch);
  const Steps program = program_steps(model, method, first, handles);
  const bool keeps_operators =
      !program.is_partial &&
      std::ranges::all_of(model.nodes().subspan(row(first)), [](const Node& node) {
        return node.kind != Node::Kind::delegate_call || node.op == "XnnpackBackend";
      });
  for (const std::string& why :
       {ports_differ(program.inputs, record.inputs, true),
        ports_differ(program.outputs, record.outputs, false),
        quantization_differs(program, record, keeps_operators), handles_differ(program, record),
        partitions_differ(model, handles), operators_differ(program, record, keeps_operators),
        products_differ(program, record), boundaries_differ(model, handles, record)}) {
    if (!why.empty()) return why;
  }
  return {};
}

}  // namespace irlens::executorch

#include "diff/wording/differences.h"

#include <algorithm>
#include <cmath>

#include "analysis/structure/value_text.h"
#include "base/format.h"
#include "base/overloaded.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "diff/differences/equality.h"
#include "diff/wording.h"
#include "model/attribute_lookup.h"
#include "model/element_type.h"
#include "model/left_out.h"
#include "model/names.h"

namespace irlens::diffing {
namespace {

std::string part_text(const Part& part) {
  using enum Part::Kind;
  const std::string index = part.index ? concat(' ', *part.index) : "";
  switch (part.kind) {
    case whole:
      break;
    case operand:
      return part.name.empty() ? "operand" + index : std::string(part.name);
    case result:
      return "result" + index;
    case input:
      return concat("input ", part.name);
    case default_input:
      return concat("input ", part.name, ", which has a default,");
    case output:
      return concat("output ", part.name);
  }
  return {};
}

std::string property_text(const Subject& subject) {
  using enum Property;
  switch (subject.property) {
    case content:
    case attribute:
    case metadata:
    case callee:
      break;
    case attribute_default:
      return concat("default ", subject.name);
    case symbol_range:
      return concat("range of ", subject.name);
    case op:
      return "operator";
    case opset:
      return "meaning";
    case Property::module:
      return "module";
    case subgraph_count:
      return "called graphs";
    case result_count:
      return "results";
    case delegate_calls:
      return "delegate calls";
    case type:
      return "type";
    case placement:
      return "placement";
    case order:
      return "order";
    case activation:
      return "activation";
  }
  return std::string(subject.name);
}

// `pads[2]`, `quantization.scale of result 1`, `input x: strides`
std::string subject_text(const Subject& subject) {
  if (subject.property == Property::content) return printable(part_text(subject.part));
  std::string text = property_text(subject);
  for (const Subject::Step& step : subject.path) {
    std::visit(Overloaded{[&](std::string_view key) { append(text, '.', key); },
                          [&](std::size_t index) { append(text, '[', index, ']'); }},
               step);
  }
  if (subject.part.kind == Part::Kind::whole) return printable(text);
  return printable(subject.part.kind == Part::Kind::input
                       ? concat(part_text(subject.part), ": ", text)
                       : concat(text, " of ", part_text(subject.part)));
}

std::string source_text(const Model& model, const Source& source) {
  if (source.tensor != TensorId::none) return value_text(model, source.tensor, kWholeValue);
  if (!source.is_computed) return printable(model[source.value].name);
  const NodeId producer = model[source.value].producer;
  const auto results = model[producer].outputs;
  const auto index = std::ranges::find(results, source.value) - results.begin();
  return concat(results.size() > 1 ? concat("result ", index, " of ") : "",
                node_address(model, producer), ' ', printable(model[producer].op));
}

std::string order_text(const Model& model, const Order& order) {
  constexpr std::string_view kRelations[] = {"after", "before", "depends on", "does not depend on"};
  return concat(kRelations[row(order.relation)], ' ', node_address(model, order.other), ' ',
                printable(model[order.other].op));
}

std::string numbers_text(const Numbers& state) {
  std::string text;
  append_joined(text, state.numbers, ", ",
                [&](double number) { text += formatted("{:.7g}", number); });
  return state.is_list ? concat('[', text, ']') : text;
}

std::string state_text(const Model& model, const State& state) {
  using Text = std::string;
  return std::visit(
      Overloaded{
          [](Absent) { return Text(); },
          [](Elements) { return Text(); },
          [](Withheld) { return Text(kLeftOutMark); },
          [&](const AttributeValue& value) { return value_text(model, value, kWholeValue); },
          [](const Type& type) { return printable(to_string(type)); },
          [&](const Constant& constant) {
            return value_text(model, constant.tensor,
                              {.max_items = SIZE_MAX, .read_weights = true});
          },
          [&](const Source& source) { return source_text(model, source); },
          [](Name name) {
            return concat(name.is_namesake ? "another " : "", printable(name.name));
          },
          [](OtherWeight) { return Text("another weight"); },
          [](const RetiedType& retied) {
            return printable(to_string(retied.type)) + ", which is no mere renaming of sizes";
          },
          [&](OperatorOf op) { return printable(qualified_op(model[op.node])); },
          [](Backend backend) { return printable(backend.name.empty() ? "tagged" : backend.name); },
          [](Opset opset) { return concat("of opset ", opset.version); },
          [](Count count) { return concat(count.count); },
          [](Position position) { return concat("place ", position.index); },
          [&](Order order) { return order_text(model, order); },
          [](const Numbers& numbers) { return numbers_text(numbers); },
          [&](const AppliedActivation& applied) {
            const Text text = to_string(applied.activation);
            return applied.before == NodeId::none
                       ? text
                       : concat(text, " before ", printable(model[applied.before].op));
          },
          [](Gelu gelu) { return Text(gelu.uses_tanh ? "gelu by tanh" : "exact gelu"); },
          [](AddedBias) { return Text("a sum"); },
      },
      state);
}

// Two long strings from just before their first difference, since a line cannot show all of them.
std::array<std::string, 2> excerpts(std::string_view a, std::string_view b) {
  constexpr std::size_t kContext = 24;
  constexpr std::size_t kLength = 60;
  const auto mismatch = static_cast<std::size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
  const std::size_t start = mismatch - std::min(mismatch, kContext);
  const auto excerpt = [&](std::string_view text) {
    return concat(start > 0 ? "…" : "", printable(text.substr(start, kLength)),
                  start + kLength < text.size() ? "…" : "");
  };
  return {excerpt(a), excerpt(b)};
}

// Some pairs of states need more than each one's own text for the difference to show.
std::array<std::string, 2> states_text(const Facts& facts, const Model& a, const Model& b) {
  constexpr std::size_t kLongString = 64;
  const auto* elements = facts.state<Elements>(0);
  if (elements != nullptr && elements->are_opaque_bytes && facts.deviation) {
    return {counted(facts.deviation->elements, "byte"),
            concat("other content in ", counted(facts.deviation->differing, "byte"))};
  }
  const auto* x = facts.state<AttributeValue>(0);
  const auto* y = facts.state<AttributeValue>(1);
  if (x != nullptr && y != nullptr) {
    const auto first = text_in(*x);
    const auto second = text_in(*y);
    if (first && second && *first != *second &&
        std::max(first->size(), second->size()) > kLongString)
      return excerpts(*first, *second);
    if (is_same_number_retyped(*x, *y)) {
      if (const auto* integer = x->as<std::int64_t>())
        return {concat(*integer), concat(*integer, ".0")};
      return {concat(*y->as<std::int64_t>(), ".0"), concat(*y->as<std::int64_t>())};
    }
  }
  std::array texts{state_text(a, facts.states[0]), state_text(b, facts.states[1])};
  // MLIR's types may differ only in an encoding, a layout or the container.
  if (const std::array types{facts.state<Type>(0), facts.state<Type>(1)};
      types[0] != nullptr && types[1] != nullptr && texts[0] == texts[1] &&
      types[0]->spelling != types[1]->spelling) {
    const auto spelled = excerpts(types[0]->spelling, types[1]->spelling);
    for (const int side : {0, 1}) append(texts[side], " <", spelled[side], '>');
  }
  return texts;
}

WeightChange weight_in_words(const WeightFacts& weight) {
  const auto name = [&](int side) {
    if (!weight.subject) return printable(weight.names[side]);
    Subject subject = *weight.subject;
    subject.part = {};
    return subject_text(subject);
  };
  const auto type = [&](int side) {
    const Reading& reading = weight.readings[side];
    return printable(concat(to_string(reading.type()), reading.is_transposed ? " transposed" : ""));
  };
  const auto& [largest, relative, differing, elements] = weight.deviation;
  return {name(0), name(1), type(0), type(1), largest, relative, differing, elements};
}

std::string reason_text(const Gaps::Tensors& tensors) {
  return concat(!tensors.side        ? ""
                : *tensors.side == 0 ? "in the first model, "
                                     : "in the second model, ",
                printable(tensors.reason));
}

// Fills in `unknown` and `remarks`.
void add_gaps(Diff& diff, const Gaps& gaps) {
  constexpr std::string_view kAdvice = "; --ignore-weights compares the rest";
  for (const auto& [node, before] : gaps.reorderings)
    diff.unknown.push_back(
        concat(printable(describe(*diff.a, node)), " ran ", order_text(*diff.a, before),
               " and no longer does, and irlens does not know whether their order matters"));
  if (const Gaps::Tensors& skipped = gaps.skipped_tensors; skipped.count > 0)
    diff.remarks.push_back(concat("the values of ", counted(skipped.count, "tensor"),
                                  " were not compared: ", reason_text(skipped)));
  if (const Gaps::Tensors& unreadable = gaps.unreadable_tensors; unreadable.count > 0)
    diff.unknown.push_back(concat("irlens cannot compare weights (",
                                  counted(unreadable.count, "tensor"),
                                  "): ", reason_text(unreadable), kAdvice));
  if (gaps.hidden_module_calls > 0)
    diff.remarks.push_back(concat("the text does not show the modules behind ",
                                  counted(gaps.hidden_module_calls, "call")));
  if (gaps.has_unrecorded_facts)
    diff.remarks.emplace_back(
        "the snapshot is from an earlier irlens and lacks facts such as payloads and strides; save "
        "it again to compare those");
  if (gaps.left_out_values > 0) {
    const std::string text = concat("the files leave out ", counted(gaps.left_out_values, "value"),
                                    " of attributes or metadata");
    diff.options.ignore_weights ? diff.remarks.push_back(text)
                                : diff.unknown.push_back(concat(text, kAdvice));
  }
  const auto [first, second] = gaps.unread_parts;
  if (!first.empty() && first == second)
    return diff.unknown.push_back("both are incomplete: " + printable(first));
  if (!first.empty()) diff.unknown.push_back("the first is incomplete: " + printable(first));
  if (!second.empty()) diff.unknown.push_back("the second is incomplete: " + printable(second));
}

// Without names and addresses, so that many nodes can share the line.
std::string kind_of_source(const Model& model, const State& state) {
  if (std::holds_alternative<Absent>(state)) return "nothing";
  const auto* source = std::get_if<Source>(&state);
  if (source == nullptr) return "a weight";
  if (source->is_computed) return printable(model[model[source->value].producer].op);
  return source->tensor != TensorId::none ? "a constant" : "an input";
}

std::string element_text(const Facts& facts, int side) {
  const auto* constant = facts.state<Constant>(side);
  return element_name(constant != nullptr ? constant->type : std::get<Type>(facts.states[side]));
}

}  // namespace

void put_into_words(Difference& difference, const Model& a, const Model& b) {
  const Facts& facts = facts_of(difference);
  auto [before, after] = states_text(facts, a, b);
  difference.name = subject_text(facts.subject);
  difference.a = std::move(before);
  difference.b = std::move(after);
  difference.largest = facts.largest_error();
}

Diff put_into_words(Findings findings, const Model& a, const Model& b, const DiffOptions& options) {
  Diff diff{&a, &b, options, std::move(findings.graphs)};
  const auto word = [&](std::vector<Difference>& differences) {
    for (Difference& difference : differences) put_into_words(difference, a, b);
  };
  for (GraphDiff& graph : diff.graphs) {
    word(graph.ports);
    word(graph.settings);
    for (Pair& pair : graph.pairs) word(pair.differences);
  }
  std::ranges::transform(findings.weights, std::back_inserter(diff.weights), weight_in_words);
  add_gaps(diff, findings.gaps);
  return diff;
}

std::string category_text(const Difference& difference, const Model& a, const Model& b) {
  const Facts& facts = facts_of(difference);
  switch (category_of(facts)) {
    case Category::exact:
      break;
    case Category::tactic:
      return "another tactic";
    case Category::rewired:
      return concat(difference.name, " rewired from ", kind_of_source(a, facts.states[0]), " to ",
                    kind_of_source(b, facts.states[1]));
    case Category::numbers: {
      Subject any_item = facts.subject;
      std::erase_if(any_item.path, [](const Subject::Step& step) {
        return std::holds_alternative<std::size_t>(step);
      });
      return "another " + subject_text(any_item);
    }
    case Category::became_constant:
      return difference.name + " is now a constant";
    case Category::became_computed:
      return difference.name + " is no longer a constant";
    case Category::element_type:
      return concat(difference.name, ' ', element_text(facts, 0), " → ", element_text(facts, 1));
  }
  return to_string(difference);
}

std::string amount_text(double largest) {
  if (largest == 0) return "only in the signs of zeros";
  return std::isinf(largest) ? "by no finite amount" : formatted("by up to {:.6g}", largest);
}

}  // namespace irlens::diffing

namespace irlens {

std::string to_string(const Difference& difference) {
  if (difference.largest)
    return concat(difference.name, " differs ", diffing::amount_text(*difference.largest));
  const auto brief = [](const std::string& text) {
    return text.empty() ? "none" : shortened(text, diffing::kValueLimit);
  };
  return concat(difference.name, ' ', brief(difference.a), " → ", brief(difference.b));
}

}  // namespace irlens

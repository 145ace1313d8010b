#include "render/explain/facts.h"

#include <utility>

#include "analysis/delegation/delegation.h"
#include "analysis/explain/explanation.h"
#include "analysis/structure/value_text.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "formats/support/scanner.h"
#include "irlens/error.h"
#include "model/attribute_lookup.h"
#include "model/metadata_keys.h"
#include "model/names.h"
#include "model/source_lines.h"
#include "model/stages.h"
#include "model/storage.h"

namespace irlens::render {
namespace {

constexpr std::size_t kLineWidth = 100;

// Writes one metadata entry as an indented tree. A short nested list stays on one line.
void append_entry(std::string& out, const Model& model, const std::string& indent,
                  std::string_view name, const AttributeValue& value) {
  const std::string inner = indent + "  ";
  const auto* text = value.as<std::string_view>();
  const List* list = value.as<List>();
  const Map* map = value.as<Map>();
  append(out, indent, printable(name), ':');
  if (text != nullptr && text->find('\n') != std::string_view::npos) {
    append(out, '\n', printable_lines(*text, inner));
  } else if (map != nullptr && !map->entries.empty()) {
    out += '\n';
    for (const Attribute& entry : map->entries)
      append_entry(out, model, inner, entry.name, entry.value);
  } else if (list != nullptr && !list->items.empty() &&
             (indent.empty() || value_text(model, value, kWholeValue).size() > kLineWidth)) {
    out += '\n';
    for (std::size_t place = 0; const AttributeValue& item : list->items)
      append_entry(out, model, inner, concat('[', place++, ']'), item);
  } else {
    append(out, ' ',
           text != nullptr && !text->empty() ? printable(*text)
                                             : value_text(model, value, kWholeValue),
           '\n');
  }
}

std::string small_constant(const Model& model, const Value& value) {
  if (value.tensor == TensorId::none || !is_in_memory(model, value.tensor) ||
      !is_scalar_or_shape(value.type))
    return {};
  try {
    std::string text = " = ";
    append_elements(text, model, value.tensor, {.max_items = 8});
    return text;
  } catch (const Error& error) {
    return concat(" (", printable(error.what()), ')');
  }
}

std::string where_from(const Model& model, const Value& value) {
  const auto* role = find<std::string_view>(value.metadata, keys::kRole);
  std::string text;
  if (value.producer != NodeId::none) {
    text = concat("from ", describe(model, value.producer));
  } else if (value.kind == Value::Kind::undefined) {
    text = "defined nowhere";
  } else if (role != nullptr) {
    text = printable(*role);
  } else {
    text = value.kind == Value::Kind::weight ? "a weight" : "an input";
  }
  return text + small_constant(model, value);
}

std::string placement_text(const Placement* placement) {
  if (placement == nullptr) return {};
  if (placement->backend.empty()) return concat("tagged ", printable(placement->partition));
  return concat(printable(placement->backend), placement->partition.empty() ? "" : ", partition ",
                printable(placement->partition));
}

Fact argument_fact(const Model& model, std::string_view heading,
                   std::span<const Explanation::Argument> arguments) {
  Fact fact{heading, {}, {{Ink::dim}, {.most_width = 40}, {Ink::type, false, kMostTypeWidth}, {}}};
  for (const auto& [name, values, literal] : arguments) {
    std::string label = printable(name);
    if (literal)
      fact.lines.push_back({{std::exchange(label, ""), value_text(model, *literal, kWholeValue)}});
    for (const ValueId id : values) {
      if (id == ValueId::none) {
        fact.lines.push_back({{std::exchange(label, ""), "left out"}});
        continue;
      }
      const Value& value = model[id];
      fact.lines.push_back({{std::exchange(label, ""), printable(value.name), to_string(value.type),
                             where_from(model, value)},
                            value.producer == NodeId::none || value.tensor != TensorId::none
                                ? Subject(id)
                                : Subject(value.producer)});
    }
  }
  return fact;
}

Fact result_fact(const Model& model, const Explanation& explanation) {
  Fact fact{"Results", {}, {{}, {Ink::type}, {}}};
  for (const ValueId id : explanation.results) {
    if (id == ValueId::none) {
      fact.lines.push_back({{"left out"}});
      continue;
    }
    const Value& value = model[id];
    const bool has_notes = explanation.node != nullptr && !value.metadata.empty();
    fact.lines.push_back(
        {{printable(value.name), to_string(value.type) + small_constant(model, value),
          has_notes ? value_text(model, Map{value.metadata}, kWholeValue) : ""}});
  }
  return fact;
}

Fact user_fact(const Model& model, const Explanation& explanation) {
  Fact fact{"Users"};
  for (const NodeId user : explanation.users) fact.lines.push_back({{describe(model, user)}, user});
  if (explanation.is_output) fact.lines.push_back({{"the graph's output"}});
  return fact;
}

Fact module_fact(const Scope* scope) {
  if (scope == nullptr) return {.label = "Module", .otherwise = "not recorded"};
  if (scope->is_discovered())
    return text_fact(
        "Module",
        printable(concat(scope->path, " (a group that irlens found; the file names none)")));
  return text_fact(
      "Module",
      printable(concat(scope->path.empty() ? "the top module" : scope->path,
                       scope->class_name.empty() ? "" : concat(" (", scope->class_name, ')'))));
}

Fact source_fact(const Frame* frame) {
  if (frame == nullptr) return {.label = "Source", .otherwise = "not recorded"};
  return text_fact("Source", printable(concat(file_and_line(*frame),
                                              frame->code.empty() ? "" : ": ", frame->code)));
}

Fact stack_fact(const Explanation& explanation) {
  Fact fact{"Stack"};
  for (const Frame& frame : explanation.trace) {
    const bool is_own = &frame == explanation.source && !is_library_frame(frame);
    std::string text = concat(is_own ? "> " : "  ", printable(frame.file), ':', frame.line);
    if (!frame.function.empty()) append(text, " in ", printable(frame.function));
    fact.lines.push_back({{std::move(text)}, {}, is_own});
    if (!frame.code.empty()) fact.lines.push_back({{concat("      ", printable(frame.code))}});
  }
  return fact;
}

std::string text_field(const AttributeValue& record, std::string_view key) {
  const Map* fields = record.as<Map>();
  const auto* text = fields == nullptr ? nullptr : find<std::string_view>(fields->entries, key);
  return text == nullptr ? "" : printable(*text);
}

Fact history_fact(std::span<const AttributeValue> events) {
  Fact fact{"History"};
  for (const AttributeValue& event : events) {
    const std::string node = text_field(event, "node");
    fact.lines.push_back({{concat(text_field(event, "stage"), node.empty() ? "" : ", as ", node)}});
    fact.lines.push_back({{concat("    ", text_field(event, "change"))}});
  }
  return fact;
}

Fact traced_fact(std::span<const AttributeValue> steps) {
  Fact fact{"Traced to"};
  for (const AttributeValue& step : steps) {
    const auto field = [&](std::string_view key) { return text_field(step, key); };
    if (field("node").empty()) {
      fact.lines.push_back({{concat(field("file"), ": no counterpart was found")}});
      continue;
    }
    fact.lines.push_back(
        {{concat(field("file"), ": ", field("node"), ' ', field("op"),
                 field("name").empty() ? "" : concat(" \"", field("name"), '"'),
                 field("certainty") == "guess" ? ", a guess by " : ", by ", field("found_by"))}});
    if (!field("source").empty()) fact.lines.push_back({{concat("    ", field("source"))}});
  }
  return fact;
}

void add_change_facts(std::vector<Fact>& facts, Attributes metadata) {
  const auto lines = list_items(metadata, keys::kChange);
  if (lines.empty()) return;
  Fact change{"Change"};
  Fact before{"Before"};
  for (const AttributeValue& line : lines) {
    std::string_view text = text_in(line).value_or("");
    (consume(text, keys::kBefore) ? before : change).lines.push_back({{printable(text)}});
  }
  facts.push_back(std::move(change));
  facts.push_back(std::move(before));
}

void add_node_facts(std::vector<Fact>& facts, const Model& model, const Node& node) {
  if (!node.subgraphs.empty()) facts.push_back({"Subgraphs"});
  for (const Subgraph& subgraph : node.subgraphs) {
    const Graph& graph = model[subgraph.graph];
    facts.back().lines.push_back(
        {{concat(printable(subgraph.name), ' ', in_quotes(graph.name), ": ",
                 counted(graph.nodes.size(), "node"))},
         graph.nodes.empty() ? std::nullopt : std::optional<Subject>(graph.nodes[0])});
  }
  if (const auto steps = list_items(node.metadata, keys::kTraced); !steps.empty())
    facts.push_back(traced_fact(steps));
  if (const auto events = list_items(node.metadata, kHistoryKey); !events.empty())
    facts.push_back(history_fact(events));
  if (!node.origins.empty()) facts.push_back({"Made from", {}, {{Ink::dim}, {}, {Ink::op}}});
  for (const Origin& origin : node.origins)
    facts.back().lines.push_back(
        {{printable(origin.stage), printable(origin.name), printable(origin.op)}});
}

}  // namespace

std::string printable_lines(std::string_view text, std::string_view indent) {
  std::string lines;
  while (!text.empty()) append(lines, indent, printable(take_until(text, "\n")), '\n');
  return lines;
}

Fact text_fact(std::string_view label, std::string_view text) {
  Fact fact{label};
  while (!text.empty()) fact.lines.push_back({{printable(take_until(text, "\n"))}});
  return fact;
}

std::vector<Fact> facts_about(const Model& model, Subject subject) {
  const Explanation explanation(model, subject);
  std::vector<Fact> facts;
  facts.reserve(16);
  if (explanation.node != nullptr)
    facts.push_back(text_fact("Node", node_address(model, std::get<NodeId>(subject))));
  if (explanation.node != nullptr) add_change_facts(facts, explanation.node->metadata);
  if (const auto* value = std::get_if<ValueId>(&subject))
    add_change_facts(facts, model[*value].metadata);
  facts.push_back(text_fact("Kind", printable(explanation.kind)));
  facts.push_back(text_fact("Name", printable(explanation.name)));
  facts.push_back(text_fact("Target", printable(explanation.target)));
  facts.push_back(argument_fact(model, "Arguments", explanation.arguments));
  facts.push_back(argument_fact(model, explanation.is_python_call ? "Keywords" : "Attributes",
                                explanation.keywords));
  facts.push_back(result_fact(model, explanation));
  facts.push_back(user_fact(model, explanation));
  facts.push_back(text_fact("Placement", explanation.rejection.empty()
                                             ? placement_text(explanation.placement)
                                             : location_text(model, *explanation.node)));
  // The scopes of a diff's graph are only its folds.
  if (explanation.node != nullptr &&
      find<std::string_view>(model.info().metadata, keys::kChange) != nullptr) {
    const auto* module = find<std::string_view>(explanation.node->metadata, "module");
    facts.push_back(text_fact("Module", module == nullptr ? "" : *module));
  } else {
    facts.push_back(module_fact(explanation.scope));
  }
  facts.push_back(source_fact(explanation.source));
  if (!explanation.trace.empty()) facts.push_back(stack_fact(explanation));
  if (explanation.node != nullptr) add_node_facts(facts, model, *explanation.node);
  std::string metadata;
  for (const Attribute& entry : explanation.metadata)
    append_entry(metadata, model, "", entry.name, entry.value);
  facts.push_back(text_fact("Metadata", metadata));
  for (const std::string_view warning : explanation.warnings)
    facts.push_back(text_fact("Warning", printable(warning)));
  return facts;
}

}  // namespace irlens::render

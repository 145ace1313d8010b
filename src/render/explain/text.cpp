#include <algorithm>

#include "analysis/delegation.h"
#include "analysis/explanation.h"
#include "analysis/value_text.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "irlens/error.h"
#include "model/dataflow.h"
#include "model/failure_site.h"
#include "model/names.h"
#include "model/source_lines.h"
#include "model/storage.h"
#include "render/explain/forms.h"
#include "render/text/listing.h"
#include "render/text/table.h"

namespace irlens::render {
namespace {

constexpr ValueStyle kWhole{.max_items = SIZE_MAX};
constexpr std::size_t kLabelWidth = 13;
constexpr std::size_t kLineWidth = 100;

// Labels down the left, each with any number of lines.
class Sheet {
 public:
  explicit Sheet(bool colour) : colour_(colour) {}

  void add(std::string_view label, std::string_view lines) {
    if (lines.empty()) lines = "none";
    while (!lines.empty()) {
      paint(out_, label, Ink::heading, colour_);
      out_.append(kLabelWidth - std::exchange(label, "").size(), ' ') += take_until(lines, "\n");
      end_line(out_);
    }
  }
  void add(std::string_view label, const Table& table) {
    std::string lines;
    table.write(lines, "", colour_);
    add(label, lines);
  }
  std::string finish() { return std::move(out_); }

 private:
  bool colour_;
  std::string out_;
};

std::string value_text(const Model& model, const AttributeValue& value) {
  std::string text;
  append_value(text, model, value, kWhole);
  return text;
}

// Takes a traceback as well as a line.
std::string printable_lines(std::string_view text, std::string_view indent = {}) {
  std::string lines;
  while (!text.empty()) append(lines, indent, printable(take_until(text, "\n")), '\n');
  return lines;
}

// A list goes item by item, unless it lies inside something else and fits on a line.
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
             (indent.empty() || value_text(model, value).size() > kLineWidth)) {
    out += '\n';
    for (std::size_t place = 0; const AttributeValue& item : list->items)
      append_entry(out, model, inner, concat('[', place++, ']'), item);
  } else {
    append(out, ' ',
           text != nullptr && !text->empty() ? printable(*text) : value_text(model, value), '\n');
  }
}

std::string small_constant(const Model& model, const Value& value) {
  if (value.tensor == TensorId::none || !is_at_hand(model, value.tensor) ||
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

Table argument_table(const Model& model, std::span<const Explanation::Argument> arguments) {
  Table table({{Ink::dim}, {.most_width = 40}, {Ink::type, false, 48}, {}});
  for (const auto& [name, values, literal] : arguments) {
    std::string label = printable(name);
    if (literal) table.add({std::exchange(label, ""), value_text(model, *literal)});
    for (const ValueId id : values) {
      if (id == ValueId::none) {
        table.add({std::exchange(label, ""), "left out"});
      } else {
        table.add({std::exchange(label, ""), printable(model[id].name), to_string(model[id].type),
                   where_from(model, model[id])});
      }
    }
  }
  return table;
}

Table result_table(const Model& model, const Explanation& explanation) {
  Table table({{}, {Ink::type}, {}});
  for (const ValueId id : explanation.results) {
    if (id == ValueId::none) {
      table.add({"left out"});
      continue;
    }
    const Value& value = model[id];
    const bool has_notes = explanation.node != nullptr && !value.metadata.empty();
    table.add({printable(value.name), to_string(value.type) + small_constant(model, value),
               has_notes ? value_text(model, Map{value.metadata}) : ""});
  }
  return table;
}

std::string user_lines(const Model& model, const Explanation& explanation) {
  std::string lines;
  for (const NodeId user : explanation.users) append(lines, describe(model, user), '\n');
  return explanation.is_output ? lines + "the graph's output" : lines;
}

std::string placement_text(const Placement* placement) {
  if (placement == nullptr) return {};
  if (placement->backend.empty()) return concat("tagged ", printable(placement->partition));
  return concat(printable(placement->backend), placement->partition.empty() ? "" : ", partition ",
                printable(placement->partition));
}

std::string module_text(const Scope* scope) {
  if (scope == nullptr) return "not recorded";
  return concat(scope->path.empty() ? "the top module" : printable(scope->path),
                scope->class_name.empty() ? "" : concat(" (", printable(scope->class_name), ')'));
}

std::string source_text(const Frame* frame) {
  if (frame == nullptr) return "not recorded";
  return printable(concat(file_and_line(*frame), frame->code.empty() ? "" : ": ", frame->code));
}

std::string stack_lines(const Explanation& explanation, bool colour) {
  std::string lines;
  for (const Frame& frame : explanation.trace) {
    const bool is_own = &frame == explanation.source && !is_library_frame(frame);
    std::string text = concat(is_own ? "> " : "  ", printable(frame.file), ':', frame.line);
    if (!frame.function.empty()) append(text, " in ", printable(frame.function));
    paint(lines, text, is_own ? Ink::heading : Ink::plain, colour);
    lines += '\n';
    if (!frame.code.empty()) append(lines, "      ", printable(frame.code), '\n');
  }
  return lines;
}

void add_node_details(Sheet& sheet, const Model& model, const Node& node) {
  std::string subgraphs;
  for (const Subgraph& subgraph : node.subgraphs) {
    const Graph& graph = model[subgraph.graph];
    append(subgraphs, printable(subgraph.name), ' ', in_quotes(graph.name), ": ",
           counted(graph.nodes.size(), "node"), '\n');
  }
  if (!subgraphs.empty()) sheet.add("Subgraphs", subgraphs);
  Table origins({{Ink::dim}, {}, {Ink::op}});
  for (const Origin& origin : node.origins)
    origins.add({printable(origin.stage), printable(origin.name), printable(origin.op)});
  if (!node.origins.empty()) sheet.add("Made from", origins);
}

void add_subject(Sheet& sheet, const Model& model, Subject subject, bool colour) {
  const Explanation explanation(model, subject);
  if (explanation.node != nullptr)
    sheet.add("Node", node_address(model, std::get<NodeId>(subject)));
  sheet.add("Kind", printable(explanation.kind));
  sheet.add("Name", printable(explanation.name));
  sheet.add("Target", printable(explanation.target));
  sheet.add("Arguments", argument_table(model, explanation.arguments));
  sheet.add(explanation.is_python_call ? "Keywords" : "Attributes",
            argument_table(model, explanation.keywords));
  sheet.add("Results", result_table(model, explanation));
  sheet.add("Users", user_lines(model, explanation));
  sheet.add("Placement", explanation.rejection.empty() ? placement_text(explanation.placement)
                                                       : whereabouts(model, *explanation.node));
  sheet.add("Module", module_text(explanation.scope));
  sheet.add("Source", source_text(explanation.source));
  if (!explanation.trace.empty()) sheet.add("Stack", stack_lines(explanation, colour));
  if (explanation.node != nullptr) add_node_details(sheet, model, *explanation.node);
  std::string metadata;
  for (const Attribute& entry : explanation.metadata)
    append_entry(metadata, model, "", entry.name, entry.value);
  sheet.add("Metadata", metadata);
  for (const std::string_view warning : explanation.warnings)
    sheet.add("Warning", printable(warning));
  sheet.add("Listing", listing_around(model, subject, colour));
}

}  // namespace

std::string subject_text(const Model& model, Subject subject, bool colour) {
  Sheet sheet(colour);
  add_subject(sheet, model, subject, colour);
  return sheet.finish();
}

std::string lines_text(const Model& model, std::span<const SourceLine> lines, bool colour) {
  std::string out;
  for (const auto& [frame, nodes] : lines) {
    if (!out.empty()) out += '\n';
    paint(
        out,
        concat(printable(frame->file), ':', frame->line, " makes ", counted(nodes.size(), "node")),
        Ink::heading, colour);
    append(out, '\n', printable_lines(frame->code, "    "), '\n');
    Table table({{Ink::dim}, {Ink::op}, {}, {Ink::type, false, 48}, {}, {Ink::dim}});
    for (const NodeId id : nodes) {
      const Node& node = model[id];
      std::string types;
      append_joined(types, node.outputs, ", ", [&](ValueId result) {
        types += result == ValueId::none ? "_" : to_string(model[result].type);
      });
      const Frame& own = *source_frame(model, node);
      const bool is_here = own.file == frame->file && own.line == frame->line;
      table.add({node_address(model, id), printable(shown_op(node)), printable(node.name), types,
                 node.scope == ScopeId::none ? "" : printable(model[node.scope].path),
                 is_here ? "" : concat("by way of ", printable(file_and_line(own)))});
    }
    table.write(out, "", colour);
  }
  return out;
}

std::string failure_text(const Model& model, Attributes failure, bool colour) {
  Sheet sheet(colour);
  const auto add_text = [&](std::string_view label, std::string_view key) {
    const auto* text = find<std::string_view>(failure, key);
    if (text != nullptr && !text->empty()) sheet.add(label, printable_lines(*text));
  };
  const auto add_list = [&](std::string_view label, std::string_view key) {
    for (const AttributeValue& item : list_items(failure, key)) {
      if (const auto* text = item.as<std::string_view>())
        sheet.add(std::exchange(label, ""), printable(*text));
    }
  };
  add_text("Error", "error");
  if (const auto site = find_failure_site(model)) {
    add_subject(sheet, model, *site, colour);
  } else {
    sheet.add("Node", "not known");
  }
  add_text("Traceback", "traceback");
  add_list("Attached", "attachments");
  add_list("Not written", "problems");
  return sheet.finish();
}

}  // namespace irlens::render

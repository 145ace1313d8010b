#include <cmath>

#include "analysis/explain/explanation.h"
#include "analysis/structure/value_text.h"
#include "base/json_writer.h"
#include "base/overloaded.h"
#include "base/strings.h"
#include "model/failure_site.h"
#include "model/names.h"
#include "model/source_lines.h"
#include "model/stages.h"
#include "render/explain/forms.h"
#include "render/text/listing.h"
#include "render/text/series_report.h"

namespace irlens::render {
namespace {

// Every key is always there, with `null` for what is not known.
class Writer {
 public:
  Writer(const Model& model, const ShownSeries& shown) : model_(model), shown_(shown) {}

  void write_entries(Attributes entries);
  void write_subject(Subject subject);
  void write_frame(const Frame& frame);

  JsonWriter json;

 private:
  template <class T, class WriteFields>
  void optional_object(const char* key, const T* item, WriteFields write_fields) {
    json.key(key);
    if (item == nullptr) {
      json.null();
    } else {
      json.object([&] { write_fields(*item); });
    }
  }
  void write_literal(const AttributeValue& value);
  void write_node(NodeId id);
  void write_value(ValueId id);
  void write_arguments(const char* key, std::span<const Explanation::Argument> arguments);
  void write_provenance(const Explanation& explanation);

  const Model& model_;
  const ShownSeries& shown_;
};

void Writer::write_entries(Attributes entries) {
  for (const Attribute& entry : entries) {
    json.key(entry.name);
    write_literal(entry.value);
  }
}

void Writer::write_literal(const AttributeValue& value) {
  const auto as_text = [&] { return value_text(model_, value, kWholeValue); };
  std::visit(Overloaded{
                 [&](std::monostate) { json.null(); },
                 [&](bool flag) { json.value(flag); },
                 [&](std::int64_t number) { json.value(number); },
                 [&]<std::floating_point Real>(Real number) {
                   std::string text = as_text();
                   if (!std::isfinite(number)) return json.value(text);
                   if (text.find_first_of(".e") == std::string::npos) text += ".0";
                   json.number(text);
                 },
                 [&](std::string_view text) { json.value(text); },
                 [&](Verbatim verbatim) { json.value(verbatim.text); },
                 [&](List list) {
                   json.array(list.items, [&](const AttributeValue& item) { write_literal(item); });
                 },
                 [&](Map map) { json.object([&] { write_entries(map.entries); }); },
                 [&](auto) { json.value(as_text()); },
             },
             static_cast<const AttributeValue::variant&>(value));
}

void Writer::write_node(NodeId id) {
  json.field("node", node_address(model_, id));
  json.field("name", model_[id].name);
  json.field("op", qualified_op(model_[id]));
}

void Writer::write_value(ValueId id) {
  if (id == ValueId::none) return json.null();
  const Value& value = model_[id];
  json.object([&] {
    json.field("name", value.name);
    json.field("kind", to_string(value.kind));
    json.field("type", to_string(value.type));
    optional_object("producer", value.producer == NodeId::none ? nullptr : &value.producer,
                    [&](NodeId producer) { write_node(producer); });
    const auto* role = find<std::string_view>(value.metadata, keys::kRole);
    json.key("role");
    write_literal(role == nullptr ? AttributeValue() : *role);
  });
}

void Writer::write_arguments(const char* key, std::span<const Explanation::Argument> arguments) {
  json.key(key).records(arguments, [&](const Explanation::Argument& argument) {
    json.field("name", argument.name);
    json.key("values").array(argument.values, [&](ValueId id) { write_value(id); });
    json.key("literal");
    write_literal(argument.literal.value_or(AttributeValue()));
  });
}

void Writer::write_frame(const Frame& frame) {
  json.field("file", frame.file);
  json.field("line", frame.line);
  json.field("function", frame.function);
  json.field("code", frame.code);
}

void Writer::write_provenance(const Explanation& explanation) {
  const auto frame_fields = [&](const Frame& frame) {
    write_frame(frame);
    json.field("library", is_library_frame(frame));
  };
  optional_object("module", explanation.scope, [&](const Scope& scope) {
    json.field("path", scope.path);
    json.field("class", scope.class_name);
  });
  optional_object("source", explanation.source, frame_fields);
  json.key("stack").records(explanation.trace, frame_fields);
  const Node none;
  const Node& node = explanation.node == nullptr ? none : *explanation.node;
  json.key("origins").records(node.origins, [&](const Origin& origin) {
    json.field("stage", origin.stage);
    json.field("name", origin.name);
    json.field("op", origin.op);
  });
  json.key("traced").array(list_items(node.metadata, keys::kTraced),
                           [&](const AttributeValue& step) { write_literal(step); });
  if (const auto events = list_items(node.metadata, kHistoryKey); !events.empty())
    json.key("history").array(events, [&](const AttributeValue& event) { write_literal(event); });
  json.key("subgraphs").records(node.subgraphs, [&](const Subgraph& subgraph) {
    json.field("role", subgraph.name);
    json.field("name", model_[subgraph.graph].name);
    json.field("nodes", model_[subgraph.graph].nodes.size());
  });
}

void Writer::write_subject(Subject subject) {
  const Explanation explanation(model_, subject);
  if (const NodeId* id = std::get_if<NodeId>(&subject)) {
    json.field("node", node_address(model_, *id));
  } else {
    json.key("node").null();
  }
  json.field("kind", explanation.kind);
  json.field("name", explanation.name);
  json.field("target", explanation.target);
  write_arguments("args", explanation.arguments);
  write_arguments("kwargs", explanation.keywords);
  json.key("results").array(explanation.results, [&](ValueId id) { write_value(id); });
  json.key("users").records(explanation.users, [&](NodeId id) { write_node(id); });
  json.field("is_output", explanation.is_output);
  optional_object("placement", explanation.placement, [&](const Placement& placement) {
    json.field("backend", placement.backend);
    json.field("partition", placement.partition);
  });
  explanation.rejection.empty() ? json.key("not_delegated").null()
                                : json.field("not_delegated", explanation.rejection);
  write_provenance(explanation);
  json.key("series").object([&] {
    for (const Series* series : shown_.series) {
      json.key(series->name).object([&] {
        write_figure_fields(json, ShownSeries::figure_of(*series, subject));
        json.field("unit", series->unit);
      });
    }
  });
  json.key("metadata").object([&] { write_entries(explanation.metadata); });
  json.key("warnings").array(explanation.warnings, [&](std::string_view text) {
    json.value(text);
  });
  json.field("listing", listing_around(model_, subject, shown_, false));
}

}  // namespace

std::string subject_json(const Model& model, Subject subject, const ShownSeries& shown) {
  Writer writer(model, shown);
  writer.json.object([&] { writer.write_subject(subject); });
  return writer.json.finish();
}

std::string lines_json(const Model& model, std::span<const SourceLine> lines,
                       const ShownSeries& shown) {
  Writer writer(model, shown);
  JsonWriter& json = writer.json;
  json.object([&] {
    json.key("lines").records(lines, [&](const SourceLine& line) {
      writer.write_frame(*line.frame);
      json.key("nodes").records(line.nodes, [&](NodeId id) { writer.write_subject(id); });
    });
  });
  return json.finish();
}

std::string failure_json(const Model& model, Attributes failure, const ShownSeries& shown) {
  Writer writer(model, shown);
  writer.json.object([&] {
    writer.write_entries(failure);
    writer.json.key("subject");
    if (const auto site = find_failure_site(model)) {
      writer.json.object([&] { writer.write_subject(*site); });
    } else {
      writer.json.null();
    }
  });
  return writer.json.finish();
}

}  // namespace irlens::render

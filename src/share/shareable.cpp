#include "share/shareable.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "base/fail.h"
#include "base/progress.h"
#include "base/strings.h"
#include "dialects/structural_attributes.h"
#include "dialects/trip_count.h"
#include "model/builder.h"
#include "model/compilations.h"
#include "model/dataflow.h"
#include "model/left_out.h"
#include "model/metadata_keys.h"
#include "share/free_text.h"
#include "share/kept_tensors.h"
#include "share/structure.h"
#include "share/value_summary.h"

namespace irlens::share {
namespace {

using Text = ShortPaths::Text;

// A message may well print a few shapes in a row.
constexpr std::size_t kMaxIntegersInText = 16;
// A longer text in an attribute is a payload or a vocabulary.
constexpr std::size_t kLongestAttributeText = 1024;
// HLO keeps real numbers as text.
constexpr std::size_t kLongestNumber = 24;
constexpr AttributeValue kLeftOutValue = Verbatim{kLeftOutMark};

// The builder's tables are its own copies, though it hands some of them out as const.
template <class Row>
Row& writable(const Row& row) {
  return const_cast<Row&>(row);
}

}  // namespace

class ModelFilter {
 public:
  ModelFilter(Filter& filter, const Model& model)
      : filter_(filter),
        keep_(is_redacted(model) ? Keep::structure : filter.keep_),
        model_(model),
        operators_(model),
        kept_(kept_tensors(model, operators_, keep_)),
        builder_(model) {}
  Model run() &&;

 private:
  bool redacts() const { return keep_ == Keep::structure; }
  std::string_view kept(std::string_view original, const std::optional<std::string>& changed) {
    return changed ? builder_.copy(*changed) : original;
  }
  std::string_view shorten(std::string_view text, Text kind = Text::words) {
    return kept(text, filter_.paths_.shorten(text, kind));
  }
  std::string_view clean(std::string_view text, std::size_t max_integers, Text kind = Text::words);
  std::string_view message(std::string_view text);

  template <class Item, class Change>
  std::span<const Item> changed(std::span<const Item> items, Change change);
  template <class Change>
  AttributeValue map_texts(const AttributeValue& value, const Change& change);
  template <class Change>
  AttributeValue map_entries(const AttributeValue& value, const Change& change);
  AttributeValue cleaned(const AttributeValue& value, std::size_t max_integers,
                         Text kind = Text::words);

  AttributeValue left_out(const Attribute& entry);
  bool is_structural(const Attribute& attribute, const ValueSummary& summary,
                     const Node* node) const;
  AttributeValue attribute(const Attribute& attribute, const Node* node);
  AttributeValue quantization(const Attribute& entry);
  AttributeValue failure(const Attribute& entry, Attributes all);
  AttributeValue redacted_metadata(const Attribute& entry);
  AttributeValue metadata(const Attribute& entry);
  Attributes attributes(Attributes all, const Node* node);
  Attributes metadata(Attributes all);

  void filter_traces();
  void filter_tensors();
  void filter_node(NodeId id);
  void filter_graph(GraphId id);
  void filter_scopes();

  Filter& filter_;
  Keep keep_;
  const Model& model_;
  Operators operators_;
  std::vector<bool> kept_;
  Builder builder_;
};

std::string_view ModelFilter::clean(std::string_view text, std::size_t max_integers, Text kind) {
  text = shorten(text, kind);
  return keep_ == Keep::weights ? text : kept(text, without_data(text, max_integers));
}

// irlens's own messages may quote a line of the file, or a framework's error.
std::string_view ModelFilter::message(std::string_view text) {
  text = clean(text, kMaxIntegersInText);
  return redacts() ? builder_.copy(leading_sentence(text, true)) : text;
}

// `change` edits an item and tells whether it did. Most lists stay, and are not copied.
template <class Item, class Change>
std::span<const Item> ModelFilter::changed(std::span<const Item> items, Change change) {
  std::vector<Item> copy;
  for (std::size_t i = 0; i < items.size(); ++i) {
    Item item = items[i];
    if (!change(item)) continue;
    if (copy.empty()) copy.assign(items.begin(), items.end());
    copy[i] = item;
  }
  return copy.empty() ? items : builder_.copy(copy);
}

namespace {

bool replace(std::string_view& text, std::string_view other) {
  const bool differs = text.data() != other.data() || text.size() != other.size();
  text = other;
  return differs;
}

// An unchanged value points to the same memory, so comparing addresses is enough.
bool replace(AttributeValue& value, const AttributeValue& other) {
  const auto address = [](const AttributeValue& v) -> const void* {
    if (const auto* list = v.as<List>()) return list->items.data();
    if (const auto* map = v.as<Map>()) return map->entries.data();
    const auto text = text_in(v);
    return text ? text->data() : nullptr;
  };
  const bool differs = value.index() != other.index() || address(value) != address(other);
  value = other;
  return differs;
}

}  // namespace

template <class Change>
AttributeValue ModelFilter::map_texts(const AttributeValue& value, const Change& change) {
  if (const auto* text = value.as<std::string_view>()) return change(*text);
  if (const auto* words = value.as<Verbatim>()) return Verbatim{change(words->text)};
  if (const auto* list = value.as<List>()) {
    return List{changed(
        list->items, [&](AttributeValue& item) { return replace(item, map_texts(item, change)); })};
  }
  return map_entries(value, [&](const Attribute& entry) { return map_texts(entry.value, change); });
}

// Anything but a map stays as it is.
template <class Change>
AttributeValue ModelFilter::map_entries(const AttributeValue& value, const Change& change) {
  const auto* map = value.as<Map>();
  if (map == nullptr) return value;
  return Map{changed(map->entries, [&](Attribute& entry) {
    const bool has_new_value = replace(entry.value, change(entry));
    return replace(entry.name, shorten(entry.name, Text::name)) || has_new_value;
  })};
}

AttributeValue ModelFilter::cleaned(const AttributeValue& value, std::size_t max_integers,
                                    Text kind) {
  return map_texts(value, [&](std::string_view text) { return clean(text, max_integers, kind); });
}

AttributeValue ModelFilter::left_out(const Attribute& entry) {
  // A loop's trip count stays, because its work is counted by it.
  const auto trips = known_trip_count(entry);
  if (!trips) return kLeftOutValue;
  return Verbatim{
      builder_.copy(concat(R"({"known_trip_count":{"n":")", *trips, R"("}, )", kLeftOutMark, '}'))};
}

bool ModelFilter::is_structural(const Attribute& attribute, const ValueSummary& summary,
                                const Node* node) const {
  if (summary.has_no_numbers_or_text()) return true;
  if (summary.is_plain() && is_structural_attribute(attribute.name)) return true;
  if (summary.longest_text <= kLongestNumber && summary.items() <= kFewNumbers &&
      is_real_hyperparameter(attribute.name))
    return true;
  if (node == nullptr || !summary.is_plain()) return false;
  // Where the names of arguments are not known, a view's or a permutation's are still sizes.
  const bool is_unnamed = attribute.name.starts_with("arg") &&
                          parse_number<unsigned>(attribute.name.substr(3)).has_value();
  return is_unnamed && summary.texts == 0 &&
         (node->kind == Node::Kind::alias ||
          (operators_.kind(*node) == OperatorKind::layout && operators_.canonical(*node) != "pad"));
}

AttributeValue ModelFilter::attribute(const Attribute& attribute, const Node* node) {
  const AttributeValue& value = attribute.value;
  if (keep_ == Keep::weights) return cleaned(value, 0);
  const ValueSummary summary(value);
  if (is_structural(attribute, summary, node)) return cleaned(value, SIZE_MAX, Text::name);
  if (node != nullptr && node->kind == Node::Kind::constant && node->outputs.size() == 1 &&
      node->outputs[0] != ValueId::none && attribute.name.starts_with("value")) {
    // It spells out the node's tensor.
    const TensorId tensor = model_[node->outputs[0]].tensor;
    if (tensor != TensorId::none && Storage::data(model_, tensor).missing.empty())
      return kept_[row(tensor)] ? cleaned(value, SIZE_MAX) : kLeftOutValue;
  }
  if (redacts() || (node != nullptr && keeps_weights_in_attributes(*node))) {
    return node != nullptr && summary.items() <= kFewNumbers &&
                   operators_.is_default(*node, attribute)
               ? value
               : left_out(attribute);
  }
  if (summary.items() > kFewNumbers || summary.has_binary ||
      summary.longest_text > kLongestAttributeText)
    return kLeftOutValue;
  return cleaned(value, kFewNumbers);
}

// Per-channel scales are left out, because they reveal the greatest weight of each channel.
AttributeValue ModelFilter::quantization(const Attribute& entry) {
  const ValueSummary summary(entry.value);
  const bool is_structural =
      summary.is_plain() && (is_structural_attribute(entry.name) || entry.name == "per");
  return is_structural || (!redacts() && entry.value.as<List>() == nullptr && summary.items() <= 1)
             ? cleaned(entry.value, kFewNumbers)
             : kLeftOutValue;
}

AttributeValue ModelFilter::failure(const Attribute& entry, Attributes all) {
  const auto* error = find<std::string_view>(all, "error");
  return map_texts(entry.value, [&](std::string_view text) {
    return builder_.copy(entry.name == "traceback"
                             ? filter_.traceback(text, error == nullptr ? "" : *error)
                             : filter_.error(text));
  });
}

AttributeValue ModelFilter::redacted_metadata(const Attribute& entry) {
  const auto plain = [&](std::string_view text) {
    return builder_.copy(leading_sentence(shorten(text), false));
  };
  const ValueSummary summary(entry.value);
  if (entry.name == keys::kNotDelegated && summary.items() == summary.texts)
    return map_texts(entry.value, plain);
  if (auto log = entry.name == kCompileLog ? compile_log_of(model_) : std::nullopt) {
    // Guards and errors quote source code.
    for (Compilation& each : log->compilations) {
      for (std::string* text : {&each.reason, &each.failure})
        *text = text->empty() ? "" : kLeftOutMark;
    }
    for (GraphBreak& each : log->graph_breaks) each.reason = kLeftOutMark;
    return map_texts(compile_log_value(builder_, *log),
                     [&](std::string_view text) { return shorten(text, Text::name); });
  }
  if (entry.name == keys::kTraced && summary.items() == summary.texts) {
    const auto without_code = [&](const Attribute& field) {
      return map_texts(field.value, [&](std::string_view text) {
        return field.name == "source" ? builder_.copy(take_until(text, ": "))
                                      : shorten(text, Text::name);
      });
    };
    return List{changed(list_items({&entry, 1}, entry.name), [&](AttributeValue& step) {
      return replace(step,
                     step.as<Map>() == nullptr ? kLeftOutValue : map_entries(step, without_code));
    })};
  }
  if (entry.name == keys::kChange && summary.items() == summary.texts) {
    // Unless `merged` redacted them, the lines after `changed` or `fused` may quote any value.
    if (find<bool>(model_.info().metadata, kRedactedChangesKey) != nullptr)
      return cleaned(entry.value, kMaxIntegersInText);
    const auto lines = list_items({&entry, 1}, entry.name);
    return lines.empty() ? AttributeValue(kLeftOutMark) : map_texts(List{lines.first(1)}, plain);
  }
  const bool is_plain = is_structural_metadata(entry.name) && summary.is_plain();
  return is_plain || is_structural(entry, summary, nullptr)
             ? cleaned(entry.value, SIZE_MAX, Text::name)
             : left_out(entry);
}

AttributeValue ModelFilter::metadata(const Attribute& entry) {
  constexpr std::size_t kLongNote = 64;
  if (filter_.drops_long_notes_ && entry.name != keys::kChange && entry.name != keys::kRole &&
      text_in(entry.value).value_or("").size() > kLongNote)
    return kLeftOutValue;
  const Map* map = entry.value.as<Map>();
  if (entry.name == keys::kFailure && map != nullptr)
    return map_entries(entry.value,
                       [&](const Attribute& part) { return failure(part, map->entries); });
  const Text kind = entry.name == keys::kOpName ? Text::name : Text::words;
  if (keep_ == Keep::weights) return cleaned(entry.value, 0, kind);
  if (entry.name == keys::kQuantization && map != nullptr)
    return map_entries(entry.value, [&](const Attribute& part) { return quantization(part); });
  if (redacts()) return redacted_metadata(entry);
  if (is_structural_metadata(entry.name)) return cleaned(entry.value, SIZE_MAX, kind);
  const ValueSummary summary(entry.value);
  if (summary.reals <= kFewNumbers && summary.integers <= kMaxIntegersInText && !summary.has_binary)
    return cleaned(entry.value, kMaxIntegersInText);
  return kLeftOutValue;
}

Attributes ModelFilter::attributes(Attributes all, const Node* node) {
  return changed(all,
                 [&](Attribute& entry) { return replace(entry.value, attribute(entry, node)); });
}

Attributes ModelFilter::metadata(Attributes all) {
  return changed(all, [&](Attribute& entry) {
    const bool has_new_value = replace(entry.value, metadata(entry));
    return replace(entry.name, shorten(entry.name, Text::name)) || has_new_value;
  });
}

void ModelFilter::filter_traces() {
  for (const Trace trace : model_.traces()) {
    for (const Frame& frame : trace) filter_.paths_.reserve(frame.file);
  }
  for (const Trace& trace : builder_.model().traces()) {
    checkpoint();
    writable(trace) = changed(trace, [&](Frame& frame) {
      const bool has_new_code = replace(
          frame.code, redacts() ? std::string_view() : clean(frame.code, kMaxIntegersInText));
      const bool has_new_function = replace(frame.function, shorten(frame.function));
      return replace(frame.file, shorten(frame.file, Text::path)) || has_new_code ||
             has_new_function;
    });
  }
}

void ModelFilter::filter_tensors() {
  const Model& copy = builder_.model();
  for (const TensorId id : IdRange<TensorId>(copy.tensors().size())) {
    writable(copy[id]).location = shorten(copy[id].location, Text::path);
    TensorData& data = writable(Storage::data(copy, id));
    if (data.missing_cause == MissingCause::not_in_snapshot && redacts()) {
      data = TensorData::absent(MissingCause::redacted);
    } else if (!data.missing.empty()) {
      data.missing = message(data.missing);
    } else if (!kept_[row(id)]) {
      data = TensorData::absent(redacts() ? MissingCause::redacted : MissingCause::not_in_snapshot);
    } else if (copy[id].type.element == ElementType::string && is_in_memory(copy, id) &&
               filter_.paths_.shorten(data.resident, Text::words)) {
      data = TensorData::absent(MissingCause::not_in_snapshot);
    }
  }
}

void ModelFilter::filter_node(NodeId id) {
  checkpoint();
  const Node& original = model_[id];
  Node& node = builder_[id];
  node.name = shorten(node.name, Text::name);
  node.op = shorten(node.op, Text::name);
  node.attributes = attributes(original.attributes, &original);
  node.metadata = metadata(original.metadata);
  node.origins = changed(node.origins, [&](Origin& origin) {
    const bool has_new_op = replace(origin.op, shorten(origin.op, Text::name));
    return replace(origin.name, shorten(origin.name, Text::name)) || has_new_op;
  });
  if (node.placement == nullptr) return;
  node.placement =
      changed(std::span(node.placement, 1), [&](Placement& placement) {
        const bool has_new_backend = replace(placement.backend, shorten(placement.backend));
        return replace(placement.partition, shorten(placement.partition)) || has_new_backend;
      }).data();
}

void ModelFilter::filter_graph(GraphId id) {
  Graph& graph = builder_[id];
  graph.name = shorten(graph.name);
  graph.attributes = attributes(graph.attributes, nullptr);
  graph.metadata = metadata(graph.metadata);
  graph.declarations = changed(graph.declarations, [&](Declaration& declaration) {
    return replace(declaration.name, shorten(declaration.name, Text::name));
  });
}

// Readers derive modules from the names of nodes. If a name was a file's path, its folders became
// modules, and must be hidden too.
void ModelFilter::filter_scopes() {
  for (const NodeId id : node_ids(model_)) {
    const std::string_view name = builder_[id].name;
    if (name.data() == model_[id].name.data()) continue;
    for (ScopeId at = model_[id].scope; at != ScopeId::none; at = model_[at].parent) {
      const std::string_view folder = model_[at].name;
      if (model_[id].name.find(folder) != std::string_view::npos &&
          name.find(folder) == std::string_view::npos)
        builder_[at].name = builder_.copy(concat('~', row(at)));
    }
  }
  for (const ScopeId id : scope_ids(model_)) {
    Scope& scope = builder_[id];
    scope.class_name = shorten(scope.class_name);
    if (id == ScopeId::root) continue;
    const std::string_view outer = builder_[scope.parent].path;
    if (scope.name != model_[id].name || outer != model_[scope.parent].path)
      scope.path = builder_.copy(concat(outer, outer.empty() ? "" : ".", scope.name));
  }
}

Model ModelFilter::run() && {
  ModelInfo& info = builder_.info();
  map_texts(Map{info.metadata}, [&](std::string_view text) {
    filter_.learn(text);
    return text;
  });
  for (const Trace trace : model_.traces()) {
    for (const Frame& frame : trace) filter_.paths_.learn(frame.file, Text::path);
  }
  filter_traces();
  filter_tensors();
  for (const NodeId id : node_ids(model_)) filter_node(id);
  for (const GraphId id : graph_ids(model_)) filter_graph(id);
  for (const ValueId id : value_ids(model_)) {
    Value& value = builder_[id];
    value.name = shorten(value.name, Text::name);
    value.metadata = metadata(value.metadata);
  }
  filter_scopes();
  for (const Diagnostic& diagnostic : builder_.model().diagnostics())
    writable(diagnostic).message = std::string(message(diagnostic.message));
  info.producer = shorten(info.producer);
  info.format_version = shorten(info.format_version);
  info.metadata = metadata(info.metadata);
  if (redacts() && !is_redacted(model_)) builder_.extend(info.metadata, kRedactedKey, true);
  return std::move(builder_).finish();
}

Keep keep_for(bool weights, bool redact, Keep otherwise) {
  if (weights && redact) fail("--weights and --redact contradict each other; give one");
  return redact ? Keep::structure : weights ? Keep::weights : otherwise;
}

Model Filter::model(const Model& model) { return ModelFilter(*this, model).run(); }

std::string Filter::with_short_paths(std::string_view text) {
  return paths_.shorten(text, Text::words).value_or(std::string(text));
}

std::string Filter::free_text(std::string_view text) {
  std::string shortened = with_short_paths(text);
  if (keep_ == Keep::weights) return shortened;
  return without_data(shortened, kMaxIntegersInText).value_or(shortened);
}

std::string Filter::error(std::string_view text) {
  return keep_ == Keep::structure ? redacted_error(with_short_paths(text)) : free_text(text);
}

std::string Filter::traceback(std::string_view text, std::string_view error) {
  if (keep_ != Keep::structure || text.empty()) return free_text(text);
  return concat(redacted_traceback(with_short_paths(text)), this->error(error), '\n');
}

}  // namespace irlens::share

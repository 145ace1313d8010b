#include "model/compilations.h"

#include <algorithm>
#include <map>

#include "base/strings.h"
#include "model/builder.h"
#include "model/metadata_keys.h"

namespace irlens {
namespace {

// Copies fields to attributes, or back, so that each is named once.
class FieldWriter {
 public:
  explicit FieldWriter(Builder& builder) : builder_(builder) {}

  void operator()(std::string_view name, const std::string& text) {
    entries_.push_back({name, builder_.copy(text)});
  }
  void operator()(std::string_view name, bool flag) { entries_.push_back({name, flag}); }
  void operator()(std::string_view name, std::int64_t number) {
    entries_.push_back({name, number});
  }
  void operator()(std::string_view name, const std::optional<double>& number) {
    if (number) entries_.push_back({name, *number});
  }
  template <class Item>
  void operator()(std::string_view name, const std::vector<Item>& items) {
    std::vector<AttributeValue> values;
    values.reserve(items.size());
    for (const Item& item : items) values.push_back(value_of(item));
    entries_.push_back({name, List{builder_.copy(values)}});
  }
  template <class Record>
  AttributeValue value_of(const Record& record) const;

 private:
  Builder& builder_;
  std::vector<Attribute> entries_;
};

class FieldReader {
 public:
  explicit FieldReader(Attributes entries) : entries_(entries) {}

  void operator()(std::string_view name, std::string& text) const {
    read<std::string_view>(name, text);
  }
  void operator()(std::string_view name, bool& flag) const { read<bool>(name, flag); }
  void operator()(std::string_view name, std::int64_t& number) const {
    read<std::int64_t>(name, number);
  }
  void operator()(std::string_view name, std::optional<double>& number) const {
    read<double>(name, number);
  }
  template <class Item>
  void operator()(std::string_view name, std::vector<Item>& items) const {
    for (const AttributeValue& value : list_items(entries_, name))
      fill(items.emplace_back(), value);
  }
  template <class Record>
  static void fill(Record& record, const AttributeValue& value);

 private:
  template <class Stored, class Field>
  void read(std::string_view name, Field& field) const {
    if (const auto* found = find<Stored>(entries_, name)) field = *found;
  }

  Attributes entries_;
};

template <class Record, class Visit>
void visit_fields(Record& record, Visit& field) {
  using Plain = std::remove_const_t<Record>;
  if constexpr (std::is_same_v<Plain, Compilation::Kernel>) {
    field("name", record.name);
    field("nodes", record.nodes);
    field("backward", record.is_backward);
  } else if constexpr (std::is_same_v<Plain, Compilation>) {
    field("id", record.id);
    field("process", record.process);
    field("function", record.function);
    field("function_is_guessed", record.is_function_guessed);
    field("file", record.file);
    field("line", record.line);
    field("seconds", record.seconds);
    field("reason", record.reason);
    field("failure", record.failure);
    field("stages", record.stages);
    field("kernels", record.kernels);
  } else if constexpr (std::is_same_v<Plain, GraphBreak>) {
    field("reason", record.reason);
    field("file", record.file);
    field("line", record.line);
    field("times", record.times);
  } else {
    field("compilations", record.compilations);
    field("graph_breaks", record.graph_breaks);
    field("lists_all_compilations", record.lists_all_compilations);
    field("lists_all_graph_breaks", record.lists_all_graph_breaks);
  }
}

template <class Record>
AttributeValue FieldWriter::value_of(const Record& record) const {
  if constexpr (std::is_same_v<Record, std::string>) {
    return builder_.copy(record);
  } else {
    FieldWriter inner(builder_);
    visit_fields(record, inner);
    return Map{builder_.copy(inner.entries_)};
  }
}

template <class Record>
void FieldReader::fill(Record& record, const AttributeValue& value) {
  if constexpr (std::is_same_v<Record, std::string>) {
    if (const auto* text = value.as<std::string_view>()) record = *text;
  } else if (const Map* map = value.as<Map>()) {
    const FieldReader inner(map->entries);
    visit_fields(record, inner);
  }
}

}  // namespace

std::string_view Compilation::frame() const {
  return std::string_view(id).substr(0, id.rfind('/'));
}

bool Compilation::is_recompilation() const {
  return id.find('/') != std::string::npos &&
         parse_number<unsigned>(std::string_view(id).substr(id.rfind('/') + 1)).value_or(0) > 0;
}

std::string Compilation::name() const { return process.empty() ? id : concat(process, '/', id); }

const Compilation* CompileLog::previous(const Compilation& later) const {
  for (const Compilation* earlier = &later;
       later.is_recompilation() && earlier != compilations.data();) {
    --earlier;
    if (earlier->process == later.process && earlier->frame() == later.frame() &&
        !earlier->stages.empty())
      return earlier;
  }
  return nullptr;
}

std::size_t CompileLog::count_recompilations() const {
  std::map<std::string_view, std::size_t> counts;
  std::size_t most = 0;
  for (const Compilation& each : compilations) {
    if (each.is_recompilation()) most = std::max(most, ++counts[each.process]);
  }
  return most;
}

AttributeValue compile_log_value(Builder& builder, const CompileLog& log) {
  return FieldWriter(builder).value_of(log);
}

void store_compile_log(Builder& builder, const CompileLog& log) {
  builder.extend(builder.info().metadata, kCompileLog, compile_log_value(builder, log));
}

std::optional<CompileLog> compile_log_of(const Model& model) {
  const Map* stored = find<Map>(model.info().metadata, kCompileLog);
  if (stored == nullptr) return std::nullopt;
  CompileLog log;
  FieldReader::fill(log, *stored);
  return log;
}

}  // namespace irlens

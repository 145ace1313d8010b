#include "formats/onnx/value_names.h"

#include "base/strings.h"
#include "base/unicode.h"

namespace irlens::onnx {

ValueId ValueNames::add(std::string_view name, Value::Kind kind) {
  name = builder_.copy(name);
  const ValueId id = builder_.add(Value{.name = name, .kind = kind, .graph = graph_});
  if (!entries_.insert(name, id).second) {
    has_duplicates_ = true;
    builder_.warn(concat(in_quotes(shortened(name, 100)),
                         " is defined more than once; each use takes the latest definition"));
  }
  return id;
}

ValueId ValueNames::define(std::string_view name, Value::Kind kind) {
  const ValueId id = add(name, kind);
  return entries_[builder_[id].name] = id;
}

ValueId ValueNames::declare(std::string_view name) { return add(name, Value::Kind::result); }

void ValueNames::mark_reached(ValueId value) {
  last_reached_ = value;
  if (has_duplicates_) entries_[builder_[value].name] = value;
}

// Results are declared, and reached, in the order of their ids.
bool ValueNames::is_reached(ValueId value) const {
  return builder_[value].kind != Value::Kind::result ||
         (last_reached_ != ValueId::none && value <= last_reached_);
}

ValueId ValueNames::find_local(std::string_view name) const {
  const ValueId* found = entries_.find(name);
  return found == nullptr ? ValueId::none : *found;
}

ValueId ValueNames::resolve(std::string_view name) {
  ValueId later = ValueId::none;
  for (const ValueNames* names = this; names != nullptr; names = names->outer_) {
    const ValueId found = names->find_local(name);
    if (found == ValueId::none) continue;
    if (names->is_reached(found)) return found;
    if (later == ValueId::none) later = found;
  }
  return later != ValueId::none ? later : define(name, Value::Kind::undefined);
}

}  // namespace irlens::onnx

#pragma once

#include <string_view>

#include "base/name_table.h"
#include "model/builder.h"

namespace irlens::onnx {

/// A symbol table: the value that each name refers to, at the point that the reader has reached in
/// one graph.
class ValueNames {
 public:
  ValueNames(Builder& builder, GraphId graph, const ValueNames* outer)
      : builder_(builder), graph_(graph), outer_(outer) {}

  void reserve(std::size_t count) { entries_.reserve(count); }
  void prefetch(std::string_view name) const { entries_.prefetch(name); }

  /// Adds an input or a weight.
  ValueId define(std::string_view name, Value::Kind kind);
  /// Adds a result before its node is read, since nodes may come in any order.
  ValueId declare(std::string_view name);
  /// Records that the reader has passed the node that produces this declared value.
  void mark_reached(ValueId value);

  /// Only this graph's own values; otherwise `none`.
  ValueId find_local(std::string_view name) const;
  /// The latest definition in this graph or an outer one, else a later one, else a new undefined
  /// value.
  ValueId resolve(std::string_view name);

 private:
  ValueId add(std::string_view name, Value::Kind kind);
  bool is_reached(ValueId value) const;

  Builder& builder_;
  GraphId graph_;
  const ValueNames* outer_;
  NameTable<ValueId> entries_;
  ValueId last_reached_ = ValueId::none;
  bool has_duplicates_ = false;
};

}  // namespace irlens::onnx

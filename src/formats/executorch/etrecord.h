#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "formats/support/json.h"
#include "formats/support/zip.h"
#include "os/source.h"

namespace irlens::executorch {

bool is_etrecord(const ZipArchive& archive);

/// Adds each of its graphs.
void read_etrecord(Builder& builder, ZipArchive& archive);

/// The ETRecord that was saved with a program. It leads from instructions to the nodes of the edge
/// graph that they were made from.
class ETRecord {
 public:
  ETRecord(Builder& builder, const Source& file);

  /// False for a record that was saved before any program was made.
  bool has_program() const { return !as_object(handles_->root(), "debug_handle_map").empty(); }

  /// How many outputs each delegate call of a method has, by instruction.
  std::map<std::size_t, std::size_t> output_counts(std::string_view method) const;

  /// Throws Error if the record maps a method that is not among the program's.
  void require_methods(const std::vector<std::string_view>& methods) const;

  /// Gives a method's nodes their source lines, and gives each opaque delegate call a graph of the
  /// nodes that it absorbed. The method's nodes start at `first`. Throws Error if the record
  /// belongs to another program.
  void annotate(GraphId graph, std::span<const NodeId> instructions, NodeId first);

 private:
  std::unique_ptr<JsonDocument> read_map(std::string_view name);

  Builder& builder_;
  Mapping mapping_;
  ZipArchive archive_;
  std::unique_ptr<JsonDocument> handles_;
  std::unique_ptr<JsonDocument> delegates_;
  std::unique_ptr<JsonDocument> output_counts_;
};

}  // namespace irlens::executorch

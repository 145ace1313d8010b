#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <memory_resource>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "irlens/model.h"
#include "model/missing_values.h"
#include "os/source.h"

namespace irlens {

/// Tensors up to this size are more often shapes, axes and scalars than weights. Readers copy them
/// into memory with the graph, and snapshots always hold them.
constexpr std::size_t kSmallTensorBytes = 128;

/// Where a tensor's elements lie in their storage, counted in elements.
struct StridedView {
  std::uint64_t first = 0;
  std::span<const std::uint64_t> strides;
};

/// Where a tensor's bytes are.
struct TensorData {
  /// Turns a format's own encoding into what Model::read returns.
  using Decoder = std::string (*)(std::string_view stored, const Type& type);

  std::string_view resident;  ///< The bytes themselves, if there is no source.
  const Source* source = nullptr;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  Decoder decode = nullptr;
  const StridedView* view = nullptr;  ///< Applies after `decode`. Null for row-major elements.
  std::string_view missing;           ///< Why there are no bytes, if there are none.

  MissingCause missing_cause = MissingCause::fault;  ///< Meaningful only if `missing` is set.

  static TensorData absent(MissingCause cause) {
    return {.missing = message_of(cause), .missing_cause = cause};
  }
  /// A tensor whose bytes are missing through a fault. `reason` must outlive the model.
  static TensorData absent(std::string_view reason) {
    TensorData data;
    data.missing = reason;
    return data;
  }
};

/// The memory and the files that a Model's string views, spans and tensors point into.
struct Storage {
  std::pmr::monotonic_buffer_resource arena{1U << 16U};
  std::vector<std::shared_ptr<Source>> sources;
  std::vector<TensorData> tensor_data;
  std::shared_ptr<Source> file;  ///< The original model file. Null for a snapshot.

  /// What the file states for the values whose types inference has changed.
  std::unordered_map<ValueId, Type> stated_types;
  /// The conditions of branches and the limits of loops that inference found to be numbers.
  std::unordered_map<ValueId, std::int64_t> control_numbers;

  static const Storage& of(const Model& model) { return *model.storage_; }
  static const Source* original(const Model& model) { return model.storage_->file.get(); }
  /// Whether the model or any of its tensors is read from the file at `path`.
  static bool reads(const Model& model, const std::filesystem::path& path) {
    const auto is_there = [&](const std::shared_ptr<Source>& source) {
      return source && source->is_at(path);
    };
    return is_there(model.storage_->file) || std::ranges::any_of(model.storage_->sources, is_there);
  }

  /// Whether the value is an output of its own graph.
  static bool is_returned(const Model& model, ValueId id) { return model.is_returned_[row(id)]; }
  /// The indices in Model::diagnostics of those that are about this node.
  static auto diagnostics_of(const Model& model, NodeId id) {
    return std::ranges::equal_range(model.diagnostics_by_node_, id, {}, [&](std::uint32_t index) {
      return model.diagnostics_[index].node;
    });
  }

  static const TensorData& data(const Model& model, TensorId id) {
    return model.storage_->tensor_data[row(id)];
  }
};

/// True for scalars and int64 tensors. Exporters store scale factors, shapes and axes as weights,
/// although they were not trained.
inline bool is_scalar_or_shape(const Type& type) {
  return type.element == ElementType::int64 || type.dims.empty();
}

/// Whether a tensor is small and was loaded with the graph, so that showing it reads no file.
inline bool is_in_memory(const Model& model, TensorId id) {
  const TensorData& data = Storage::data(model, id);
  return data.source == nullptr && data.missing.empty() && model[id].location.empty() &&
         data.resident.size() <= kSmallTensorBytes;
}

}  // namespace irlens

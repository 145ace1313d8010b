#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <memory_resource>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "irlens/model.h"
#include "os/source.h"

namespace irlens {

/// Tensors up to this size are shapes, axes and scalars more often than weights. Readers copy them
/// in with the graph, and snapshots always hold them.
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

  static TensorData absent(std::string_view reason) {
    TensorData data;
    data.missing = reason;
    return data;
  }
};

/// What a Model's views point into.
struct Storage {
  std::pmr::monotonic_buffer_resource arena{1U << 16U};
  std::vector<std::shared_ptr<Source>> sources;
  std::vector<TensorData> tensor_data;
  std::shared_ptr<Source> file;  ///< What a reader parsed, unless that was a snapshot.

  static const Source* original(const Model& model) { return model.storage_->file.get(); }
  static bool reads(const Model& model, const std::filesystem::path& path) {
    const auto is_there = [&](const std::shared_ptr<Source>& source) {
      return source && source->is_at(path);
    };
    return is_there(model.storage_->file) || std::ranges::any_of(model.storage_->sources, is_there);
  }

  /// Whether the value is an output of its own graph.
  static bool is_returned(const Model& model, ValueId id) { return model.is_returned_[row(id)]; }
  /// The places of a node's diagnostics among the model's.
  static auto diagnostics_of(const Model& model, NodeId id) {
    return std::ranges::equal_range(model.diagnostics_by_node_, id, {}, [&](std::uint32_t place) {
      return model.diagnostics_[place].node;
    });
  }

  static const TensorData& data(const Model& model, TensorId id) {
    return model.storage_->tensor_data[row(id)];
  }
};

/// Exporters store factors, shapes and axes as weights too, and those were not trained.
inline bool is_scalar_or_shape(const Type& type) {
  return type.element == ElementType::int64 || type.dims.empty();
}

/// Whether a tensor is small and came with the graph, so that showing it touches no weights.
inline bool is_at_hand(const Model& model, TensorId id) {
  const TensorData& data = Storage::data(model, id);
  return data.source == nullptr && data.missing.empty() && model[id].location.empty() &&
         data.resident.size() <= kSmallTensorBytes;
}

}  // namespace irlens

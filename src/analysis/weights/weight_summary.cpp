#include "analysis/weights/weight_summary.h"

#include <algorithm>
#include <map>

#include "analysis/weights/element_decoding.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "irlens/error.h"
#include "model/element_type.h"
#include "model/tensor_values.h"

namespace irlens {
namespace {

// Small enough to stay in the cache between reading and summing.
constexpr std::uint64_t kSummaryPieceBytes = 256 << 10;
// For `checkpoint`: so many elements or bytes take about as long as one node.
constexpr std::uint64_t kItemsPerStep = 256;

class Summarizer {
 public:
  explicit Summarizer(const Model& model) : model_(model) {}

  /// Reads the tensor now, or notes its pieces for `finish`.
  void add(TensorId id, WeightSummary& summary);
  void finish();

 private:
  struct Piece {
    TensorId tensor;
    std::uint64_t start;
    WeightSummary* whole;
    WeightSummary own;
  };

  void read(Piece& piece) const;

  const Model& model_;
  std::vector<Piece> pieces_;
  std::map<ElementType, std::vector<float>> tables_;
};

void Summarizer::add(TensorId id, WeightSummary& summary) {
  const Tensor& tensor = model_[id];
  TensorValues values(model_, id);
  if (tensor.sparse_values != TensorId::none) {
    for (const auto& [place, index] :
         std::map(values.sparse_positions().begin(), values.sparse_positions().end()))
      summary.add(magnitude_or_value(values.at(place)));
    const std::uint64_t zeros = values.size() - values.sparse_positions().size();
    summary.add(Moments{.finite = zeros, .zeros = zeros});
    return;
  }
  const TensorData& data = Storage::data(model_, id);
  const ElementType element = tensor.type.element;
  // For a small tensor, building the decoding table would cost more than it saves.
  if (!supports_bulk_decoding(element) || is_in_memory(model_, id)) {
    for (std::uint64_t i = 0; i < values.size(); ++i) summary.add(magnitude_or_value(values.at(i)));
    return;
  }
  std::vector<float>& table = tables_[element];
  if (table.empty() && traits(element).bits <= 16) table = decoding_table(element);
  if (data.source == nullptr || data.source->is_lent() || data.decode != nullptr ||
      data.view != nullptr) {
    checkpoint(values.size() / kItemsPerStep);
    return add_elements(summary, element, model_.read(id), values.size(), table);
  }
  for (std::uint64_t start = 0; start < data.size; start += kSummaryPieceBytes)
    pieces_.push_back({id, start, &summary});
}

void Summarizer::read(Piece& piece) const {
  thread_local std::vector<char> buffer(kSummaryPieceBytes);
  const TensorData& data = Storage::data(model_, piece.tensor);
  const Type& type = model_[piece.tensor].type;
  const std::span bytes(buffer.data(), std::min(kSummaryPieceBytes, data.size - piece.start));
  checkpoint(bytes.size() / kItemsPerStep);
  data.source->read_into(data.offset + piece.start, bytes);
  const unsigned bits = traits(type.element).bits;
  const std::uint64_t left = type.element_count().value_or(0) - (piece.start * 8 / bits);
  add_elements(piece.own, type.element, bytes,
               std::min<std::uint64_t>(left, bytes.size() * 8 / bits), tables_.at(type.element));
}

void Summarizer::finish() {
  in_parallel(pieces_.size(), [&](std::size_t i) {
    try {
      read(pieces_[i]);
    } catch (const Error& error) {
      pieces_[i].own.unread = error.what();
    }
  });
  for (const Piece& piece : pieces_) {
    if (!piece.own.unread.empty()) *piece.whole = piece.own;
    if (piece.whole->unread.empty()) piece.whole->add(piece.own);
  }
}

}  // namespace

std::vector<WeightSummary> summarize(const Model& model, std::span<const TensorId> tensors) {
  announce("reading weights");
  std::vector<WeightSummary> summaries(tensors.size());
  Summarizer summarizer(model);
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    try {
      summarizer.add(tensors[i], summaries[i]);
    } catch (const Error& error) {
      summaries[i] = {{}, error.what()};
    }
  }
  summarizer.finish();
  return summaries;
}

}  // namespace irlens

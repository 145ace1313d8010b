#include "analysis/weights/tensor_bytes.h"

#include <algorithm>

#include "base/fail.h"
#include "base/progress.h"
#include "model/tensor_values.h"

namespace irlens {

TensorBytes::TensorBytes(const Model& model, TensorId id, bool as_stored)
    : data_(Storage::data(model, id)) {
  if (!data_.missing.empty()) throw Error(std::string(data_.missing));
  const bool is_encoded = data_.decode != nullptr || data_.view != nullptr;
  if (data_.source == nullptr) {
    whole_ = data_.resident;
  } else if (data_.source->is_lent() || (is_encoded && !as_stored)) {
    whole_ = buffer_ = model.read(id);
  } else if (data_.offset > data_.source->size() ||
             data_.size > data_.source->size() - data_.offset) {
    fail("its data lies past the end of the file");
  }
  if (as_stored && (is_encoded || size() > 0)) return;
  if (const std::string why = size_mismatch(model[id].type, size()); !why.empty()) throw Error(why);
}

std::string_view TensorBytes::piece(std::uint64_t start, std::uint64_t most) {
  constexpr std::uint64_t kBytesPerStep = 256;
  const std::uint64_t count = std::min(most, size() - start);
  checkpoint(count / kBytesPerStep);
  if (whole_) return whole_->substr(start, count);
  buffer_.resize(count);
  data_.source->read_into(data_.offset + start, buffer_);
  return buffer_;
}

bool have_same_encoding(const TensorData& a, const TensorData& b) {
  if (a.decode != b.decode || (a.view == nullptr) != (b.view == nullptr)) return false;
  return a.view == nullptr ||
         (a.view->first == b.view->first && std::ranges::equal(a.view->strides, b.view->strides));
}

bool are_stored_alike(const Model& model_a, TensorId a, const Model& model_b, TensorId b) {
  if (model_a[a].sparse_values != TensorId::none || model_b[b].sparse_values != TensorId::none)
    return false;
  const bool as_stored = have_same_encoding(Storage::data(model_a, a), Storage::data(model_b, b));
  TensorBytes first(model_a, a, as_stored);
  TensorBytes second(model_b, b, as_stored);
  if (first.size() != second.size()) return false;
  for (std::uint64_t start = 0; start < first.size(); start += TensorBytes::kPieceBytes) {
    if (first.piece(start, TensorBytes::kPieceBytes) !=
        second.piece(start, TensorBytes::kPieceBytes))
      return false;
  }
  return true;
}

bool are_same_file(const Model& a, const Model& b) {
  const Source* first = Storage::original(a);
  const Source* second = Storage::original(b);
  if (first == nullptr || second == nullptr || first->size() != second->size()) return false;
  for (std::uint64_t start = 0; start < first->size(); start += TensorBytes::kPieceBytes) {
    const std::uint64_t count = std::min(TensorBytes::kPieceBytes, first->size() - start);
    if (first->read(start, count) != second->read(start, count)) return false;
  }
  return true;
}

bool is_misfit(const Model& model, TensorId id) {
  const TensorData& data = Storage::data(model, id);
  const std::uint64_t size = data.source == nullptr ? data.resident.size() : data.size;
  return size > 0 && data.decode == nullptr && data.view == nullptr &&
         !size_mismatch(model[id].type, size).empty();
}

std::uint64_t sample_hash(const Model& model, TensorId id) {
  constexpr std::uint64_t kSampleBytes = 4096;
  if (!Storage::data(model, id).missing.empty()) return 0;
  try {
    const bool is_strided = Storage::data(model, id).view != nullptr;
    return std::hash<std::string_view>()(TensorBytes(model, id, is_strided).piece(0, kSampleBytes));
  } catch (const Error&) {
    return 0;
  }
}

}  // namespace irlens

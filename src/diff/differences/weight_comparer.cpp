#include "diff/differences/weight_comparer.h"

#include <algorithm>
#include <cmath>

#include "analysis/weights/tensor_bytes.h"
#include "irlens/error.h"
#include "model/missing_values.h"
#include "model/storage.h"

namespace irlens::diffing {
namespace {

// For a sparse tensor, that of its values if those are missing, and otherwise that of its indices.
const TensorData& data_of(const Reading& reading) {
  const Model& model = *reading.model;
  const Tensor& tensor = model[reading.tensor];
  if (tensor.sparse_values == TensorId::none) return Storage::data(model, reading.tensor);
  const TensorData& values = Storage::data(model, tensor.sparse_values);
  return values.missing.empty() ? Storage::data(model, tensor.sparse_indices) : values;
}

}  // namespace

std::optional<Deviation> WeightComparer::measure(const Reading& a, const Reading& b,
                                                 bool is_weight) {
  if (is_weight && options_.ignore_weights) {
    gaps_.skipped_tensors.add("weights are ignored");
    return std::nullopt;
  }
  const std::array reasons{data_of(a).missing, data_of(b).missing};
  for (const Reading* side : {&a, &b}) {
    if (!is_expected_absence(data_of(*side).missing_cause)) continue;
    gaps_.skipped_tensors.add(data_of(*side).missing);
    return std::nullopt;
  }
  // A snapshot could not have held a tensor in a form that irlens does not read.
  for (const Reading* side : {&a, &b}) {
    if (Storage::original(*side->model) != nullptr ||
        !is_unsupported_encoding(data_of(*side).missing_cause))
      continue;
    gaps_.skipped_tensors.add(data_of(*side).missing);
    return std::nullopt;
  }
  if (is_unsupported_encoding(data_of(a).missing_cause) && a.tensor == b.tensor) {
    if (!is_one_file_) is_one_file_ = are_same_file(*a.model, *b.model);
    if (*is_one_file_) return Deviation();
  }
  Gaps::Tensors& gap = options_.ignore_weights ? gaps_.skipped_tensors : gaps_.unreadable_tensors;
  if (!reasons[0].empty() || !reasons[1].empty()) {
    const int side = reasons[0].empty() ? 1 : 0;
    gap.add(reasons[side], side);
    return std::nullopt;
  }
  try {
    if (a.type().element == b.type().element && !b.is_transposed &&
        are_stored_alike(*a.model, a.tensor, *b.model, b.tensor))
      return Deviation();
    if (is_misfit(*a.model, a.tensor) || is_misfit(*b.model, b.tensor)) {
      const std::uint64_t count = a.type().element_count().value_or(1);
      return Deviation{HUGE_VAL, HUGE_VAL, std::max<std::uint64_t>(count, 1), count};
    }
    return deviation(a, b);
  } catch (const Error& error) {
    gap.add(error.what());
    return std::nullopt;
  }
}

std::optional<Deviation> WeightComparer::compare(const Reading& a, const Reading& b,
                                                 bool is_weight) {
  const std::pair key(Key{a.tensor, b.tensor}, b.is_transposed);
  if (const auto found = known_.find(key); found != known_.end()) return found->second;
  compared_[0].insert(a.tensor);
  compared_[1].insert(b.tensor);
  return known_[key] = measure(a, b, is_weight);
}

void WeightComparer::list(WeightFacts weights) {
  if (listed_keys_.insert({weights.readings[0].tensor, weights.readings[1].tensor}).second)
    listed_.push_back(std::move(weights));
}

void WeightComparer::unlist_from(std::size_t count) {
  for (; listed_.size() > count; listed_.pop_back())
    listed_keys_.erase({listed_.back().readings[0].tensor, listed_.back().readings[1].tensor});
}

}  // namespace irlens::diffing

#pragma once

#include <complex>
#include <cstdint>
#include <memory>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>

#include "irlens/model.h"
#include "model/storage.h"

namespace irlens {

using Scalar =
    std::variant<bool, std::int64_t, std::uint64_t, double, std::complex<double>, std::string_view>;

/// The largest sparse tensor that is expanded. A small file can declare one of any size.
constexpr std::uint64_t kMostSparseElements = std::uint64_t{1} << 28U;

/// The value of a bit pattern. The type must be a real number or a Boolean.
Scalar decode_element(ElementType element, std::uint64_t bits);

/// Random access to a tensor's elements that reads no more of its file than it must.
/// Throws Error, with the reason, if they are missing or do not match the type.
class TensorValues {
 public:
  TensorValues(const Model& model, TensorId id);
  TensorValues(const TensorValues&) = delete;
  TensorValues& operator=(const TensorValues&) = delete;

  const Type& type() const { return type_; }
  std::uint64_t size() const { return size_; }
  /// By flat, row-major index. A string lasts as long as this object.
  Scalar at(std::uint64_t index);
  /// For a sparse tensor: maps each flat index to the position of its stored value.
  const std::unordered_map<std::uint64_t, std::uint64_t>& sparse_positions() const {
    return sparse_positions_;
  }

 private:
  void index_strings();
  void index_sparse(const Model& model, const Tensor& tensor);
  std::uint64_t bits_at(std::uint64_t first_bit, unsigned count);

  const Type& type_;
  const TensorData& data_;
  std::uint64_t size_ = 0;
  std::string window_;
  std::uint64_t window_start_ = 0;
  std::vector<std::string_view> strings_;
  std::unique_ptr<TensorValues> sparse_values_;
  std::unordered_map<std::uint64_t, std::uint64_t> sparse_positions_;
};

/// Why that many bytes cannot be the elements of this type, or empty if they can.
std::string size_mismatch(const Type& type, std::uint64_t bytes);

/// A tensor's size in bytes. For a sparse one, that of its values and indices.
std::uint64_t tensor_bytes(const Model& model, TensorId id);

}  // namespace irlens

#pragma once

#include <flatbuffers/flatbuffers.h>

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "model/builder.h"

namespace irlens {

/// A verifier that visits no more tables than fit in the bytes, so that a file cannot multiply the
/// work by referring to one table many times.
flatbuffers::Verifier verifier_for(std::string_view bytes);

/// Null unless everything that the schema reaches lies inside the bytes.
template <class Root>
const Root* verified_root(std::string_view bytes) {
  const bool is_aligned = reinterpret_cast<std::uintptr_t>(bytes.data()) % 4 == 0;
  if (!is_aligned || !verifier_for(bytes).VerifyBuffer<Root>(nullptr)) return nullptr;
  return flatbuffers::GetRoot<Root>(bytes.data());
}

const void* empty_vector();

/// An absent vector is an empty one.
template <class T>
const flatbuffers::Vector<T>& items(const flatbuffers::Vector<T>* vector) {
  return vector != nullptr ? *vector : *static_cast<const flatbuffers::Vector<T>*>(empty_vector());
}

/// The verifier does not check that 64-bit items are aligned, so they are read through this.
template <class T>
struct [[gnu::packed, gnu::may_alias]] Unaligned {
  operator T() const { return value; }
  T value;
};

template <class T>
  requires(std::is_arithmetic_v<T> && sizeof(T) == 8)
std::span<const Unaligned<T>> items(const flatbuffers::Vector<T>* vector) {
  if (vector == nullptr) return {};
  return {reinterpret_cast<const Unaligned<T>*>(vector->Data()), vector->size()};
}

/// Null for an index that is out of range.
template <class T>
const T* item(const flatbuffers::Vector<flatbuffers::Offset<T>>* vector, std::int64_t index) {
  if (index < 0 || index >= items(vector).size()) return nullptr;
  return vector->Get(static_cast<flatbuffers::uoffset_t>(index));
}

/// For strings and vectors of bytes.
template <class Byte>
std::string_view bytes_of(const flatbuffers::Vector<Byte>* vector) {
  static_assert(sizeof(Byte) == 1);
  return {reinterpret_cast<const char*>(items(vector).Data()), items(vector).size()};
}

/// The name that an enum or union gives a number. Empty if it has none.
std::string_view member_name(const flatbuffers::TypeTable& type, std::int64_t number);

/// The fields of a verified table in a union, as attributes. Vectors of bytes become strings. No
/// table of the union may have a table as a field. FlatBuffers' mini-reflection does not give
/// defaults, so a field with a default other than 0 has it in its name: `stride_or_1`.
std::vector<Attribute> union_fields(Builder& builder, const flatbuffers::TypeTable& union_type,
                                    std::int64_t tag, const void* table);

/// The fields of a table in a union that our schema does not list. For an unknown tag, all of them.
struct UnknownFields {
  /// The table must start inside `buffer`, and need not be verified.
  UnknownFields(Builder& builder, std::string_view buffer, const flatbuffers::TypeTable& union_type,
                std::int64_t tag, const void* table);

  /// Adds a diagnostic to the node if `numbers` may be incomplete.
  void report(Builder& builder, NodeId node) const;

  std::vector<Attribute> numbers;  ///< `field_7`, with its bits as an integer.
  bool may_hold_offsets = false;   ///< One of them could be the offset of a list or a text.
};

}  // namespace irlens

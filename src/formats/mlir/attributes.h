#pragma once

#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "formats/mlir/types.h"

namespace irlens::mlir {

/// Where a text and the tensors that it names lie.
struct Backing {
  struct Blob {
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
  };

  const Source* source = nullptr;
  std::string_view text;  ///< All of `source`.
  /// For the text that bytecode was turned into: the resources that are still in that file.
  const Source* blob_source = nullptr;
  std::unordered_map<std::string, Blob> blobs;
};

/// In a text made from bytecode, this stands for what only a dialect's own code could decode.
constexpr std::string_view kUndecoded = "#irlens.undecoded";

using AttributeList = std::vector<Attribute>;

class AttributeReader {
 public:
  AttributeReader(Builder& builder, const Document& document, const Backing& backing,
                  Aliases& aliases, Types& types)
      : builder_(builder),
        document_(document),
        backing_(backing),
        aliases_(aliases),
        types_(types) {}

  /// What irlens has no kind for is kept as text. Lists of axes become lists in any spelling,
  /// unless `keeps_tensors`.
  AttributeValue value_of(std::string_view text, bool keeps_tensors = false, unsigned depth = 0);
  /// Appends the entries of `{a = 1, b}`, given without its braces.
  void add_entries(AttributeList& to, std::string_view text, unsigned depth = 0);
  void add_entry(AttributeList& to, std::string_view key, std::string_view value,
                 unsigned depth = 0);
  /// A tensor of one number.
  TensorId scalar(std::string_view number, const Type& type);
  /// The name as the model keeps it.
  std::string_view interned(std::string_view name);

 private:
  AttributeValue parse(std::string_view text, bool keeps_tensors, unsigned depth);
  AttributeValue number(std::string_view digits, std::string_view type);
  TensorId tensor(std::string_view literal, const Type& type);
  TensorData data_at(std::string_view stored, TensorData::Decoder decode, const Type& type);
  AttributeValue axes_or_tensor(TensorId id);
  AttributeValue of_dialect(std::string_view token, bool keeps_tensors, unsigned depth);

  Builder& builder_;
  const Document& document_;
  const Backing& backing_;
  Aliases& aliases_;
  Types& types_;
  std::unordered_map<std::string_view, AttributeValue> known_;
  std::unordered_map<std::string_view, std::string_view> names_;
};

}  // namespace irlens::mlir

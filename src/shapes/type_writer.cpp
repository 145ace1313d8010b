#include "shapes/type_writer.h"

#include <algorithm>

#include "base/arithmetic.h"
#include "dialects/onnx_types.h"

namespace irlens::shapes {
namespace {

bool are_same_dims(std::span<const Dim> a, std::span<const Dim> b) {
  return std::ranges::equal(a, b, [](const Dim& x, const Dim& y) {
    return x.kind == y.kind && x.size == y.size && x.symbol == y.symbol;
  });
}

}  // namespace

Dim TypeWriter::merged(const Size& size, const Dim& stated) {
  if (size.number()) return Dim::of(size.constant());
  if (!size.is_known()) return stated.is_static() && inputs_.overrides_file() ? Dim() : stated;
  if (stated.kind == Dim::Kind::symbol) {
    // The file's name for a size that depends on data, such as `detections`, says more than ours.
    const Size named = stated_.size_of(stated);
    const bool means_the_same =
        named == size || (named.depends_on_data() && size.depends_on_data());
    // Its expression may name a symbol that has been bound.
    if (means_the_same && (inputs_.bindings().empty() || to_string(named) == stated.symbol))
      return stated;
  }
  const auto [text, is_new] = texts_.try_emplace(size);
  if (is_new) text->second = builder_.copy(to_string(size));
  return Dim::named(text->second);
}

std::span<const Dim> TypeWriter::stored(const std::vector<Dim>& dims) {
  std::size_t hash = 0;
  for (const Dim& dim : dims)
    hash = mix(mix(hash, static_cast<std::uint64_t>(dim.size)),
               std::hash<const char*>()(dim.symbol.data()));
  std::span<const Dim>& known = shapes_by_hash_[hash];
  if (!are_same_dims(known, dims)) known = builder_.copy(dims);
  return known;
}

Type TypeWriter::merged(const dialects::Inferred& inferred, const Type& stated) {
  const bool is_same_kind = inferred.kind == stated.kind || inferred.kind == Type::Kind::unknown;
  if (!is_same_kind && stated.known()) return stated;
  Type type = stated;
  // A tensor of which nothing else is known shows as unknown.
  if (inferred.element != ElementType::unknown || inferred.is_ranked || inferred.contents)
    type.kind = inferred.kind;
  if (inferred.element != ElementType::unknown && inferred.element != stated.element) {
    type.element = inferred.element;
    type.spelling = dialects::onnx_spelling(inferred.element);
  }
  if (inferred.contents) {
    const Type stated_item = stated.children.empty() ? Type() : stated.children[0];
    const Type item = merged(inferred.contents->item, stated_item);
    if (!is_unchanged(item, stated_item)) type.children = builder_.copy_one(item);
  }
  if (!inferred.is_ranked && !stated.ranked) return type;

  type.ranked = true;
  const std::size_t rank = inferred.is_ranked ? inferred.dims.size() : stated.dims.size();
  dims_.clear();
  for (std::size_t i = 0; i < rank; ++i)
    dims_.push_back(merged(inferred.is_ranked ? inferred.dims[i] : Size(),
                           rank == stated.dims.size() ? stated.dims[i] : Dim()));
  if (!are_same_dims(dims_, stated.dims)) type.dims = stored(dims_);
  return type;
}

bool is_unchanged(const Type& merged, const Type& stated) {
  return merged.kind == stated.kind && merged.element == stated.element &&
         merged.ranked == stated.ranked && merged.dims.data() == stated.dims.data() &&
         merged.children.data() == stated.children.data();
}

}  // namespace irlens::shapes

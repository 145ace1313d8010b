#include "shapes/stated_types.h"

#include "base/strings.h"
#include "base/unicode.h"

namespace irlens::shapes {

using dialects::Inferred;

Size StatedTypes::size_of(const Dim& dim) {
  if (dim.kind != Dim::Kind::symbol) return dim.is_static() ? dim.size : Size();
  const auto [found, is_new] = sizes_by_text_.try_emplace(dim.symbol);
  if (is_new) found->second = inputs_.inner_size(dim.symbol);
  return found->second;
}

Inferred StatedTypes::inferred_from(const Type& type) {
  Inferred result{type.kind == Type::Kind::sparse ? Type::Kind::tensor : type.kind, type.element,
                  type.ranked};
  for (const Dim& dim : type.dims) result.dims.push_back(size_of(dim));
  if (!type.children.empty())
    result.contents =
        std::make_shared<dialects::Contents>(dialects::Contents{inferred_from(type.children[0])});
  return result;
}

std::optional<StatedTypes::Mismatch> StatedTypes::complete(Inferred& inferred, const Value& value) {
  if (examples_ != nullptr) {
    examples_->complete(inferred, value);
    return std::nullopt;
  }
  const Type& stated = value.type;
  if (!stated.known() || value.type_inferred) return std::nullopt;
  const bool trusts_sizes = !inputs_.overrides_file();
  if (inferred.kind == Type::Kind::unknown && stated.kind == Type::Kind::tensor)
    inferred.kind = stated.kind;
  if (inferred.kind != Type::Kind::tensor || stated.kind != Type::Kind::tensor) {
    const bool is_vague = inferred.kind == Type::Kind::unknown ||
                          (inferred.contents && !inferred.contents->item.is_ranked);
    if (is_vague && trusts_sizes) inferred = inferred_from(stated);
    return std::nullopt;
  }
  const auto mismatch = [&](bool is_certain) {
    return Mismatch{concat("the file states ", irlens::to_string(stated), " for ",
                           in_quotes(shortened(value.name, 100)), ", but its operands give ",
                           to_string(inferred)),
                    is_certain};
  };
  if (inferred.element == ElementType::unknown) inferred.element = stated.element;
  if (stated.element != ElementType::unknown && stated.element != inferred.element)
    return mismatch(true);
  if (!stated.ranked || !trusts_sizes) return std::nullopt;
  if (!inferred.is_ranked) inferred.dims.assign(stated.dims.size(), {});
  inferred.is_ranked = true;
  if (inferred.dims.size() != stated.dims.size()) return mismatch(true);

  bool is_frozen = false;
  for (std::size_t i = 0; i < stated.dims.size(); ++i) {
    const Size& size = inferred.dims[i];
    // A stated name is only a label: exporters often give one name to sizes that differ.
    if (!stated.dims[i].is_static()) continue;
    if (is_different(size, stated.dims[i].size)) return mismatch(true);
    is_frozen = is_frozen || (size.is_symbolic() && !size.depends_on_data());
  }
  if (is_frozen) return mismatch(false);
  for (std::size_t i = 0; i < stated.dims.size(); ++i) {
    if (!inferred.dims[i].is_known()) inferred.dims[i] = size_of(stated.dims[i]);
  }
  return std::nullopt;
}

std::string to_string(const Inferred& inferred) {
  return concat(irlens::to_string(inferred.element),
                inferred.is_ranked ? irlens::to_string(inferred.dims) : "[*]");
}

}  // namespace irlens::shapes

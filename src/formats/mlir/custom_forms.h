#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "formats/mlir/attributes.h"
#include "formats/mlir/header.h"

// What the custom syntax of the dialects that irlens knows leaves unsaid, or says in its own words.
namespace irlens::mlir {

/// The types of an operation's `count` results. Empty where the text does not settle them.
std::vector<Type> result_types(const Operation& operation, const Header& header, std::size_t count,
                               Types& types, std::span<const Type> operands);

/// The attributes under the names of the generic form, where irlens knows them. The remaining
/// words are the attribute `syntax`.
AttributeList attributes_of(const Operation& operation, const Header& header,
                            AttributeReader& reader, Aliases& aliases, Builder& builder);

/// `stablehlo` of `stablehlo.add`
inline std::string_view dialect_of(std::string_view name) { return name.substr(0, name.find('.')); }

bool is_one_of(std::string_view word, std::string_view words);

}  // namespace irlens::mlir

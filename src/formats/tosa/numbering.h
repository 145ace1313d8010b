#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "formats/tosa/document.h"

namespace irlens::tosa {

/// The clues in a file as to which schema wrote it. Drafts of TOSA changed the schema without
/// changing the version.
struct Evidence {
  struct Constant {
    std::uint32_t element;
    std::uint64_t count;
    std::uint64_t bytes;
  };

  Version version;
  bool has_regions = true;
  bool has_late_fields = false;  ///< Shapes, locations or a tool's version, which 1.0 brought.
  bool produces_inputs = false;  ///< As the PLACEHOLDER operator of the first versions did.
  std::set<std::pair<std::uint32_t, std::uint8_t>> codes_and_tags;
  std::set<std::uint32_t> codes_without_inputs;
  std::set<std::uint32_t> codes_with_inputs;
  std::set<std::uint32_t> codes_of_constants;  ///< Those without inputs whose result has data.
  std::vector<Constant> constants;
};

/// What a file's enum values mean: those of Op and DType, and the layout of its attributes.
struct Numbering {
  enum class Layout : std::uint8_t { unknown, old, current };

  /// Throws Error, naming the version, unless the operators' names are certain.
  explicit Numbering(const Evidence& evidence);

  /// Empty for a number that has no name.
  std::string_view op(std::uint32_t code) const { return code < ops.size() ? ops[code] : ""; }
  std::string_view element(std::uint32_t code) const {
    return code < elements.size() ? elements[code] : "";
  }

  std::vector<std::string_view> ops;
  std::vector<std::string_view> elements;
  Layout attributes = Layout::unknown;
  bool cast_has_attributes = false;  ///< They came with 1.1.
  std::string omitted;  ///< What is not shown because its meaning is uncertain, if anything.
};

}  // namespace irlens::tosa

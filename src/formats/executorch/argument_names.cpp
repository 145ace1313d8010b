#include "formats/executorch/argument_names.h"

#include <algorithm>

#include "base/strings.h"

namespace irlens::executorch {
namespace {

struct Signature {
  std::string_view op;
  std::string_view names;
};

constexpr Signature kSignatures[] = {
#include "formats/executorch/argument_names.inc"
};

}  // namespace

std::vector<Parameter> parameters_of(std::string_view op, std::size_t count) {
  std::vector<Parameter> parameters(count);
  // By PyTorch's convention, such an operator works in place.
  if (count > 0 && op.ends_with('_') && !op.ends_with("__")) parameters[0].is_changed = true;
  for (const Signature& signature : std::ranges::equal_range(kSignatures, op, {}, &Signature::op)) {
    std::string_view rest = signature.names;
    if (static_cast<std::size_t>(std::ranges::count(rest, ' ')) + 1 != count) continue;
    for (Parameter& parameter : parameters) {
      const std::string_view word = take_until(rest, " ");
      parameter = {word.substr(0, word.find_first_of("!?")), word.ends_with('!')};
    }
  }
  return parameters;
}

}  // namespace irlens::executorch

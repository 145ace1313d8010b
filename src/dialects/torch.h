#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "dialects/table.h"

// PyTorch has a table for each namespace of operators, and some for the Python that FX records.
namespace irlens::dialects {

extern const Dialect kAten;
extern const Dialect kPrims;
extern const Dialect kVulkan;
extern const Dialect kLazyDump;  ///< What a dump of lazy tensors adds to every operator.
extern const std::span<const Dialect> kExecuTorchNamespaces;
extern const std::span<const Dialect> kTorchNamespaces;  ///< All others.
extern const Dialect
    kTorchFunctions;  ///< What `torch`, `functional` and `Tensor` have beyond ATen.
extern const Dialect kTorchModules;
extern const Dialect kPythonFunctions;

/// All tables of operators, without those for Python.
std::vector<const Dialect*> torch_namespaces();

/// The operators that have no row of their own, such as `aten.add_`.
std::vector<std::string> torch_variants();

/// How Python called the node, which tells apart nodes with the same `op`, such as a method and a
/// module.
std::string_view torch_callee(const Node& node);
std::optional<Operator> find_torch_operator(std::string_view op, std::string_view callee);

// These read an operator's schemas.
Flags torch_flags(const Call& call);
Access torch_access(const Call& call, std::size_t operand);
std::optional<bool> is_torch_default(const Call& call, const Attribute& attribute);

constexpr Dialect torch_namespace(std::string_view prefix, std::span<const Row> rows,
                                  std::string_view structural = {}) noexcept {
  return {.prefix = prefix,
          .rows = rows,
          .structural = structural,
          .flags = torch_flags,
          .access = torch_access,
          .is_default = is_torch_default};
}

}  // namespace irlens::dialects

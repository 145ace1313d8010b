#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "dialects/subgraph_calls.h"
#include "dialects/table.h"

// MLIR's dialects. StableHLO, TOSA and torch share the tables of HLO, TOSA and ATen.
namespace irlens::dialects {

/// What tells apart nodes with one `op`: the name in a `torch.operator`, or what a `linalg.generic`
/// does.
std::string_view mlir_qualifier(const Model& model, const Node& node);
std::optional<Operator> find_mlir_operator(std::string_view op, std::string_view qualifier);
std::span<const Dialect* const> mlir_dialects();

/// `while` for `stablehlo.while`, `mhlo.while` and `vhlo.while_v1`. Empty for other dialects.
std::string_view stablehlo_name(std::string_view op);
std::optional<Operator> find_stablehlo_operator(std::string_view name);

bool is_mlir_constant(std::string_view op);
std::optional<Control> mlir_control(std::string_view op);
/// The name and the role of one of an operation's regions.
std::pair<std::string, Graph::Role> mlir_region(std::string_view op, std::size_t index,
                                                std::size_t count);
/// Gives the operands of PyTorch's operators the names in their schemas.
void name_mlir_operands(std::string_view op, std::vector<Operand>& operands);

extern const Dialect kStablehlo;
extern const Dialect kLinalg;

/// For `linalg.generic`: `matmul`, `convolution`, `reduction`, `layout` or `elementwise`.
std::string_view what_generic_does(const Model& model, const Node& node);

}  // namespace irlens::dialects

#include <algorithm>
#include <unordered_map>

#include "base/strings.h"
#include "dialects/table.h"
#include "formats/mlir/custom_forms.h"
#include "formats/mlir/tokens.h"

namespace irlens::mlir {
namespace {

enum class Rule : std::uint8_t { unknown, each, last, first, flags, element, pointee, outs, fixed };

struct TypeRule {
  Rule rule;
  std::string_view names;
  std::string_view type;
};

// For operations whose types have no arrow.
constexpr TypeRule kTypeRules[] = {
    {Rule::flags,
     "arith.cmpf arith.cmpi llvm.fcmp llvm.icmp math.isfinite math.isinf math.isnan math.isnormal"},
    {Rule::element, "affine.load llvm.extractelement memref.load tensor.extract"},
    {Rule::pointee, "tt.load"},
    {Rule::first, "arith.addui_extended tt.addptr tt.advance vector.extract"},
    {Rule::outs, "linalg.broadcast linalg.map linalg.reduce linalg.transpose"},
    {Rule::fixed,
     "affine.apply affine.max affine.min memref.dim memref.rank tensor.dim tensor.rank", "index"},
    {Rule::fixed, "torch.constant.int", "!torch.int"},
    {Rule::fixed, "torch.constant.float", "!torch.float"},
    {Rule::fixed, "torch.constant.bool", "!torch.bool"},
    {Rule::fixed, "torch.constant.none", "!torch.none"},
    {Rule::fixed, "torch.constant.str", "!torch.str"},
    {Rule::fixed, "torch.constant.device", "!torch.Device"},
    {Rule::each,
     "arith.mulsi_extended arith.mului_extended mhlo.optimization_barrier mhlo.while "
     "stablehlo.optimization_barrier stablehlo.while util.optimization_barrier"},
    {Rule::last,
     "flow.tensor.constant llvm.add llvm.fadd llvm.fmul llvm.mlir.constant llvm.mul llvm.select "
     "memref.alloc memref.alloca memref.cast memref.collapse_shape memref.expand_shape "
     "memref.get_global memref.reinterpret_cast memref.subview ml_program.global_load "
     "ml_program.global_load_const torch.symbolic_int torch.tensor.literal torch.vtensor.literal "
     "tt.clampf tt.get_num_programs tt.get_program_id tt.make_range tt.mulhiui tt.precise_divf "
     "tt.precise_sqrt util.global.load util.unfoldable_constant "
     "vector.broadcast vector.insert vector.shape_cast vector.transfer_read vector.transpose "
     "builtin.unrealized_conversion_cast"},
};

TypeRule rule_for(std::string_view name) {
  static const auto by_name = [] {
    std::unordered_map<std::string_view, const TypeRule*> rows;
    for (const auto& row : kTypeRules) {
      for (std::string_view rest = row.names; !rest.empty();)
        rows.emplace(take_until(rest, " "), &row);
    }
    return rows;
  }();
  if (const auto found = by_name.find(name); found != by_name.end()) return *found->second;
  return {is_one_of(dialect_of(name), "arith chlo linalg math mhlo stablehlo tensor tosa")
              ? Rule::last
              : Rule::unknown};
}

Type pointee_of(const Type& pointers, Types& types) {
  const bool is_scalar = pointers.kind == Type::Kind::opaque;
  const std::string_view pointer = is_scalar ? pointers.spelling : Types::element_text(pointers);
  if (head_of(pointer) != "!tt.ptr") return {};
  const std::string_view pointee = peek_token(contents_of(pointer));
  return is_scalar ? types.of(pointee) : types.with_element(pointers, pointee);
}

}  // namespace

bool is_one_of(std::string_view word, std::string_view words) {
  return dialects::has_word(words, word);
}

std::vector<Type> result_types(const Operation& operation, const Header& header, std::size_t count,
                               Types& types, std::span<const Type> operands) {
  std::vector<Type> found;
  // These arrows lead from one kind of memory or value to another.
  if (header.has_arrow() && !is_one_of(operation.name, "func.constant stream.cmd.collective")) {
    for (const std::string_view type : header.types_after_arrow()) found.push_back(types.of(type));
    return found.size() == count ? found : std::vector<Type>();
  }
  const TypeRule row = rule_for(operation.name);
  std::ranges::for_each(header.types, [&](std::string_view token) {
    if (is_type(token)) found.push_back(types.of(token));
  });
  if (row.rule == Rule::fixed) return {types.of(row.type)};
  if (row.rule == Rule::outs && operands.size() >= count)
    return {operands.end() - static_cast<std::ptrdiff_t>(count), operands.end()};
  if (operation.name == "arith.constant" && found.empty()) return {types.of("i1")};
  if (row.rule == Rule::each && found.size() == 1) found.resize(count, found[0]);
  if (row.rule == Rule::each && found.size() == count) return found;
  if (found.empty() || count != 1) return {};
  switch (row.rule) {
    case Rule::last:
      return {found.back()};
    case Rule::first:
      return {found[0]};
    case Rule::flags:
      return {found[0].kind == Type::Kind::opaque ? types.of("i1")
                                                  : types.with_element(found[0], "i1")};
    case Rule::element:
      return {types.element_of(found[0])};
    // Old versions wrote the result's type.
    case Rule::pointee:
      return {found[0].element != ElementType::unknown ? found[0] : pointee_of(found[0], types)};
    default:
      return {};
  }
}

}  // namespace irlens::mlir

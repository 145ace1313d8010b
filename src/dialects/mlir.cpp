#include "dialects/mlir.h"

#include <algorithm>

#include "base/strings.h"
#include "dialects/argument_names.h"
#include "dialects/dialects.h"
#include "dialects/formulas.h"
#include "dialects/torch.h"

namespace irlens::dialects {
namespace mlir_table {
namespace {

using enum OperatorKind;

constexpr Row kArithRows[] = {
    {elementwise,
     "addf=add addi=add andi maximumf=maximum maxnumf=maximum maxf=maximum maxsi=maximum "
     "maxui=maximum minimumf=minimum minnumf=minimum minf=minimum minsi=minimum minui=minimum "
     "mulf=mul muli=mul ori xori",
     kCommutes},
    {elementwise,
     "addui_extended ceildivsi ceildivui cmpf cmpi divf=div divsi=div divui=div floordivsi "
     "mulsi_extended mului_extended negf=neg remf remsi remui select shli shrsi shrui subf=sub "
     "subi=sub"},
    {conversion,
     "bitcast extf=cast extsi=cast extui=cast fptosi=cast fptoui=cast index_cast=cast "
     "index_castui=cast scaling_extf scaling_truncf sitofp=cast truncf=cast trunci=cast "
     "uitofp=cast"},
    {shape, "constant"},
};
constexpr Default kArithDefaults[] = {{"fastmath", "#arith.fastmath<none>"},
                                      {"overflowFlags", "#arith.overflow<none>"}};

constexpr Row kMathRows[] = {
    {activation, "clampf=clamp erf erfc tanh"},
    {elementwise,
     "absf=abs absi=abs acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh ctlz "
     "ctpop cttz exp exp2 expm1 floor fma fpowi=pow ipowi=pow isfinite isinf isnan "
     "isnormal log log10 log1p log2 powf=pow round roundeven rsqrt sin sincos sinh sqrt tan trunc"},
};

constexpr Row kTensorRows[] = {
    {layout,
     "bitcast cast=identity collapse_shape=reshape expand_shape=reshape pack reshape unpack"},
    {indexing,
     "concat extract extract_slice=slice gather insert insert_slice pad parallel_insert_slice "
     "scatter"},
    {shape, "empty from_elements generate splat"},
    {shape, "dim rank", kReadsShapes},
};

constexpr Row kMemrefRows[] = {
    {layout,
     "assume_alignment cast=identity collapse_shape=reshape expand_shape=reshape reinterpret_cast "
     "subview=slice transpose view"},
    {indexing, "load"},
    {indexing, "copy store", kHasEffects},
    {shape, "alloc alloca get_global"},
    {shape, "dealloc global", kHasEffects},
    {shape, "dim rank", kReadsShapes},
};

constexpr Row kScfRows[] = {
    {control_flow, "execute_region for forall if index_switch parallel while",
     kRunsSubgraphs | kMayHaveEffects},
    {control_flow, "forall.in_parallel reduce", kHasEffects},
};
constexpr Row kCfRows[] = {{control_flow, "assert br cond_br switch", kHasEffects}};
constexpr Row kFuncRows[] = {{control_flow, "call call_indirect", kRunsSubgraphs | kMayHaveEffects},
                             {shape, "func", kHasEffects}};

// IREE's glue around a model.
constexpr Row kUtilRows[] = {
    {control_flow, "call", kRunsSubgraphs | kMayHaveEffects},
    {layout, "optimization_barrier=identity"},
    {shape, "global.address global.load unfoldable_constant"},
    {layout, "global.load.indirect"},
    {shape, "func global global.store", kHasEffects},
};

// The counts are those of one program of the grid.
constexpr Row kTritonRows[] = {
    {matmul, "dot", 0, rows_times_matrix<0>},
    {matmul, "dot_scaled", 0, no_formula},
    {reduction, "histogram reduce scan"},
    {elementwise,
     "clampf=clamp elementwise_inline_asm extern_elementwise mulhiui precise_divf=div "
     "precise_sqrt=sqrt"},
    {layout, "broadcast expand_dims=reshape reshape splat trans=transpose unsplat"},
    {indexing, "cat=concat descriptor_gather descriptor_load gather join load split"},
    {indexing, "atomic_cas atomic_rmw descriptor_reduce descriptor_scatter descriptor_store store",
     kHasEffects},
    {shape,
     "addptr advance get_num_programs get_program_id make_range make_tensor_descriptor "
     "make_tensor_ptr"},
    {conversion, "bitcast fp_to_fp=cast int_to_ptr ptr_to_int"},
    {control_flow, "call", kRunsSubgraphs | kMayHaveEffects},
    {other, "assert print", kHasEffects},
};
constexpr Row kTritonGpuRows[] = {
    {layout, "convert_layout=identity memdesc_index memdesc_subview memdesc_trans"},
    {indexing, "local_alloc local_load"},
    {indexing, "async_commit_group async_copy_global_to_local async_wait local_dealloc local_store",
     kHasEffects},
};

// What torch-mlir has besides PyTorch's own operators.
constexpr Row kTorchRows[] = {
    {shape,
     "constant.bool constant.device constant.float constant.int constant.none constant.number "
     "constant.str symbolic_int tensor.literal vtensor.literal"},
    {shape, "bind_symbolic_shape overwrite.tensor.contents runtime.assert", kHasEffects},
    {layout,
     "copy.to_tensor=identity copy.to_vtensor=identity derefine=identity "
     "tensor_static_info_cast=identity"},
};
constexpr Row kTorchConversionRows[] = {{layout,
                                         "from_builtin_tensor=identity to_builtin_tensor=identity "
                                         "from_f64 from_i1 from_i64 to_f64 to_i1 to_i64"}};

constexpr Dialect kArith{.prefix = "arith.", .rows = kArithRows, .defaults = kArithDefaults};
constexpr Dialect kMath{.prefix = "math.", .rows = kMathRows, .defaults = kArithDefaults};
constexpr Dialect kTensor{.prefix = "tensor.", .rows = kTensorRows};
constexpr Dialect kMemref{.prefix = "memref.", .rows = kMemrefRows};
constexpr Dialect kScf{.prefix = "scf.", .rows = kScfRows};
constexpr Dialect kCf{.prefix = "cf.", .rows = kCfRows};
constexpr Dialect kFunc{.prefix = "func.", .rows = kFuncRows};
constexpr Dialect kUtil{.prefix = "util.", .rows = kUtilRows};
constexpr Dialect kTriton{.prefix = "tt.", .rows = kTritonRows};
constexpr Dialect kTritonGpu{.prefix = "ttg.", .rows = kTritonGpuRows};
constexpr Dialect kTorch{.prefix = "torch.", .rows = kTorchRows};
constexpr Dialect kTorchConversion{.prefix = "torch_c.", .rows = kTorchConversionRows};

constexpr const Dialect* kAll[] = {&kStablehlo, &kLinalg,    &kArith, &kMath,           &kTensor,
                                   &kMemref,    &kScf,       &kCf,    &kFunc,           &kUtil,
                                   &kTriton,    &kTritonGpu, &kTorch, &kTorchConversion};

constexpr std::pair<Control, std::string_view> kControls[] = {
    {Control::call,
     "flow.dispatch flow.dispatch.region func.call llvm.call scf.execute_region "
     "stream.async.dispatch stream.async.execute stream.tensor.dispatch tt.call util.call vm.call"},
    {Control::branch, "affine.if scf.if scf.index_switch torch.prim.If tosa.cond_if"},
    {Control::for_loop, "scf.for"},
    {Control::while_loop, "scf.while tosa.while_loop"},
};

std::string upper_case(std::string_view name) {
  std::string upper(name);
  for (char& c : upper) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  return upper;
}

// `aten.add.Tensor` for `torch.aten.add.Tensor`. torch-mlir leaves out the overload `default`.
std::string torch_name(std::string_view op) {
  op.remove_prefix(op.find('.') + 1);
  return std::ranges::count(op, '.') == 1 ? concat(op, ".default") : std::string(op);
}

}  // namespace
}  // namespace mlir_table

std::span<const Dialect* const> mlir_dialects() { return mlir_table::kAll; }

std::string_view mlir_qualifier(const Model& model, const Node& node) {
  if (node.op == "linalg.generic") return what_generic_does(model, node);
  const auto* name =
      node.op == "torch.operator" ? find<std::string_view>(node.attributes, "name") : nullptr;
  return name == nullptr ? "" : *name;
}

std::optional<Operator> find_mlir_operator(std::string_view op, std::string_view qualifier) {
  if (op == "linalg.generic") return find_in(kLinalg, concat("generic:", qualifier));
  if (op == "torch.operator")
    return qualifier.empty() ? std::nullopt : find_mlir_operator(qualifier, "");
  if (const std::string_view name = stablehlo_name(op); !name.empty())
    return name == "call" ? find_in(mlir_table::kFunc, name) : find_stablehlo_operator(name);
  std::string_view name = op;
  const std::string_view prefix = op.substr(0, take_until(name, ".").size() + 1);
  for (const std::string_view family : {"conv", "depthwise_conv", "pooling"}) {
    if (prefix == "linalg." && name.starts_with(concat(family, '_')))
      return find_in(kLinalg, family);
  }
  for (const Dialect* dialect : mlir_table::kAll) {
    if (auto found = dialect->prefix == prefix ? find_in(*dialect, name) : std::nullopt)
      return found;
  }
  if (prefix == "tosa.") return find_in(kTosa, mlir_table::upper_case(name));
  if (prefix == "onnx.") return find_in(kOnnx, name);
  return prefix == "torch." && name.find('.') != std::string_view::npos
             ? find_torch_operator(mlir_table::torch_name(op), "")
             : std::nullopt;
}

bool is_mlir_constant(std::string_view op) {
  return op.ends_with(".constant") || op.ends_with(".const") || op.starts_with("torch.constant.") ||
         op.ends_with("tensor.literal") ||
         has_word(
             "onnx.Constant tf.Const tfl.pseudo_const tfl.pseudo_qconst tosa.const_shape "
             "util.unfoldable_constant vhlo.constant_v1",
             op);
}

std::optional<Control> mlir_control(std::string_view op) {
  const std::string_view name = stablehlo_name(op);
  if (name == "while") return Control::while_loop;
  if (name == "if" || name == "case") return Control::branch;
  if (name == "call" || name == "composite" || name == "fusion") return Control::call;
  for (const auto& [control, ops] : mlir_table::kControls) {
    if (has_word(ops, op)) return control;
  }
  return std::nullopt;
}

std::pair<std::string, Graph::Role> mlir_region(std::string_view op, std::size_t index,
                                                std::size_t count) {
  const std::optional<Control> control = mlir_control(op);
  if (control == Control::while_loop && count == 2)
    return {index == 0 ? "cond" : "body", Graph::Role::body};
  if (control == Control::branch) {
    const bool is_switch = count > 2 || op.ends_with("switch") || stablehlo_name(op) == "case";
    return {is_switch    ? concat("branch", index)
            : index == 0 ? "then"
                         : "else",
            Graph::Role::branch};
  }
  return {count == 1 ? "body" : concat("region", index), Graph::Role::body};
}

void name_mlir_operands(std::string_view op, std::vector<Operand>& operands) {
  if (!op.starts_with("torch.aten.")) return;
  const std::string name = mlir_table::torch_name(op);
  const std::size_t first = name.find('.') + 1;
  const std::size_t last = name.rfind('.');
  const std::vector<Parameter> parameters = parameters_of(
      concat("aten::", name.substr(first, last - first)), std::string_view(name).substr(last + 1));
  for (std::size_t i = 0; parameters.size() == operands.size() && i < operands.size(); ++i)
    operands[i].name = parameters[i].name;
}

}  // namespace irlens::dialects

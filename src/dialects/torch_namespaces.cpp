// PyTorch's operators outside ATen: higher-order ones, collectives, and those of TorchScript and of
// lazy tensors.

#include "dialects/torch.h"
#include "dialects/torch_work.h"

namespace irlens::dialects {
namespace torch_table {
namespace {

using enum OperatorKind;

constexpr Row kHigherOrder[] = {
    {control_flow,
     "associative_scan autograd_function_apply cond control_deps dynamo_bypassing_wrapper "
     "foreach_map "
     "hints_wrapper invoke_quant invoke_quant_packed invoke_subgraph local_map_hop map_impl "
     "run_const_graph scan strict_mode switch tag_activation_checkpoint while_loop "
     "while_loop_stack_output wrap wrap_activation_checkpoint wrap_with_autocast "
     "wrap_with_set_grad_enabled",
     kRunsSubgraphs | kAliases},
    {attention, "flex_attention", 0, torch_work::sdpa},
    {attention, "flex_attention_backward", 0, no_formula},
    {matmul, "flex_gemm", 0, no_formula},
    {elementwise, "inline_asm_elementwise"},
    {layout, "_export_tracepoint", kAliases},
    {delegate, "aoti_call_delegate executorch_call_delegate", kMayHaveEffects, hidden_work},
    {other, "print", kHasEffects},
    // These call what one of their arguments names.
    {other, "auto_functionalized auto_functionalized_v2 out_dtype triton_kernel_wrapper_functional",
     0, hidden_work},
    {other, "triton_kernel_wrapper_mutation with_effects", kHasEffects | kAliases, hidden_work},
    {other,
     "call_torchbind custom_function_call flat_apply graphsafe_run_with_rng_state "
     "inductor_compiled_code "
     "invoke_leaf_function run_and_save_rng_state run_dtensor_rng_op run_with_rng_state "
     "trace_wrapped",
     kMayHaveEffects | kAliases, hidden_work},
};

// All ranks must make them in the same order.
constexpr Row kCollectives[] = {
    {other,
     "_wrap_tensor_autograd all_gather_into_tensor all_gather_into_tensor_coalesced "
     "all_gather_into_tensor_out all_reduce all_reduce_coalesced all_to_all_single batch_p2p_ops "
     "broadcast irecv isend reduce_scatter_tensor reduce_scatter_tensor_coalesced "
     "reduce_scatter_tensor_out",
     kHasEffects},
    {other, "wait_tensor wait_tensors", kHasEffects | kAliases},
};

constexpr Row kInductor[] = {
    {matmul, "_mm_plus_mm quack_symmetric_mm", 0, no_formula},
    {layout, "_alloc_from_pool _reinterpret_tensor", kAliases},
    {other, "accumulate_grad_ resize_storage_bytes_", kWritesFirst},
};

constexpr Row kTorchScript[] = {
    {shape, "Constant NumToTensor Uninitialized"},
    {shape,
     "device dtype is_cpu is_cuda is_nested is_quantized is_sparse layout requires_grad shape type",
     kReadsShapes},
    {shape,
     "ConstantChunk DictConstruct GetAttr ListConstruct ListUnpack ModuleContainerIndex "
     "TupleConstruct "
     "TupleIndex TupleSlice TupleUnpack data profile unchecked_cast unchecked_unwrap_optional",
     kAliases},
    {shape, "CreateObject EnumName EnumValue isinstance rangelist tolist"},
    {elementwise, "abs max min"},
    {indexing, "FusedConcat=concat VarConcat=concat VarStack"},
    {control_flow, "DifferentiableGraph FallbackGraph FusionGroup If Loop TensorExprGroup",
     kRunsSubgraphs | kAliases},
    {control_flow, "CallFunction CallMethod fork", kRunsSubgraphs | kMayHaveEffects | kAliases},
    {other, "Enter Exit Print RaiseException", kHasEffects},
    {other, "SetAttr", kWritesFirst | kHasEffects},
    {other, "IgnoredPythonOp PythonOp", kMayHaveEffects | kAliases, hidden_work},
};

constexpr Row kLazy[] = {
    {shape, "device_data"},
    {conversion, "cast"},
    {layout,
     "_op_TransferWithStaticRingTransfer as_strided_view_update diagonal_view_update expand "
     "replication_pad"},
    {indexing, "generic_slice narrow_view_update select select_view_update unselect update_slice"},
    {other,
     "all_gather all_to_all collective_permute cross_replica_sum custom_sharding "
     "optimization_barrier reduce_scatter",
     kMayHaveEffects},
    {other, "custom_call tpu_custom_call", kMayHaveEffects, hidden_work},
};

constexpr Dialect kNamespaces[] = {
    torch_namespace("higher_order.", kHigherOrder),
    torch_namespace("_c10d_functional.", kCollectives),
    torch_namespace("c10d_functional.", kCollectives),
    torch_namespace("inductor.", kInductor),
    torch_namespace("prim.", kTorchScript),
    torch_namespace("lazy_tensors.", kLazy),
    torch_namespace("xla.", kLazy),
};

}  // namespace
}  // namespace torch_table

constinit const Dialect kLazyDump{.bookkeeping = "NodeType tensor_ids"};
constinit const std::span<const Dialect> kTorchNamespaces = torch_table::kNamespaces;

}  // namespace irlens::dialects

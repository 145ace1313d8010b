// Shape rules for the operators that ONNX Runtime fuses a transformer's layers into.
#include <algorithm>

#include "base/strings.h"
#include "dialects/shapes/onnx_rules.h"

namespace irlens::dialects::onnx_rules {
namespace {

bool shares_cache_buffer(const ShapeCall& call) {
  return call.integer("past_present_share_buffer", 0) != 0;
}

// It projects its input itself. The cache is [2, batch, heads, length, size].
template <std::size_t past>
void projected_attention(ShapeCall& call) {
  const Inferred& x = call.input();
  const Integers widths = call.integers("qkv_hidden_sizes");
  const Size width = widths.size() == 3 ? Size(widths[2]) : floor_div(call.input(1).dim(1), 3);
  set_last_dim(call, width);
  const Size heads = call.size("num_heads");
  const Size earlier = call.has_input(past) ? call.input(past).dim(3) : 0;
  call.set(1, call.output().element,
           {2, x.dim(0), heads, shares_cache_buffer(call) ? earlier : earlier + x.dim(1),
            floor_div(width, heads)});
}

// Keys and values are [batch, length, width], [batch, heads, length, size], or packed with others.
void multi_head_attention(ShapeCall& call) {
  const Inferred& queries = call.input();
  const Inferred& keys = call.input(1);
  const Inferred& values = call.input(2);
  const Size heads = call.size("num_heads");
  const Size query_width = queries.rank() == 5 ? queries.dim(2) * queries.dim(4) : queries.dim(2);
  Size width = query_width;
  if (call.has_input(2)) width = values.rank() == 4 ? values.dim(1) * values.dim(3) : values.dim(2);
  if (!call.has_input(1) && queries.rank() != 5) width = {};
  call.set_dims({queries.dim(0), queries.dim(1), width});

  Size length = call.has_input(1) ? keys.dim(keys.rank() == 4 ? 2 : 1) : queries.dim(1);
  if (call.has_input(6))
    length = call.has_input(8) ? call.input(6).dim(2) : call.input(6).dim(2) + length;
  call.set(1, queries.element, {queries.dim(0), heads, length, floor_div(query_width, heads)});
  call.set(2, queries.element, {queries.dim(0), heads, length, floor_div(width, heads)});
  call.set(3, ElementType::unknown,
           {queries.dim(0), heads, queries.dim(1), call.has_input(8) ? Size() : length});
}

void group_query_attention(ShapeCall& call) {
  const Inferred& queries = call.input();
  const Size heads = call.size("num_heads");
  const Size key_heads = call.size("kv_num_heads");
  const Size head_size =
      floor_div(queries.dim(2), call.has_input(1) ? heads : heads + key_heads * 2);
  call.set_dims({queries.dim(0), queries.dim(1), heads * head_size});
  // The cache either grows, or is a buffer that is long enough already.
  const Size total = call.scalar(6).integer();
  for (const std::size_t i : {1U, 2U}) {
    const Inferred& past = call.input(i + 2);
    if (call.has_input(i + 2)) {
      call.set(i, past.element, {queries.dim(0), key_heads, max(past.dim(2), total), past.dim(3)});
    } else {
      call.set(i, queries.element, {queries.dim(0), key_heads, total, head_size});
    }
  }
  call.set(3, queries.element, {queries.dim(0), heads, queries.dim(1), total});
}

void embed_layer_normalization(ShapeCall& call) {
  const Inferred& ids = call.input();
  const Size positions = call.input(3).dim(0);
  const bool has_position_ids = call.node.op == "EmbedLayerNormalization" && call.has_input(8);
  if (!has_position_ids && is_at_least(ids.dim(1), positions + 1))
    ShapeCall::conflict(concat("it has ", to_string(positions), " positions, and the input has ",
                               to_string(ids.dim(1))));
  call.set_dims({ids.dim(0), ids.dim(1), call.input(2).dim(1)});
  call.set(1, ElementType::int32, {ids.dim(0)});
  call.output(2) = call.output();
}

void skip_layer_normalization(ShapeCall& call) {
  layer_normalization(call);
  call.output(3) = call.output();
}

void same_shape_twice(ShapeCall& call) {
  same_shape(call);
  call.output(1) = call.output();
}

void halve_last_dim(ShapeCall& call) { set_last_dim(call, floor_div(call.input().dim(-1), 2)); }

void swi_glu(ShapeCall& call) { call.has_input(1) ? same_shape(call) : halve_last_dim(call); }

void gemma_rotary_embedding(ShapeCall& call) {
  call.output(0) = call.input(1).type();
  call.output(1) = call.input(3).type();
}

void relative_position_bias(ShapeCall& call) {
  call.set_dims({1, call.input().dim(1), call.scalar(1).integer(), call.scalar(2).integer()});
}

void gated_relative_position_bias(ShapeCall& call) {
  const Inferred& tokens = call.input(call.has_input(6) ? 6 : 0);
  call.set_dims({tokens.dim(0), call.size("num_heads"), tokens.dim(1), tokens.dim(1)});
}

void remove_padding(ShapeCall& call) {
  const Inferred& x = call.input();
  call.set_dims({call.data_size(), x.dim(2)});
  call.set(1, ElementType::int32, {x.dim(0), x.dim(1)});
  call.set(2, ElementType::int32, {x.dim(0) + 1});
  call.set(3, ElementType::int32, {1});
}

void restore_padding(ShapeCall& call) {
  call.set_dims({call.input(1).dim(0), call.input(1).dim(1), call.input().dim(1)});
}

void packed_multi_head_attention(ShapeCall& call) {
  const Inferred& queries = call.input();
  call.set_dims({queries.dim(0),
                 queries.rank() == 4 ? queries.dim(1) * queries.dim(3) : call.input(2).dim(1)});
}

void packed_product(ShapeCall& call) {
  call.agree(call.input().dim(-1), call.size("K"), "the inner sizes of the matrix product");
  set_last_dim(call, call.size("N"));
}

void bnb4_product(ShapeCall& call) {
  set_last_dim(call, call.size(call.integer("transB", 1) != 0 ? "N" : "K"));
}

void gated_product(ShapeCall& call) {
  packed_product(call);
  call.output(1) = call.input().type();
}

void qkv_product(ShapeCall& call) {
  set_last_dim(call, call.size("Nkv"));
  call.output(1) = call.output(2) = call.output();
  set_last_dim(call, call.size("Nq"));
  call.output(3) = call.input().type();
}

constexpr ShapeRow kTransformerRows[] = {
    {"Attention DecoderMaskedSelfAttention", projected_attention<4>},
    {"PackedAttention", projected_attention<ElementRule::kNoOperand>},
    {"QAttention", projected_attention<8>, like_operand(2)},
    {"MultiHeadAttention", multi_head_attention},
    {"PackedMultiHeadAttention", packed_multi_head_attention},
    {"GroupQueryAttention", group_query_attention},
    {"EmbedLayerNormalization", embed_layer_normalization, like_operand(2)},
    {"QEmbedLayerNormalization", embed_layer_normalization, always(ElementType::float32)},
    {"SkipLayerNormalization SkipSimplifiedLayerNormalization", skip_layer_normalization},
    {"SkipGroupNorm", same_shape_twice},
    {"BiasAdd BiasGelu BiasSoftmax BranchwiseRMSNorm FastGelu GatedAdd GatedRMSNorm Gelu GroupNorm "
     "LongformerAttention MRotaryEmbedding MoE MoEPacked QMoE QuickGelu RotaryEmbedding ScaledSiLU",
     same_shape},
    {"BiasDropout", dropout},
    {"BiasSplitGelu", halve_last_dim},
    {"SwiGLU", swi_glu},
    {"GemmaRotaryEmbedding", gemma_rotary_embedding},
    {"RelativePositionBias", relative_position_bias},
    {"GatedRelativePositionBias", gated_relative_position_bias},
    {"RemovePadding", remove_padding},
    {"RestorePadding", restore_padding},
    {"MatMulNBits MatMulNBitsQLoRA MatMulPacked", packed_product},
    {"MatMulBnb4", bnb4_product},
    {"MatMulNBitsMlp", gated_product},
    {"MatMulNBitsQkv", qkv_product},
};

}  // namespace

constinit const ShapeTable kOrtTransformers = kTransformerRows;

}  // namespace irlens::dialects::onnx_rules

// Shape rules for matrix products, normalization, attention and recurrent layers.
#include <algorithm>
#include <map>

#include "base/strings.h"
#include "dialects/shapes/onnx_rules.h"

namespace irlens::dialects::onnx_rules {
namespace {

constexpr std::string_view kInnerSizes = "the inner sizes of the matrix product";

template <std::size_t second>
void matmul(ShapeCall& call) {
  set_matrix_product(call, call.input(), call.input(second));
}

void gemm(ShapeCall& call) {
  set_gemm(call, call.input(1));
  for (std::int64_t axis = -std::min(call.input(2).rank(), std::int64_t{2}); axis < 0; ++axis) {
    if (const Size size = call.input(2).dim(axis); is_at_least(size, 2))
      call.require_same(call.output().dim(axis), size, "the sizes of the product and of its bias");
  }
}

void grouped_matmul(ShapeCall& call) {
  call.set_dims({call.input().dim(0), call.input(2).dim(1),
                 call.input(1).dim(call.integer("transB", 0) != 0 ? 1 : 2)});
}

// The sizes that an Einsum's operands give to its letters and to `...`.
struct Subscripts {
  // Returns false if the term cannot be read.
  bool add(ShapeCall& call, std::string_view term, const Inferred& operand) {
    const std::size_t dots = term.find("...");
    const std::size_t letters = term.size() - (dots == std::string_view::npos ? 0 : 3);
    if (!operand.is_ranked || letters > operand.dims.size()) return false;
    if (dots == std::string_view::npos)
      call.agree(letters, operand.rank(), "the number of subscripts and the rank");
    auto dim = operand.dims.begin();
    for (std::size_t i = 0; i < term.size(); ++i) {
      if (i == dots) {
        const auto end = dim + static_cast<std::ptrdiff_t>(operand.dims.size() - letters);
        ellipsis = call.broadcast(ellipsis, Sizes(dim, end));
        dim = end;
        i += 2;
        continue;
      }
      Size& size = sizes.try_emplace(term[i], 1).first->second;
      size = call.broadcast(Sizes{size}, Sizes{*dim++})[0];
      ++uses[term[i]];
    }
    return true;
  }

  // Without `->`, the result has the letters that occur once, in alphabetical order.
  std::string implicit_result() const {
    std::string term = "...";
    for (const auto& [letter, count] : uses) {
      if (count == 1) term += letter;
    }
    return term;
  }

  std::map<char, Size> sizes;
  std::map<char, int> uses;
  Sizes ellipsis;
};

void einsum(ShapeCall& call) {
  std::string equation(call.text("equation"));
  std::erase(equation, ' ');
  std::string_view rest = equation;
  std::string_view terms = take_until(rest, "->");
  const bool is_explicit = terms.size() < equation.size();
  Subscripts subscripts;
  for (std::size_t i = 0; i < call.input_count(); ++i) {
    if (!subscripts.add(call, take_until(terms, ","), call.input(i))) return;
  }
  const std::string result = is_explicit ? std::string(rest) : subscripts.implicit_result();
  Sizes dims;
  for (std::size_t i = 0; i < result.size(); ++i) {
    if (result[i] != '.') {
      dims.push_back(subscripts.sizes[result[i]]);
      continue;
    }
    dims.insert(dims.end(), subscripts.ellipsis.begin(), subscripts.ellipsis.end());
    i += 2;
  }
  call.set_dims(std::move(dims));
}

void determinant(ShapeCall& call) {
  const Sizes& dims = call.input().dims;
  if (dims.size() >= 2) call.set_dims({dims.begin(), dims.end() - 2});
}

void batch_normalization(ShapeCall& call) {
  same_shape(call);
  if (call.input().rank() > 1 && call.input(1).rank() == 1)
    call.agree(call.input().dim(1), call.input(1).dim(0), "the channels and their scales");
  for (std::size_t i = 1; i < call.output_count(); ++i) call.output(i) = call.input(3).type();
}

void scaled_normalization(ShapeCall& call) {
  layer_normalization(call);
  const Inferred& scale = call.input(1);
  if (scale.rank() == 1 && call.integer("axis", -1) == -1 && is_at_least(scale.dim(0), 2))
    call.agree(call.input().dim(-1), scale.dim(0), "the normalized size and that of the scale");
}

// An export often freezes the initial state to the batch size that it was traced with.
void checked_recurrent_layer(ShapeCall& call) {
  recurrent_layer(call);
  call.agree(call.input().dim(2), call.input(1).dim(2), "the sizes of the input and its weights");
  const std::int64_t batch = call.integer("layout", 0) != 0 ? 0 : 1;
  for (const std::size_t state : {5, 6})
    call.require_same(call.input().dim(batch), call.input(state).dim(batch),
                      "the batch sizes of the input and of the initial state");
}

// Attention's operands are [batch, heads, length, size], or [batch, length, heads * size].
struct Heads {
  Heads(const Inferred& x, const Size& stated_count)
      : count(x.rank() == 4 ? x.dim(1) : stated_count),
        length(x.dim(-2)),
        size(x.rank() == 4 ? x.dim(3) : floor_div(x.dim(2), count)) {}

  Size count;
  Size length;
  Size size;
};

void attention(ShapeCall& call) {
  const Inferred& queries = call.input();
  const Heads q(queries, call.size("q_num_heads"));
  const Heads k(call.input(1), call.size("kv_num_heads"));
  const Heads v(call.input(2), call.size("kv_num_heads"));
  const Size batch = queries.dim(0);
  const Size total = call.has_input(4) ? call.input(4).dim(2) + k.length : k.length;
  if (queries.rank() == 4) call.set_dims({batch, q.count, q.length, v.size});
  if (queries.rank() == 3) call.set_dims({batch, q.length, q.count * v.size});
  call.set(1, queries.element, {batch, k.count, total, k.size});
  call.set(2, call.input(2).element, {batch, v.count, total, v.size});
  call.set(3, queries.element, {batch, q.count, q.length, total});
}

void linear_attention(ShapeCall& call) {
  const Inferred& queries = call.input();
  const std::int64_t value_heads = call.integer("v_num_heads", 0);
  const Heads k(call.input(1), call.size("kv_num_heads"));
  const Heads v(call.input(2), value_heads > 0 ? value_heads : k.count);
  const Size heads = value_heads > 0 ? value_heads : call.size("q_num_heads");
  const ElementType state = call.input(call.has_input(3) ? 3 : 0).element;
  call.set_dims({queries.dim(0), queries.dim(1), heads * v.size});
  call.set(1, state, {queries.dim(0), v.count, k.size, v.size});
  call.set(2, state, {queries.dim(0), queries.dim(1), v.count, k.size, v.size});
}

void loss(ShapeCall& call) {
  call.output(1) = call.input().type();
  call.text("reduction") == "none" ? call.set_dims_like(call.input(1)) : call.set_dims({});
}

constexpr ShapeRow kLayerRows[] = {
    {"MatMul", matmul<1>},
    {"MatMulInteger", matmul<1>, always(ElementType::int32)},
    {"QLinearMatMul", matmul<3>, like_operand(7)},
    {"Gemm", gemm},
    {"GroupedMatMul", grouped_matmul},
    {"Einsum", einsum},
    {"Det", determinant},
    {"BatchNormalization", batch_normalization},
    {"LayerNormalization", scaled_normalization},
    {"RMSNormalization SimplifiedLayerNormalization", scaled_normalization, like_operand(1)},
    {"Attention FlexAttention", attention},
    {"LinearAttention", linear_attention},
    {"GRU LSTM RNN", checked_recurrent_layer},
    {"NegativeLogLikelihoodLoss SoftmaxCrossEntropyLoss", loss},
};

}  // namespace

constinit const ShapeTable kLayers = kLayerRows;

void set_matrix_product(ShapeCall& call, const Inferred& a, const Inferred& b) {
  if (a.dims.empty() || b.dims.empty()) return;
  call.agree(a.dim(-1), b.dim(b.rank() > 1 ? -2 : -1), kInnerSizes);
  const auto batch = [](const Inferred& x) {
    return Sizes(x.dims.begin(), x.dims.end() - std::min<std::int64_t>(x.rank(), 2));
  };
  Sizes dims = call.broadcast(batch(a), batch(b));
  if (a.rank() > 1) dims.push_back(a.dim(-2));
  if (b.rank() > 1) dims.push_back(b.dim(-1));
  call.set_dims(std::move(dims));
}

void set_gemm(ShapeCall& call, const Inferred& b) {
  const Inferred& a = call.input();
  // Before this opset it takes only matrices, but ONNX Runtime takes a vector for one row.
  constexpr std::int64_t kAnyRankOpset = 29;
  const bool takes_any_rank = call.node.domain.empty() && call.opset >= kAnyRankOpset;
  if (!takes_any_rank && a.rank() == 1) return call.set_dims(Sizes(2));
  Sizes dims = a.is_ranked || takes_any_rank ? a.dims : Sizes(2);
  if (dims.empty()) return;
  if (dims.size() > 1 && call.integer("transA", 0) != 0)
    std::swap(dims[dims.size() - 2], dims.back());
  const int columns = call.integer("transB", 0) != 0 ? 0 : 1;
  call.agree(dims.back(), b.dim(1 - columns), kInnerSizes);
  dims.back() = b.dim(columns);
  call.set_dims(std::move(dims));
}

void set_last_dim(ShapeCall& call, const Size& size) {
  Sizes dims = call.input().dims;
  if (dims.empty()) return;
  dims.back() = size;
  call.set_dims(std::move(dims));
}

void layer_normalization(ShapeCall& call) {
  const Inferred& x = call.input();
  same_shape(call);
  if (!x.is_ranked || call.output_count() < 2) return;
  Sizes dims = x.dims;
  std::fill(
      dims.begin() + static_cast<std::ptrdiff_t>(call.axis(call.integer("axis", -1), x.rank())),
      dims.end(), 1);
  const ElementType stash =
      ElementRule{"stash_type", ElementRule::kNoOperand, ElementType::float32}.apply(call);
  call.set(1, stash, dims);
  call.set(2, stash, dims);
}

void recurrent_layer(ShapeCall& call) {
  const Inferred& x = call.input();
  const Size directions = call.text("direction") == "bidirectional" ? 2 : 1;
  const Size hidden =
      call.size("hidden_size").is_known() ? call.size("hidden_size") : call.input(2).dim(2);
  const bool is_batch_first = call.integer("layout", 0) != 0;
  call.set_dims(is_batch_first ? Sizes{x.dim(0), x.dim(1), directions, hidden}
                               : Sizes{x.dim(0), directions, x.dim(1), hidden});
  call.set(
      1, x.element,
      is_batch_first ? Sizes{x.dim(0), directions, hidden} : Sizes{directions, x.dim(1), hidden});
  call.output(2) = call.output(1);
}

}  // namespace irlens::dialects::onnx_rules

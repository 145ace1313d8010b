#include "dialects/dialects.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <string>

#include "base/strings.h"
#include "dialects/operators.h"
#include "dialects/torch.h"
#include "formats/support/graph_draft.h"
#include "irlens/load.h"

namespace irlens {
namespace {

Model model_with(std::string_view format, const std::vector<std::string>& ops) {
  Builder builder;
  builder.info().format = format;
  GraphDraft draft(builder, "g");
  for (const std::string& name : ops) {
    std::string_view op = builder.copy(name);
    const bool has_domain = format == "onnx" && op.find("::") != std::string_view::npos;
    const std::string_view domain = has_domain ? take_until(op, "::") : "";
    draft.add_node({.op = op, .domain = domain}, {}, {});
  }
  draft.finish();
  return std::move(builder).finish();
}

// tests/producers/make_operator_lists.py makes the lists.
TEST(Dialects, KnowAllOfUpstreamsOperators) {
  const std::map<std::string_view, std::string_view> formats = {
      {"cutlass", "cutlass-evt"}, {"hlo", "hlo"},
      {"onnx", "onnx"},           {"tensorrt", "tensorrt-network"},
      {"tflite", "tflite"},       {"torch", "pt2"},
      {"tosa", "tosa"},           {"vulkan", "pte"},
      {"xnnpack", "pte"}};
  for (const auto& [list, format] : formats) {
    std::ifstream file(concat(IRLENS_ROOT "/tests/unit/operator_lists/", list, ".txt"));
    std::vector<std::string> ops;
    for (std::string op; file >> op;) ops.push_back(op);
    ASSERT_GE(ops.size(), 5U) << list;
    const Model model = model_with(format, ops);
    const Operators operators(model);
    std::vector<std::string> missing;
    for (const Node& node : model.nodes()) {
      if (!operators.is_known(node)) missing.push_back(ops[node.index]);
    }
    EXPECT_EQ(join(missing, " "), "") << list;
  }
}

TEST(Dialects, ListNoOperatorTwice) {
  using namespace dialects;
  std::vector<const Dialect*> all = torch_namespaces();
  all.insert(all.end(), onnx_domains().begin(), onnx_domains().end());
  all.insert(all.end(), {&kHlo, &kTosa, &kTflite, &kTensorRtNetwork, &kTensorRtEngine, &kXnnpack,
                         &kCutlass, &kTorchFunctions, &kTorchModules, &kPythonFunctions});
  for (const Dialect* dialect : all) {
    std::map<std::string_view, int> counts;
    for (const Row& row : dialect->rows) {
      for (std::string_view rest = row.names; !rest.empty();) {
        std::string_view entry = take_until(rest, " ");
        EXPECT_EQ(++counts[take_until(entry, "=")], 1) << dialect->prefix << row.names;
      }
    }
  }
}

TEST(Dialects, FindEveryLineOfAGeneratedTable) {
  for (const std::string_view name : dialects::TorchSchema::names())
    EXPECT_FALSE(dialects::TorchSchema::of(name).empty()) << name;
  EXPECT_TRUE(dialects::TorchSchema::of("").empty());
  EXPECT_TRUE(dialects::TorchSchema::of("aten::ad").empty());
  EXPECT_TRUE(dialects::TorchSchema::of("zzz").empty());
}

TEST(Dialects, GiveAnUnknownOperatorAColourAndNothingElse) {
  for (const std::string_view format : {"onnx", "pt2", "hlo", "tflite", "embedded"}) {
    const Model model = model_with(format, {"mylib.fast_conv.default", "MyRelu", "Conv Gemm", ""});
    const Operators operators(model);
    EXPECT_EQ(operators.likely_kind(model.nodes()[0]), OperatorKind::convolution);
    EXPECT_EQ(operators.likely_kind(model.nodes()[1]), OperatorKind::activation);
    for (const Node& node : model.nodes()) {
      EXPECT_EQ(operators.kind(node), OperatorKind::other);
      EXPECT_EQ(operators.work(node).macs, std::nullopt);
      EXPECT_EQ(operators.work(node).missing, Work::Missing::meaning);
      EXPECT_EQ(operators.effects(node), Effects::unknown);
      EXPECT_FALSE(operators.is_default(node, {"stride", std::int64_t{1}}));
    }
  }
}

TEST(Dialects, DoNotGoByFragmentsOfNames) {
  const Model hlo = model_with("hlo", {"bitcast-convert"});
  EXPECT_EQ(Operators(hlo).kind(hlo.nodes()[0]), OperatorKind::conversion);
  const Model torch = model_with("pt2", {"aten.sum.default", "aten.upsample_bilinear2d.vec"});
  EXPECT_EQ(Operators(torch).kind(torch.nodes()[0]), OperatorKind::reduction);
  EXPECT_EQ(Operators(torch).kind(torch.nodes()[1]), OperatorKind::layout);
}

constexpr std::string_view kStart = R"(class GraphModule(torch.nn.Module):
    def forward(self, x: "f32[4, 4]", y: "f32[4, 4]", z: "f32[4]"):
        result: "f32[4, 4]" = )";

// One call in FX's generated code, on the tensors `x`, `y` and `z`.
class FxCall {
 public:
  explicit FxCall(std::string_view call)
      : model_(load_bytes(concat(kStart, call, ";  x = None\n        return (result,)\n"))),
        operators(model_),
        node(model_.nodes()[0]) {}

  // A letter for each operand: written, aliased, or only read.
  std::string access() const {
    std::string letters;
    for (std::size_t i = 0; i < node.inputs.size(); ++i) {
      const char unwritten = operators.may_alias(node, i) ? 'a' : 'r';
      letters += operators.writes(node, i) ? 'w' : unwritten;
    }
    return letters;
  }
  bool ends_with_default() const { return operators.is_default(node, node.attributes.back()); }

 private:
  Model model_;

 public:
  Operators operators;
  const Node& node;
};

TEST(Dialects, KnowWhatPyTorchWritesAndAliases) {
  const std::pair<std::string_view, std::string_view> calls[] = {
      {"torch.ops.aten.add.Tensor(x, y)", "rr"},
      {"torch.ops.aten.add_.Tensor(x, y)", "wr"},
      {"torch.ops.aten.add.out(x, x, out = y)", "rrw"},
      {"torch.ops.aten.view.default(x, [4, 4])", "a"},
      {"torch.ops.aten.view_copy.default(x, [4, 4])", "r"},
      {"torch.ops.aten._unsafe_view.default(x, [4, 4])", "a"},
      {"torch.ops.aten.split.Tensor(x, 2)", "a"},
      {"torch.ops.aten.clone.default(x)", "r"},
      {"torch.ops.aten._foreach_add_.List([x, y], [z, z])", "wwrr"},
      {"torch.ops.aten.batch_norm.default(x, z, z, z, z, True, 0.1, 1e-05, True)", "rrrww"},
      {"torch.ops.aten.batch_norm.default(x, z, z, z, z, False, 0.1, 1e-05, True)", "rrrrr"},
      {"torch.ops.llama.update_cache.default(x, y, 0)", "rw"},
      {"torch.add(x, x, out = y)", "rrw"},
      {"torch.sort(x)", "r"},
      {"torch.nn.functional.relu(x)", "r"},
      {"torch.nn.functional.relu(x, inplace = True)", "w"},
      {"torch.nn.functional.leaky_relu(x, 0.1, True)", "w"},
      {"torch.nn.functional.embedding(x, y, max_norm = 1.0)", "rw"},
      {"torch.nn.functional.embedding(x, y, None, None)", "rr"},
      {"x.mul_(y)", "wr"},
      {"x.transpose(0, 1)", "a"},
      {"x.float()", "a"},
      {"x[0]", "a"},
      {"torch.ops.mylib.mystery.default(x)", "a"}};
  for (const auto& [call, expected] : calls) EXPECT_EQ(FxCall(call).access(), expected) << call;
}

TEST(Dialects, KnowWhenPyTorchsOperandsCommute) {
  const std::pair<std::string_view, bool> calls[] = {
      {"torch.ops.aten.add.Tensor(x, y)", true},
      {"torch.ops.aten.add.Tensor(x, y, alpha = 1)", true},
      {"torch.ops.aten.add.Tensor(x, y, alpha = 2)", false},
      {"torch.ops.aten.add_.Tensor(x, y)", false},
      {"torch.ops.aten.sub.Tensor(x, y)", false},
      {"torch.ops.aten.maximum.default(x, y)", true},
      {"torch.ops.mylib.add.default(x, y)", false},
      {"x + y", true},
      {"x @ y", false},
      {"torch.add(x, y, alpha = 2)", false}};
  for (const auto& [text, expected] : calls) {
    const FxCall call(text);
    EXPECT_EQ(call.operators.commutes(call.node), expected) << text;
  }
}

TEST(Dialects, KnowPyTorchsDefaults) {
  const std::pair<std::string_view, bool> calls[] = {
      {"torch.ops.aten.max_pool2d.default(x, [2, 2], [2, 2])", true},
      {"torch.ops.aten.max_pool2d.default(x, [2, 2], [1, 1])", false},
      {"torch.ops.aten.conv2d.default(x, y, None, [1, 1])", true},
      {"torch.ops.aten.conv2d.default(x, y, None, [1, 2])", false},
      {"torch.ops.aten.gelu.default(x, approximate = 'none')", true},
      {"torch.ops.aten.gelu.default(x, approximate = 'tanh')", false},
      {"torch.ops.aten.leaky_relu.default(x, 0.01)", true},
      {"torch.ops.aten.leaky_relu.default(x, 0.010000001)", false},
      {"torch.ops.aten.slice.Tensor(x, 0)", true},
      {"torch.ops.aten.hardtanh.default(x, -1.0, 1.0)", true},
      {"torch.ops.aten.softplus.default(x, beta = 1)", true},
      {"torch.ops.mylib.pool.default(x, stride = 1)", false},
      {"torch.nn.functional.max_pool2d(x, 2, stride = 1)", false}};
  for (const auto& [call, expected] : calls)
    EXPECT_EQ(FxCall(call).ends_with_default(), expected) << call;
}

TEST(Dialects, KnowWhatDrawsRandomNumbers) {
  const std::pair<std::string_view, bool> calls[] = {
      {"torch.ops.aten.rand_like.default(x)", true},
      {"torch.ops.aten.dropout.default(x, 0.5, True)", true},
      {"torch.ops.aten.dropout.default(x, 0.5, False)", false},
      {"torch.nn.functional.dropout(x, 0.5, False, False)", false},
      {"torch.ops.aten.scaled_dot_product_attention.default(x, x, x)", false},
      {"torch.ops.aten.scaled_dot_product_attention.default(x, x, x, None, 0.1)", true},
      {"torch.ops.aten.relu.default(x)", false}};
  for (const auto& [text, expected] : calls) {
    const FxCall call(text);
    EXPECT_EQ(call.operators.is_random(call.node), expected) << text;
  }
}

}  // namespace
}  // namespace irlens

#include "dialects/primitives.h"

#include <algorithm>

#include "base/strings.h"
#include "dialects/fusion_parameters.h"
#include "dialects/fusions.h"
#include "model/element_type.h"
#include "model/names.h"

namespace irlens {
namespace {

// Names are in lower case, without separators, `XNN` or `_copy`; one that ends in `*` is a prefix.
// In a formula, `a` is the first operand, and a capital is an operand that may be left out. A
// formula may call another row by its first name. After a `;` comes an operand that only the later
// results are made from.
struct Formula {
  std::string_view names;
  std::string_view text;
};

constexpr Formula kFormulas[] = {
    // Products. Any other convolution or matrix product is like `linear`.
    {"linear", "add(product(a,b),C)"},
    {"addmm addmv baddbmm", "add(product(b,c),a)"},
    {"matmul matmulinteger convinteger matmulnbits dot einsum", "product(a,b)"},
    {"qlinearmatmul", "product(a,d)"},
    {"qlinearconv", "add(product(a,d),I)"},
    {"qgemm", "add(product(a,d),G)"},
    {"matmulintegertofloat", "add(mul(product(a,b),c),G)"},
    {"dynamicquantizematmul", "add(mul(product(quantize(a),b)),E)"},
    {"fusedconv", "add(add(product(a,b),C),D)"},
    {"gemmfastgelu", "fastgelu(linear(a,b,C))"},

    // Attention.
    {"scaleddotproductattention scaleddotproduct* customsdpa",
     "product(softmax(add(mul(product(a,b)),d)),c)"},
    {"multiheadattention", "scaleddotproductattention(add(a),add(b),add(c),f)"},
    {"projectedattention",
     "scaleddotproductattention(add(product(a,b)),add(product(a,c)),add(product(a,b,c)),d)"},

    // Activations.
    {"softmax", "mul(exp(add(a,reduce(a))),reduce(exp(add(a,reduce(a)))))"},
    {"logsoftmax", "add(add(a,reduce(a)),log(reduce(exp(add(a,reduce(a))))))"},
    {"biassoftmax", "softmax(add(a,b))"},
    {"gelu", "mul(mul(a,add(erf(mul(a)))))"},
    {"biasgelu", "gelu(add(a,b))"},
    {"tanhgelu approxgelu", "mul(mul(a,add(tanh(mul(add(a,mul(pow(a))))))))"},
    {"fastgelu", "tanhgelu(add(a,B))"},
    {"silu swish quickgelu", "mul(a,sigmoid(a))"},
    {"hardsigmoid", "mul(clamp(clamp(add(a))))"},
    {"hardswish", "mul(mul(a,clamp(clamp(add(a)))))"},
    {"clamp relu relu6 relun relu0to1 relun1to1 maximum minimum", "clamp()"},

    // Normalization.
    {"normalize", "mul(add(a,reduce(a)),root(add(mul(reduce(pow(add(a,reduce(a))))))))"},
    {"layernorm groupnorm nativegroupnorm groupnormalization instancenorm instancenormalization",
     "add(mul(normalize(a),B),C)"},
    {"rmsnorm fusedrmsnorm rmsnormalization simplifiedlayernormalization",
     "mul(mul(a,root(add(mul(reduce(pow(a)))))),B)"},
    {"skiplayernormalization", "layernorm(add(a,add(b,E)),C,D)"},
    {"skipsimplifiedlayernormalization", "rmsnorm(add(a,add(b,D)),C)"},
    {"embedlayernormalization", "layernorm(add(add(gather(c,a),gather(e,B)),d),F,G);h"},
    {"batchnorm", "add(mul(a))"},

    // Arithmetic.
    {"mean reducemean adaptiveavgpool* globalaveragepool globalavgpooling2d avgpool "
     "qlinearglobalaveragepool qlinearreducemean",
     "mul(reduce(a))"},
    {"sum reduce* amax amin any all maxpool globalmaxpool", "reduce()"},
    {"add sub rsub", "add()"},
    {"mul div neg reciprocal", "mul()"},
    {"pow square", "pow()"},
    {"sqrt rsqrt", "root()"},
    {"select where whereself maskedfill selectv2 qlinearwhere", "select()"},
    {"eq ne lt le gt ge equal notequal less lessorequal lessequal greater greaterorequal "
     "greaterequal compare",
     "compare()"},
    {"and or xor bitwiseand bitwiseor bitwisexor logicaland logicalor logicalxor", "and()"},
    {"not logicalnot bitwisenot", "not()"},

    // Moving data.
    {"gather embedding* index indexselect gathernd gatherelements gatherblockquantized",
     "gather()"},
    {"slice narrow", "slice()"},
    {"split splitv splitwithsizes chunk unbind unpack tensorsplit unsafesplit", "split()"},
    {"concat stack", "concat()"},
    {"pad mirrorpad reflectionpad* replicationpad*", "pad()"},
    {"resize* upsample* staticresize* interpolate", "resize()"},
    {"identity dropout copy alias clonedimorder liftfresh getitem", "copy()"},
    {"reshape bitcast", "reshape()"},
    {"transpose numpyt mt swapaxes movedim reorderinput reorderoutput", "transpose()"},
    {"expand expandas broadcast broadcastto broadcastindim repeat tile", "expand()"},
    {"cast rescale fakequant* todimorder", "cast()"},
    {"quantize dynamicquantizelinear", "quantize()"},
    {"dequantize", "dequantize()"},
    {"arange range iota", "range()"},
    {"full fulllike newfull zeros zeroslike newzeros ones oneslike newones scalartensor fill "
     "constantofshape",
     "full()"},
};

std::string plain_name(std::string_view op) {
  op = bare_op(op);
  if (op.starts_with("XNN")) op.remove_prefix(3);
  if (op.ends_with("_copy")) op.remove_suffix(5);
  std::string name = lowercase(op);
  std::erase_if(name, [](char c) { return c == '_' || c == '-'; });
  return name;
}

const Formula* formula_named(std::string_view name) {
  for (const Formula& formula : kFormulas) {
    for (std::string_view rest = formula.names; !rest.empty();) {
      const std::string_view own = take_until(rest, " ");
      if (own.ends_with('*') ? name.starts_with(own.substr(0, own.size() - 1)) : name == own)
        return &formula;
    }
  }
  return nullptr;
}

bool is_integer(const Model& model, ValueId id) {
  return id != ValueId::none && traits(model[id].type.element).encoding != Encoding::floating;
}

// Reads the formulas above, and no text from a model.
class FormulaParser {
 public:
  using Argument = Primitive::Argument;
  using Arguments = std::vector<Argument>;

  explicit FormulaParser(std::vector<Primitive>& steps) : steps_(steps) {}

  /// `passed` has what the letters stand for. If it is empty, they are the node's operands.
  Argument read(std::string_view& text, const Arguments& passed) {
    const std::string_view name = text.substr(0, text.find_first_of("(,)"));
    text.remove_prefix(name.size());
    if (!text.starts_with('(')) return letter(name[0], passed);
    Arguments arguments;
    for (text.remove_prefix(1); !text.starts_with(')');) {
      arguments.push_back(read(text, passed));
      if (text.starts_with(',')) text.remove_prefix(1);
    }
    text.remove_prefix(1);
    const Formula* called = formula_named(name);
    if (called == nullptr || called->text.ends_with("()")) return add(name, std::move(arguments));
    std::string_view body = called->text;
    return read(body, arguments);
  }

 private:
  static Argument letter(char c, const Arguments& passed) {
    constexpr std::size_t kAbsent = SIZE_MAX;
    const bool is_optional = c < 'a';
    const auto index = static_cast<std::size_t>(c - (is_optional ? 'A' : 'a'));
    if (passed.empty()) return {index, false, is_optional};
    return index < passed.size() ? passed[index] : Argument{kAbsent, false, is_optional};
  }

  // A part that the formula repeats is one step.
  Argument add(std::string_view name, Arguments arguments) {
    const auto fields = [](const Argument& each) { return std::pair(each.index, each.is_step); };
    for (std::size_t i = 0; i < steps_.size(); ++i) {
      if (steps_[i].name == name &&
          std::ranges::equal(steps_[i].arguments, arguments, {}, fields, fields))
        return {i, true};
    }
    steps_.push_back({std::string(name), std::move(arguments)});
    return {steps_.size() - 1, true};
  }

  std::vector<Primitive>& steps_;
};

// Sizes are followed back from the result through elementwise steps.
void mark_sizes(std::vector<Primitive>& steps) {
  std::vector<bool> is_reduced(steps.size());
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const auto reads_reduced = [&](const Primitive::Argument& each) {
      return each.is_step && is_reduced[each.index];
    };
    is_reduced[i] = steps[i].name == primitives::kReduce ||
                    (!steps[i].arguments.empty() && reads_reduced(steps[i].arguments[0]));
    steps[i].has_result_size = i + 1 == steps.size();
  }
  for (std::size_t i = steps.size(); i-- > 0;) {
    const Primitive& step = steps[i];
    if (!step.has_result_size || step.name == primitives::kProduct ||
        step.name == primitives::kReduce)
      continue;
    for (const Primitive::Argument& argument : step.arguments) {
      if (argument.is_step && is_reduced[argument.index] == is_reduced[i])
        steps[argument.index].has_result_size = true;
    }
  }
}

Decomposition parse_formula(std::string_view formula) {
  if (formula.starts_with('?')) return {{{std::string(formula.substr(1))}}, false};
  if (formula == "split()") return {{{std::string(primitives::kSlice)}}, true, true};
  Decomposition result;
  FormulaParser(result.steps).read(formula, {});
  if (formula.starts_with(';')) result.forwarded = static_cast<std::size_t>(formula[1] - 'a');
  mark_sizes(result.steps);
  return result;
}

}  // namespace

// `?name` for an operator without a formula.
std::string Decomposer::formula_of(const Node& node) const {
  const std::string name = plain_name(node.op);
  const std::string canonical = plain_name(operators_.canonical(node));
  const OperatorKind kind = operators_.kind(node);
  if (node.kind == Node::Kind::delegate_call) return "?delegate";
  if (kind == OperatorKind::indexing && name == "select") return "slice()";
  if (name == "attention" || name == "qattention")
    return node.domain.empty() ? "scaleddotproductattention(a,b,c,d)"
                               : "projectedattention(a,b,c,d)";
  if (const Formula* own = formula_named(name)) return std::string(own->text);
  if (canonical == "conv" || canonical == "convtranspose" || canonical == "matmul")
    return "linear(a,b,C)";
  if (const Formula* shared = formula_named(canonical)) return std::string(shared->text);
  if (!canonical.empty() && kind <= OperatorKind::elementwise && kind >= OperatorKind::activation)
    return concat(canonical, "()");
  return concat('?', canonical.empty() ? name : canonical);
}

// Adds what depends on the node's attributes.
std::string Decomposer::with_settings(const Node& node, std::string formula) const {
  if (node.op == "XNNConvert" && node.inputs.size() == 1 && node.outputs.size() == 1) {
    if (is_integer(model_, node.outputs[0]) != is_integer(model_, node.inputs[0].value))
      return is_integer(model_, node.outputs[0]) ? "quantize()" : "dequantize()";
  }
  if (node.attributes.empty() || formula.starts_with('?')) return formula;
  const OperatorKind kind = operators_.kind(node);
  if (kind == OperatorKind::activation) {
    const bool uses_tanh =
        operators_.canonical(node) == "gelu" && approximates_gelu(model_, node) == true;
    return uses_tanh ? "tanhgelu(a)" : formula;
  }
  if (kind == OperatorKind::matmul) {
    const std::optional<GemmParameters> gemm = gemm_parameters(model_, node);
    if (gemm && gemm->alpha != 1) formula = "add(mul(product(a,b)),C)";
  }
  const std::optional<Activation> activation = fused_activation_of(model_, node);
  if (!activation || activation->name.empty()) return formula;
  return concat(plain_name(activation->name), '(', formula, ')');
}

const Decomposition& Decomposer::of(const Node& node) {
  const auto [plain, is_new] = formulas_.try_emplace({node.op, node.domain});
  if (is_new) plain->second = formula_of(node);
  const auto [found, is_unparsed] = parsed_.try_emplace(with_settings(node, plain->second));
  if (is_unparsed) found->second = parse_formula(found->first);
  return found->second;
}

}  // namespace irlens

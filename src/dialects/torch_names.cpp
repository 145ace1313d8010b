// Finds the operator behind each of the ways in which PyTorch's formats spell one.

#include <algorithm>

#include "base/strings.h"
#include "dialects/dialects.h"
#include "dialects/formulas.h"
#include "dialects/torch.h"
#include "model/metadata_keys.h"

namespace irlens::dialects {
namespace {

constexpr std::string_view kMethodCall = "call_method";
constexpr std::string_view kModuleCall = "call_module";
constexpr std::string_view kGuardsCall = "guards";
constexpr std::string_view kForeignCall = "foreign";

// The modules through which Python reaches ATen's operators, by their last part.
constexpr std::pair<std::string_view, std::string_view> kTorchPackages[] = {
    {"torch", ""},    {"functional", ""}, {"_nn", ""},           {"_VariableFunctionsClass", ""},
    {"_VF", ""},      {"Tensor", ""},     {"_linalg", ""},       {"_fft", ""},
    {"_special", ""}, {"fft", "fft_"},    {"linalg", "linalg_"}, {"special", "special_"}};

// `add_`, `view_copy` and `_foreach_add` are PyTorch's own variants of `add` and `view`.
std::optional<Operator> find_variant(const Dialect& dialect, std::string_view name) {
  const bool is_foreach = name.starts_with("_foreach_");
  if (is_foreach) name.remove_prefix(std::string_view("_foreach_").size());
  if (name.ends_with('_')) name.remove_suffix(1);
  auto base = find_in(dialect, name);
  if (!base && name.ends_with("_copy")) {
    base = find_in(dialect, name.substr(0, name.rfind("_copy")));
    if (base) base->flags &= ~kAliases;
  }
  if (!base) return std::nullopt;
  base->flags &= ~kCommutes;
  if (is_foreach) {
    base->canonical = {};
    if (base->work != nullptr) base->work = no_formula;
  }
  return base;
}

std::optional<Operator> find_overload(const Dialect& dialect, std::string_view name,
                                      std::string_view overload) {
  std::string_view prefix = dialect.prefix;
  std::vector<TorchSchema> schemas = TorchSchema::of(concat(take_until(prefix, "."), "::", name));
  auto op = find_in(dialect, name);
  if (!op && !schemas.empty()) op = find_variant(dialect, name);
  if (!op) return std::nullopt;
  const auto exact =
      std::ranges::find_if(schemas, [&](const TorchSchema& each) { return each.has(overload); });
  op->schemas = exact != schemas.end() ? std::vector{*exact} : std::move(schemas);
  return op;
}

std::optional<Operator> find_function(std::string_view name) {
  if (auto own = find_in(kTorchFunctions, name)) return own;
  auto op = find_overload(kAten, name, "");
  if (op) op->dialect = &kTorchFunctions;
  return op;
}

}  // namespace

std::vector<const Dialect*> torch_namespaces() {
  std::vector<const Dialect*> all{&kAten, &kPrims, &kVulkan};
  for (const std::span<const Dialect> some : {kExecuTorchNamespaces, kTorchNamespaces}) {
    for (const Dialect& dialect : some) all.push_back(&dialect);
  }
  return all;
}

std::vector<std::string> torch_variants() {
  std::vector<std::string> variants;
  for (std::string_view name : TorchSchema::names()) {
    const std::string_view space = take_until(name, "::");
    if (name.ends_with('_') || name.ends_with("_copy") || name.starts_with("_foreach_"))
      variants.push_back(concat(space, '.', name));
  }
  return variants;
}

std::string_view torch_callee(const Node& node) {
  if (node.op.starts_with("aten")) return {};
  const Map* call = find<Map>(node.metadata, keys::kCall);
  if (call == nullptr) return {};
  const auto text = [&](std::string_view key) {
    const auto* found = find<std::string_view>(call->entries, key);
    return found != nullptr ? *found : std::string_view();
  };
  const std::string_view kind = text(keys::kCallKind);
  const std::string_view target = text(keys::kCallTarget);
  if (kind == kModuleCall) return target == "_guards_fn" ? kGuardsCall : kModuleCall;
  if (kind == kMethodCall) return kMethodCall;
  // torchvision has a `functional.resize`, and NumPy a `linalg.norm`.
  const bool is_foreign = target.size() > node.op.size() && target.ends_with(node.op) &&
                          !target.starts_with("torch.") && !target.starts_with("executorch.");
  return is_foreign ? kForeignCall : "";
}

std::optional<Operator> find_torch_operator(std::string_view op, std::string_view callee) {
  if (callee == kForeignCall) return std::nullopt;
  if (callee == kGuardsCall) return find_in(kTorchModules, "GuardsFn");
  if (callee == kModuleCall) return find_in(kTorchModules, op);
  if (callee == kMethodCall) return find_function(op);
  if (op.find_first_of(".:") == std::string_view::npos) {
    // A .pte holds its delegates' graphs too.
    for (const Dialect* dialect : {&kXnnpack, &kTosa}) {
      if (auto found = find_in(*dialect, op)) return found;
    }
    return std::nullopt;
  }
  std::string_view overload = op;
  const std::string_view space = take_until(overload, op.find("::") < op.find('.') ? "::" : ".");
  const std::string_view name = take_until(overload, ".");
  for (const Dialect* dialect : torch_namespaces()) {
    if (dialect->prefix == concat(space, '.')) return find_overload(*dialect, name, overload);
  }
  if (space == "tosa") return find_in(kTosa, name);
  if (space == "onnx") return find_in(kOnnx, name);
  if (auto function = find_in(kPythonFunctions, op)) return function;
  for (const auto& [package, prefix] : kTorchPackages) {
    if (package == space && overload.empty()) return find_function(concat(prefix, name));
  }
  return std::nullopt;
}

}  // namespace irlens::dialects

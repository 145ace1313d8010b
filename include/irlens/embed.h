#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <unordered_map>
#include <utility>
#include <variant>
#include <vector>

#include "irlens/bundle.h"
#include "irlens/error.h"
#include "irlens/explain.h"
#include "irlens/model.h"

// Makes a Model of a compiler's own IR. A Handle is whatever names one of its nodes, usually a
// pointer; it needs `==` and `std::hash`.
namespace irlens {

struct NodeDescription {
  using Literal = std::variant<bool, std::int64_t, double, std::string, std::vector<std::int64_t>,
                               std::vector<double>>;
  using Entries = std::vector<std::pair<std::string, Literal>>;

  struct Result {
    ElementType element = ElementType::unknown;
    std::vector<std::int64_t> sizes;  ///< Negative where a size is not known.
  };
  struct SourceLine {
    std::string file;
    std::uint32_t line = 0;
    std::string function;
    std::string code;
  };

  std::string op;
  std::string name;
  /// If this is empty, the node gets as many untyped results as other nodes use.
  std::vector<Result> results;
  Entries attributes;
  Entries metadata;
  std::string module;             ///< Such as `encoder.layers.0`.
  std::vector<SourceLine> stack;  ///< Innermost last.
  std::string backend;
  bool is_input = false;  ///< An input of the graph. It has a name and one result.
};

/// One result of a node. If the node is absent or null, it stands for an omitted optional operand.
template <class Handle>
struct Use {
  Use() = default;
  Use(Handle producer, std::uint32_t position = 0) : node(std::move(producer)), result(position) {
    if constexpr (requires { *node == nullptr; }) {
      if (*node == nullptr) node.reset();
    }
  }

  std::optional<Handle> node;
  std::uint32_t result = 0;
};

template <class Handle>
struct Ir {
  std::vector<Use<Handle>> roots;
  std::function<std::vector<Use<Handle>>(const Handle&)> operands;
  std::function<NodeDescription(const Handle&)> describe;
  /// Optional: the same computation as the compiler's backend prints it.
  std::function<std::string()> backend_text;
  std::string name;
};

namespace detail {

struct NumberedIr : Ir<std::uint32_t> {
  std::uint32_t size = 0;
};

struct NumberedWalk {
  std::vector<std::uint32_t> post_order;
  std::vector<std::vector<std::uint32_t>> cycles;
  std::vector<Subject> subjects;
  Model model;
};

NumberedWalk walk(const NumberedIr& ir);

/// Reports the exception that is being handled. `read` gives the model and sets the subject.
void report_failure(const std::function<Model(Failure&)>& read,
                    const BundleOptions& options) noexcept;

}  // namespace detail

/// A model of all nodes that the roots depend on, copied when the Walk is made. The walk does not
/// recurse, and terminates on cyclic graphs.
template <class Handle>
class Walk {
 public:
  explicit Walk(const Ir<Handle>& ir) : walked_(walk(ir)) {}

  /// For `listing`, `draw`, `explain` and the rest.
  const Model& model() const { return walked_.model; }

  /// Each node once, after its operands as far as cycles allow.
  std::vector<Handle> post_order() const { return handles_of(walked_.post_order); }

  /// Up to 100 cycles. In each, a node is an operand of the node before it, and the first node is
  /// an operand of the last. The cycles are also among the model's diagnostics.
  std::vector<std::vector<Handle>> cycles() const {
    std::vector<std::vector<Handle>> found;
    found.reserve(walked_.cycles.size());
    for (const auto& cycle : walked_.cycles) found.push_back(handles_of(cycle));
    return found;
  }

  bool contains(const Handle& node) const { return numbers_.contains(node); }

  /// The model's node or input for this handle. Throws Error if no root depends on it.
  Subject operator[](const Handle& node) const {
    if (!contains(node)) throw Error("no root depends on that node; add it to the roots");
    return walked_.subjects[numbers_.at(node)];
  }

 private:
  using NumberedUses = std::vector<Use<std::uint32_t>>;

  NumberedUses numbered(const std::vector<Use<Handle>>& uses) {
    NumberedUses result(uses.size());
    for (std::size_t i = 0; i < uses.size(); ++i) {
      const std::optional<Handle>& node = uses[i].node;
      if (!node) continue;
      const auto next = static_cast<std::uint32_t>(handles_.size());
      const auto [entry, is_new] = numbers_.try_emplace(*node, next);
      if (is_new) handles_.push_back(*node);
      result[i] = {entry->second, uses[i].result};
    }
    return result;
  }

  detail::NumberedWalk walk(const Ir<Handle>& ir) {
    if (!ir.operands || !ir.describe) throw Error("an Ir needs both `operands` and `describe`");
    const NumberedUses roots = numbered(ir.roots);
    std::vector<NumberedUses> operands;
    while (operands.size() < handles_.size()) {
      operands.push_back(numbered(ir.operands(handles_[operands.size()])));
    }
    return detail::walk({{roots, [&](std::uint32_t node) { return operands[node]; },
                          [&](std::uint32_t node) { return ir.describe(handles_[node]); },
                          ir.backend_text, ir.name},
                         static_cast<std::uint32_t>(handles_.size())});
  }

  std::vector<Handle> handles_of(const std::vector<std::uint32_t>& numbers) const {
    std::vector<Handle> found;
    found.reserve(numbers.size());
    for (const std::uint32_t number : numbers) found.push_back(handles_[number]);
    return found;
  }

  std::unordered_map<Handle, std::uint32_t> numbers_;
  std::vector<Handle> handles_;
  detail::NumberedWalk walked_;
};

/// Runs `work`. If that throws, explains the node on standard error, writes a failure bundle, and
/// rethrows. The callbacks of `ir` are called only after an exception.
template <class Handle, class Work>
decltype(auto) capture(const Ir<Handle>& ir, const std::type_identity_t<Handle>& node,
                       const BundleOptions& options, Work&& work) {
  try {
    return std::forward<Work>(work)();
  } catch (...) {
    const auto read = [&](Failure& failure) {
      Walk<Handle> walk(ir);
      if (!walk.contains(node)) {
        Ir<Handle> wider = ir;
        wider.roots.emplace_back(node);
        walk = Walk<Handle>(wider);
      }
      failure.subject = walk[node];
      return walk.model();
    };
    detail::report_failure(std::cref(read), options);
    throw;
  }
}

}  // namespace irlens

#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "irlens/load.h"
#include "irlens/model.h"
#include "model/size.h"
#include "model/symbol_table.h"

namespace irlens::shapes {

constexpr std::string_view kNoShapeRules =
    "this format does not say how its dynamic sizes depend on each other, so bind them in the "
    "model that it was made from";

/// The names that `dims` and `input_shapes` can use, in one model or in two that are compared.
struct SizeNames {
  void add_inputs(const Model& model);
  /// Throws Error, with suggestions, if the options use another name. `owner_has` starts the
  /// message, as in "the model has no".
  void require_all(const LoadOptions& options, std::string_view owner_has) const;

  std::set<std::string, std::less<>> symbols;
  std::set<std::string, std::less<>> inputs;
  bool has_nameless_sizes = false;  ///< An input has a dynamic size that cannot be bound.
};

struct GivenShape {
  Port input;
  const std::vector<std::string>* entries = nullptr;
};

/// The inputs that `input_shapes` names. Throws Error if a shape has another rank than its input.
std::vector<GivenShape> given_shapes(const Model& model, const LoadOptions& options);

/// The sizes of a model's inputs: what the file states, with the user's `dims` and `input_shapes`
/// applied. Throws Error if those do not fit.
class InputSizes {
 public:
  using Bindings = std::map<std::string, std::int64_t, std::less<>>;

  InputSizes(const Model& model, const LoadOptions& options, SymbolTable& table);

  /// Missing for an input without a rank.
  std::optional<Sizes> of(const Port& input);
  bool is_given(const Port& input) const { return given_shapes_.contains(input.value); }
  /// What a name or expression in the type of another value stands for.
  Size inner_size(std::string_view text);

  /// Whether an input was given another rank or fixed size than the file states. The file's other
  /// sizes are then out of date.
  bool overrides_file() const { return overrides_file_; }
  const Bindings& bindings() const { return bindings_; }
  /// The symbols that have been met so far, bound or not.
  const std::set<std::string, std::less<>>& names() const { return names_; }

 private:
  void set_shape(const GivenShape& given);
  void bind_implied(std::string_view input, std::string_view symbol, std::int64_t number);
  Size named(std::string_view name, SymbolKind kind);
  Size input_size(std::string_view text);

  const Model& model_;
  const LoadOptions& options_;
  SymbolTable& table_;
  bool has_expressions_;
  Bindings bindings_;
  std::set<std::string, std::less<>> names_;
  std::set<std::string_view> input_texts_;
  std::unordered_map<ValueId, const std::vector<std::string>*> given_shapes_;
  bool overrides_file_ = false;
};

/// Whether a tool made the name up for a size that it did not know, such as `unk__12`.
bool is_invented_name(std::string_view name);

}  // namespace irlens::shapes

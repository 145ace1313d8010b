#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "dialects/operator.h"
#include "dialects/torch_schema.h"
#include "irlens/model.h"

// The form of a dialect's table. Only this folder reads one; everything else asks `Operators`.
namespace irlens::dialects {

class Call;
struct ShapeRow;

using Flags = unsigned;
constexpr Flags kCommutes = 1U << 0U;    ///< Its first two operands may change places.
constexpr Flags kAllCommute = 1U << 1U;  ///< Any of them may, without changing how it rounds.
constexpr Flags kHasEffects = 1U << 2U;  ///< Side effects other than writing an operand.
constexpr Flags kMayHaveEffects = 1U << 3U;
constexpr Flags kWritesFirst = 1U << 4U;  ///< It changes its first operand.
constexpr Flags kAliases = 1U << 5U;      ///< A result may share storage with any operand.
constexpr Flags kRandom = 1U << 6U;
constexpr Flags kReadsShapes = 1U << 7U;    ///< It reads no elements.
constexpr Flags kRunsSubgraphs = 1U << 8U;  ///< Without them, its work is unknown.

using CountWork = Work (*)(const Call&);

/// Operators that share a kind, flags and a formula.
struct Row {
  OperatorKind kind = OperatorKind::other;
  /// Upstream's names, with spaces between. `Clip=clamp` also gives a canonical name. That is not
  /// needed where the two differ only in case and separators, nor for plain convolutions, matrix
  /// products and attention.
  std::string_view names;
  Flags flags = 0;
  CountWork work = nullptr;  ///< Null says that it has no multiply-accumulates.
};

/// What leaving an attribute out means.
struct Default {
  std::string_view attribute;
  std::string_view value;  ///< As `equals_literal` takes it.
  std::string_view ops;    ///< With spaces between. Empty for all.
};

struct Access {
  bool writes = false;
  bool may_alias = false;
};

/// The table of one dialect. The functions answer what depends on a node's operands or attributes,
/// and may be null.
struct Dialect {
  std::string_view prefix;  ///< What users write before a name, such as `aten.`.
  std::span<const Row> rows;
  std::span<const Default> defaults;
  std::string_view bookkeeping;  ///< Attributes that cannot change results, with spaces between.
  /// Attributes that hold sizes, axes, modes or types, with spaces between. `--redact` keeps them
  /// in every dialect, so list a name only if no dialect has a trained or calibrated value under
  /// it. That rules out `offset`, `scale`, `shift`, `value`, `min`, `max` and all zero points.
  std::string_view structural;
  const ShapeRow* (*find_shape_rule)(std::string_view name) = nullptr;
  Flags (*flags)(const Call&) = nullptr;
  Access (*access)(const Call&, std::size_t operand) = nullptr;
  /// Asked if `defaults` has no row. Empty where the attribute has no default.
  std::optional<bool> (*is_default)(const Call&, const Attribute&) = nullptr;
  bool (*keeps_meaning)(const Call&, std::int64_t opset, std::int64_t later_opset) = nullptr;
};

struct Operator {
  const Dialect* dialect = nullptr;
  std::string_view name;  ///< As the table spells it.
  std::string_view canonical;
  OperatorKind kind = OperatorKind::other;
  Flags flags = 0;
  CountWork work = nullptr;
  std::vector<TorchSchema> schemas;  ///< For PyTorch: the overloads that the name may stand for.
};

std::optional<Operator> find_in(const Dialect& dialect, std::string_view name);

/// Whether a list with spaces between its words has this one.
bool has_word(std::string_view words, std::string_view word);

/// Whether a value equals a literal: `none`, `true`, `0.5`, `"text"`, `WORD` or `[0,2,3]`. The
/// literal `1...` matches both 1 and any list of ones.
bool equals_literal(const AttributeValue& value, std::string_view spelling);

/// A binary search in a generated table, which is one sorted text so that it costs nothing at
/// start-up. Returns the rest of each line that starts with the key and a space.
std::vector<std::string_view> lines_of(std::string_view table, std::string_view key);

}  // namespace irlens::dialects

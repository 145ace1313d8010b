#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_map>

#include "dialects/format_traits.h"
#include "dialects/operators.h"
#include "irlens/model.h"

namespace irlens {

/// The bytes that one run of a node must take from memory and put there. Each byte of an operand
/// counts once, however often a kernel comes back to it.
struct Movement {
  std::optional<std::uint64_t> read = 0;
  std::optional<std::uint64_t> written = 0;
  Work::Missing missing = Work::Missing::shapes;  ///< Why, if either is empty.
  /// The node is one kernel, so the nodes of its subgraphs move nothing of their own.
  bool covers_subgraphs = false;
};

/// Says what the nodes of one model move. Loops, branches and calls move nothing themselves; the
/// caller adds their subgraphs. Keep one for a whole walk.
class Movements {
 public:
  /// How an operator differs from reading all its operands and writing all its results.
  enum class Pattern : std::uint8_t {
    whole,
    nothing,
    dropout,        ///< Nothing, unless it is training.
    ignores_first,  ///< It takes only the type of that operand, or overwrites it.
    ignores_second,
    selects,   ///< From its first operand, as many elements as its result has.
    looks_up,  ///< A row of its table for each index.
    embeds,    ///< A row of each of several tables, which it adds up.
    updates,   ///< A part of its first operand, in place.
    fusion,
    on_data,  ///< The values of its operands decide.
  };

  Movements(const Model& model, const Operators& operators);

  Movement of(const Node& node);

 private:
  using Bytes = std::optional<std::uint64_t>;

  Pattern listed_pattern(const Node& node);
  Pattern pattern(const Node& node);
  Bytes size(const Type& type) const;
  Bytes stored_size(ValueId id);
  Bytes read_from(const Node& node, Pattern how, std::size_t operand);
  Bytes read_by(const Node& node, Pattern how);
  Bytes written_by(const Node& node, Pattern how);
  Bytes read_inside(ValueId id, int depth);
  Bytes written_inside(ValueId id, int depth);
  Movement fused(const Node& node);

  const Model& model_;
  const Operators& operators_;
  OperatorSet set_;
  std::unordered_map<std::string_view, Pattern> listed_;
  std::unordered_map<GraphId, Movement> fused_;
};

}  // namespace irlens

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "irlens/model.h"

namespace irlens {

class Liveness;

/// One block of activation memory, which a tensor shares with its views and in-place updates.
struct Buffer {
  /// `scratch` is a delegate's, or what a loop, branch or function needs beside its results.
  enum class Kind : std::uint8_t { activation, input, output, state, scratch };

  Kind kind = Kind::activation;
  ValueId value = ValueId::none;  ///< The first to use it. `none` for scratch.
  NodeId node = NodeId::none;     ///< The node that fills it. `none` for an input or a state.
  std::optional<std::uint64_t> bytes;
  /// Indices in Lifetimes::steps. It is live during both, and in between.
  std::size_t first_step = 0;
  std::size_t last_step = 0;
  /// Where the file's own memory plan puts it. Arenas count from 1, and 0 means that there is none.
  std::size_t arena = 0;
  std::uint64_t offset = 0;
};

/// When each buffer of one entry graph is live. Weights are no buffers.
struct Lifetimes {
  Lifetimes(const Model& model, GraphId entry);
  /// For several graphs of one model, which share the work that `liveness` has done.
  Lifetimes(const Model& model, GraphId entry, Liveness& liveness);

  GraphId graph;
  std::vector<NodeId> steps;  ///< In the order of execution, without constants. May be empty.
  std::vector<Buffer> buffers;
  /// By step, the sum of the live buffers whose sizes are known.
  std::vector<std::uint64_t> live_bytes;
  std::size_t peak_step = 0;
  std::uint64_t peak_bytes = 0;
  /// Whether this follows the file's own memory plan. If not, it is a lower bound.
  bool is_planned = false;
  /// Why some sizes are unknown, so that the real peak may be higher and elsewhere. Each is a
  /// printable sentence without its full stop.
  std::vector<std::string> gaps;
  /// Whether only delegates' scratch is unknown, if anything.
  bool knows_all_tensors = true;

  /// The buffers that are live at the peak, largest first.
  std::vector<const Buffer*> at_peak() const;
};

/// Those of the entry graph with the highest peak.
Lifetimes largest_lifetimes(const Model& model);

}  // namespace irlens

#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "irlens/model.h"

// What ExecuTorch's runtime records of its runs: times, and where it put the values.
namespace irlens::executorch {

struct LoggedTensor {
  ElementType element = ElementType::unknown;  ///< Also for a value that is no tensor.
  std::vector<std::int64_t> sizes;
  std::vector<std::int64_t> strides;
  std::int64_t offset = 0;  ///< In the debug buffer. Negative if that was full.
};

/// One run of an instruction.
struct LoggedCall {
  NodeId node = NodeId::none;
  std::uint64_t ticks = 0;
  /// A kernel's results; a delegate's inputs and then its results.
  std::vector<LoggedTensor> tensors;
};

struct LoggedRun {
  GraphId method = GraphId::none;
  std::uint64_t ticks = 0;
  std::vector<LoggedCall> calls;
  std::vector<LoggedTensor> outputs;
};

bool is_etdump(std::string_view bytes);

/// The runs of the methods that are in view. An ETDump does not name them, so they are told by
/// their instructions. Throws Error if it is damaged or has no such run.
std::vector<LoggedRun> read_etdump(const Model& program, std::string_view bytes);

}  // namespace irlens::executorch

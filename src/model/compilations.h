#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "irlens/model.h"

// What a log of torch.compile says besides its graphs. It is kept in the model's metadata.
namespace irlens {

class Builder;

struct Compilation {
  /// One of Inductor's kernels, and the nodes of the last stage that it computes.
  struct Kernel {
    std::string name;
    std::vector<std::string> nodes;
    bool is_backward = false;
  };

  std::string id;       ///< `0/1` is the second compilation of frame 0.
  std::string process;  ///< Such as `rank1`, if several wrote the log.
  std::string function;
  bool is_function_guessed = false;
  std::string file;
  std::int64_t line = 0;
  std::optional<double> seconds;
  std::string reason;               ///< The guards that failed, one to a line.
  std::string failure;              ///< Why it did not compile.
  std::vector<std::string> stages;  ///< The names of their graphs.
  std::vector<Kernel> kernels;

  /// The id without its last number.
  std::string_view frame() const;
  bool is_recompilation() const;
  /// `0/1`, or `rank1/0/1`.
  std::string name() const;
};

struct GraphBreak {
  std::string reason;
  std::string file;
  std::int64_t line = 0;
  std::int64_t times = 1;  ///< Each recompilation meets it again.
};

struct CompileLog {
  std::vector<Compilation> compilations;
  std::vector<GraphBreak> graph_breaks;
  /// False if the log may leave some out, so that it shows only a lower bound.
  bool lists_all_compilations = false;
  bool lists_all_graph_breaks = false;

  /// The latest earlier compilation of the same frame that has a graph, or null.
  const Compilation* previous(const Compilation& later) const;
  /// In the process that has the most.
  std::size_t count_recompilations() const;
};

constexpr std::string_view kCompileLog = "compile_log";

AttributeValue compile_log_value(Builder& builder, const CompileLog& log);
void store_compile_log(Builder& builder, const CompileLog& log);
/// Empty for any other model.
std::optional<CompileLog> compile_log_of(const Model& model);

}  // namespace irlens

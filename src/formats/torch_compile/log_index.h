#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "formats/support/text_range.h"
#include "model/compilations.h"

namespace irlens::torch_compile {

/// A log's compilations, and where their graphs are. The three kinds of log each fill one.
class LogIndex {
 public:
  struct Stage {
    std::string name;
    TextRange text;
    bool is_backward = false;
  };

  /// Finds or adds a compilation. The reference lasts until the next call.
  Compilation& compilation(std::string_view process, std::string_view id);
  /// The range may be extended until the next call for that compilation.
  TextRange& add_stage(const Compilation& of, std::string_view name, TextRange text);
  /// Takes Dynamo's message, from `Graph break in user code at` on.
  void add_graph_break(std::string_view message);
  /// Two without a line are the same only in one `frame`.
  void add_graph_break(GraphBreak found, std::string_view frame = {});
  /// Takes Inductor's JSON of kernels and their nodes, in its old or its new form.
  void add_kernels(Compilation& to, std::string_view json);
  /// Names the stages, and fills in what one compilation tells about another.
  void finish();

  CompileLog log;
  std::vector<std::vector<Stage>> stages;  ///< By compilation.
  std::vector<TextRange> other_graphs;     ///< Those that the program itself printed.
  std::vector<std::string> damage;

 private:
  std::map<std::pair<std::string, std::string>, std::size_t> places_;
  std::map<std::tuple<std::string, std::int64_t, std::string>, std::size_t> breaks_;
};

/// The failed guards in Dynamo's text, one to a line, without the comments and stacks after them.
std::string failed_guards(std::string_view text);

/// `TORCH_TRACE`.
bool is_trace(std::string_view some_lines);
void index_trace(LogIndex& index, const std::shared_ptr<Source>& plain_text,
                 std::string_view process);

/// What `TORCH_LOGS` writes to standard error.
bool has_messages(std::string_view some_lines);
void index_messages(LogIndex& index, const std::shared_ptr<Source>& plain_text);

/// A folder of `TORCH_TRACE`, or of `TORCH_COMPILE_DEBUG` at any of its levels.
bool is_log_folder(const std::filesystem::path& folder);
void index_folder(LogIndex& index, const std::filesystem::path& folder);

}  // namespace irlens::torch_compile

// A record of TORCH_TRACE is a line with a JSON envelope, and a payload of lines that start with a
// tab.
#include <algorithm>
#include <set>

#include "base/strings.h"
#include "formats/support/json.h"
#include "formats/support/scanner.h"
#include "formats/torch_compile/log_index.h"
#include "irlens/error.h"

namespace irlens::torch_compile {
namespace {

constexpr std::string_view kEnvelopeStart = "] {\"";

bool is_graph_record(std::string_view name) {
  return name.ends_with("_graph") || name == "exported_program" ||
         name == "optimize_ddp_split_child" ||
         (name.find("_recompile_") != std::string_view::npos && name.ends_with("_grad"));
}

std::optional<std::int64_t> number_member(const Json& object, const char* key) {
  const Json* found = member(object, key);
  return found != nullptr && found->IsInt64() ? std::optional(found->GetInt64()) : std::nullopt;
}

std::string compile_id(const Json& envelope) {
  const auto autograd = number_member(envelope, "compiled_autograd_id");
  const auto frame = number_member(envelope, "frame_id");
  std::string id = autograd ? concat('!', *autograd) : "";
  if (frame)
    append(id, id.empty() ? "" : "/", *frame, '/',
           number_member(envelope, "frame_compile_id").value_or(0));
  // Export and ahead-of-time compilation have no id.
  return id.empty() ? "-" : id;
}

class TraceIndexer {
 public:
  TraceIndexer(LogIndex& index, std::shared_ptr<Source> source, std::string_view process)
      : index_(index), source_(std::move(source)), default_process_(process) {}
  void run();

 private:
  void read_envelope(std::string_view text);
  void read_start(const Json& start);
  void read_metrics(const Json& metrics);
  void finish_record();
  Compilation& current() { return index_.compilation(process_, id_); }

  LogIndex& index_;
  std::shared_ptr<Source> source_;
  std::string default_process_;
  std::map<std::int64_t, std::string> files_;
  bool has_break_record_ = false;
  std::vector<std::pair<std::string, std::string>> restarts_;  // Frames and reasons.
  std::set<std::string> unfinished_;
  bool has_metrics_ = false;
  std::map<std::string, std::size_t> runs_;  // By process.
  // Of the record that is being read.
  std::string name_;
  std::string process_;
  std::string id_;
  TextRange payload_;
};

void TraceIndexer::read_start(const Json& start) {
  const auto stack = array_member(start, "stack");
  Compilation& own = current();
  if (stack.empty()) return;
  own.function = string_member(stack.back(), "name");
  own.line = number_member(stack.back(), "line").value_or(0);
  own.file = files_[number_member(stack.back(), "filename").value_or(-1)];
}

void TraceIndexer::read_metrics(const Json& metrics) {
  Compilation& own = current();
  if (member(metrics, "co_name") != nullptr) {
    own.function = string_member(metrics, "co_name");
    own.file = string_member(metrics, "co_filename");
    own.line = number_member(metrics, "co_firstlineno").value_or(0);
  }
  const Json* seconds = member(metrics, "entire_frame_compile_time_s");
  if (seconds != nullptr && seconds->IsNumber()) own.seconds = seconds->GetDouble();
  if (own.reason.empty()) own.reason = failed_guards(string_member(metrics, "recompile_reason"));
  if (const std::string_view type = string_member(metrics, "fail_type"); !type.empty())
    own.failure = concat(type, ": ", string_member(metrics, "fail_reason"));
  for (const Json& reason : array_member(metrics, "restart_reasons")) {
    std::string_view text = as_string(reason, "a reason");
    restarts_.emplace_back(concat(process_, own.frame()), take_until(text, "\n"));
  }
}

void TraceIndexer::read_envelope(std::string_view text) {
  // Most records are of no use here, and some of those are large.
  std::string_view start = text.substr(2);
  const std::string_view kind = take_until(start, "\"");
  if (kind == "chromium_event" || kind.starts_with("describe_") || kind.starts_with("guard_added"))
    return;
  const JsonDocument document(text);
  const Json& envelope = document.root();
  if (const auto interned = array_member(envelope, "str"); interned.size() == 2) {
    files_[as_integer(interned[1], "a number")] =
        interned[0].IsString() ? interned[0].GetString() : "";
    return;
  }
  const auto rank = number_member(envelope, "rank");
  if (rank && default_process_.empty()) default_process_ = concat("rank", *rank);
  process_ = rank ? concat("rank", *rank) : default_process_;
  id_ = compile_id(envelope);
  const Json* began = member(envelope, "dynamo_start");
  // The ids start again if a second run was appended.
  std::size_t& runs = runs_[process_];
  if (began != nullptr && id_ == "0/0") ++runs;
  if (runs > 1) append(process_, process_.empty() ? "" : "/", "run", runs);
  const std::string whole_id = concat(process_, process_.empty() ? "" : "/", id_);
  if (began != nullptr) {
    unfinished_ = {whole_id};
    return read_start(*began);
  }
  if (const Json* metrics = member(envelope, "compilation_metrics")) {
    has_metrics_ = true;
    unfinished_.erase(whole_id);
    return read_metrics(*metrics);
  }
  const Json* artifact = member(envelope, "artifact");
  name_ = artifact != nullptr ? string_member(*artifact, "name") : kind;
}

void TraceIndexer::finish_record() {
  const std::string name = std::exchange(name_, {});
  const auto with_text = [&](const std::function<void(std::string)>& use) {
    payload_.read([&](const Text& text) {
      std::string plain;
      for (std::string_view line : lines_of(text.bytes))
        append(plain, line.substr(line.empty() ? 0 : 1), '\n');
      use(std::move(plain));
    });
  };
  if (payload_.end == payload_.offset) return;
  if (is_graph_record(name)) {
    index_.add_stage(current(), name, payload_);
  } else if (name == "dynamo_graph_break_reason") {
    has_break_record_ = true;
    with_text([&](const std::string& text) { index_.add_graph_break(text); });
  } else if (name == "recompile_reasons") {
    with_text([&](std::string text) {
      // Some versions write a JSON list of strings, one to a line.
      if (text.starts_with('[')) {
        const JsonDocument document(text);
        std::string items;
        for (const Json& item : as_array(document.root(), "the reasons"))
          append(items, as_string(item, "a reason"), '\n');
        text = std::move(items);
      }
      current().reason = failed_guards(text);
    });
  } else if (name == "inductor_provenance_tracking_node_mappings" ||
             name == "inductor_triton_kernel_to_post_grad_nodes") {
    with_text([&](const std::string& text) { index_.add_kernels(current(), text); });
  }
}

void TraceIndexer::run() {
  const auto guarded = [&](std::size_t line, const std::function<void()>& read) {
    try {
      read();
    } catch (const Error&) {
      index_.damage.push_back(
          concat("the record at line ", line, " cannot be read, and is left out"));
    }
  };
  for_each_line(*source_, [&](const PlacedLine& line) {
    if (line.text.starts_with('\t')) {
      payload_.end = line.end;
      return;
    }
    const std::size_t start = line.text.find(kEnvelopeStart);
    if (trimmed(line.text).empty()) return;
    guarded(payload_.first_line - 1, [&] { finish_record(); });
    payload_ = {source_, line.end, line.end, line.number + 1};
    guarded(line.number, [&] {
      if (start == std::string_view::npos) throw Error("no envelope");
      read_envelope(line.text.substr(start + 2));
    });
  });
  guarded(payload_.first_line - 1, [&] { finish_record(); });
  // Before torch 2.5, only the restart of tracing shows a graph break.
  if (has_break_record_) restarts_.clear();
  for (const auto& [frame, reason] : restarts_) index_.add_graph_break(GraphBreak{reason}, frame);
  if (has_metrics_ && !unfinished_.empty())
    index_.damage.push_back(concat("the log is cut off in compilation ", *unfinished_.begin()));
}

}  // namespace

bool is_trace(std::string_view some_lines) {
  const auto has_record = [&](std::string_view kind) {
    return contains_marker(some_lines, concat(kEnvelopeStart, kind));
  };
  return contains_marker(some_lines, kEnvelopeStart) &&
         (has_record("dynamo_start\": ") || has_record("str\": [") ||
          has_record("artifact\": {\"name\"") || has_record("dynamo_output_graph\": ") ||
          has_record("chromium_event\": "));
}

void index_trace(LogIndex& index, const std::shared_ptr<Source>& plain_text,
                 std::string_view process) {
  TraceIndexer(index, plain_text, process).run();
  index.log.lists_all_compilations = index.log.lists_all_graph_breaks = index.damage.empty();
}

}  // namespace irlens::torch_compile

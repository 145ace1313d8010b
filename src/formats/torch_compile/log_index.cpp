#include "formats/torch_compile/log_index.h"

#include <algorithm>
#include <set>

#include "base/ascii.h"
#include "base/strings.h"
#include "formats/support/json.h"
#include "formats/support/scanner.h"
#include "irlens/error.h"

namespace irlens::torch_compile {
namespace {

// `# File: model.py:7 in forward, code: ...` names the innermost frame, which may be inlined.
void guess_function(Compilation& compilation, const TextRange& graph) {
  graph.read([&](const Text& text) {
    std::string_view rest = text.bytes;
    take_until(rest, "# File: ");
    std::string_view place = take_until(rest, ", code: ");
    const std::string_view file = take_until(place, " in ");
    if (place.empty() || place.find('\n') != std::string_view::npos) return;
    compilation.function = place;
    compilation.is_function_guessed = true;
    compilation.file = file.substr(0, file.rfind(':'));
  });
}

}  // namespace

Compilation& LogIndex::compilation(std::string_view process, std::string_view id) {
  const auto [found, is_new] =
      places_.try_emplace({std::string(process), std::string(id)}, stages.size());
  if (is_new) {
    log.compilations.push_back({std::string(id), std::string(process)});
    stages.emplace_back();
  }
  return log.compilations[found->second];
}

TextRange& LogIndex::add_stage(const Compilation& of, std::string_view name, TextRange text) {
  std::vector<Stage>& own = stages[static_cast<std::size_t>(&of - log.compilations.data())];
  // After the backward graph, Inductor's stages come twice: for the forward graph, and then for it.
  const auto backward = std::ranges::find_if(own, &Stage::is_backward);
  const bool is_backward = name.find("backward") != std::string_view::npos ||
                           std::ranges::find(backward, own.end(), name, &Stage::name) != own.end();
  return own.emplace_back(Stage{std::string(name), std::move(text), is_backward}).text;
}

void LogIndex::add_graph_break(GraphBreak found, std::string_view frame) {
  const auto [known, is_new] = breaks_.try_emplace(
      {concat(frame, found.file), found.line, found.reason}, log.graph_breaks.size());
  if (is_new) {
    log.graph_breaks.push_back(std::move(found));
  } else {
    ++log.graph_breaks[known->second].times;
  }
}

void LogIndex::add_graph_break(std::string_view message) {
  GraphBreak found;
  std::string_view rest = message;
  std::string_view first = take_until(rest, "\n");
  // Before torch 2.5 the place was the last frame of a traceback, and the reason came first.
  const std::string_view opening = take_until(first, "user code at");
  std::string_view place = trimmed(first);
  if (place.size() <= 1) {
    std::string_view frame = message.substr(std::min(message.rfind("File \""), message.size()));
    consume(frame, "File \"");
    found.file = take_until(frame, "\", line ");
    found.line = parse_number<std::int64_t>(take_until(frame, ",")).value_or(0);
  } else {
    found.file = place.substr(0, place.rfind(':'));
    found.line = parse_number<std::int64_t>(place.substr(place.rfind(':') + 1)).value_or(0);
  }
  take_until(rest, "Reason: ");
  std::string_view reason = trimmed(take_until(rest, "\n"));
  if (reason.starts_with("Encountered graph break when") && !trimmed(rest).empty()) {
    rest = trimmed(rest);
    reason = trimmed(take_until(rest, "\n"));
  } else if (reason.empty()) {
    reason = trimmed(opening.substr(std::min(opening.find(':') + 1, opening.size())));
    reason = trimmed(take_until(reason, " from"));
  }
  found.reason = reason;
  add_graph_break(std::move(found));
}

void LogIndex::add_kernels(Compilation& to, std::string_view json) {
  try {
    const JsonDocument document(json);
    const Json* kernels = member(document.root(), "cppCodeToPost");
    if (kernels == nullptr && member(document.root(), "postToPre") != nullptr) return;
    const std::vector<Stage>& own = stages[static_cast<std::size_t>(&to - log.compilations.data())];
    const bool is_backward = !own.empty() && own.back().is_backward;
    std::erase_if(to.kernels,
                  [&](const Compilation::Kernel& each) { return each.is_backward == is_backward; });
    for (const auto& [name, nodes] :
         as_object(kernels != nullptr ? *kernels : document.root(), "kernels")) {
      if (as_string(name, "a kernel") == "version") continue;
      Compilation::Kernel& kernel = to.kernels.emplace_back(
          Compilation::Kernel{std::string(as_string(name, "a kernel")), {}, is_backward});
      for (const Json& node : as_array(nodes, "a kernel's nodes"))
        kernel.nodes.emplace_back(as_string(node, "a node"));
    }
  } catch (const Error& error) {
    damage.push_back(concat("the kernels of ", to.name(), " cannot be read: ", error.what()));
  }
}

void LogIndex::finish() {
  std::set<std::string> processes;
  std::map<std::pair<std::string, std::string>, const Compilation*> named;
  for (const Compilation& each : log.compilations) {
    processes.insert(each.process);
    if (!each.function.empty()) named.try_emplace({each.process, std::string(each.frame())}, &each);
  }
  for (std::size_t i = 0; i < stages.size(); ++i) {
    Compilation& own = log.compilations[i];
    const auto sibling = named.find({own.process, std::string(own.frame())});
    if (own.function.empty() && sibling != named.end()) {
      own.function = sibling->second->function;
      own.file = sibling->second->file;
      own.line = sibling->second->line;
    } else if (own.function.empty() && !stages[i].empty()) {
      guess_function(own, stages[i][0].text);
    }
  }
  for (std::size_t i = 0; i < stages.size(); ++i) {
    Compilation& own = log.compilations[i];
    if (processes.size() == 1) own.process.clear();
    std::map<std::string, std::size_t> uses;
    std::ranges::stable_sort(stages[i], {}, &Stage::is_backward);
    for (Stage& stage : stages[i]) {
      if (stage.is_backward) stage.name.insert(0, "backward/");
      const std::size_t earlier = uses[stage.name]++;
      stage.name = concat(own.name(), '/', stage.name, earlier == 0 ? "" : concat('.', earlier));
      own.stages.push_back(stage.name);
    }
  }
}

std::string failed_guards(std::string_view text) {
  std::vector<std::string> guards;
  bool is_in_stack = false;
  for (std::string_view line : lines_of(text)) {
    line = trimmed(line);
    consume(line, "- ");
    const bool is_item = !line.empty() && is_digit(line[0]);
    is_in_stack = line.starts_with("User stack trace") || (is_in_stack && !is_item);
    if (is_in_stack || line.empty() || line.starts_with("triggered by") ||
        line.starts_with("guard "))
      continue;
    guards.emplace_back(trimmed(take_until(line, "  # ")));
  }
  return join(guards, "\n");
}

}  // namespace irlens::torch_compile

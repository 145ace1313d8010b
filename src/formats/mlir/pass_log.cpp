#include "formats/mlir/pass_log.h"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "base/fail.h"
#include "base/progress.h"
#include "base/strings.h"
#include "formats/mlir/dump_tree.h"
#include "formats/mlir/graph_reader.h"
#include "formats/mlir/reader.h"
#include "formats/mlir/tokens.h"
#include "formats/support/text.h"
#include "model/dataflow.h"
#include "model/metadata_keys.h"

namespace irlens::mlir {
namespace {

constexpr std::string_view kHeaderMarker = " IR Dump ";

// `// -----// IR Dump After CSE: cse{options} Failed //----- //`, or `After CSE Failed (cse)`.
struct DumpHeader {
  explicit DumpHeader(std::string_view line) {
    take_until(line, kHeaderMarker);
    is_before = take_until(line, " ") == "Before";
    line = line.substr(0, std::min(line.find(" //-"), line.find(" ***")));
    has_failed = line.find(" Failed") != std::string_view::npos;
    if (const std::size_t at = line.find(" operation: @"); at != std::string_view::npos)
      scope = line.substr(at + 13, line.rfind(')') - at - 13);
    if (const std::size_t at = line.find(" ('"); at != std::string_view::npos) {
      scope_op = line.substr(at + 3, line.find('\'', at + 3) - at - 3);
      line = line.substr(0, at);
    }
    line = line.substr(0, line.find('{'));
    const std::size_t colon = line.find(": ");
    const std::size_t bracket = line.find(" (");
    if (colon != std::string_view::npos || bracket != std::string_view::npos)
      line.remove_prefix(std::min(colon, bracket) + 2);
    pass = line.substr(0, line.find_first_of(") \r"));
  }

  std::string_view pass;
  // With --mlir-print-ir-module-scope: what the pass ran on.
  std::string_view scope_op;
  std::string_view scope;
  bool is_before = false;
  bool has_failed = false;
};

// Where the next header's line starts.
std::size_t find_header(std::string_view text, std::size_t from) {
  for (; (from = text.find("IR Dump ", from)) != std::string_view::npos; ++from) {
    const std::size_t start = text.substr(0, from).find_last_of('\n') + 1;
    if (const std::string_view opening = trimmed(text.substr(start, from - start));
        opening == "// -----//" || opening == "// ***" || opening == "***")
      return start;
    from = std::min(text.find('\n', from), text.size() - 1);
  }
  return text.size();
}

template <class Visit>
void for_each_line_of(const Pieces& pieces, Visit visit) {
  for (std::string_view piece : pieces) {
    while (!piece.empty()) {
      const std::string_view line = take_until(piece, "\n");
      visit(line.substr(std::min(line.find_first_not_of(' '), line.size())));
    }
  }
}

struct Step {
  std::string label;
  std::string title;
  Pieces before;  // Empty if the log does not show it.
  Pieces after;
  bool is_unchanged = false;
  bool has_failed = false;
  std::string_view error;  // The compiler's messages before the dump.
};

class LogIndex {
 public:
  explicit LogIndex(std::shared_ptr<Source> text) : source_(std::move(text)), mapping_(*source_) {
    read();
  }

  Pieces last_state() const;
  using Counts = std::vector<std::pair<std::string_view, std::size_t>>;
  const Counts& operators_in(std::string_view piece);

  std::vector<Step> steps;

 private:
  using Key = std::pair<std::string_view, std::string_view>;
  void read();
  void add_dump(const DumpHeader& header, std::unique_ptr<Printed> dump, std::string_view messages);
  void add_changed_functions(const DumpHeader& header, const Printed& module);
  Printed* earlier_version_of(const Printed& dump) const;
  void set_known(Printed& printed, bool is_known);
  void replace(Printed* old, std::unique_ptr<Printed> dump);

  std::shared_ptr<Source> source_;
  Mapping mapping_;
  std::vector<std::unique_ptr<Printed>> roots_;
  std::map<Key, std::vector<Printed*>> known_;
  // What one pass leaves is what the next one finds, so each piece is asked for twice.
  std::map<std::pair<const char*, std::size_t>, Counts> counts_;
  // With only Before dumps, a change shows in the next dump, and belongs to the pass before it.
  struct RunningPass {
    std::string_view name;
    std::string title;
    const char* dump = nullptr;
  };
  std::vector<RunningPass> running_;
};

Pieces whole_text(const Printed& printed) {
  Pieces pieces;
  // Aliases that are defined later count, so the nearest come last.
  for (const Printed* each = &printed; each != nullptr; each = each->outer)
    pieces.insert(pieces.begin(), {each->before, each->after});
  printed.append_to(pieces);
  return pieces;
}

bool have_same_text(const Printed& a, const Printed& b) {
  std::array<Pieces, 2> pieces{Pieces{a.before}, Pieces{b.before}};
  a.append_to(pieces[0]);
  b.append_to(pieces[1]);
  const auto aliases_after = [](const Printed& each) {
    return each.after.starts_with('#') || trimmed(each.after).starts_with("{-#") ? each.after : "";
  };
  return pieces[0] == pieces[1] && aliases_after(a) == aliases_after(b);
}

Pieces lines_in(const Printed& printed) {
  Pieces pieces;
  printed.append_to(pieces);
  Pieces lines;
  for_each_line_of(pieces, [&](std::string_view line) { lines.push_back(line); });
  return lines;
}

void LogIndex::set_known(Printed& printed, bool is_known) {
  std::vector<Printed*>& namesakes = known_[{printed.op, printed.symbol}];
  if (is_known) {
    namesakes.push_back(&printed);
  } else {
    std::erase(namesakes, &printed);
  }
  for (const auto& inner : printed.inner) set_known(*inner, is_known);
}

// Initializers and inner modules have no names. Of those, it is the one that shares the most lines.
Printed* LogIndex::earlier_version_of(const Printed& dump) const {
  constexpr std::size_t kMostNamesakes = 256;
  const auto found = known_.find({dump.op, dump.symbol});
  if (found == known_.end() || found->second.empty())
    return dump.op.ends_with("module") && roots_.size() == 1 && roots_[0]->op == dump.op &&
                   dump.symbol.empty() == roots_[0]->symbol.empty()
               ? roots_[0].get()
               : nullptr;
  const std::vector<Printed*>& namesakes = found->second;
  if (namesakes.size() == 1) return namesakes[0];
  const auto symbols_of = [](const auto& self, const Printed& printed,
                             std::unordered_set<std::string_view>& to) -> void {
    for (const auto& inner : printed.inner) {
      to.insert(inner->symbol);
      self(self, *inner, to);
    }
  };
  std::unordered_set<std::string_view> wanted;
  symbols_of(symbols_of, dump, wanted);
  if (dump.inner.empty())
    for_each_line_of(dump.own, [&](std::string_view line) { wanted.insert(line); });
  return std::ranges::max(
      std::span(namesakes).first(std::min(namesakes.size(), kMostNamesakes)), {},
      [&](const Printed* other) {
        std::unordered_set<std::string_view> own;
        symbols_of(symbols_of, *other, own);
        if (dump.inner.empty())
          for_each_line_of(other->own, [&](std::string_view line) { own.insert(line); });
        const auto shared = std::ranges::count_if(
            own, [&](std::string_view each) { return wanted.contains(each); });
        return static_cast<double>(shared) / static_cast<double>(own.size() + wanted.size() + 1);
      });
}

void LogIndex::replace(Printed* old, std::unique_ptr<Printed> dump) {
  auto& siblings = old != nullptr && old->outer != nullptr ? old->outer->inner : roots_;
  if (old != nullptr) {
    set_known(*old, false);
    dump->outer = old->outer;
  }
  // A module takes the place of the functions that were dumped before it.
  if (old == nullptr && !dump->inner.empty()) {
    std::erase_if(roots_, [&](const auto& root) {
      return root->inner.empty() && (set_known(*root, false), true);
    });
  }
  set_known(*dump, true);
  const auto place = std::ranges::find(siblings, old, &std::unique_ptr<Printed>::get);
  (place == siblings.end() ? siblings.emplace_back() : *place) = std::move(dump);
}

// A module that is dumped for the first time shows what became of the functions dumped before it.
void LogIndex::add_changed_functions(const DumpHeader& header, const Printed& module) {
  for (const auto& function : module.inner) {
    const Printed* old = earlier_version_of(*function);
    if (old == nullptr || old->outer != nullptr || lines_in(*old) == lines_in(*function)) continue;
    const auto last = std::ranges::find(running_, old->own[0].data(), &RunningPass::dump);
    steps.push_back({std::string(last == running_.end() ? header.pass : last->name),
                     function->title(), whole_text(*old), whole_text(*function)});
  }
}

void LogIndex::add_dump(const DumpHeader& header, std::unique_ptr<Printed> dump,
                        std::string_view messages) {
  Printed* old = earlier_version_of(*dump);
  if (old == nullptr) add_changed_functions(header, *dump);
  Step step{std::string(header.pass),
            header.scope.empty() ? dump->title() : concat(header.scope_op, " @", header.scope),
            old == nullptr ? Pieces() : whole_text(*old),
            whole_text(*dump),
            old != nullptr && have_same_text(*old, *dump),
            header.has_failed,
            messages};
  if (header.is_before) {
    // The last pass that started on it, or on something in it or around it.
    const auto concerns = [&](const auto& entry) {
      const auto is_at = [&](const Printed& printed) {
        return printed.own[0].data() == entry.dump;
      };
      for (const Printed* each = old; each != nullptr; each = each->outer) {
        if (is_at(*each)) return true;
      }
      return old != nullptr && !old->inner.empty();
    };
    const auto last = std::ranges::find_if(running_.rbegin(), running_.rend(), concerns);
    step.label = last == running_.rend() ? concat("before ", header.pass) : std::string(last->name);
    std::string own_title = step.title;
    if (last != running_.rend() && !header.scope_op.empty()) step.title = last->title;
    const bool is_known = last == running_.rend() && step.is_unchanged;
    if (!dump->inner.empty() && dump->outer == nullptr && old != nullptr && old->outer == nullptr)
      running_.clear();
    running_.push_back({header.pass, std::move(own_title), dump->own[0].data()});
    if (!is_known) steps.push_back(std::move(step));
  } else {
    running_.clear();
    steps.push_back(std::move(step));
  }
  replace(old, std::move(dump));
}

void LogIndex::read() {
  const std::string_view text = mapping_.bytes();
  std::size_t start = find_header(text, 0);
  for (std::string_view messages = text.substr(0, start); start < text.size();) {
    checkpoint(100);
    std::string_view rest = text.substr(start);
    const DumpHeader header(take_until(rest, "\n"));
    const std::size_t body = text.size() - rest.size();
    start = find_header(text, body);
    if (std::unique_ptr<Printed> dump = split_dump(text.substr(body, start - body))) {
      const std::string_view after = dump->after;
      // Some compilers print the error after the dump.
      add_dump(header, std::move(dump), contains_marker(messages, "error: ") ? messages : after);
      messages = after;
    }
    mapping_.passed_over(start - body);
  }
  if (steps.empty()) fail("this log of MLIR's passes has no whole dump");
}

const LogIndex::Counts& LogIndex::operators_in(std::string_view piece) {
  const auto [entry, is_new] = counts_.try_emplace({piece.data(), piece.size()});
  if (!is_new) return entry->second;
  std::unordered_map<std::string_view, std::size_t> counts;
  const std::function<void(std::string_view)> count = [&](std::string_view name) {
    ++counts[name];
  };
  for_each_line_of({piece}, [&](std::string_view line) { for_each_operator_in(line, count); });
  mapping_.passed_over(piece.size());
  return entry->second = {counts.begin(), counts.end()};
}

Pieces LogIndex::last_state() const {
  Pieces pieces;
  for (const auto& root : roots_) {
    std::ranges::copy(whole_text(*root), std::back_inserter(pieces));
    pieces.emplace_back("\n// -----\n");
  }
  return pieces;
}

Builder read_pieces(const Pieces& pieces) {
  std::string text;
  for (const std::string_view piece : pieces)
    append(text, piece, piece.empty() || piece.ends_with('\n') ? "" : "\n");
  return read_plain(std::make_shared<Source>(std::move(text)));
}

// `model.mlir:3:10: error: 'arith.addf' op requires ...`, and a note that prints the operation.
struct CompilerError {
  explicit CompilerError(std::string_view messages) {
    constexpr std::string_view kError = "error: ";
    const std::size_t at = messages.find(kError);
    if (at == std::string_view::npos) return;
    messages.remove_prefix(messages.substr(0, at).find_last_of('\n') + 1);
    std::string_view rest = messages;
    line = trimmed(take_until(rest, "\n"));
    place = line.substr(0, line.find(kError));
    take_until(rest, "see current operation:");
    skip_space(rest);
    result = rest.starts_with('%') ? peek_token(rest.substr(0, 256)) : "";
    op = operation_starting(rest.substr(0, 4096));
    if (std::string_view quoted = line; op.empty() && (take_until(quoted, "'"), !quoted.empty()))
      op = take_until(quoted, "'");
    if (op.empty()) read_note(messages);
  }

  // `model.mlir:3:8: note: failed to legalize operation 'stablehlo.tanh' ...: %1 = ...`
  void read_note(std::string_view messages) {
    const std::size_t at = messages.find(": note: ");
    if (at == std::string_view::npos) return;
    messages.remove_prefix(messages.substr(0, at).find_last_of('\n') + 1);
    std::string_view note = take_until(messages, "\n");
    place = take_until(note, " note: ");
    take_until(note, "'");
    op = take_until(note, "'");
    if (const std::size_t name = note.find('%'); name != std::string_view::npos)
      result = peek_token(note.substr(name, 256));
  }

  std::string_view line;
  std::string_view place;
  std::string_view op;
  std::string_view result;
};

// The node that the error's location, operator and result all fit best, if there is only one.
void mark_failure(Builder& builder, const Step& step) {
  const CompilerError error(step.error);
  const Model& model = builder.model();
  const auto fit = [&](const Node& node) {
    const Trace trace = node.trace == TraceId::none ? Trace() : model[node.trace];
    const bool is_there =
        !trace.empty() && error.place.find(concat(trace.back().file, ':', trace.back().line,
                                                  ':')) != std::string_view::npos;
    GraphId graph = node.graph;
    while (model[graph].parent != NodeId::none) graph = model[model[graph].parent].graph;
    const bool is_named = !node.outputs.empty() && model[node.outputs[0]].name == error.result;
    return node.op != error.op && !is_there
               ? 0
               : 1 + (is_there ? 2 : 0) + (node.op == error.op ? 2 : 0) +
                     (step.title.ends_with(concat('@', model[graph].name)) ? 4 : 0) +
                     (is_named ? 1 : 0);
  };
  NodeId best = NodeId::none;
  int best_fit = 0;
  for (const NodeId id : node_ids(model)) {
    const int own = fit(model[id]);
    if (own >= best_fit && own > 0) best = own > std::exchange(best_fit, own) ? id : NodeId::none;
  }
  if (best != NodeId::none) builder.extend(builder[best].metadata, keys::kFailureSite, true);
  builder.warn(
      concat("the pass ", step.label, " failed", error.line.empty() ? "" : ": ", error.line), best);
}

}  // namespace

bool is_pass_log(const Source& text) {
  const Mapping mapping(text);
  return contains_marker(mapping.bytes(), kHeaderMarker) &&
         find_header(mapping.bytes(), 0) < mapping.bytes().size();
}

Stages stages_of_log(const std::shared_ptr<Source>& text) {
  const auto log = std::make_shared<LogIndex>(text);
  std::vector<Stage> stages;
  for (const Step& step : log->steps) {
    const auto names_in = [log](const Pieces& pieces) {
      return [log, &pieces](const auto& visit) {
        for (const std::string_view piece : pieces) {
          for (const auto& [name, count] : log->operators_in(piece)) visit(name, count);
        }
      };
    };
    Stage& stage =
        stages.emplace_back(Stage{concat(stages.size(), ' ', step.label), [log, &step](bool) {
                                    Builder builder = read_pieces(step.after);
                                    if (step.has_failed) mark_failure(builder, step);
                                    return std::move(builder).finish();
                                  }});
    stage.part = {
        .title = step.title, .is_unchanged = step.is_unchanged, .operators = names_in(step.after)};
    if (step.has_failed)
      stage.failure = concat("failed", CompilerError(step.error).line.empty() ? "" : ": ",
                             CompilerError(step.error).line);
    if (step.before.empty()) continue;
    stage.part->load_before = [log, &step] { return read_pieces(step.before).finish(); };
    stage.part->operators_before = names_in(step.before);
  }
  return Stages(std::move(stages));
}

Builder read_last_state(const std::shared_ptr<Source>& text) {
  const LogIndex log(text);
  Builder builder = read_pieces(log.last_state());
  // The passes around the one that failed then fail too.
  if (const auto failed = std::ranges::find(log.steps, true, &Step::has_failed);
      failed != log.steps.end())
    mark_failure(builder, *failed);
  if (log.steps.size() > 1)
    builder.note(concat(
        "the log opens after the last of its ", log.steps.size(),
        " dumps; --graph picks another by its number, and `irlens diff` tells what each pass did"));
  return builder;
}

}  // namespace irlens::mlir

#include "formats/torch_compile/reader.h"

#include <algorithm>
#include <map>

#include "base/fail.h"
#include "base/strings.h"
#include "formats/fx/reader.h"
#include "formats/support/graph_draft.h"

namespace irlens::torch_compile {
namespace {

bool is_post_grad(std::string_view stage) {
  return stage.find("post_grad") != std::string_view::npos ||
         stage.ends_with("fx_graph_transformed");
}

// A kernel is shown as a module. A node that several kernels compute goes with the first.
void group_by_kernel(Builder& builder, const Compilation& compilation, bool is_backward,
                     std::size_t first_node) {
  std::map<std::string_view, std::string_view> kernels;
  for (const Compilation::Kernel& kernel : compilation.kernels) {
    if (kernel.is_backward != is_backward) continue;
    for (const std::string& node : kernel.nodes) kernels.try_emplace(node, kernel.name);
  }
  for (std::size_t i = first_node; !kernels.empty() && i < builder.model().nodes().size(); ++i) {
    const auto id = static_cast<NodeId>(i);
    const auto found = kernels.find(builder[id].name);
    if (found == kernels.end()) continue;
    const ScopeId scope = builder.scope(ScopeId::root, found->second, "kernel");
    builder[id].scope = scope;
  }
}

void read_stage(Builder& builder, const LogIndex& index, std::size_t compilation,
                std::size_t stage) {
  const std::vector<LogIndex::Stage>& all = index.stages[compilation];
  const std::size_t first_node = builder.model().nodes().size();
  const std::size_t graphs = builder.model().graphs().size();
  all[stage].text.read([&](const Text& text) { fx::read_into(builder, text, all[stage].name); });
  if (builder.model().graphs().size() == graphs)
    fail("it has no graph that irlens can read, at line {}", all[stage].text.first_line);
  const auto is_final = [&](const LogIndex::Stage& each) {
    return is_post_grad(each.name) && each.is_backward == all[stage].is_backward;
  };
  if (is_final(all[stage]) && std::ranges::none_of(std::span(all).subspan(stage + 1), is_final))
    group_by_kernel(builder, index.log.compilations[compilation], all[stage].is_backward,
                    first_node);
}

}  // namespace

bool recognises(std::string_view some_lines) {
  return is_trace(some_lines) || has_messages(some_lines);
}

LogIndex index_of(const std::shared_ptr<Source>& source) {
  const std::shared_ptr<Source> text = as_plain_text(source);
  constexpr std::uint64_t kSample = 1U << 20U;
  LogIndex index;
  if (is_trace(text->read(0, std::min(text->size(), kSample)))) {
    index_trace(index, text, {});
  } else {
    index_messages(index, text);
  }
  index.finish();
  return index;
}

std::optional<LogIndex> index_of_folder(const std::filesystem::path& folder) {
  if (!is_log_folder(folder)) return std::nullopt;
  LogIndex index;
  index_folder(index, folder);
  index.finish();
  return index;
}

Builder read(const LogIndex& index) {
  Builder builder;
  builder.info().format = "fx-code";
  CompileLog log = index.log;
  for (std::size_t i = 0; i < index.stages.size(); ++i) {
    for (std::size_t stage = 0; stage < index.stages[i].size(); ++stage) {
      const std::string& name = index.stages[i][stage].name;
      if (const auto error =
              builder.try_or_roll_back([&] { read_stage(builder, index, i, stage); })) {
        builder.warn_incomplete(concat("stage ", name, ": ", *error));
        std::erase(log.compilations[i].stages, name);
      }
    }
  }
  for (std::size_t number = 0; const TextRange& range : index.other_graphs) {
    range.read([&](const Text& text) { fx::read_into(builder, text, concat("printed_", number)); });
    ++number;
  }
  for (const std::string& message : index.damage) builder.warn_incomplete(message);
  if (builder.model().graphs().empty()) GraphDraft(builder, "").finish();
  store_compile_log(builder, log);
  return builder;
}

Stages stages_of(LogIndex index) {
  const auto shared = std::make_shared<const LogIndex>(std::move(index));
  std::vector<Stage> stages;
  std::map<const Compilation*, std::size_t> first_stages;
  for (std::size_t i = 0; i < shared->stages.size(); ++i) {
    const Compilation& own = shared->log.compilations[i];
    first_stages[&own] = stages.size();
    for (std::size_t stage = 0; stage < shared->stages[i].size(); ++stage) {
      const auto load = [shared, i, stage](bool) {
        Builder builder;
        read_stage(builder, *shared, i, stage);
        return std::move(builder).finish();
      };
      Stage& added = stages.emplace_back(
          Stage{.label = shared->stages[i][stage].name, .load = load, .group = own.name()});
      if (shared->stages[i][stage].is_backward) added.group += "/backward";
      if (const Compilation* earlier = stage == 0 ? shared->log.previous(own) : nullptr)
        added.follows = first_stages[earlier];
    }
  }
  return Stages(std::move(stages));
}

}  // namespace irlens::torch_compile

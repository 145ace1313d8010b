// The `*.trace.json.gz` of JAX's profiler. An operator's event names its module and its instruction
// in the HLO after optimization.

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "base/format.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "formats/support/text.h"
#include "model/dataflow.h"
#include "model/entry_graphs.h"
#include "model/metadata_keys.h"
#include "profiles/profilers.h"
#include "profiles/trace_events.h"

namespace irlens {
namespace {

struct XlaEvent {
  std::string_view instruction;
  std::string_view run;
  std::string_view device;
  double start = 0;
  double time = 0;
};

std::string_view module_name_of(const Model& model) {
  const auto* description =
      find<std::string_view>(model[model.main_graph()].metadata, keys::kDescription);
  return description != nullptr && description->starts_with("module ")
             ? description->substr(description->find(' ') + 1)
             : "";
}

// Events name the run that they belong to on the CPU. Without that, a run starts each time that an
// instruction of the entry computation comes again.
std::size_t drop_first_run(std::vector<XlaEvent>& events,
                           const std::set<std::string_view>& outermost) {
  std::ranges::stable_sort(events, {}, &XlaEvent::start);
  std::map<std::string_view, std::set<std::string_view>> runs;
  std::map<std::string_view, std::string_view> first_runs;
  std::map<std::pair<std::string_view, std::string_view>, std::vector<double>> starts;
  for (const XlaEvent& event : events) {
    runs[event.device].insert(event.run);
    first_runs.emplace(event.device, event.run);
    if (outermost.contains(event.instruction))
      starts[{event.device, event.instruction}].push_back(event.start);
  }
  std::size_t count = runs.begin()->second.size();
  if (!events[0].run.empty() || starts.empty()) {
    if (count > 1)
      std::erase_if(events,
                    [&](const XlaEvent& event) { return first_runs[event.device] == event.run; });
    return count;
  }
  count = SIZE_MAX;
  for (const auto& [key, times] : starts) count = std::min(count, times.size());
  double second_start = HUGE_VAL;
  for (const auto& [key, times] : starts) {
    if (count > 1) second_start = std::min(second_start, times[times.size() / count]);
  }
  if (count > 1)
    std::erase_if(events, [&](const XlaEvent& event) { return event.start < second_start; });
  return count;
}

void require_same_module(const Profile& profile, const Model& model, std::size_t joined,
                         std::size_t unjoined) {
  const auto missing = static_cast<std::size_t>(
      std::ranges::count_if(model[model.main_graph()].nodes, [&](NodeId id) {
        return !profile.nodes[row(id)] &&
               (model[id].op == "fusion" || model[id].op == "dot" || model[id].op == "convolution");
      }));
  if (10 * (unjoined + missing) > joined) {
    fail(
        "it is of another program: it has {} that this module lacks, and lacks {} of this one's. "
        "It goes with the HLO "
        "after optimization, as `compile().as_text()` gives it",
        counted(unjoined, "instruction"), missing);
  }
}

}  // namespace

bool is_jax_profile(std::string_view bytes) {
  return starts_like_json(bytes) && contains_marker(bytes, "\"traceEvents\"");
}

void read_jax_profile(Profile& profile, const Model& model, std::string_view bytes,
                      const LoadOptions&) {
  const JsonDocument document(bytes);
  const std::string_view own_module = module_name_of(model);
  std::vector<XlaEvent> events;
  std::set<std::string> other_modules;
  for (const Json& event : trace_events(document.root())) {
    const Json* arguments = member(event, "args");
    if (arguments == nullptr || member(*arguments, "hlo_op") == nullptr ||
        member(event, "dur") == nullptr)
      continue;
    if (const std::string_view module = string_member(*arguments, "hlo_module");
        module != own_module) {
      other_modules.insert(printable(module));
      continue;
    }
    events.push_back({string_member(*arguments, "hlo_op"), string_member(*arguments, "run_id"),
                      string_member(*arguments, "device_ordinal"), event_milliseconds(event, "ts"),
                      event_milliseconds(event, "dur")});
  }
  const std::string others = join_some({other_modules.begin(), other_modules.end()}, 3);
  if (events.empty() && others.empty()) fail("this trace has no event of an XLA operator");
  if (events.empty()) fail("it times {}, and not this model", others);

  std::map<std::string_view, NodeId> nodes;
  std::set<std::string_view> outermost;
  const std::vector<bool> in_view = graphs_in_view(model);
  for (const NodeId id : node_ids(model)) {
    if (in_view[row(model[id].graph)]) nodes.emplace(model[id].name, id);
    if (model[id].graph == model.main_graph()) outermost.insert(model[id].name);
  }
  const std::size_t runs = drop_first_run(events, outermost);
  std::set<std::string_view> devices;
  std::set<std::string_view> joined;
  for (const XlaEvent& event : events) {
    devices.insert(event.device);
    if (const auto found = nodes.find(event.instruction); found != nodes.end()) {
      profile.add(found->second, event.time);
      joined.insert(event.instruction);
    } else {
      profile.unassigned[concat(event.instruction, ", not in this file")] += event.time;
    }
  }
  require_same_module(profile, model, joined.size(), profile.unassigned.size());
  // Events name their module, and each compilation of one function has the same name.
  std::map<std::string_view, double> totals;
  for (const XlaEvent& event : events) totals[event.run] += event.time;
  if (const auto [least, most] = std::ranges::minmax(std::views::values(totals)); most > 2 * least)
    profile.notes.push_back(
        formatted("the profile's runs took from {:.3g} to {:.3g} ms; if the function was compiled "
                  "for several shapes, this mixes them, so trace only one",
                  least, most));
  profile.subtract_nested(model);
  profile.divide_by(counted_runs(runs) * devices.size());
  profile.method = concat("XLA's operator times, ", runs_text(runs),
                          devices.size() > 1 ? ", for one device" : "",
                          others.empty() ? "" : ". The trace also has ", others);
}

}  // namespace irlens

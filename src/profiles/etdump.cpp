// The times in an ETDump. A delegate's own events name no node, so they stay in the time of its
// call.

#include "formats/executorch/etdump.h"

#include <algorithm>
#include <map>

#include "base/fail.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "profiles/profilers.h"

namespace irlens {
namespace {

// The file does not say what a tick is. The runtime counts nanoseconds where there is an operating
// system, and cycles on the microcontrollers that have an Ethos-U.
std::string_view usual_tick(const Model& model) {
  const bool is_bare_metal = std::ranges::any_of(model.nodes(), [](const Node& node) {
    return node.op.starts_with("EthosU") || node.op.starts_with("cortex_m::");
  });
  return is_bare_metal ? "cycles" : "ns";
}

}  // namespace

bool is_etdump_profile(std::string_view bytes) { return executorch::is_etdump(bytes); }

void read_etdump_profile(Profile& profile, const Model& model, std::string_view bytes,
                         const LoadOptions& options) {
  const std::map<std::string_view, double> units{
      {"ns", 1e-6}, {"us", 1e-3}, {"ms", 1}, {"cycles", 1}};
  const std::string_view unit =
      options.profile_unit.empty() ? usual_tick(model) : options.profile_unit;
  if (!units.contains(unit)) fail("its unit must be ns, us, ms or cycles");
  profile.is_in_cycles = unit == "cycles";

  const std::vector<executorch::LoggedRun> runs = executorch::read_etdump(model, bytes);
  std::map<GraphId, std::vector<const executorch::LoggedRun*>> methods;
  for (const executorch::LoggedRun& run : runs) methods[run.method].push_back(&run);
  double whole = 0;
  std::vector<std::string> parts;
  for (const auto& [method, own] : methods) {
    const std::size_t count = counted_runs(own.size());
    const double weight = units.at(unit) / static_cast<double>(count);
    for (const executorch::LoggedRun* run : std::span(own).last(count)) {
      whole += static_cast<double>(run->ticks) * weight;
      for (const executorch::LoggedCall& call : run->calls) {
        const double amount = static_cast<double>(call.ticks) * weight;
        if (call.node != NodeId::none) {
          profile.add(call.node, amount);
        } else {
          profile.unassigned["control flow"] += amount;
        }
      }
    }
    parts.push_back(concat(methods.size() > 1 ? concat("for ", model[method].name, ' ') : "",
                           runs_text(own.size())));
  }
  if (methods.size() == 1) profile.whole_run = whole;
  profile.method =
      concat("ExecuTorch's instructions, ", join(parts, "; "),
             options.profile_unit.empty() ? concat(". The file has no unit; irlens assumes ", unit,
                                                   ", and --profile-unit gives another")
                                          : "");
}

}  // namespace irlens

#include "profiles/stored_profile.h"

#include <algorithm>

#include "base/format.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "model/builder.h"
#include "model/dataflow.h"
#include "model/metadata_keys.h"

namespace irlens {
namespace {

// A snapshot may hold any number here.
std::optional<double> stored_amount(Attributes entries, std::string_view key) {
  constexpr double kLongerThanAnyRun = 1e18;
  const auto* amount = find<double>(entries, key);
  const bool is_plausible = amount != nullptr && *amount >= 0 && *amount < kLongerThanAnyRun;
  return is_plausible ? std::optional(*amount) : std::nullopt;
}

Attributes about_run(const Model& model) {
  const Map* about = find<Map>(model.info().metadata, keys::kRun);
  return about == nullptr ? Attributes() : about->entries;
}

std::string_view run_text(const Model& model, std::string_view key) {
  const auto* text = find<std::string_view>(about_run(model), key);
  return text == nullptr ? "" : *text;
}

void store_node(Builder& builder, const Profile& profile, NodeId id, bool had_providers) {
  Node& node = builder[id];
  std::vector<Attribute> entries(node.metadata.begin(), node.metadata.end());
  const std::size_t erased = std::erase_if(entries, [&](const Attribute& entry) {
    return entry.name == keys::kTime || entry.name == keys::kCycles ||
           (had_providers && entry.name == keys::kProvider);
  });
  const std::size_t kept = entries.size();
  if (had_providers) node.placement = nullptr;
  if (const std::optional<double> amount = profile.nodes[row(id)])
    entries.push_back({profile.is_in_cycles ? keys::kCycles : keys::kTime, *amount});
  if (const auto found = profile.providers.find(id); found != profile.providers.end()) {
    const std::string_view provider = builder.copy(found->second);
    entries.push_back({keys::kProvider, provider});
    if (provider != profile.fallback_provider)
      node.placement = builder.copy_one(Placement{provider}).data();
  } else if (!profile.providers.empty() && node.kind != Node::Kind::constant) {
    entries.push_back({keys::kProvider, AttributeValue()});
  }
  if (erased > 0 || entries.size() > kept) node.metadata = builder.copy(entries);
}

}  // namespace

void store_profile(Builder& builder, const Profile& profile) {
  const bool had_providers = find<bool>(about_run(builder.model()), "has_providers") != nullptr;
  for (const NodeId id : node_ids(builder.model())) store_node(builder, profile, id, had_providers);

  std::vector<Attribute> unassigned;
  unassigned.reserve(profile.unassigned.size());
  for (const auto& [name, amount] : profile.unassigned)
    unassigned.push_back({builder.copy(name), amount});
  std::vector<Attribute> about{{"method", builder.copy(profile.method)},
                               {"unassigned", Map{builder.copy(unassigned)}}};
  if (profile.whole_run) about.push_back({"whole_run", *profile.whole_run});
  if (!profile.providers.empty()) about.push_back({"has_providers", true});
  if (!profile.placement_gap.empty())
    about.push_back({"placement_gap", builder.copy(profile.placement_gap)});
  std::vector<Attribute> entries(builder.info().metadata.begin(), builder.info().metadata.end());
  std::erase_if(entries, [](const Attribute& entry) { return entry.name == keys::kRun; });
  entries.push_back({keys::kRun, Map{builder.copy(about)}});
  builder.info().metadata = builder.copy(entries);
  for (const std::string& note : profile.notes) builder.note(note);
}

bool has_measured(const Model& model, std::string_view key) {
  return std::ranges::any_of(model.nodes(), [&](const Node& node) {
    return stored_amount(node.metadata, key).has_value();
  });
}

void fill_measured(Series& series, const Model& model, const Selection& selection,
                   std::string_view key) {
  for (const NodeId id : node_ids(model)) {
    if (selection.contains(id))
      series.nodes[row(id)].number = stored_amount(model[id].metadata, key);
  }
  series.method = printable(run_text(model, "method"));
  if (const auto whole = stored_amount(about_run(model), "whole_run");
      whole && !series.method.empty())
    append(series.method, ". With the runtime's own work between kernels, a run took ",
           series.text(*whole));
  const Map* unassigned = find<Map>(about_run(model), "unassigned");
  if (unassigned == nullptr || !selection.is_everything()) return;
  for (const Attribute& entry : unassigned->entries)
    series.unassigned.push_back(
        {concat('(', printable(entry.name), ')'), {stored_amount({&entry, 1}, entry.name)}});
  std::ranges::stable_sort(series.unassigned, std::greater(),
                           [](const Series::Unassigned& part) { return part.figure.number; });
}

std::string_view placement_gap_of(const Model& model) { return run_text(model, "placement_gap"); }

}  // namespace irlens

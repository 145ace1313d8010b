#include <algorithm>
#include <set>

#include "diff/differences/comparison.h"
#include "formats/snapshot/revision_one.h"
#include "model/attribute_lookup.h"
#include "model/left_out.h"
#include "model/metadata_keys.h"

// Decides which metadata affects what a model computes, and compares it. docs/diff.md lists it.
namespace irlens::diffing {
namespace {

using Owner = Comparison::Owner;

// Never compared: where a part came from, how it ran, and what irlens derived from other parts.
constexpr std::string_view kNotes[] = {keys::kDescription,
                                       keys::kFrames,
                                       keys::kArenas,
                                       keys::kKernels,
                                       keys::kSharedBody,
                                       keys::kTime,
                                       keys::kCycles,
                                       keys::kProvider,
                                       keys::kRun,
                                       keys::kErrors,
                                       keys::kInstruction,
                                       keys::kDebugHandle,
                                       keys::kTraced,
                                       keys::kPayloadOffset,
                                       keys::kOutputsInferred,
                                       keys::kNotDelegated,
                                       keys::kChange,
                                       keys::kFailureSite,
                                       keys::kCall,
                                       keys::kRole,
                                       "arena",
                                       "offset"};

// Where users and exporters can add metadata under any key, only these entries are compared.
constexpr std::pair<Owner, std::string_view> kMeaningful[] = {
    {Owner::model, keys::kProfiles},
    {Owner::model, keys::kStronglyTyped},
    {Owner::model, "reduced_precision_support"},
    {Owner::model, "cc"},
    {Owner::graph, keys::kSymbols},
    {Owner::graph, "in_spec"},
    {Owner::graph, "out_spec"},
    {Owner::node, "backend_config"},
    {Owner::node, "frontend_attributes"},
    {Owner::value, keys::kFormat},
    {Owner::value, keys::kQuantization},
    {Owner::value, "strides"},
    {Owner::value, "device"},
    {Owner::value, "value"},
    {Owner::value, "default"},
    {Owner::value, "shares_storage_with"},
    {Owner::value, "written_to"}};

// A file may omit these, so they are compared only if both files have them.
constexpr std::string_view kOptional[] = {keys::kProfiles, keys::kSymbols,
                                          "in_spec",       "out_spec",
                                          "signature",     "entry_computation_layout"};

// These repeat types and add only layouts, so they are compared only if nothing else differs.
constexpr std::string_view kRepeatsOfTypes[] = {keys::kLazyShape, keys::kLazyTail,
                                                "entry_computation_layout"};

template <class Keys>
bool is_among(const Keys& keys, std::string_view key) {
  return std::ranges::count(keys, key) != 0;
}

bool is_compared(FormatTraits::UserMetadata users, Owner owner, Attributes metadata,
                 std::string_view key) {
  using enum FormatTraits::UserMetadata;
  if (users == only) return owner == Owner::value && key == keys::kQuantization;
  // An ETRecord brings FX nodes, with their users' metadata, into an ExecuTorch program.
  const bool may_be_users = users == anywhere || owner == Owner::model ||
                            (users == on_nodes && owner == Owner::node) ||
                            find<Map>(metadata, keys::kCall) != nullptr;
  return may_be_users ? std::ranges::count(kMeaningful, std::pair(owner, key)) != 0
                      : !is_among(kNotes, key);
}

}  // namespace

void Comparison::compare_ranges(Attributes a, Attributes b) {
  const Symbols& symbols = context_.symbols_of(graphs_[0]);
  std::map<std::string, const Attribute*> later;
  for (const Attribute& range : b) {
    if (symbols.knows(1, range.name)) later.emplace(symbols.canonical(1, range.name), &range);
  }
  for (const Attribute& range : a) {
    const auto other = later.find(symbols.canonical(0, range.name));
    if (other != later.end())
      compare_setting(Kind::port, {Property::symbol_range, other->second->name}, &range.value,
                      &other->second->value);
  }
}

void Comparison::compare_entry(Owner owner, const Subject& subject, const AttributeValue* a,
                               const AttributeValue* b) {
  const std::string_view key = subject.name;
  const Kind kind =
      owner == Owner::value && key != "value" && key != "default" && key != "written_to"
          ? Kind::type
          : Kind::attribute;
  if (a == nullptr || b == nullptr) {
    if (context_.is_earlier_revision(a == nullptr ? 0 : 1) &&
        snapshot_format::is_later_metadata(a_, key)) {
      context_.gaps.has_unrecorded_facts = true;
      return;
    }
    // A printout has strides only on request, so their absence there says nothing.
    if (is_among(kOptional, key) ||
        (!context_.format(0).records_strides_and_devices && (key == "strides" || key == "device")))
      return;
  } else if (key == keys::kSymbols && a->as<Map>() != nullptr && b->as<Map>() != nullptr) {
    return compare_ranges(a->as<Map>()->entries, b->as<Map>()->entries);
  } else if (key == "strides" && !is_left_out(*a) && !is_left_out(*b)) {
    const Symbols& symbols = context_.symbols_of(graphs_[0]);
    const auto first = text_in(*a);
    const auto second = text_in(*b);
    if (first && second && symbols.canonical(0, *first) == symbols.canonical(1, *second)) return;
  } else if (a->as<Reference>() != nullptr && b->as<Reference>() != nullptr) {
    const std::array names{a->as<Reference>()->name, b->as<Reference>()->name};
    const ValueId x = context_.named(0, graphs_[0], names[0]);
    const ValueId y = context_.named(1, graphs_[1], names[1]);
    if (x == ValueId::none && y == ValueId::none ? names[0] != names[1] : !are_counterparts(x, y))
      add(kind, subject, Name{names[0]}, Name{names[1], names[0] == names[1]});
    return;
  }
  std::array<std::vector<Attribute>, 2> entries;
  std::array<AttributeValue, 2> renamed;
  if (key == keys::kQuantization && context_.mixes_revisions() && a != nullptr && b != nullptr &&
      a->as<Map>() != nullptr && b->as<Map>() != nullptr) {
    entries = {snapshot_format::with_common_names(*a->as<Map>()),
               snapshot_format::with_common_names(*b->as<Map>())};
    if (entries[0].size() + entries[1].size() <
        a->as<Map>()->entries.size() + b->as<Map>()->entries.size())
      context_.gaps.has_unrecorded_facts = true;
    a = &(renamed[0] = Map{entries[0]});
    b = &(renamed[1] = Map{entries[1]});
  }
  names_ = key == keys::kQuantization ? Names::weights : Names::themselves;
  compare_setting(kind, subject, a, b);
  names_ = Names::themselves;
}

void Comparison::compare_metadata(Owner owner, const Part& part, Attributes a, Attributes b) {
  // Each format has its own keys and its own names for layouts.
  if (!context_.is_one_format()) return;
  std::set<std::string_view> compared;
  for (const Attributes metadata : {a, b}) {
    for (const Attribute& entry : metadata) {
      if (is_compared(context_.format(0).user_metadata, owner, metadata, entry.name))
        compared.insert(entry.name);
    }
  }
  for (const std::string_view key : compared) {
    if (!is_among(kRepeatsOfTypes, key) || (differences.empty() && !has_retyped_operand))
      compare_entry(owner, {Property::metadata, key, part}, entry_named(a, key),
                    entry_named(b, key));
  }
}

}  // namespace irlens::diffing

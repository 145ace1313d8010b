#include <algorithm>
#include <set>

#include "analysis/structure/value_text.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "diff/comparison.h"
#include "diff/revisions.h"
#include "model/attribute_lookup.h"
#include "model/left_out.h"
#include "model/metadata_keys.h"

// Which metadata says what a model computes. docs/diff.md lists the same.
namespace irlens::matching {
namespace {

using Owner = Comparison::Owner;

// Where a part came from, how it ran, or what irlens worked out from parts that are compared.
constexpr std::string_view kNotes[] = {keys::kDescription,
                                       keys::kFrames,
                                       keys::kArenas,
                                       keys::kKernels,
                                       keys::kSharedBody,
                                       keys::kTime,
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

// Where users and exporters add notes under any name, only these are more than notes.
constexpr std::pair<Owner, std::string_view> kFacts[] = {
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

// A file may leave these unsaid, as it may a type.
constexpr std::string_view kOptional[] = {keys::kProfiles, keys::kSymbols,
                                          "in_spec",       "out_spec",
                                          "signature",     "entry_computation_layout"};

// These repeat types, and add only layouts.
constexpr std::string_view kEchoes[] = {keys::kLazyShape, keys::kLazyTail,
                                        "entry_computation_layout"};

template <class Keys>
bool is_among(const Keys& keys, std::string_view key) {
  return std::ranges::count(keys, key) != 0;
}

bool takes_any_notes(std::string_view format, Owner owner, Attributes metadata) {
  constexpr std::string_view kClosed[] = {"pte", "tflite", "lazy-ir", "torchscript", "cutlass-evt"};
  // An ETRecord brings FX nodes into a program.
  if (owner == Owner::model || find<Map>(metadata, keys::kCall) != nullptr) return true;
  if (format == "hlo") return owner == Owner::node;
  return !is_among(kClosed, format) && !format.starts_with("tosa");
}

}  // namespace

void Comparison::compare_ranges(Attributes a, Attributes b) {
  const Symbols& symbols = context_.symbols_of(graphs_[0]);
  std::map<std::string, const Attribute*> later;
  for (const Attribute& range : b) {
    if (symbols.knows(1, range.name)) later.emplace(symbols.neutral(1, range.name), &range);
  }
  for (const Attribute& range : a) {
    const auto other = later.find(symbols.neutral(0, range.name));
    if (other != later.end())
      compare_setting(Kind::port, concat("range of ", other->second->name), &range.value,
                      &other->second->value);
  }
}

void Comparison::compare_fact(Owner owner, std::string_view key, std::string_view suffix,
                              const AttributeValue* a, const AttributeValue* b) {
  const Kind kind =
      owner == Owner::value && key != "value" && key != "default" && key != "written_to"
          ? Kind::type
          : Kind::attribute;
  if (a == nullptr || b == nullptr) {
    if (context_.is_earlier_revision(a == nullptr ? 0 : 1) &&
        is_later_metadata(a_.info().format, key))
      return context_.weights.note_unrecorded();
    // A printout has strides only on request; a saved program has them unless they are the usual
    // ones.
    const std::string_view format = a_.info().format;
    const bool is_program = format == "pt2" || format == "etrecord";
    if (is_among(kOptional, key) || (!is_program && (key == "strides" || key == "device"))) return;
  } else if (key == keys::kSymbols && a->as<Map>() != nullptr && b->as<Map>() != nullptr) {
    return compare_ranges(a->as<Map>()->entries, b->as<Map>()->entries);
  } else if (key == "strides" && !is_left_out(*a) && !is_left_out(*b)) {
    const Symbols& symbols = context_.symbols_of(graphs_[0]);
    if (symbols.neutral(0, value_text(a_, *a, kWholeValue)) ==
        symbols.neutral(1, value_text(b_, *b, kWholeValue)))
      return;
  } else if (a->as<Reference>() != nullptr && b->as<Reference>() != nullptr) {
    const std::array names{a->as<Reference>()->name, b->as<Reference>()->name};
    const ValueId x = context_.named(0, graphs_[0], names[0]);
    const ValueId y = context_.named(1, graphs_[1], names[1]);
    if (x == ValueId::none && y == ValueId::none ? names[0] != names[1] : !are_counterparts(x, y))
      add(kind, concat(key, suffix), printable(names[0]),
          concat(names[0] == names[1] ? "another " : "", printable(names[1])));
    return;
  }
  std::array<std::vector<Attribute>, 2> entries;
  std::array<AttributeValue, 2> renamed;
  if (key == keys::kQuantization && context_.mixes_revisions() && a != nullptr && b != nullptr &&
      a->as<Map>() != nullptr && b->as<Map>() != nullptr) {
    entries = {with_neutral_names(*a->as<Map>()), with_neutral_names(*b->as<Map>())};
    if (entries[0].size() + entries[1].size() <
        a->as<Map>()->entries.size() + b->as<Map>()->entries.size())
      context_.weights.note_unrecorded();
    a = &(renamed[0] = Map{entries[0]});
    b = &(renamed[1] = Map{entries[1]});
  }
  const std::size_t before = differences.size();
  names_ = key == keys::kQuantization ? Names::weights : Names::themselves;
  compare_setting(kind, key, a, b);
  names_ = Names::themselves;
  for (Difference& added : std::span(differences).subspan(before)) added.name += printable(suffix);
}

void Comparison::compare_metadata(Owner owner, std::string_view suffix, Attributes a,
                                  Attributes b) {
  // Each format has its own words for layouts.
  if (!context_.is_one_format()) return;
  const std::string_view format = a_.info().format;
  std::set<std::string_view> compared;
  for (const Attributes metadata : {a, b}) {
    for (const Attribute& entry : metadata) {
      const bool is_fact = format == "onnx"
                               ? owner == Owner::value && entry.name == keys::kQuantization
                           : takes_any_notes(format, owner, metadata)
                               ? std::ranges::count(kFacts, std::pair(owner, entry.name)) != 0
                               : !is_among(kNotes, entry.name);
      if (is_fact) compared.insert(entry.name);
    }
  }
  for (const std::string_view key : compared) {
    if (!is_among(kEchoes, key) || (differences.empty() && !has_retyped_operand))
      compare_fact(owner, key, suffix, entry_named(a, key), entry_named(b, key));
  }
}

}  // namespace irlens::matching

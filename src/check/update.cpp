#include <algorithm>

#include "base/fail.h"
#include "base/strings.h"
#include "check/checks.h"
#include "dialects/format_traits.h"
#include "os/output_file.h"

namespace irlens::checks {
namespace {

Setting count_setting(std::uint64_t count) { return static_cast<std::int64_t>(count); }

Setting list_setting(const std::vector<std::string>& items) {
  return Settings(items.begin(), items.end());
}

// Writes the actual count for each failed finding, and removes the entries that fell to zero.
void write_actual_counts(Section& section, const Findings& findings) {
  for (const Finding& finding : findings) {
    if (finding.outcome != Outcome::failed) continue;
    if (finding.actual > 0) {
      section.set(finding.subject, count_setting(finding.actual.value_or(0)));
    } else {
      std::erase_if(section.entries,
                    [&](const Entry& entry) { return entry.key == finding.subject; });
    }
  }
}

Counts counts_in(const Document& document, std::optional<Counts> Expectations::* table) {
  return (Expectations(document).*table).value_or(Counts());
}

// Nodes that run no kernel count only for an operator that is listed. The first round may list one,
// so a second round corrects its count.
void update_operators(Document& document, const Model& model, std::string_view name,
                      std::optional<Counts> Expectations::* table, const OperatorUses& uses) {
  const bool ignore_quantize = Expectations(document).ignore_quantize;
  for (int round = 0; round < 2; ++round) {
    const Findings findings =
        compare_operators(model, name, uses, counts_in(document, table), ignore_quantize);
    write_actual_counts(document[name], findings);
  }
}

void update_delegation(Document& document, const Model& model, bool is_new) {
  if (const std::string why = why_placement_is_unknown(model); !why.empty()) throw Error(why);
  const Delegation delegation(model);
  Expectations expected(document);
  if (!expected.delegates || !expected.delegates->contains(delegation.total.calls))
    document[""].set("delegates", count_setting(delegation.total.calls));
  if (expected.backends || (is_new && !delegation.backends.empty())) {
    Findings findings;
    check_backends(findings, delegation, expected.backends.value_or(Counts()));
    write_actual_counts(document["backends"], findings);
  }
  update_operators(document, model, "fallback", &Expectations::fallback, delegation.fallback);
  const bool adds_inside = is_new && !delegation.backends.empty();
  if (delegation.total.operators && (expected.delegated || adds_inside))
    update_operators(document, model, "delegated", &Expectations::delegated, delegation.delegated);
  if (delegation.total.payload_operators &&
      (expected.payload || (adds_inside && !delegation.total.operators)))
    update_operators(document, model, "payload", &Expectations::payload, delegation.payload);
}

void update_signatures(Document& document, const Model& model, bool inputs) {
  const std::string_view key = inputs ? "inputs" : "outputs";
  const Expectations expected(document);
  for (const Signature& signature : inputs ? expected.inputs : expected.outputs) {
    const std::optional<GraphId> graph = graph_of_signature(model, signature);
    if (!graph || compare_signature(model, signature, inputs).outcome != Outcome::failed) continue;
    document[signature.graph ? key : ""].set(signature.graph ? *signature.graph : key,
                                             list_setting(signature_of(model, *graph, inputs)));
  }
}

// Writes the signatures and the element types, as far as the model states them.
void add_types(Document& document, const Model& model) {
  const bool is_single = graph_of_signature(model, {}).has_value();
  for (const bool inputs : {true, false}) {
    const std::string_view key = inputs ? "inputs" : "outputs";
    for (const GraphId id : model.entry_graphs()) {
      if (is_single && id != model.main_graph()) continue;
      const std::string name(model[id].name);
      const Signature signature{is_single ? std::nullopt : std::optional(name),
                                signature_of(model, id, inputs)};
      if (compare_signature(model, signature, inputs).outcome == Outcome::passed)
        document[is_single ? "" : key].set(is_single ? key : name, list_setting(signature.items));
    }
  }
  const auto values = values_by_element(model);
  if (values.contains(ElementType::unknown)) return;
  std::vector<std::string> elements;
  elements.reserve(values.size());
  for (const auto& [element, same] : values) elements.emplace_back(to_string(element));
  std::ranges::sort(elements);
  document[""].set("element_types", list_setting(elements));
}

void update_file(const Model& model, const CheckOptions& options) {
  if (!options.expect) fail("--update needs a file to write; add --expect FILE");
  if (is_stream(*options.expect)) fail("--update reads the file before it writes it; name a file");
  if (options.delegates || options.no_fallback || !options.forbidden.empty() ||
      !options.required.empty())
    fail("--update takes its expectations from the model, and none from flags");
  for (const Diagnostic& diagnostic : model.diagnostics()) {
    if (diagnostic.kind == Diagnostic::Kind::incomplete)
      fail("it is no baseline: {}", diagnostic.message);
  }
  Document document;
  Expectations earlier;
  if (std::error_code missing; std::filesystem::exists(*options.expect, missing)) {
    with_document(options, [&](Document& stored) {
      earlier = Expectations(stored);
      document = std::move(stored);
    });
  }
  if (std::vector<Entry>& keys = document[""].entries; document[""].find(kVersionKey) == nullptr)
    keys.insert(keys.begin(), {std::string(kVersionKey), kVersion});
  if (options.ignore_quantize) document[""].set("ignore_quantize", true);

  const bool may_delegate = traits_of(model).supports_delegates || is_partitioned(model);
  if (earlier.is_empty() && !may_delegate) add_types(document, model);
  update_delegation(document, model, !earlier.fallback);
  update_signatures(document, model, true);
  update_signatures(document, model, false);
  write_file(*options.expect, document.text());
}

}  // namespace
}  // namespace irlens::checks

namespace irlens {

void update_expectations(const Model& model, const CheckOptions& options) {
  checks::update_file(model, options);
}

}  // namespace irlens

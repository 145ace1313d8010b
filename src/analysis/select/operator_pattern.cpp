#include "analysis/select/operator_pattern.h"

#include <algorithm>

#include "analysis/select/node_lookup.h"
#include "base/fail.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "dialects/operator_names.h"

namespace irlens {
namespace {

// ONNX's own operators are stored without their domain.
std::string without_default_domain(std::string_view name) {
  for (const std::string_view domain : {"ai.onnx::", "ai.onnx.", "onnx::"}) {
    if (name.starts_with(domain)) return std::string(name.substr(domain.size()));
  }
  return {};
}

void add_short_forms(std::vector<std::string>& texts, const NameParts& parts) {
  const std::string tail = parts.overload.empty() ? "" : '.' + parts.overload;
  texts.insert(texts.end(), {parts.base, parts.base + tail});
  if (parts.space.empty()) return;
  for (const std::string_view separator : {".", "::"}) {
    const std::string name = concat(parts.space, separator, parts.base);
    texts.insert(texts.end(), {name, name + tail});
  }
}

std::vector<NodeId> occurrences_of(const Model& model,
                                   const std::vector<const OperatorName*>& names) {
  std::vector<NodeId> nodes;
  for (const OperatorName* name : names) {
    nodes.insert(nodes.end(), name->use->nodes.begin(), name->use->nodes.end());
    nodes.insert(nodes.end(), name->use->free_nodes.begin(), name->use->free_nodes.end());
  }
  std::ranges::sort(nodes);
  // A backend's node is listed for its own operator and for the one that it was made from, and
  // counts once. A delegate call stands for many operators, and counts each time.
  const auto repeats = std::ranges::unique(nodes, [&](NodeId a, NodeId b) {
    return a == b && model[a].kind != Node::Kind::delegate_call;
  });
  nodes.erase(repeats.begin(), repeats.end());
  return nodes;
}

}  // namespace

bool is_glob(std::string_view pattern) {
  return !pattern.starts_with('<') && pattern.find_first_of("*?[") != std::string_view::npos;
}

NameParts::NameParts(std::string_view name) {
  const std::string lower = lowercase(name);
  std::string_view rest = lower;
  if (const std::size_t colons = rest.rfind("::"); colons != std::string_view::npos) {
    space = rest.substr(0, colons);
    rest.remove_prefix(colons + 2);
  } else if (rest.find('.') != std::string_view::npos) {
    space = take_until(rest, ".");
  }
  base = take_until(rest, ".");
  overload = rest;
}

OperatorName::OperatorName(const OperatorUse& of)
    : use(&of),
      parts(of.name),
      key(operator_key(of.name)),
      short_keys{operator_key(parts.base), operator_key(concat(parts.space, '_', parts.base))},
      texts{lowercase(of.name)} {
  std::ranges::replace(texts.emplace_back(lowercase(of.name)), '.', '_');
  add_short_forms(texts, parts);
  // MLIR has PyTorch's operators in a dialect of their own.
  if (parts.space == "torch" && parts.base == "aten")
    add_short_forms(texts, NameParts(concat("aten.", parts.overload)));
  for (const std::string& spelling : of.spellings) {
    texts.push_back(lowercase(spelling));
    add_short_forms(texts, NameParts(spelling));
  }
  std::ranges::sort(texts);
  texts.erase(std::ranges::unique(texts).begin(), texts.end());
}

std::vector<OperatorName> names_of(const OperatorUses& uses) {
  std::vector<OperatorName> names;
  for (const OperatorUse* use : uses.sorted()) names.emplace_back(*use);
  return names;
}

OperatorPattern::OperatorPattern(std::string_view text)
    : text_(trimmed(text)),
      is_glob_(irlens::is_glob(text_)),
      // `operator.add` is Python's own function, so it keeps its prefix and matches no other `add`.
      plain_(text_.starts_with("operator.")    ? '_' + lowercase(text_)
             : text_.starts_with("_operator.") ? lowercase(text_)
                                               : lowercase(without_wrapping(text_))),
      in_default_domain_(without_default_domain(plain_)),
      key_(operator_key(text_)),
      parts_(plain_) {}

OperatorPattern::Fit OperatorPattern::fit(const OperatorName& name) const {
  const bool is_in_default_domain = name.parts.space.empty() && !in_default_domain_.empty() &&
                                    irlens::matches(in_default_domain_, name.parts.base);
  if (is_glob_) {
    // `aten.erf.*` also finds `aten::erf`, which states no overload.
    const auto fits = [&](const std::string& text) {
      return irlens::matches(plain_, text) ||
             (name.parts.overload.empty() && plain_.ends_with(".*") &&
              irlens::matches(plain_, text + '.'));
    };
    return is_in_default_domain || std::ranges::any_of(name.texts, fits) ? Fit::glob : Fit::none;
  }
  if (key_ == name.key || is_in_default_domain) return Fit::whole;
  const bool is_one_word =
      plain_.find_first_of(".:") == std::string::npos && !plain_.ends_with("_default");
  // FX keeps only the last two parts of a path such as `torch.nn.functional.relu`.
  const bool is_longer_path = name.parts.overload.empty() && plain_.starts_with("torch.") &&
                              plain_.ends_with(concat('.', name.parts.space, '.', name.parts.base));
  return std::ranges::binary_search(name.texts, plain_) || is_longer_path ||
                 (is_one_word && std::ranges::count(name.short_keys, key_) != 0)
             ? Fit::shortened
             : Fit::none;
}

std::vector<NodeId> OperatorPattern::nodes_among(const Model& model,
                                                 std::span<const OperatorName> names) const {
  std::vector<const OperatorName*> found;
  for (const OperatorName& name : names) {
    if (matches(name)) found.push_back(&name);
  }
  return occurrences_of(model, found);
}

std::vector<OperatorPattern> patterns_in(std::string_view text,
                                         std::span<const OperatorName> names) {
  text = trimmed(text);
  const auto is_spelled_so = [&](const OperatorName& name) {
    return name.use->name == text || std::ranges::count(name.use->spellings, text) != 0;
  };
  // An edge operator prints with its schema, which has commas.
  if (text.starts_with('<') ||
      (text.find(',') != std::string_view::npos && std::ranges::any_of(names, is_spelled_so)))
    return {OperatorPattern(text)};
  std::vector<OperatorPattern> patterns;
  bool is_in_brackets = false;
  for (std::size_t start = 0, at = 0; at <= text.size(); ++at) {
    if (at < text.size() && (text[at] != ',' || is_in_brackets)) {
      is_in_brackets = text[at] == '[' || (is_in_brackets && text[at] != ']');
      continue;
    }
    if (patterns.emplace_back(text.substr(start, at - start)).text().empty())
      fail("an operator's name is empty{}", text.empty() ? "" : concat(" in ", in_quotes(text)));
    start = at + 1;
  }
  return patterns;
}

bool OperatorFilter::operator()(std::string_view name) {
  const auto [entry, is_new] = known_.try_emplace(name);
  if (!is_new) return entry->second;
  const OperatorUse use{std::string(name), {std::string(name)}};
  const OperatorName spelled(use);
  return entry->second = std::ranges::any_of(
             patterns_in(text_, {&spelled, 1}),
             [&](const OperatorPattern& pattern) { return pattern.matches(spelled); });
}

std::size_t count_operators(const Model& model, std::string_view text) {
  const OperatorUses uses = all_operators(model);
  const std::vector<OperatorName> names = names_of(uses);
  const std::vector<OperatorPattern> patterns = patterns_in(text, names);
  std::vector<const OperatorName*> found;
  for (const OperatorName& name : names) {
    if (std::ranges::any_of(patterns, [&](const OperatorPattern& p) { return p.matches(name); }))
      found.push_back(&name);
  }
  return occurrences_of(model, found).size();
}

}  // namespace irlens

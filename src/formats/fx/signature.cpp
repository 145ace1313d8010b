#include "formats/fx/signature.h"

#include <algorithm>

#include "base/strings.h"
#include "formats/support/scanner.h"

namespace irlens::fx {
namespace {

constexpr std::string_view kInputKinds[] = {"USER_INPUT",      "PARAMETER",  "BUFFER",
                                            "CONSTANT_TENSOR", "CUSTOM_OBJ", "TOKEN"};

std::string_view quoted_after(std::string_view text, std::string_view key) {
  take_until(text, concat(key, "='"));
  return take_until(text, "'");
}

void add_role(Signature& signature, std::string_view name, std::string_view kind,
              std::string_view target) {
  signature.inputs += static_cast<std::size_t>(std::ranges::count(kInputKinds, kind));
  const std::string word = kind == "CONSTANT_TENSOR" ? "tensor_constant" : lowercase(kind);
  const std::string role = target.empty() ? word : concat(word, ' ', target);
  if (kind == "PARAMETER" || kind == "BUFFER" || kind == "CONSTANT_TENSOR") {
    signature.weights.emplace(name, role);
  } else if (kind.ends_with("_MUTATION") || kind.starts_with("GRADIENT_") ||
             kind == "LOSS_OUTPUT") {
    signature.outputs.emplace(name, role);
  }
}

// `{s0: VR[2, int_oo]}`, or `{s0: ValueRanges(lower=2, upper=oo)}`
void add_symbols(Signature& signature, std::string_view text) {
  for (std::string_view item : items_of(inside(trimmed(text), '{').value_or(""), ",")) {
    Signature::Symbol symbol{take_item(item, ": ")};
    take_word(item);
    consume(item, item.starts_with('[') ? "[" : "(");
    for (auto& bound : symbol.bounds) {
      std::string_view number = trimmed(take_until(item, ","));
      number.remove_prefix(number.find('=') + 1);
      bound = parse_number<std::int64_t>(take_word(number, "-"));
    }
    signature.symbols.push_back(symbol);
  }
}

}  // namespace

Signature read_signature(std::string_view first, LineScanner& lines,
                         Log::StartsGraph starts_graph) {
  Signature signature;
  // Before PyTorch 2.8 it is all on this line.
  for (take_until(first, "putKind."); !first.empty();) {
    std::string_view spec = take_until(first, "putKind.");
    const std::string_view kind = take_word(spec);
    add_role(signature, quoted_after(spec, "name"), kind, quoted_after(spec, "target"));
  }
  // People cut the last line off, so a stray line is only known to be inside if more follows.
  constexpr std::size_t kMostStrays = 20;
  std::vector<std::size_t> strays;
  for (bool is_last = false;
       !is_last && strays.size() < kMostStrays && lines.skip_to_graph_line(starts_graph);) {
    std::string_view line = trimmed(lines.next());
    if (line.starts_with('#')) continue;
    const std::string_view name = take_until(line, ": ");
    is_last = name == "Range constraints";
    const std::string_view kind = is_last ? "" : take_word(line);
    if (is_last) {
      add_symbols(signature, line);
      if (!line.ends_with('}')) lines.report_partly_read(lines.number());
    } else if (std::ranges::count(kInputKinds, kind) > 0 || kind.ends_with("_OUTPUT") ||
               kind.ends_with("_MUTATION") || kind.starts_with("GRADIENT_")) {
      add_role(signature, name, kind, quoted_after(line, "target"));
    } else {
      strays.push_back(lines.number());
      continue;
    }
    for (const std::size_t number : std::exchange(strays, {}))
      lines.report(number, "cannot be read as a part of the graph's signature");
  }
  return signature;
}

}  // namespace irlens::fx

#include "formats/fx/signature.h"

#include "base/strings.h"

namespace irlens::fx {
namespace {

std::string_view quoted_after(std::string_view text, std::string_view key) {
  take_until(text, concat(key, "='"));
  return take_until(text, "'");
}

void add_role(Signature& signature, std::string_view name, std::string_view kind,
              std::string_view target) {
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

Signature read_signature(std::string_view first, LineScanner& lines) {
  Signature signature;
  // Before PyTorch 2.8 it is all on this line.
  for (take_until(first, "putKind."); !first.empty();) {
    std::string_view spec = take_until(first, "putKind.");
    const std::string_view kind = take_word(spec);
    add_role(signature, quoted_after(spec, "name"), kind, quoted_after(spec, "target"));
  }
  for (; !lines.at_end(); lines.next()) {
    std::string_view line = trimmed(lines.peek());
    if (line.empty() || line.starts_with('#')) continue;
    const std::string_view name = take_until(line, ": ");
    if (name == "Range constraints") {
      add_symbols(signature, line);
      break;
    }
    const std::string_view kind = take_word(line);
    if (kind.empty() || kind[0] < 'A' || kind[0] > 'Z') break;
    add_role(signature, name, kind, quoted_after(line, "target"));
  }
  return signature;
}

}  // namespace irlens::fx

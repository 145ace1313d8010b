#include "dialects/table.h"

#include <algorithm>

#include "base/parse_real.h"
#include "base/strings.h"

namespace irlens::dialects {
namespace {

constexpr std::string_view kCanonicalNames =
    "abs add avg_pool batch_norm cast ceil clamp concat constant cos dequantize div dropout elu "
    "erf "
    "exp floor gather gelu gru hard_sigmoid hard_swish identity layer_norm leaky_relu log "
    "log_softmax lstm max_pool maximum minimum mul neg pad pow prelu quantize relu relu6 reshape "
    "rnn rsqrt sigmoid silu sin slice softmax softplus sqrt sub tanh transpose";

// Where the word starts, if a space, an `=` or the end follows it.
std::size_t find_word(std::string_view words, std::string_view word) {
  if (word.empty()) return std::string_view::npos;
  for (std::size_t at = words.find(word); at != std::string_view::npos;
       at = words.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || words[at - 1] == ' ') &&
        (end == words.size() || words[end] == ' ' || words[end] == '='))
      return word.find_first_of(" =") == std::string_view::npos ? at : std::string_view::npos;
  }
  return std::string_view::npos;
}

std::string_view canonical_name(std::string_view name, const Row& row) {
  std::string letters = lowercase(name);
  std::erase_if(letters, [](char c) { return c == '_' || c == '-'; });
  for (std::string_view rest = kCanonicalNames; !rest.empty();) {
    const std::string_view canonical = take_until(rest, " ");
    if (canonical.front() != letters.front()) continue;
    std::string others(canonical);
    std::erase(others, '_');
    if (others == letters) return canonical;
  }
  if (row.work == nullptr) return {};
  if (row.kind == OperatorKind::convolution) return "conv";
  if (row.kind == OperatorKind::matmul) return "matmul";
  return row.kind == OperatorKind::attention ? "attention" : "";
}

template <class Real>
bool is_number(Real number, std::string_view spelling) {
  const std::optional<double> parsed = parse_real(spelling);
  return parsed && static_cast<Real>(*parsed) == number;
}

bool is_list(std::span<const AttributeValue> items, std::string_view spelling) {
  if (!spelling.starts_with('[')) return false;
  spelling = spelling.substr(1, spelling.size() - 2);
  for (const AttributeValue& item : items) {
    if (spelling.empty() || !equals_literal(item, take_until(spelling, ","))) return false;
  }
  return spelling.empty();
}

}  // namespace

std::optional<Operator> find_in(const Dialect& dialect, std::string_view name) {
  for (const Row& row : dialect.rows) {
    const std::size_t at = find_word(row.names, name);
    if (at == std::string_view::npos) continue;
    std::string_view rest = row.names.substr(at);
    std::string_view entry = take_until(rest, " ");
    const std::string_view listed = take_until(entry, "=");
    return Operator{&dialect, listed,    entry.empty() ? canonical_name(listed, row) : entry,
                    row.kind, row.flags, row.work};
  }
  return std::nullopt;
}

bool has_word(std::string_view words, std::string_view word) {
  return find_word(words, word) != std::string_view::npos;
}

bool equals_literal(const AttributeValue& value, std::string_view spelling) {
  const List* list = value.as<List>();
  if (spelling.ends_with("...")) {
    spelling.remove_suffix(3);
    const auto is_item = [&](const AttributeValue& item) { return equals_literal(item, spelling); };
    return list != nullptr ? !list->items.empty() && std::ranges::all_of(list->items, is_item)
                           : is_item(value);
  }
  if (list != nullptr) return is_list(list->items, spelling);
  if (value.as<std::monostate>() != nullptr) return spelling == "none";
  if (const auto* flag = value.as<bool>()) return spelling == (*flag ? "true" : "false");
  if (const auto* number = value.as<std::int64_t>())
    return parse_number<std::int64_t>(spelling) == *number;
  if (const auto* number = value.as<float>()) return is_number(*number, spelling);
  if (const auto* number = value.as<double>()) return is_number(*number, spelling);
  // Text has quotes, so that `"none"` is not `none`.
  if (const auto* text = value.as<std::string_view>()) return spelling == concat('"', *text, '"');
  const auto* word = value.as<Verbatim>();
  return word != nullptr && (word->text == "{}" ? "[]" : word->text) == spelling;
}

std::vector<std::string_view> lines_of(std::string_view table, std::string_view key) {
  const std::string start = concat(key, ' ');
  // Both bounds are starts of lines.
  std::size_t low = 0;
  for (std::size_t high = table.size(); low < high;) {
    const std::size_t middle = (low + high) / 2;
    const std::size_t line = middle == 0 ? 0 : table.rfind('\n', middle - 1) + 1;
    if (table.substr(line, start.size()) < start) {
      low = table.find('\n', line) + 1;
    } else {
      high = line;
    }
  }
  std::vector<std::string_view> lines;
  for (table.remove_prefix(low); table.starts_with(start);)
    lines.push_back(take_until(table, "\n").substr(start.size()));
  return lines;
}

}  // namespace irlens::dialects

#include "check/expectations.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/select/operator_pattern.h"
#include "base/fail.h"
#include "base/parse_real.h"
#include "base/strings.h"
#include "base/suggest.h"
#include "base/unicode.h"
#include "dialects/operator_names.h"
#include "formats/support/companion.h"
#include "model/element_type.h"

namespace irlens::checks {
namespace {

constexpr std::string_view kKeys[] = {
    kVersionKey,     "delegates", "ignore_quantize", "forbidden",     "required",
    "element_types", "inputs",    "outputs",         "static_shapes", "structure"};
constexpr std::string_view kTables[] = {"backends", "fallback", "delegated", "payload",
                                        "inputs",   "outputs",  "budget"};
constexpr std::string_view kBudgets[] = {"file_size",   "weights", "planned_memory",
                                         "peak_memory", "macs",    "recompilations",
                                         "graph_breaks"};

bool is_among(std::span<const std::string_view> names, std::string_view name) {
  return std::ranges::count(names, name) != 0;
}

[[noreturn]] void fail_unknown(std::string_view what, std::string_view name,
                               std::span<const std::string_view> known) {
  const std::string hint = did_you_mean(name, known);
  fail("there is no {} {}; {}", what, in_quotes(name),
       hint.empty() ? concat("there are ", join({known.begin(), known.end()}, ", ")) : hint);
}

template <class Read>
void at_line(std::uint32_t line, Read read) {
  try {
    read();
  } catch (const Error& error) {
    fail("line {}: {}", line, error.what());
  }
}

bool flag_of(const Entry& entry) {
  const bool* flag = entry.value.as<bool>();
  if (flag == nullptr) fail("{} is true or false, without quotes", entry.key);
  return *flag;
}

std::vector<std::string> strings_of(const Entry& entry) {
  const auto* list = entry.value.as<Settings>();
  std::vector<std::string> strings;
  for (const Setting& item : list != nullptr ? *list : Settings{entry.value}) {
    const auto* text = item.as<std::string>();
    if (text == nullptr || trimmed(*text).empty()) fail("{} is a list of strings", entry.key);
    strings.emplace_back(trimmed(*text));
  }
  return strings;
}

std::optional<Range> range_in(const Setting& setting) {
  if (const auto* count = setting.as<std::int64_t>())
    return *count < 0 ? std::nullopt : std::optional(Range::exactly(*count));
  if (const auto* ends = setting.as<Settings>(); ends != nullptr && ends->size() == 2) {
    const auto least = range_in(ends->front());
    const auto most = range_in(ends->back());
    return least && most ? std::optional(Range{least->least, most->most}) : std::nullopt;
  }
  const auto* text = setting.as<std::string>();
  if (text == nullptr || trimmed(*text).empty()) return std::nullopt;
  if (*text == "at least once") return Range{.least = 1};
  const auto end = [](std::string_view digits, std::uint64_t otherwise) {
    return trimmed(digits).empty() ? otherwise : parse_number<std::uint64_t>(trimmed(digits));
  };
  const std::size_t dots = text->find("..");
  const auto least = end(text->substr(0, dots), 0);
  const auto most = dots == std::string::npos ? least : end(text->substr(dots + 2), UINT64_MAX);
  return least && most ? std::optional(Range{*least, *most}) : std::nullopt;
}

Range range_of(const Entry& entry) {
  const std::optional<Range> range = range_in(entry.value);
  if (!range || range->least > range->most) {
    fail(R"({} needs a count such as 2, a range such as "1..3" or "..3", or "at least once")",
         in_quotes(entry.key));
  }
  return *range;
}

std::optional<std::uint64_t> amount_in(const Setting& setting,
                                       const std::map<std::string, double>& units) {
  constexpr double kMost = 1e18;  // Any smaller amount fits an int64.
  if (const auto* count = setting.as<std::int64_t>(); count != nullptr && *count >= 0)
    return *count;
  const auto* text = setting.as<std::string>();
  if (text == nullptr) return std::nullopt;
  std::string_view rest = *text;
  const double number = take_real(rest).value_or(-1);
  const auto unit = units.find(lowercase(trimmed(rest)));
  if (unit != units.end() && number >= 0 && number * unit->second < kMost)
    return std::llround(number * unit->second);
  return std::nullopt;
}

std::uint64_t bytes_of(const Entry& entry) {
  static const std::map<std::string, double> kUnits = {
      {"", 1},     {"b", 1},        {"kb", 1e3},     {"mb", 1e6},
      {"gb", 1e9}, {"kib", 0x1p10}, {"mib", 0x1p20}, {"gib", 0x1p30}};
  if (const auto bytes = amount_in(entry.value, kUnits)) return *bytes;
  fail(R"({} needs a number of bytes, or a size such as "512 KiB" or "1.5 MB")", entry.key);
}

std::uint64_t macs_of(const Entry& entry) {
  std::map<std::string, double> units;
  for (const auto& [prefix, factor] :
       {std::pair("", 1.0), {"k", 1e3}, {"m", 1e6}, {"g", 1e9}, {"t", 1e12}, {"p", 1e15}}) {
    for (const char* noun : {"", "mac", "macs", " mac", " macs"})
      units[concat(prefix, noun)] = factor;
  }
  if (const auto macs = amount_in(entry.value, units)) return *macs;
  fail(R"(macs needs a number, or a count such as "300 M" or "1.5 G"; one MAC is two FLOPs)");
}

std::vector<ElementType> elements_of(const Entry& entry) {
  std::vector<ElementType> elements;
  for (const std::string& name : strings_of(entry)) {
    const auto element = element_type_named(name);
    if (!element || element == ElementType::unknown)
      fail("there is no element type {}; write it as irlens does, like float32", in_quotes(name));
    elements.push_back(*element);
  }
  return elements;
}

void read_key(Expectations& to, const Entry& entry) {
  const std::string& key = entry.key;
  if (key == kVersionKey) {
    const auto* version = entry.value.as<std::int64_t>();
    if (version == nullptr || *version < 1 || *version > kVersion)
      fail("this irlens reads expectations up to version {}; upgrade irlens", kVersion);
  } else if (key == "delegates") {
    to.delegates = range_of(entry);
  } else if (key == "ignore_quantize") {
    to.ignore_quantize = flag_of(entry);
  } else if (key == "static_shapes") {
    to.static_shapes = flag_of(entry);
  } else if (key == "structure") {
    to.structure = flag_of(entry);
  } else if (key == "forbidden" || key == "required") {
    (key == "forbidden" ? to.forbidden : to.required) = strings_of(entry);
  } else if (key == "element_types") {
    to.element_types = elements_of(entry);
  } else if (key == "inputs" || key == "outputs") {
    (key == "inputs" ? to.inputs : to.outputs).push_back({{}, strings_of(entry)});
  } else if (is_among(kTables, key)) {
    fail("{0} is a table; start it with a line [{0}]", key);
  } else if (is_among(kBudgets, key)) {
    fail("{} belongs under [budget]", key);
  } else {
    fail_unknown("key", key, kKeys);
  }
}

void add_count(Counts& counts, const Entry& entry, bool is_operator) {
  for (const Count& earlier : counts) {
    const bool is_exact = is_operator && !is_glob(entry.key) && !is_glob(earlier.name);
    if (is_exact ? operator_key(earlier.name) == operator_key(entry.key)
                 : earlier.name == entry.key)
      fail("{} and {} are the same", in_quotes(earlier.name), in_quotes(entry.key));
  }
  counts.push_back({entry.key, range_of(entry)});
}

std::optional<Counts>* counts_named(Expectations& to, std::string_view table) {
  if (table == "backends") return &to.backends;
  if (table == "fallback") return &to.fallback;
  if (table == "delegated") return &to.delegated;
  return table == "payload" ? &to.payload : nullptr;
}

void read_table_entry(Expectations& to, std::string_view table, const Entry& entry) {
  const std::string& key = entry.key;
  if (is_among(kKeys, key)) fail("{} is under [{}]; move it above the first table", key, table);
  if (table == "inputs" || table == "outputs") {
    (table == "inputs" ? to.inputs : to.outputs).push_back({key, strings_of(entry)});
  } else if (table != "budget") {
    if (is_among(kBudgets, key)) fail("{} belongs under [budget]", key);
  } else if (key == "file_size") {
    to.file_size = bytes_of(entry);
  } else if (key == "weights") {
    to.weights = bytes_of(entry);
  } else if (key == "planned_memory") {
    to.planned_memory = bytes_of(entry);
  } else if (key == "peak_memory") {
    to.peak_memory = bytes_of(entry);
  } else if (key == "macs") {
    to.macs = macs_of(entry);
  } else if (key == "recompilations" || key == "graph_breaks") {
    const std::optional<std::uint64_t> count = amount_in(entry.value, {{"", 1.0}});
    if (!count) fail("{} needs a whole number", key);
    (key == "recompilations" ? to.recompilations : to.graph_breaks) = count;
  } else {
    fail_unknown("budget", key, kBudgets);
  }
}

}  // namespace

std::string Range::text() const {
  if (least == most) return concat(least);
  return concat(least == 0 && most != UINT64_MAX ? "" : concat(least), "..",
                most == UINT64_MAX ? "" : concat(most));
}

Expectations::Expectations(const Document& document) {
  for (const Entry& entry : document.sections[0].entries)
    at_line(entry.line, [&] { read_key(*this, entry); });
  for (const Section& section : std::span(document.sections).subspan(1)) {
    if (!is_among(kTables, section.name))
      at_line(section.line, [&] { fail_unknown("table", section.name, kTables); });
    std::optional<Counts>* table = counts_named(*this, section.name);
    Counts* counts = table == nullptr ? nullptr : &table->emplace();
    for (const Entry& entry : section.entries) {
      at_line(entry.line, [&] {
        read_table_entry(*this, section.name, entry);
        if (counts != nullptr) add_count(*counts, entry, table != &backends);
      });
    }
  }
  if (!fallback && (delegates || backends || delegated || payload)) fallback.emplace();
}

bool Expectations::is_only_structure() const {
  return !delegates && !fallback && forbidden.empty() && required.empty() && !element_types &&
         inputs.empty() && outputs.empty() && !static_shapes && !file_size && !weights &&
         !planned_memory && !peak_memory && !macs && !recompilations && !graph_breaks;
}

void with_document(const CheckOptions& options, const std::function<void(Document&)>& use) {
  if (!options.expect) {
    Document document(options.expect_text.value_or(""));
    use(document);
    return;
  }
  if (options.expect_text) fail("give expectations as a file or as text, not both");
  about_file("the expectations", *options.expect, [&] {
    std::error_code unreadable;
    if (!std::filesystem::exists(*options.expect, unreadable))
      fail("there is no such file; --update writes it from the model");
    Document document(Companion(*options.expect).mapping.bytes());
    use(document);
  });
}

}  // namespace irlens::checks

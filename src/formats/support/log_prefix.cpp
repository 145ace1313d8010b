#include "formats/support/log_prefix.h"

#include <algorithm>

#include "base/ascii.h"
#include "base/strings.h"
#include "formats/support/scanner.h"
#include "formats/support/text.h"

namespace irlens {
namespace {

constexpr std::size_t kLongestPart = 256;
constexpr std::string_view kLevels[] = {"DEBUG", "INFO",     "WARNING", "WARN",
                                        "ERROR", "CRITICAL", "FATAL",   "TRACE"};

bool contains_text(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

template <class Wanted>
std::string_view take_while(std::string_view& text, Wanted wanted) {
  std::size_t size = 0;
  while (size < text.size() && wanted(text[size])) ++size;
  const std::string_view run = text.substr(0, size);
  text.remove_prefix(size);
  return run;
}

std::string_view take_digits(std::string_view& text) { return take_while(text, is_digit); }
std::string_view take_spaces(std::string_view& text) {
  return take_while(text, [](char c) { return c == ' '; });
}

// Whether the text has a time such as `10:00:00`.
bool has_time_of_day(std::string_view text) {
  for (std::size_t at = text.find(':', 1); at != std::string_view::npos && at + 4 < text.size();
       at = text.find(':', at + 1)) {
    if (is_digit(text[at - 1]) && is_digit(text[at + 1]) && is_digit(text[at + 2]) &&
        text[at + 3] == ':' && is_digit(text[at + 4]))
      return true;
  }
  return false;
}

// `rank0`, `Rank 3` or `rank=1/8`
bool names_rank(std::string_view text) {
  if (!consume(text, "rank") && !consume(text, "Rank") && !consume(text, "RANK")) return false;
  take_while(text, [](char c) { return c == ' ' || c == '=' || c == ':' || c == '_'; });
  return !take_digits(text).empty();
}

// Each `take_` function removes one kind of prefix from a copy of the text, and returns whether the
// text started with it.
class PrefixReader {
 public:
  PrefixReader(LogPrefix& prefix, LogPrefix::Numbers numbers)
      : prefix_(prefix), numbers_(numbers) {}

  bool take_part(std::string_view& text);
  void find_rank(std::string_view text);

 private:
  void add_tag(std::string_view tag) { append(prefix_.tags, tag, LogPrefix::kAfterTag); }
  void add_logger(std::string_view text);
  void add_number(std::string_view number);

  bool take_time(std::string_view& text);
  bool take_number(std::string_view& text);
  bool take_channel(std::string_view& text);
  bool take_glog(std::string_view& text);
  bool take_level(std::string_view& text);
  bool take_brackets(std::string_view& text);
  bool take_actor(std::string_view& text);
  bool take_build_step(std::string_view& text);
  bool take_host(std::string_view& text);
  bool take_syslog(std::string_view& text);
  bool take_job(std::string_view& text);

  LogPrefix& prefix_;
  LogPrefix::Numbers numbers_;
};

void PrefixReader::add_logger(std::string_view text) {
  for (const char c : text) {
    if (!is_digit(c) && c != ' ') prefix_.logger += c;
  }
}

void PrefixReader::add_number(std::string_view number) {
  prefix_.number = number;
  if (numbers_ == LogPrefix::Numbers::name_ranks) add_tag(number);
}

// `2026-03-01T10:00:00.000Z`, `2026-03-01 10:00:00,123` or `10:00:00`
bool PrefixReader::take_time(std::string_view& text) {
  const auto take_stamp = [&text] {
    return take_while(text, [](char c) {
      return is_digit(c) || (c >= '+' && c <= '/') || c == ':' || c == 'T' || c == 'Z';
    });
  };
  std::string_view stamp = take_stamp();
  if (contains_text(stamp, "-") || contains_text(stamp, "/")) {
    if (!has_time_of_day(stamp) && consume(text, " ")) stamp = take_stamp();
  }
  if (!has_time_of_day(stamp) || (!text.empty() && text[0] != ' ' && text[0] != '\t')) return false;
  // `@` stands for a time of any precision, so that the prefixes of all lines agree.
  prefix_.logger += '@';
  return true;
}

// `12:` and `12-` of grep, `  12<tab>` of cat, ` 0: ` of srun
bool PrefixReader::take_number(std::string_view& text) {
  take_spaces(text);
  const std::string_view number = take_digits(text);
  if (number.empty()) return false;
  if (consume(text, ":")) {
    if (!text.empty() && is_digit(text[0]) && !contains_text(text, " ")) return false;
  } else if (consume(text, "-")) {
    if (!text.empty() && text[0] != ' ' && text[0] != '}') return false;
  } else if (!consume(text, "\t")) {
    return false;
  }
  add_number(number);
  return true;
}

// After the time: `stdout F` in Kubernetes' files, `00O` in GitLab's
bool PrefixReader::take_channel(std::string_view& text) {
  if (!prefix_.logger.ends_with('@')) return false;
  const std::string_view start = text;
  if (!consume(text, "stdout F") && !consume(text, "stderr F") &&
      (take_digits(text).size() != 2 || (!consume(text, "O") && !consume(text, "E"))))
    return false;
  if (!consume(text, "+") && !text.empty() && text[0] != ' ') return false;
  add_tag({start.begin(), start.begin() + (is_digit(start[0]) ? 3 : 6)});
  return true;
}

// `V1226 07:00:00.000 4242 graph.py:13]`, or after a time `I service.cc:13]` and `graph.py:13]`
bool PrefixReader::take_glog(std::string_view& text) {
  const bool has_date = text.size() > 1 && contains_text("IWEFVDC", text.substr(0, 1)) &&
                        is_digit(text[1]) && has_time_of_day(text.substr(0, 24));
  if (!has_date && !prefix_.logger.ends_with('@')) return false;
  const std::size_t end = text.substr(0, kLongestPart).find(']');
  if (end == std::string_view::npos) return false;
  const std::string_view header = text.substr(0, end);
  const std::size_t colon = header.rfind(':');
  if (colon == std::string_view::npos || !parse_number<unsigned>(header.substr(colon + 1)) ||
      header.find('[') != std::string_view::npos ||
      (!has_date && std::ranges::count(header, ' ') > 1))
    return false;
  std::string_view before = header.substr(0, header.rfind(' ') + 1);
  before = trimmed(before);
  const std::string_view process = before.substr(before.rfind(' ') + 1);
  if (has_date && parse_number<std::uint64_t>(process))
    append(prefix_.tags, LogPrefix::kProcess, process, LogPrefix::kAfterTag);
  add_logger(header);
  text.remove_prefix(end + 1);
  return true;
}

// `INFO`, `INFO:` or `INFO:root:`
bool PrefixReader::take_level(std::string_view& text) {
  const std::string_view level = take_word(text);
  if (std::ranges::count(kLevels, level) == 0) return false;
  if (consume(text, ":")) {
    std::string_view rest = text;
    if (!take_word(rest, ".").empty() && consume(rest, ":")) text = rest;
  } else if (!text.starts_with(' ')) {
    return false;
  }
  add_logger(level);
  return true;
}

// `[rank0]:`, `[1,0]<stdout>:`, `[pod/trainer/main]`, `[03/01/2026-10:00:00]`, `[I]`, `[0/0]`
bool PrefixReader::take_brackets(std::string_view& text) {
  const std::size_t end = text.substr(0, kLongestPart).find(']');
  if (end == std::string_view::npos || end == 1) return false;
  const std::string_view content = text.substr(1, end - 1);
  text.remove_prefix(end + 1);
  const bool is_mpi = consume(text, "<stdout>") || consume(text, "<stderr>");
  const bool has_colon = consume(text, ":");
  if (!has_colon && !text.empty() && text[0] != ' ' && text[0] != '[') return false;
  const bool is_word = !contains_text(content, " ");
  const bool is_numbered = is_word && is_letter(content[0]) && !contains_text(content, ":") &&
                           std::ranges::any_of(content, is_digit);
  if (is_mpi || is_numbered || names_rank(content) || content.starts_with("pod/")) {
    add_tag(content);
  } else if (parse_number<unsigned>(content)) {
    add_number(content);
  } else if (has_time_of_day(content) || std::ranges::count(kLevels, content) > 0 ||
             (is_word && !prefix_.logger.empty() &&
              // A word alone on its line is the tag of a lazy-tensor dump.
              (!trimmed(text).empty() || content.size() == 1 ||
               !std::ranges::all_of(content, is_letter)))) {
    prefix_.logger += '[';
    add_logger(content);
    prefix_.logger += ']';
  } else {
    return false;
  }
  return true;
}

// `(Worker pid=123)` of Ray and vLLM
bool PrefixReader::take_actor(std::string_view& text) {
  const auto content = take_bracketed(text, '(');
  if (!content || !contains_text(*content, "pid=")) return false;
  add_tag(*content);
  return true;
}

// `#12 3.456` of docker build
bool PrefixReader::take_build_step(std::string_view& text) {
  consume(text, "#");
  const std::string_view step = take_digits(text);
  if (step.empty() || !consume(text, " ") || take_digits(text).empty() || !consume(text, ".") ||
      take_digits(text).empty())
    return false;
  add_tag(step);
  return true;
}

// `worker-1  |` of docker compose, `worker-1:` of pdsh. The latter must be no name in a graph.
bool PrefixReader::take_host(std::string_view& text) {
  const std::string_view name = take_word(text, ".-");
  const bool is_host = contains_text(name, "-") || std::ranges::count(name, '.') == 3;
  if (name.empty()) return false;
  if (!(is_host && consume(text, ":")) && (take_spaces(text).empty() || !consume(text, "|")))
    return false;
  if (!text.empty() && text[0] != ' ') return false;
  add_tag(name);
  return true;
}

// `Mar 01 10:00:00 host python[123]:`
bool PrefixReader::take_syslog(std::string_view& text) {
  if (take_while(text, is_letter).size() != 3 || take_spaces(text).empty() ||
      take_digits(text).empty() || !consume(text, " ") || !has_time_of_day(take_until(text, " ")))
    return false;
  const std::size_t end = text.substr(0, kLongestPart).find("]:");
  if (end == std::string_view::npos) return false;
  add_tag(text.substr(0, end + 1));
  text.remove_prefix(end + 2);
  return true;
}

// `job<tab>step<tab>` before the time, from `gh run view --log`
bool PrefixReader::take_job(std::string_view& text) {
  if (!prefix_.logger.empty() || !contains_text(text.substr(0, kLongestPart), "\t")) return false;
  const std::string_view job = take_until(text, "\t");
  take_until(text, "\t");
  consume(text, kByteOrderMark);
  if (text.empty() || !is_digit(text[0]) || !has_time_of_day(text.substr(0, 20))) return false;
  add_tag(job);
  return true;
}

bool PrefixReader::take_part(std::string_view& text) {
  using Take = bool (PrefixReader::*)(std::string_view&);
  const auto take_any = [&](std::initializer_list<Take> kinds) {
    for (const Take take : kinds) {
      std::string_view rest = text;
      if (!(this->*take)(rest)) continue;
      consume(text = rest, " ");
      return true;
    }
    return false;
  };
  using P = PrefixReader;
  if (text.empty()) return false;
  if (text[0] == ' ') return take_any({&P::take_number});
  if (text[0] == '[') return take_any({&P::take_brackets});
  if (text[0] == '(') return take_any({&P::take_actor});
  if (text[0] == '#') return take_any({&P::take_build_step});
  if (is_digit(text[0]))
    return take_any({&P::take_time, &P::take_channel, &P::take_number, &P::take_host});
  if (is_letter(text[0])) {
    return take_any({&P::take_glog, &P::take_level, &P::take_channel, &P::take_syslog,
                     &P::take_host, &P::take_job});
  }
  return consume(text, kByteOrderMark);  // Files that were joined each keep their byte-order mark.
}

// Finds a rank's tag that follows a prefix of no known kind. Readers learn such a prefix from a
// graph's first line.
void PrefixReader::find_rank(std::string_view text) {
  if (text.starts_with(' ') || text.starts_with('#')) return;
  for (text = text.substr(0, kLongestPart / 2); contains_text(text, "[");) {
    take_until(text, "[");
    if (!names_rank(text)) continue;
    add_tag(take_until(text, "]"));
    return;
  }
}

}  // namespace

void LogPrefix::read(std::string_view line, Numbers numbers) {
  constexpr int kMaxParts = 16;
  tags.clear();
  logger.clear();
  number = {};
  PrefixReader reader(*this, numbers);
  std::string_view rest = line;
  for (int parts = 0; parts < kMaxParts && reader.take_part(rest);) ++parts;
  reader.find_rank(rest);
  size = line.size() - rest.size();
}

// A message may start in the middle of its first line, so the later ones share only some words.
std::string_view without_prefix(std::string_view line, std::string_view prefix) {
  std::string_view kept = line;
  while (!prefix.empty() && !line.empty()) {
    if (prefix[0] == ' ') {
      if (take_spaces(line).empty()) break;
      take_spaces(prefix);
      continue;
    }
    if (!take_digits(prefix).empty()) {
      if (take_digits(line).empty()) break;
    } else if (consume(line, prefix.substr(0, 1))) {
      prefix.remove_prefix(1);
    } else {
      break;
    }
    if (prefix.empty() || (prefix[0] == ' ' && (line.empty() || line[0] == ' '))) kept = line;
  }
  return kept;
}

bool is_python_warning(std::string_view line) {
  const std::size_t end = line.substr(0, 2 * kLongestPart).find("Warning: ");
  if (end == std::string_view::npos || line.starts_with(' ')) return false;
  std::string_view location = line.substr(0, line.rfind(' ', end));
  if (!location.ends_with(':') || contains_text(location, " = ")) return false;
  location.remove_suffix(1);
  return parse_number<unsigned>(location.substr(location.rfind(':') + 1)).has_value();
}

bool is_warning_or_progress(std::string_view line) {
  if (is_python_warning(line)) return true;
  line = trimmed(line);
  if (line.starts_with("##[") || line.starts_with("warnings.warn(")) return true;
  // tqdm's bar, and NCCL's `host:12:34 [0] NCCL INFO`
  if (line.ends_with("it/s]") || line.ends_with("s/it]")) return true;
  if (contains_text(line.substr(0, kLongestPart / 2), "] NCCL ")) return true;
  const bool has_bracket = consume(line, "[");
  const std::string_view word = take_word(line, ".");
  if (std::ranges::count(kLevels, word) > 0) return !line.starts_with(" = ");
  // `warning: "f32[2]" = ` would be a node.
  return (word.ends_with("Warning") || word == "warning" || word == "Note" || word == "NOTE") &&
         (has_bracket || (line.starts_with(": ") && !line.starts_with(": \"")));
}

}  // namespace irlens

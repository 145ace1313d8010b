#include "share/free_text.h"

#include <algorithm>

#include "base/ascii.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "model/left_out.h"

namespace irlens::share {
namespace {

struct Number {
  std::size_t length = 0;
  bool is_real = false;
};

// Reads a number such as `12`, `0.5`, `3.`, `1e-05` or `0.5f`. Its length is 0 if it is the start
// of a word.
Number number_at(std::string_view text) {
  std::size_t end = 0;
  const auto skip_digits = [&] {
    while (end < text.size() && is_digit(text[end])) ++end;
  };
  const auto skip = [&](std::string_view characters) {
    const bool is_there = end < text.size() && is_among(text[end], characters);
    if (is_there) ++end;
    return is_there;
  };
  skip_digits();
  const std::size_t whole = end;
  if (whole == 0) return {};
  if (skip(".")) skip_digits();
  if (skip("eE")) {
    skip("+-");
    skip_digits();
  }
  if (end > whole) skip("fj");
  return end < text.size() && is_identifier_char(text[end]) ? Number() : Number{end, end > whole};
}

// The length of the Base64 at the start, and whether it is too long to be a word or a path.
std::pair<std::size_t, bool> encoded_run(std::string_view text) {
  constexpr std::size_t kLongestWord = 100;
  constexpr std::size_t kShortestFolder = 16;
  std::size_t end = 0;
  std::size_t slashes = 0;
  for (; end < text.size() && text[end] != '_' &&
         (is_identifier_char(text[end]) || is_among(text[end], "+/"));
       ++end)
    slashes += text[end] == '/' ? 1 : 0;
  return {end, end > kLongestWord && slashes < end / kShortestFolder};
}

// `node`, `aten.add.Tensor,`, `(relu)`, `"conv1":` or `~/a.py`, but not `f(x)`, `=` or `[1,`.
bool is_plain_word(std::string_view word) {
  while (!word.empty() && is_among(word.front(), "(<%\"'`")) word.remove_prefix(1);
  while (!word.empty() && is_among(word.back(), ")>\"'`.,:;!?")) word.remove_suffix(1);
  return !word.empty() && word != "assert" && word != "return" && !word.starts_with("b'") &&
         std::ranges::all_of(
             word, [](char c) { return is_identifier_char(c) || is_among(c, ".:/-'#~"); });
}

// Digits that do not belong to a name such as `conv1`, `layers.0` or `#12`.
bool holds_number(std::string_view word) {
  for (std::size_t i = 0; i < word.size(); ++i) {
    if (!is_digit(word[i])) continue;
    if (i == 0 || !(is_identifier_char(word[i - 1]) || is_among(word[i - 1], "#~./"))) return true;
    if (word[i - 1] == '.' && (i == 1 || !is_identifier_char(word[i - 2]))) return true;
  }
  return false;
}

bool is_frame_line(std::string_view line) {
  if (!line.starts_with("File \"")) return false;
  take_until(line, "\", line ");
  return parse_number<unsigned>(take_until(line, ", in ")) && std::ranges::all_of(line, [](char c) {
           return is_identifier_char(c) || is_among(c, "<>.") || !is_ascii(c);
         });
}

}  // namespace

bool is_binary(std::string_view text) {
  return text.find('\0') != std::string_view::npos || !is_utf8(text);
}

bool holds_fraction(std::string_view text) {
  constexpr std::size_t kDigitsOfAVersion = 2;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!is_digit(text[at]) ||
        (at > 0 && (is_identifier_char(text[at - 1]) || text[at - 1] == '.')))
      continue;
    const std::string_view number = text.substr(at, number_at(text.substr(at)).length);
    const std::size_t point = number.find('.');
    if (point != std::string_view::npos && number.size() - point - 1 > kDigitsOfAVersion)
      return true;
  }
  return false;
}

std::optional<std::string> without_data(std::string_view text, std::size_t max_integers) {
  std::optional<std::string> out;
  std::size_t done = 0;
  const auto leave_out = [&](std::size_t from, std::size_t to) {
    if (!out) out.emplace();
    append(*out, text.substr(done, from - done), kLeftOutMark);
    done = to;
  };
  struct Run {
    std::size_t from = 0;
    std::size_t to = 0;
    std::size_t numbers = 0;
    std::size_t reals = 0;
  } run;
  const auto end_run = [&] {
    if (run.reals > kFewNumbers || run.numbers > max_integers) leave_out(run.from, run.to);
    run = {};
  };
  for (std::size_t at = 0, known_short = 0; at < text.size();) {
    if (!is_identifier_char(text[at])) {
      ++at;
    } else if (const Number number = number_at(text.substr(at)); number.length > 0) {
      if (run.numbers++ == 0) run.from = at > done && text[at - 1] == '-' ? at - 1 : at;
      run.reals += number.is_real ? 1 : 0;
      run.to = at += number.length;
    } else {
      const std::size_t start = at;
      while (at < text.size() && is_identifier_char(text[at])) ++at;
      // These can occur inside a printed tensor, so they do not end a run of numbers.
      const std::string_view word = text.substr(start, at - start);
      if (word == "inf" || word == "nan" || (word == "n" && start > 0 && text[start - 1] == '\\'))
        continue;
      end_run();
      if (start < known_short) continue;
      const auto [length, is_data] = encoded_run(text.substr(start));
      known_short = start + length;
      if (is_data) leave_out(start, at = start + length);
    }
  }
  end_run();
  if (out) *out += text.substr(done);
  return out;
}

std::string leading_sentence(std::string_view message, bool keeps_integers) {
  std::string_view line = take_until(message, "\n");
  bool is_cut = !trimmed(message).empty();
  std::string out;
  while (!line.empty()) {
    if (line.starts_with(kLeftOutMark)) {
      append(out, out.empty() ? "" : " ", kLeftOutMark);
      line.remove_prefix(kLeftOutMark.size());
      continue;
    }
    const std::string_view word = take_until(line, " ");
    if (word.empty()) continue;
    const bool is_integer =
        is_digit(word[0]) && word.find_first_not_of("0123456789,;:)") == std::string_view::npos;
    if (!is_integer && !is_plain_word(word)) {
      is_cut = true;
      break;
    }
    if (!holds_number(word) || (is_integer && keeps_integers)) {
      append(out, out.empty() ? "" : " ", word);
    } else if (!out.ends_with(kLeftOutMark)) {
      append(out, out.empty() ? "" : " ", kLeftOutMark);
    }
  }
  if (is_cut && !out.ends_with(kLeftOutMark)) append(out, out.empty() ? "" : " ", kLeftOutMark);
  return out;
}

std::string redacted_error(std::string_view error) {
  constexpr std::string_view kCause = "\ncaused by ";
  std::string out = leading_sentence(take_until(error, kCause), false);
  while (!error.empty()) append(out, kCause, leading_sentence(take_until(error, kCause), false));
  return out;
}

std::string redacted_traceback(std::string_view traceback) {
  std::string out;
  while (!traceback.empty()) {
    const std::string_view line = take_until(traceback, "\n");
    if (is_frame_line(trimmed(line)) || line == "Traceback (most recent call last):")
      append(out, line, '\n');
  }
  return out;
}

}  // namespace irlens::share

#include "base/strings.h"

#include <algorithm>
#include <span>

#include "base/format.h"

namespace irlens {
namespace {

std::string scaled(std::uint64_t number, double step, std::span<const std::string_view> units) {
  auto value = static_cast<double>(number);
  std::size_t unit = 0;
  for (; value >= step - 0.5 && unit + 1 < units.size(); ++unit) value /= step;
  const int decimals = unit == 0 || value >= 99.95 ? 0 : (value >= 9.995 ? 1 : 2);
  return formatted("{:.{}f}{}", value, decimals, units[unit]);
}

}  // namespace

void TextPiece::append_to(std::string& out) const {
  if (kind_ == Kind::signed_number) return append(out, static_cast<std::int64_t>(size_or_number_));
  if (kind_ == Kind::unsigned_number) return append(out, size_or_number_);
  size_or_number_ == 1 ? out += *text_ : out.append(text_, size_or_number_);
}

std::string concat_pieces(std::initializer_list<TextPiece> pieces) {
  std::string out;
  for (const TextPiece& piece : pieces) piece.append_to(out);
  return out;
}

std::string join(const std::vector<std::string>& items, std::string_view separator) {
  std::string out;
  append_joined(out, items, separator, [&](const std::string& item) { out += item; });
  return out;
}

std::string join_some(const std::vector<std::string>& items, std::size_t limit) {
  if (items.size() <= limit) return join(items, ", ");
  const std::vector<std::string> head(items.begin(), items.begin() + static_cast<long>(limit));
  return concat(join(head, ", "), " and ", with_commas(items.size() - limit), " more");
}

std::string_view take_until(std::string_view& text, std::string_view separator) {
  const std::string_view head = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), head.size() + separator.size()));
  return head;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(kSpace)));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

std::string lowercase(std::string_view text) {
  std::string out(text);
  for (char& c : out) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return out;
}

std::string with_commas(std::uint64_t number) {
  std::string out = std::to_string(number);
  for (std::size_t at = out.size(); at > 3; at -= 3) out.insert(at - 3, 1, ',');
  return out;
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return concat(with_commas(count), ' ', noun, count == 1 ? "" : "s");
}

std::string human_count(std::uint64_t count) {
  static constexpr std::string_view kUnits[] = {"", " k", " M", " G", " T", " P", " E"};
  return scaled(count, 1000, kUnits);
}

std::string human_bytes(std::uint64_t bytes) {
  static constexpr std::string_view kUnits[] = {" B",   " KiB", " MiB", " GiB",
                                                " TiB", " PiB", " EiB"};
  return scaled(bytes, 1024, kUnits);
}

}  // namespace irlens

#include "render/text/partial_figures.h"

#include <algorithm>

#include "base/strings.h"
#include "base/unicode.h"

namespace irlens::render {

std::vector<std::string> gap_sentences(const Model& model, const Statistics& statistics) {
  std::vector<std::string> sentences;
  std::vector<Gap> of_weights = statistics.weight_gaps;
  const auto add = [&](std::string_view figures, const Gap& gap) {
    sentences.push_back(
        concat(figures, gap.nodes == 0 ? ": " : " of ", to_string(model, gap), '.'));
  };
  for (const Gap& gap : statistics.work_gaps) {
    const bool is_of_both = std::erase_if(of_weights, [&](const Gap& other) {
                              return other.cause == gap.cause && other.nodes == gap.nodes;
                            }) > 0;
    add(is_of_both ? "Weights and MACs" : "MACs", gap);
  }
  for (const Gap& gap : of_weights) add("Weights", gap);
  return sentences;
}

std::string dim_options(const std::vector<std::string>& symbols) {
  constexpr std::size_t kMostSymbols = 5;
  std::string text;
  for (std::size_t i = 0; i < std::min(symbols.size(), kMostSymbols); ++i)
    append(text, i > 0 ? " " : "", "--dim ", printable(symbols[i]), "=N");
  return symbols.size() > kMostSymbols ? text + " and so on" : text;
}

}  // namespace irlens::render

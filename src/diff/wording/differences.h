#pragma once

#include <cstddef>
#include <string>

#include "diff/facts.h"

namespace irlens::diffing {

/// A line of text shortens a longer value or name.
constexpr std::size_t kValueLimit = 70;

/// Fills in the public fields of a difference from its facts.
void put_into_words(Difference& difference, const Model& a, const Model& b);

/// The same for all differences, and for the weights and what could not be compared.
Diff put_into_words(Findings findings, const Model& a, const Model& b, const DiffOptions& options);

/// What it has in common with all differences of its Category, such as `operand 1 rewired from
/// Relu to Add`.
std::string category_text(const Difference& difference, const Model& a, const Model& b);

/// `by up to 0.25`
std::string amount_text(double largest);

}  // namespace irlens::diffing

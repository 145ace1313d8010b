#pragma once

#include <string>
#include <vector>

namespace irlens::polygraphy {

/// The numbers as NumPy prints them in one array of 16, 32 or 64-bit floats: all in one notation
/// and of one width. `with_plus` is for imaginary parts.
std::vector<std::string> aligned_floats(const std::vector<double>& numbers, unsigned bits,
                                        bool with_plus = false);

}  // namespace irlens::polygraphy

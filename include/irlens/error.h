#pragma once

#include <stdexcept>

namespace irlens {

/// Thrown for unreadable input and bad requests. The message is one line that gives the cause and,
/// where there is one, the remedy.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace irlens

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "requests/option.h"

namespace irlens::cli {

/// Polygraphy's logging flags, and its way of prefixing and indenting a message.
class PolygraphyLog {
 public:
  enum class Severity { verbose = 10, info = 20, warning = 30 };

  requests::Options options();

  /// `origin` is the source file of Polygraphy that logs the message, which `--verbosity` can name.
  bool is_enabled(Severity severity, std::string_view origin) const;
  void add(Severity severity, std::string_view origin, std::string_view message);

  const std::string& file() const { return file_; }
  /// Writes what was added to standard output and to the log file.
  void flush() const;

 private:
  int threshold(std::string_view origin) const;

  int verbose_ = 0;
  int quiet_ = 0;
  bool silent_ = false;
  std::vector<std::string> verbosity_;
  std::vector<std::string> format_;
  std::string file_;
  std::string text_;
};

}  // namespace irlens::cli

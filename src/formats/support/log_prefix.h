#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// What loggers, launchers and CI services put before a line, and the lines that they add.
namespace irlens {

struct LogPrefix {
  /// `0: ` is a rank after srun, and a line's number after grep.
  enum class Numbers : bool { count_lines, name_ranks };

  static constexpr char kAfterTag = '\n';
  /// Before a tag that is a process's or thread's number.
  static constexpr char kProcess = '\r';

  /// Replaces the members with those of this line.
  void read(std::string_view line, Numbers numbers);

  std::size_t size = 0;
  /// Who wrote the line, outermost first: a job, container, rank or process.
  std::string tags;
  /// The rest of the prefix without its digits, which is the same for all lines of one message.
  std::string logger;
  /// A number that stands alone, whatever it means.
  std::string_view number;
};

/// Removes as many words as the line shares with a prefix of an unknown kind. Numbers may differ.
std::string_view without_prefix(std::string_view line, std::string_view prefix);

/// Whether the line is a warning or a progress bar, by its wording.
bool is_notice(std::string_view line);

/// Whether it starts like `train.py:3: UserWarning:`, after which Python quotes that line of code.
bool is_python_warning(std::string_view line);

}  // namespace irlens

#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// What loggers, launchers and CI services put before a line, and the lines that they add.
namespace irlens {

struct LogPrefix {
  /// What a prefix such as `0: ` means: a line number from `grep -n`, or a rank from `srun`.
  enum class Numbers : bool { count_lines, name_ranks };

  static constexpr char kAfterTag = '\n';
  /// Marks a tag that is a process or thread id.
  static constexpr char kProcess = '\r';

  /// Parses the prefix of this line into the members below.
  void read(std::string_view line, Numbers numbers);

  std::size_t size = 0;
  /// Who wrote the line, outermost first: a job, container, rank or process.
  std::string tags;
  /// The rest of the prefix without its digits, which is the same for all lines of one message.
  std::string logger;
  /// A number that stands alone, whatever it means.
  std::string_view number;
};

/// Removes the leading words that the line shares with `prefix`, for prefixes of no known logger.
/// The numbers in them may differ.
std::string_view without_prefix(std::string_view line, std::string_view prefix);

/// Whether the line is a warning or a progress bar, by its wording.
bool is_warning_or_progress(std::string_view line);

/// Whether it starts like `train.py:3: UserWarning:`, after which Python quotes that line of code.
bool is_python_warning(std::string_view line);

}  // namespace irlens

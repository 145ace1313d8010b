#pragma once

#include <string_view>

namespace irlens {

/// Each has the number of its descriptor.
enum class StandardStream { input, output, error };

bool is_terminal(StandardStream stream);

/// Returns false if the reader has closed the pipe. Throws Error for any other failure.
bool write_standard_output(std::string_view text);

/// Ignores failure, since there is nowhere left to report it.
void write_standard_error(std::string_view text);

/// Makes a closed pipe or a file size limit fail the write, instead of ending the process,
/// and makes a console take UTF-8 and colours.
void prepare_standard_streams();

}  // namespace irlens

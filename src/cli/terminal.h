#pragma once

#include <string_view>

namespace irlens::cli {

bool output_is_terminal();
bool output_wants_colour();

/// What the program ends with if nothing is thrown, also when the reader of its output has gone.
void set_exit_code(int code);
int exit_code();

/// To standard output. Ends the program quietly if the reader has gone; throws Error otherwise.
void print(std::string_view text);

/// One printable line on standard error.
void complain(std::string_view message);

}  // namespace irlens::cli

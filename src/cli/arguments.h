#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace irlens::cli {

/// Declares a command's arguments. It wraps CLI11, which takes long to compile, so that one file
/// includes that. The variables must outlive the parse.
class Command {
 public:
  using Choices = std::vector<std::string>;

  explicit Command(CLI::App* app, std::string group = "Options")
      : app_(app), group_(std::move(group)) {}

  Command subcommand(const std::string& name, const std::string& help, const std::string& example);
  /// The same command, with further options under their own heading. None hides them.
  Command group(std::string heading) const { return Command(app_, std::move(heading)); }
  void on_run(std::function<void()> run);

  void required(const std::string& names, const std::string& what, std::string& value,
                const std::string& help);
  void flag(const std::string& names, bool& value, const std::string& help);
  void counter(const std::string& names, int& value, const std::string& help);
  void option(const std::string& names, const std::string& what, std::string& value,
              const std::string& help);
  /// For a value that may be empty.
  void optional(const std::string& names, const std::string& what,
                std::optional<std::string>& value, const std::string& help);
  void choice(const std::string& names, const Choices& choices, std::string& value,
              const std::string& help);
  void number(const std::string& names, std::optional<unsigned>& value, const std::string& help);
  /// May be repeated, with so many values each time.
  void repeated(const std::string& names, const std::string& what, int arity,
                std::vector<std::string>& values, const std::string& help);
  /// Takes one or more values, from the choices if there are any.
  void list(const std::string& names, const Choices& choices, std::vector<std::string>& values,
            const std::string& help);

 private:
  CLI::App* app_;
  std::string group_;
};

/// Parses the arguments and runs the chosen command, or prints help. Throws Error for bad usage.
void run_command_line(std::vector<std::string> arguments,
                      const std::function<void(Command)>& declare);

}  // namespace irlens::cli

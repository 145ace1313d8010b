// Turns the requests' tables of options into CLI11's flags. CLI11 is slow to compile, so no other
// file includes it.

#include "cli/command_line.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <filesystem>
#include <span>

#include "base/fail.h"
#include "base/strings.h"
#include "base/suggest.h"
#include "base/unicode.h"
#include "cli/command.h"
#include "cli/dropped_files.h"
#include "cli/terminal.h"

namespace irlens::cli {
namespace {

constexpr const char* kDefaultCommand = "show";
constexpr std::size_t kHelpColumn = 32;

CLI::Option* add_value_option(CLI::App& app, requests::Request& request,
                              const requests::Option& row) {
  const auto store = [&request, row](const CLI::results_t& values) {
    request.set(row, values);
    return true;
  };
  CLI::Option* option = app.add_option(std::string(row.flags), store, std::string(row.help));
  const std::string choices = join({row.choices.begin(), row.choices.end()}, ",");
  option->type_name(choices.empty() ? std::string(row.value_name) : concat('{', choices, '}'));
  option->required(row.is_required);
  if (row.takes_pairs()) option->type_size(2);
  if (row.has_several_values) option->expected(1, -1)->allow_extra_args();
  if (row.is_repeatable()) option->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  return option;
}

void add_options(CLI::App& app, requests::Request& request) {
  app.get_help_ptr()->group("Options");  // Later versions of CLI11 would spell it otherwise.
  for (const requests::Option& row : request.options()) {
    const std::string flags(row.flags);
    CLI::Option* option = nullptr;
    if (bool* const* is_on = std::get_if<bool*>(&row.target)) {
      option = app.add_flag(flags, **is_on, std::string(row.help));
    } else if (int* const* count = std::get_if<int*>(&row.target)) {
      option = app.add_flag(flags, **count, std::string(row.help));
    } else {
      option = add_value_option(app, request, row);
    }
    option->group(std::string(row.heading));
  }
}

void add_commands(CLI::App& parent, const std::vector<CommandEntry>& entries,
                  const std::vector<std::string>& arguments) {
  parent.require_subcommand(1);
  for (const CommandEntry& entry : entries) {
    CLI::App* app = parent.add_subcommand(entry.name, entry.help);
    app->require_subcommand(0, 0);
    app->footer(concat("Example:\n  ", entry.example));
    if (entry.make == nullptr) {
      add_commands(*app, entry.subcommands, arguments);
      continue;
    }
    // Declaring flags takes time, so it is done only for the commands that may be chosen.
    if (std::ranges::count(arguments, entry.name) == 0) continue;
    const std::shared_ptr<Command> command = entry.make();
    for (requests::Request* part : command->parts()) add_options(*app, *part);
    add_options(*app, *command);
    app->callback([command] { command->run(); });
  }
}

std::vector<std::string_view> names_of(const std::vector<CommandEntry>& commands) {
  std::vector<std::string_view> names;
  names.reserve(commands.size());
  for (const CommandEntry& command : commands) names.emplace_back(command.name);
  return names;
}

// `irlens FILE` is short for `irlens show FILE`.
void supply_default_command(const std::vector<std::string_view>& commands,
                            std::vector<std::string>& arguments) {
  const std::string& first = arguments.front();
  if (std::ranges::count(commands, first) != 0 || first == "-h" || first == "--help" ||
      first == "--version") {
    return;
  }
  std::error_code ignored;
  if (first.find_first_of("./-") == std::string::npos && !std::filesystem::exists(first, ignored)) {
    const std::string hint = did_you_mean(first, commands);
    fail("{}: there is no such command or file; {}", first,
         hint.empty() ? "see `irlens --help`" : hint);
  }
  arguments.insert(arguments.begin(), kDefaultCommand);
}

std::string chosen_command(const CLI::App& app) {
  const auto chosen = app.get_subcommands();
  return chosen.empty() ? app.get_name() : concat(app.get_name(), ' ', chosen_command(*chosen[0]));
}

// For the scripts in completions/: the commands or options that may finish the last word.
std::string completions(const CLI::App& program, std::span<const std::string> words) {
  const CLI::App* app = &program;
  for (const std::string& word : words.first(words.size() - 1)) {
    const auto chosen =
        app->get_subcommands([&](const CLI::App* command) { return command->get_name() == word; });
    if (!chosen.empty()) app = chosen[0];
    if (chosen.empty() && app == &program) app = program.get_subcommand(kDefaultCommand);
  }
  std::string lines;
  const auto offer = [&](const std::string& word) {
    if (word.starts_with(words.back())) append(lines, word, '\n');
  };
  for (const CLI::App* command : app->get_subcommands({})) offer(command->get_name());
  for (const CLI::Option* option : app->get_options()) {
    if (!words.back().starts_with('-') || option->get_group().empty()) continue;
    for (const std::string& name : option->get_lnames()) offer("--" + name);
  }
  return lines;
}

// For irlens.html: `--dropped OPTION... -- PATH...`. It prints the command that it stands for.
std::vector<std::string> expand_dropped(const std::vector<std::string>& arguments) {
  const auto dashes = std::ranges::find(arguments, "--");
  if (dashes == arguments.end()) fail("--dropped needs -- before its files");
  std::vector<std::string> command =
      command_for_dropped(std::vector<std::filesystem::path>(dashes + 1, arguments.end()));
  print(concat("command: irlens ", printable(join(command, " ")), '\n'));
  command.insert(command.end(), arguments.begin() + 1, dashes);
  return command;
}

}  // namespace

void run_command_line(std::vector<std::string> arguments) {
  if (arguments.empty()) fail("no file was given; try `irlens model.onnx`, or see `irlens --help`");
  if (arguments[0] == "--dropped") arguments = expand_dropped(arguments);
  const std::vector<CommandEntry> commands = all_commands();
  const bool is_completing = arguments[0] == "--complete" && arguments.size() > 1;
  if (is_completing) {
    arguments[0] = kDefaultCommand;  // So that its flags are declared.
  } else {
    supply_default_command(names_of(commands), arguments);
  }

  CLI::App app("irlens prints and draws the graphs inside ML compilers.", "irlens");
  app.allow_windows_style_options(false);  // They would take a path that starts with a slash.
  app.set_version_flag("--version", "irlens " IRLENS_VERSION);
  app.get_formatter()->column_width(kHelpColumn);
  add_commands(app, commands, arguments);
  app.footer("`irlens FILE` is short for `irlens show FILE`. Each command has its own --help.");
  if (is_completing) return print(completions(app, std::span(arguments).subspan(1)));

  std::ranges::reverse(arguments);  // CLI11 takes them from the back.
  try {
    app.parse(arguments);
  } catch (const CLI::CallForHelp&) {
    print(app.help());
  } catch (const CLI::CallForVersion& version) {
    print(concat(version.what(), '\n'));
  } catch (const CLI::ParseError& error) {
    fail("{}; see `{} --help`", error.what(), chosen_command(app));
  }
}

}  // namespace irlens::cli

#include "cli/arguments.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <filesystem>
#include <span>

#include "base/fail.h"
#include "base/strings.h"
#include "base/suggest.h"
#include "cli/terminal.h"

namespace irlens::cli {
namespace {

// `irlens FILE` is short for `irlens show FILE`.
void supply_default_command(const CLI::App& app, std::vector<std::string>& arguments) {
  const std::string& first = arguments.front();
  std::vector<std::string_view> commands;
  for (const CLI::App* command : app.get_subcommands({}))
    commands.emplace_back(command->get_name());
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
  arguments.insert(arguments.begin(), "show");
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
    if (chosen.empty() && app == &program) app = program.get_subcommand("show");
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

}  // namespace

Command Command::subcommand(const std::string& name, const std::string& help,
                            const std::string& example) {
  app_->require_subcommand(1);
  CLI::App* command = app_->add_subcommand(name, help);
  command->require_subcommand(0, 0);
  command->footer(concat("Example:\n  ", example));
  return Command(command);
}

void Command::on_run(std::function<void()> run) { app_->callback(std::move(run)); }

void Command::required(const std::string& names, const std::string& what, std::string& value,
                       const std::string& help) {
  app_->add_option(names, value, help)->type_name(what)->required()->group(group_);
}

void Command::flag(const std::string& names, bool& value, const std::string& help) {
  app_->add_flag(names, value, help)->group(group_);
}

void Command::counter(const std::string& names, int& value, const std::string& help) {
  app_->add_flag(names, value, help)->group(group_);
}

void Command::option(const std::string& names, const std::string& what, std::string& value,
                     const std::string& help) {
  app_->add_option(names, value, help)->type_name(what)->group(group_);
}

void Command::optional(const std::string& names, const std::string& what,
                       std::optional<std::string>& value, const std::string& help) {
  const auto store = [&value](const std::string& text) { value = text; };
  app_->add_option_function<std::string>(names, store, help)->type_name(what)->group(group_);
}

void Command::choice(const std::string& names, const Choices& choices, std::string& value,
                     const std::string& help) {
  app_->add_option(names, value, help)->type_name("")->check(CLI::IsMember(choices))->group(group_);
}

void Command::number(const std::string& names, std::optional<unsigned>& value,
                     const std::string& help) {
  const auto store = [&value, names](const std::string& text) {
    value = parse_number<unsigned>(text);
    if (!value) throw CLI::ValidationError(names, concat(text, " is not a whole number from 0 up"));
  };
  app_->add_option_function<std::string>(names, store, help)->type_name("N")->group(group_);
}

void Command::repeated(const std::string& names, const std::string& what, int arity,
                       std::vector<std::string>& values, const std::string& help) {
  const auto store = [&values](const CLI::results_t& given) {
    values = given;
    return true;
  };
  app_->add_option(names, store, help)
      ->type_name(what)
      ->type_size(arity)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->group(group_);
}

void Command::list(const std::string& names, const Choices& choices,
                   std::vector<std::string>& values, const std::string& help) {
  CLI::Option* option = app_->add_option(names, values, help)->type_name("")->group(group_);
  if (!choices.empty()) option->check(CLI::IsMember(choices));
}

void run_command_line(std::vector<std::string> arguments,
                      const std::function<void(Command)>& declare) {
  CLI::App app("irlens prints and draws the graphs inside ML compilers.", "irlens");
  app.set_version_flag("--version", "irlens " IRLENS_VERSION);
  app.get_formatter()->column_width(32);
  declare(Command(&app));
  app.footer("`irlens FILE` is short for `irlens show FILE`. Each command has its own --help.");
  if (arguments.empty()) fail("no file was given; try `irlens model.onnx`, or see `irlens --help`");
  if (arguments[0] == "--complete" && arguments.size() > 1)
    return print(completions(app, std::span(arguments).subspan(1)));
  supply_default_command(app, arguments);
  std::ranges::reverse(arguments);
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

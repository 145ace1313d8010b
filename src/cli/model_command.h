#pragma once

#include <vector>

#include "cli/command.h"
#include "requests/load.h"

namespace irlens::cli {

/// Loads a model, with a progress line on the terminal.
requests::Input load_with_progress(requests::LoadRequest& load);

/// Prints a model's warnings on standard error.
void report_warnings(const requests::LoadRequest& load, const Model& model);

/// A command that works on one model. Any Error that comes out of `use` gets the file's name.
class ModelCommand : public Command {
 public:
  std::vector<Request*> parts() override { return {&load, &main_request()}; }
  void run() override;

 protected:
  virtual Request& main_request() = 0;
  virtual void use(const requests::Input& input) = 0;

  /// For commands that show one graph: says so if the file has more.
  void note_other_graphs(const Model& model) const;

  requests::LoadRequest load{caller()};
  bool hides_warnings = false;
};

template <class MainRequest>
class CommandFor : public ModelCommand {
 protected:
  Request& main_request() override { return request; }

  MainRequest request{caller()};
};

}  // namespace irlens::cli

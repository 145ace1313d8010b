#include "requests/diff.h"

#include "base/strings.h"
#include "cli/model_command.h"
#include "cli/terminal.h"
#include "diff/wording.h"
#include "irlens/error.h"
#include "os/progress_line.h"

namespace irlens::cli {
namespace {

constexpr int kExitSame = 0;
constexpr int kExitChanged = 1;
constexpr int kExitUnknown = 2;

class DiffCommand : public Command {
 public:
  std::vector<Request*> parts() override { return {&request_}; }

  void run() override {
    request_.validate();
    if (!request_.has_two_models()) return list_passes();
    auto [load_a, load_b] = request_.loads();
    const requests::Input a = load_with_progress(load_a);
    const requests::Input b = load_with_progress(load_b);
    const requests::Compared compared = request_.compare(a, b);
    request_.draw(compared);
    print_verdict(compared);
    report_warnings(load_a, *a.model);
    report_warnings(load_b, *b.model);
  }

 private:
  void print_verdict(const requests::Compared& compared) const {
    const Diff& found = compared.diff;
    set_exit_code(found.has_changes() ? kExitChanged : found.is_same() ? kExitSame : kExitUnknown);
    if (request_.json) return print(diff_json(found));
    if (request_.markdown) return print(compared.markdown(request_.nodes));
    if (!found.has_changes() && !found.is_same()) throw Error(unknown_verdict(found));
    print(changes_text(found, request_.nodes));
    if (!found.unknown.empty()) complain("more may differ, as " + join(found.unknown, "; and "));
  }

  void list_passes() {
    show_progress();
    const PassReport report = request_.compare_passes();
    set_exit_code(report.has_changes    ? kExitChanged
                  : report.has_unknowns ? kExitUnknown
                                        : kExitSame);
    print(report.text);
  }

  requests::DiffRequest request_{caller()};
};

}  // namespace

std::unique_ptr<Command> make_diff() { return std::make_unique<DiffCommand>(); }

}  // namespace irlens::cli

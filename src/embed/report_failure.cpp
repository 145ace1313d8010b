#include <cstdio>

#include "base/strings.h"
#include "base/unicode.h"
#include "formats/support/graph_draft.h"
#include "irlens/embed.h"
#include "os/standard_streams.h"

namespace irlens::detail {
namespace {

std::string current_error() {
  try {
    throw;
  } catch (const std::exception& error) {
    return error.what();
  } catch (...) {
    return "an exception of unknown type";
  }
}

Model read_or_make_empty(const std::function<Model(Failure&)>& read, Failure& failure) {
  try {
    return read(failure);
  } catch (...) {
    failure.subject.reset();
    Builder builder;
    builder.info().format = "embedded";
    GraphDraft(builder, "").finish();
    builder.warn_incomplete(concat("the graph could not be read: ", current_error()));
    return std::move(builder).finish();
  }
}

}  // namespace

void report_failure(const std::function<Model(Failure&)>& read,
                    const BundleOptions& options) noexcept {
  try {
    try {
      Failure failure{.error = current_error()};
      const Model model = read_or_make_empty(read, failure);
      write_standard_error(concat("irlens: ", printable(failure.error), '\n',
                                  failure.subject ? explain(model, *failure.subject) : ""));
      const Bundle bundle = write_bundle(model, failure, options);
      write_standard_error(concat("irlens: wrote ", printable(bundle.folder.string()), '\n'));
      for (const std::string& problem : bundle.problems)
        write_standard_error(concat("irlens: without ", printable(problem), '\n'));
    } catch (const std::exception& error) {
      write_standard_error(
          concat("irlens: no bundle was written: ", printable(error.what()), '\n'));
    }
  } catch (...) {
    write_standard_error("irlens: no bundle was written\n");
  }
}

}  // namespace irlens::detail

#pragma once

#include <unistd.h>

#include "base/fail.h"
#include "os/files.h"
#include "os/process.h"

namespace irlens {

/// The standard streams of a program that is run. Unlike pipes, files never fill up.
struct ProgramFiles {
  explicit ProgramFiles(std::string_view given) {
    if (!input || !output || !messages || !write_all(input.get(), given))
      fail("cannot write a temporary file: {}", system_error_text());
    ::lseek(input.get(), 0, SEEK_SET);
  }

  ProgramRun results(bool has_succeeded, int signal) const {
    ::lseek(output.get(), 0, SEEK_SET);
    ::lseek(messages.get(), 0, SEEK_SET);
    return {{}, has_succeeded, signal, read_all(output.get()), read_all(messages.get())};
  }

  Descriptor input = create_scratch_file();
  Descriptor output = create_scratch_file();
  Descriptor messages = create_scratch_file();
};

}  // namespace irlens

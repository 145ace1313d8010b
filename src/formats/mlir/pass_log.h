#pragma once

#include <filesystem>
#include <memory>

#include "model/builder.h"
#include "model/stages.h"

// What `--mlir-print-ir-after-all` and its relatives write. The sources are plain text.
namespace irlens::mlir {

bool is_pass_log(const Source& text);

/// One for each pass that ran on something. Most are one function, and come with its state before.
Stages stages_of_log(const std::shared_ptr<Source>& text);

/// The whole program after the last pass. If that failed, the place of its error is marked.
Builder read_last_state(const std::shared_ptr<Source>& text);

}  // namespace irlens::mlir

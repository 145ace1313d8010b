#pragma once

#include "formats/support/called_graphs.h"
#include "formats/tflite/tensors.h"

namespace irlens::tflite {

/// What the subgraphs of a file share.
struct ProgramFile {
  Builder& builder;
  const fb::Root& root;
  Tensors& tensors;
  CalledGraphs& graphs;
  std::size_t delegate_calls = 0;
};

void read_program(ProgramFile& file, std::size_t place, GraphDraft& draft);

}  // namespace irlens::tflite

#pragma once

#include "formats/support/called_graphs.h"
#include "formats/tflite/tensors.h"

namespace irlens::tflite {

/// What the subgraphs of a file share.
struct ModelFile {
  Builder& builder;
  const fb::Model& root;
  Tensors& tensors;
  CalledGraphs& graphs;
  std::size_t delegate_calls = 0;
};

void read_subgraph(ModelFile& file, std::size_t position, GraphDraft& draft);

}  // namespace irlens::tflite

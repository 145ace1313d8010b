#pragma once

#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "formats/executorch/dataflow.h"
#include "formats/executorch/kernel_call.h"

namespace irlens::executorch {

/// Makes the nodes of one method's kernel and delegate calls, which it must be given in order.
class CallReader {
 public:
  CallReader(Builder& builder, ProgramFile& file, const fb::ExecutionPlan& method,
             const EValueTable& evalues, Dataflow& dataflow);

  NodeId read_kernel(const fb::KernelCall& stored_call, GraphDraft& graph);
  NodeId read_delegate(const fb::DelegateCall& call, std::optional<std::size_t> output_count,
                       GraphDraft& graph);

 private:
  struct Arguments {
    std::vector<Operand> operands;
    std::vector<Attribute> attributes;
  };

  void add_argument(Arguments& arguments, EValueId evalue, std::string_view name,
                    std::size_t position, GraphDraft& graph);
  void note_overwritten(Arguments& arguments);
  std::size_t infer_output_count(const std::vector<EValueId>& evalues);

  Builder& builder_;
  ProgramFile& file_;
  const fb::ExecutionPlan& method_;
  const EValueTable& evalues_;
  Dataflow& dataflow_;
  std::map<EValueId, std::size_t>
      reference_counts_;  // In the whole method. Counted when first needed.
};

}  // namespace irlens::executorch

#pragma once

#include <string>
#include <vector>

#include "dialects/argument_names.h"
#include "formats/executorch/evalue_table.h"

namespace irlens::executorch {

/// `aten::add.out`
std::string kernel_name(const fb::Operator& kernel);

/// A kernel call's EValues, split into arguments and results. The file lists every argument,
/// including `out`, and then the result.
struct KernelCall {
  KernelCall(const fb::ExecutionPlan& method, const EValueTable& evalues,
             const fb::KernelCall& call);

  std::string op;
  std::vector<EValueId> arguments;
  std::vector<Parameter> parameters;  ///< One for each argument.
  std::vector<EValueId> results;
  bool is_view = false;        ///< Its result shares its first argument's bytes.
  bool is_copy_index = false;  ///< It writes one row of its result, and keeps the others.
};

}  // namespace irlens::executorch

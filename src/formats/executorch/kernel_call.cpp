#include "formats/executorch/kernel_call.h"

#include <set>

#include "base/fail.h"
#include "base/strings.h"

namespace irlens::executorch {

std::string kernel_name(const fb::Operator& kernel) {
  const std::string_view overload = bytes_of(kernel.overload());
  return concat(bytes_of(kernel.name()), overload.empty() ? "" : ".", overload);
}

KernelCall::KernelCall(const fb::ExecutionPlan& method, const EValueTable& evalues,
                       const fb::KernelCall& call)
    : arguments(items(call.args()).begin(), items(call.args()).end()) {
  const fb::Operator* kernel = item(method.operators(), call.op_index());
  if (kernel == nullptr) fail("it calls operator {}, which it does not list", call.op_index());
  op = kernel_name(*kernel);
  const std::string_view name = bytes_of(kernel->name());
  is_view = name == "executorch_prim::et_view";
  is_copy_index = name == "executorch_prim::et_copy_index";
  if (arguments.empty()) return;

  if (is_copy_index) {
    results = {arguments.front()};
    arguments.erase(arguments.begin());
  } else {
    results = evalues.members(arguments.back());
    arguments.pop_back();
    // The first argument is never `out`, even where a kernel that works in place returns it.
    std::set<EValueId> outs(results.begin(), results.end());
    std::vector<EValueId> written;
    while (arguments.size() > 1) {
      const std::vector<EValueId> last = evalues.members(arguments.back());
      const bool holds_tensors =
          evalues.is_tensor_list(arguments.back()) || evalues.tensor(arguments.back()) != nullptr;
      if (!holds_tensors || last.empty() || !outs.contains(last.front())) break;
      for (const EValueId out : last) outs.erase(out);
      written.insert(written.end(), last.rbegin(), last.rend());
      arguments.pop_back();
    }
    // The kernel writes to its `out` arguments, in whatever order the result lists them.
    if (written.size() >= results.size()) results.assign(written.rbegin(), written.rend());
  }
  parameters = parameters_of(name, arguments.size());
}

}  // namespace irlens::executorch

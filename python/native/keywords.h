#pragma once

#include "bindings.h"
#include "requests/input.h"
#include "requests/request.h"

namespace irlens::python {

/// Python, as the caller of a request.
const requests::Caller& python_caller();

/// Fills in a request from keywords, by its table of options, and validates it. None stands for an
/// option that is not given. A value of the wrong type raises TypeError.
void fill(requests::Request& request, const nb::dict& keywords);

/// The same for a method of a model, which also takes `graph=`. Returns the input to run it on.
requests::Input fill_for(const requests::Input& input, requests::Request& request,
                         const nb::dict& keywords);

}  // namespace irlens::python

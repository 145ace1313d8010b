#pragma once

#include <string_view>

#include "formats/support/input.h"
#include "model/builder.h"

namespace irlens::executorch {

/// A .pte or a .bpte, of any version.
bool is_program(std::string_view bytes);
Builder read_program(const Input& input);

/// Throws Error if these were read from a program and an ETRecord, and the record is another
/// program's.
void require_own_record(const Model& program, const Model& record, std::string_view record_name);

/// A .ptd. It opens as a graph that has only weights.
bool is_data_file(std::string_view bytes);
Builder read_data_file(const Input& input);

}  // namespace irlens::executorch

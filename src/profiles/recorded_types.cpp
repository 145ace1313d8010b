#include "profiles/recorded_types.h"

#include <algorithm>

#include "base/fail.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "formats/support/graph_draft.h"
#include "model/dataflow.h"

namespace irlens {
namespace {

bool fits(const Type& type, const Profile::RecordedType& recorded) {
  return !type.ranked ||
         std::ranges::equal(type.dims, recorded.dims, [](const Dim& dim, std::int64_t size) {
           return !dim.is_static() || dim.size == size;
         });
}

}  // namespace

std::map<std::string, std::vector<std::string>> recorded_input_shapes(const Model& model,
                                                                      const Profile& profile) {
  std::map<std::string, std::vector<std::string>> shapes;
  for (const Port& port : ports_of(model, model.main_graph(), true)) {
    const auto found = profile.types.find(port.value);
    if (found == profile.types.end()) continue;
    const std::optional<Profile::RecordedType>& recorded = found->second;
    if (!recorded) return {};
    const Type& type = type_of(model, port);
    if (type.element_count() || !fits(type, *recorded)) continue;
    std::vector<std::string>& sizes = shapes[std::string(model[port.value].name)];
    for (const std::int64_t size : recorded->dims) sizes.push_back(concat(size));
  }
  return shapes;
}

void apply_recorded_types(Builder& builder, const Profile& profile) {
  for (const auto& [id, recorded] : profile.types) {
    if (!recorded) continue;
    const Type own = builder[id].type;
    const bool is_input = builder[id].kind == Value::Kind::input;
    // A runtime may compute in another type than the file's.
    const Type seen =
        tensor_type(builder, own.element == ElementType::unknown ? recorded->element : own.element,
                    own.spelling, recorded->dims);
    if (own.element_count() ? own.element_count() != seen.element_count()
                            : is_input && !fits(own, *recorded)) {
      fail("it is of another model or other sizes: {} is {} here, and was {} in the run",
           in_quotes(builder[id].name), to_string(own), to_string(seen));
    }
    const bool is_tensor = !own.known() || own.kind == Type::Kind::tensor;
    if (is_tensor && !is_input && !own.element_count() && fits(own, *recorded))
      builder.set_inferred_type(id, seen);
  }
}

}  // namespace irlens

#include "formats/tosa/locations.h"

#include "base/strings.h"
#include "formats/support/module_scopes.h"
#include "formats/support/scanner.h"
#include "irlens/error.h"
#include "model/source_lines.h"

namespace irlens::tosa {
namespace {

// Where ExecuTorch has no list, it writes a sentence that says so.
std::span<const Json> list_in(const Json& object, const char* key) {
  const Json* list = member(object, key);
  return list != nullptr && list->IsArray() ? as_array(*list, key) : std::span<const Json>();
}

}  // namespace

void Locations::read_debug_info(Node& node, const Json& info) {
  const Json& aten = required(info, "aten_info");
  const Json& torch = required(info, "torch_info");
  node.name = builder_.copy(string_member(aten, "node_name"));
  std::vector<Origin> origins{
      {"edge", node.name, builder_.copy(string_member(aten, "operator_name"))}};
  if (const auto history = list_in(torch, "node_trace"); !history.empty()) {
    origins.push_back({"fx", builder_.copy(string_member(history.back(), "name")),
                       builder_.copy(string_member(history.back(), "target"))});
  }
  node.origins = builder_.copy(origins);

  std::string trace;
  for (const Json& line : list_in(torch, "stack_trace"))
    append(trace, as_string(line, "stack_trace"), '\n');
  node.trace = traces_.parse(trace);

  const Json* modules = member(torch, "nn_module_stack");
  if (modules == nullptr || !modules->IsObject()) return;
  node.scope = ScopeId::root;
  for (const auto& module : as_object(*modules, "")) {
    const auto parts = as_array(module.value, "nn_module_stack");
    if (parts.size() == 2)
      node.scope = enter_module(builder_, node.scope, as_string(parts[0], "path"),
                                as_string(parts[1], "class"));
  }
}

std::string_view Locations::attach(Node& node, std::string_view text) {
  if (text == "loc(unknown)") return {};
  if (text.starts_with('{')) {
    try {
      read_debug_info(node, JsonDocument(text).root());
    } catch (const Error&) {
      return builder_.copy(text);
    }
    const Frame* frame = source_frame(builder_.model(), node);
    return frame == nullptr ? "" : builder_.copy(file_and_line(*frame));
  }
  text = builder_.copy(text);
  if (std::string_view rest = text; consume(rest, "loc(\"")) {
    const std::string_view file = take_until(rest, "\":");
    if (const auto line = parse_number<std::uint32_t>(take_until(rest, ":")))
      node.trace = builder_.add(builder_.copy_one(Frame{file, *line}));
  }
  return text;
}

}  // namespace irlens::tosa

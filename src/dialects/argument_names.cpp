#include "dialects/argument_names.h"

#include <algorithm>
#include <map>
#include <span>
#include <string>

#include "base/strings.h"
#include "dialects/table.h"
#include "dialects/torch_schema.h"

namespace irlens {
namespace {

using dialects::TorchSchema;

// Readers ask for every node. Only operators of the table are kept, which bounds the memory.
std::span<const TorchSchema> schemas_of(std::string_view op) {
  thread_local std::map<std::string, std::vector<TorchSchema>, std::less<>> parsed;
  if (const auto found = parsed.find(op); found != parsed.end()) return found->second;
  std::vector<TorchSchema> schemas = TorchSchema::of(op);
  if (schemas.empty()) return {};
  return parsed.emplace(op, std::move(schemas)).first->second;
}

std::vector<Parameter> parameters_in(const TorchSchema& schema) {
  std::vector<Parameter> parameters;
  for (const TorchSchema::Argument& argument : schema.arguments()) {
    if (!argument.is_out) parameters.push_back({argument.name, argument.is_written});
  }
  return parameters;
}

}  // namespace

std::vector<Parameter> parameters_of(std::string_view op, std::size_t count) {
  std::vector<Parameter> agreed;
  for (const TorchSchema& schema : schemas_of(op)) {
    const std::vector<Parameter> overload = parameters_in(schema);
    if (overload.size() != count || count == 1 || schema.has("+plain")) continue;
    if (agreed.empty()) agreed = overload;
    for (std::size_t i = 0; i < count; ++i) {
      if (agreed[i].name != overload[i].name || agreed[i].is_changed != overload[i].is_changed)
        agreed[i] = {};
    }
  }
  if (!agreed.empty() || count == 0) return agreed;
  agreed.resize(count);
  // By PyTorch's convention, such an operator works in place.
  agreed[0].is_changed = op.ends_with('_') && !op.ends_with("__");
  return agreed;
}

std::vector<Parameter> parameters_of(std::string_view op, std::string_view overload) {
  for (const TorchSchema& schema : schemas_of(op)) {
    if (schema.has(overload)) return parameters_in(schema);
  }
  return {};
}

bool may_have_overload(std::string_view op, std::string_view overload) {
  const std::span<const TorchSchema> schemas = schemas_of(op);
  return schemas.empty() || std::ranges::any_of(schemas, [&](const TorchSchema& schema) {
           return !schema.has("+script") &&
                  dialects::has_word(lowercase(schema.overloads()), overload);
         });
}

}  // namespace irlens

// Finds the value that each name in a dump stands for.

#include <algorithm>
#include <array>
#include <set>

#include "base/fail.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "dumps/run.h"
#include "model/dataflow.h"
#include "model/element_type.h"
#include "model/metadata_keys.h"

namespace irlens::dumps {
namespace {

// People and tools replace what a file's name cannot hold, or leave out a leading slash.
std::string as_file_name(std::string_view name) {
  std::string plain;
  for (const char c : name) {
    const bool is_kept = (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') ||
                         (c >= 'A' && c <= 'Z') || (c & 0x80) != 0;
    if (is_kept) {
      plain += c;
    } else if (!plain.empty() && plain.back() != '_') {
      plain += '_';
    }
  }
  return plain;
}

class ValueNames {
 public:
  explicit ValueNames(const Model& model) {
    for (const ValueId id : value_ids(model)) {
      const Value& value = model[id];
      if (value.graph != model.main_graph()) continue;
      add(exact, value.name, id);
      add(replaced, as_file_name(value.name), id);
      constexpr std::string_view kSignature = "signature ";
      const auto* role = irlens::find<std::string_view>(value.metadata, keys::kRole);
      if (role != nullptr && role->starts_with(kSignature))
        add(other, role->substr(kSignature.size()), id);
      if (value.producer != NodeId::none && model[value.producer].outputs[0] == id)
        add(other, model[value.producer].name, id);
    }
  }

  /// Empty for an unknown name, and `none` for one that several values have.
  std::optional<ValueId> find(std::string_view name) const {
    // trtexec numbers its files: `0012_name`.
    std::string_view unnumbered = name;
    if (!parse_number<unsigned>(take_until(unnumbered, "_"))) unnumbered = {};
    for (const auto& [table, key] : {std::pair(exact, std::string(name)),
                                     {replaced, as_file_name(name)},
                                     {other, std::string(name)},
                                     {replaced, as_file_name(unnumbered)}}) {
      if (const auto found = tables_[table].find(key); found != tables_[table].end())
        return found->second;
    }
    return std::nullopt;
  }

 private:
  enum Table : std::uint8_t { exact, replaced, other };

  void add(Table table, std::string_view name, ValueId id) {
    if (name.empty()) return;
    const auto [entry, is_new] = tables_[table].try_emplace(std::string(name), id);
    if (entry->second != id) entry->second = ValueId::none;
  }

  std::array<std::map<std::string, ValueId>, 3> tables_;
};

// NumPy has no bfloat16 or float8, so they are saved as plain bytes or viewed as integers.
void restore_element(DumpedTensor& tensor, ElementType declared) {
  const ElementTraits& own = traits(declared);
  if (traits(tensor.element).encoding != Encoding::floating && own.encoding == Encoding::floating &&
      own.bits == tensor.width * 8 && own.bits <= 16)
    tensor.element = declared;
}

}  // namespace

Run run_of_named(const Model& model, NamedTensors tensors) {
  const ValueNames names(model);
  Run run;
  std::vector<std::string> unknown;
  std::vector<std::string> ambiguous;
  std::vector<std::string> unreadable;
  std::set<ValueId> repeated;
  for (auto& [name, tensor] : tensors) {
    const std::optional<ValueId> id = names.find(name);
    if (!id || *id == ValueId::none) {
      (id ? ambiguous : unknown).push_back(in_quotes(name));
      continue;
    }
    restore_element(tensor, model[*id].type.element);
    if (tensor.element == ElementType::unknown) {
      unreadable.push_back(in_quotes(name));
    } else if (model[*id].name == name) {
      run.tensors.insert_or_assign(*id, std::move(tensor));
      repeated.insert(*id);
    } else if (!repeated.insert(*id).second) {
      ambiguous.push_back(in_quotes(name));
    } else {
      run.tensors.emplace(*id, std::move(tensor));
    }
  }
  if (2 * unknown.size() > tensors.size() || run.tensors.empty()) {
    fail(
        "it is of another model: {} of its {} no value of this one{}. Name each array after its "
        "value, and give the dumps in the order of the models",
        tensors.size() - run.tensors.size(),
        tensors.size() == 1 ? "1 array names" : concat(tensors.size(), " arrays name"),
        unknown.empty() ? "" : concat(", such as ", unknown[0]));
  }
  const auto note = [&](const std::vector<std::string>& left_out, std::string_view why) {
    if (!left_out.empty())
      run.notes.push_back(concat(counted(left_out.size(), "array"), why, join_some(left_out, 2)));
  };
  note(unknown, " without a value of that name: ");
  note(ambiguous, " whose name fits several values or arrays: ");
  note(unreadable, " of other things than numbers: ");
  return run;
}

}  // namespace irlens::dumps

#include <algorithm>
#include <array>
#include <map>

#include "base/fail.h"
#include "base/strings.h"
#include "formats/support/flatbuffer.h"
#include "formats/support/graph_draft.h"
#include "formats/tosa/numbering.h"
#include "formats/tosa/reader.h"
#include "tosa_attributes_generated.h"
#include "tosa_generated.h"

namespace irlens::tosa {
namespace {

using Strings = flatbuffers::Vector<flatbuffers::Offset<flatbuffers::String>>;

template <class StoredBlock>
constexpr bool kIsEarly = std::is_same_v<StoredBlock, fb::EarlyTosaBasicBlock>;

template <class StoredBlock>
using Blocks = std::vector<std::pair<std::string_view, const StoredBlock*>>;

[[noreturn]] void fail_damaged() {
  fail("this TOSA file is cut off, damaged, or from before version 0.22; write or copy it again");
}

Version version_of(const fb::Version* version) {
  if (version == nullptr) return {};
  // Early schemas had their own version as the default, so a file states only what differs.
  if (version->major() < 0 || version->minor() < 0) return {};
  return {version->major(), version->minor(), std::max(version->patch(), 0), version->draft()};
}

template <class StoredBlock>
void gather_evidence(Evidence& evidence, const StoredBlock& block) {
  if constexpr (!kIsEarly<StoredBlock>) evidence.has_late_fields |= block.shapes() != nullptr;
  // The opcode behind each result of an operator without inputs.
  std::map<std::string_view, std::uint32_t> producers;
  std::set<std::string_view> inputs;
  for (const auto* name : items(block.inputs())) inputs.insert(bytes_of(name));
  for (const auto* op : items(block.operators())) {
    if constexpr (!kIsEarly<StoredBlock>) evidence.has_late_fields |= op->location() != nullptr;
    evidence.codes_and_tags.emplace(op->op(), op->attribute_type());
    (items(op->inputs()).size() == 0 ? evidence.codes_without_inputs : evidence.codes_with_inputs)
        .insert(op->op());
    if (items(op->inputs()).size() > 0 || items(op->outputs()).size() == 0) continue;
    const std::string_view result = bytes_of(op->outputs()->Get(0));
    producers[result] = op->op();
    evidence.produces_inputs |= inputs.contains(result);
  }
  for (const fb::TosaTensor* tensor : items(block.tensors())) {
    if (items(tensor->data()).size() == 0) continue;
    const auto producer = producers.find(bytes_of(tensor->name()));
    if (producer != producers.end() && !tensor->variable())
      evidence.codes_of_constants.insert(producer->second);
    std::uint64_t count = 1;
    for (const std::int32_t size : items(tensor->shape()))
      count *= static_cast<std::uint64_t>(size);
    evidence.constants.push_back({tensor->type(), count, tensor->data()->size()});
  }
}

class Translator {
 public:
  Translator(Builder& builder, const FileRange& file, const Numbering& numbering)
      : builder_(builder),
        file_(file),
        numbering_(numbering),
        verifier_(verifier_for(file.bytes)) {}

  template <class StoredBlock>
  Block block(std::string_view region, const StoredBlock& stored_block);

 private:
  std::vector<std::string_view> names(const Strings* strings);
  std::string_view element_name(std::uint32_t code);
  void read_attributes(Operator& added, std::uint8_t tag, const void* table);
  std::optional<TensorData> locate(std::string_view inside, std::uint64_t offset,
                                   std::uint64_t size, const Type& type);
  Declared tensor(const fb::TosaTensor& stored_tensor);
  Declared shape(const fb::TosaShape& stored_shape);

  Builder& builder_;
  const FileRange& file_;
  const Numbering& numbering_;
  flatbuffers::Verifier verifier_;
};

std::vector<std::string_view> Translator::names(const Strings* strings) {
  builder_.charge_memory(items(strings).size() * sizeof(std::string_view));
  std::vector<std::string_view> all;
  for (const auto* name : items(strings)) all.push_back(bytes_of(name));
  return all;
}

std::string_view Translator::element_name(std::uint32_t code) {
  const std::string_view name = numbering_.element(code);
  return name.empty() ? builder_.copy(concat(code)) : name;
}

void Translator::read_attributes(Operator& added, std::uint8_t tag, const void* table) {
  const std::string_view op = added.op;
  if (table == nullptr || (op == "CAST" && !numbering_.cast_has_attributes)) return;
  if (numbering_.attributes == Numbering::Layout::unknown) {
    // These two have named their blocks alike in every version.
    if (op != "COND_IF" && op != "WHILE_LOOP") return;
    tag = static_cast<std::uint8_t>(op == "COND_IF" ? attributes::Attribute::CondIfAttribute
                                                    : attributes::Attribute::WhileLoopAttribute);
  }
  const bool is_old = numbering_.attributes == Numbering::Layout::old;
  if (!(is_old ? VerifyOldAttribute(verifier_, table, attributes::OldAttribute{tag})
               : VerifyAttribute(verifier_, table, attributes::Attribute{tag}))) {
    fail_damaged();
  }
  const auto& layouts =
      is_old ? *attributes::OldAttributeTypeTable() : *attributes::AttributeTypeTable();
  added.attributes = union_fields(builder_, layouts, tag, table);
  for (auto& [name, value] : added.attributes) {
    if (name != "acc_type" && name != "accum_dtype") continue;
    const auto code = static_cast<std::uint32_t>(*value.as<std::int64_t>());
    value = Verbatim{code == 0 ? "UNKNOWN" : element_name(code)};
  }
  const UnknownFields unknown(builder_, file_.bytes, layouts, tag, table);
  std::ranges::copy(unknown.numbers, std::back_inserter(added.attributes));
  added.has_unread_attributes = unknown.may_hold_offsets;
}

// Data that would take the flatbuffer past 2 GiB follows it.
std::optional<TensorData> Translator::locate(std::string_view inside, std::uint64_t offset,
                                             std::uint64_t size, const Type& type) {
  const auto range = offset > 1 ? file_.part(offset, size) : file_.around(inside);
  if (!range) return TensorData::absent("the file is cut off before its data");
  if (range->bytes.empty()) return std::nullopt;
  return range->around(without_padding(range->bytes, type)).as_tensor_data(builder_);
}

Declared Translator::tensor(const fb::TosaTensor& stored_tensor) {
  const std::string_view element = element_name(stored_tensor.type());
  Declared value{
      .name = bytes_of(stored_tensor.name()),
      .type = tensor_type(builder_, element_named(element),
                          numbering_.elements.empty() ? "" : element, items(stored_tensor.shape())),
      .is_variable = stored_tensor.variable()};
  if (stored_tensor.is_unranked())
    value.type = {Type::Kind::tensor, value.type.element, false, value.type.spelling};
  const auto data = locate(bytes_of(stored_tensor.data()), stored_tensor.offset(),
                           stored_tensor.size(), value.type);
  value.has_data = data.has_value();
  value.data = data.value_or(TensorData{});
  if (stored_tensor.scale_type() != 0) {
    const Type row = scales_type(builder_, value.type, element_name(stored_tensor.scale_type()),
                                 stored_tensor.block_size());
    value.metadata =
        block_scaling(builder_, row, stored_tensor.block_size(),
                      locate(bytes_of(stored_tensor.scales()), stored_tensor.scales_offset(),
                             stored_tensor.scales_size(), row));
  }
  return value;
}

Declared Translator::shape(const fb::TosaShape& stored_shape) {
  const FileRange range = file_.around(bytes_of(stored_shape.data()));
  return {bytes_of(stored_shape.name()),
          tensor_type(builder_, ElementType::int64, "SHAPE", std::array{stored_shape.rank()}),
          !range.bytes.empty(), range.as_tensor_data(builder_)};
}

template <class StoredBlock>
Block Translator::block(std::string_view region, const StoredBlock& stored_block) {
  Block block{.region = region,
              .name = bytes_of(stored_block.name()),
              .inputs = names(stored_block.inputs()),
              .outputs = names(stored_block.outputs())};
  for (const auto* op : items(stored_block.operators())) {
    Operator& added = block.operators.emplace_back(
        Operator{numbering_.op(op->op()), {}, names(op->inputs()), names(op->outputs())});
    read_attributes(added, op->attribute_type(), op->attribute());
    if (added.op.empty()) {
      added.op = builder_.copy(concat("operator_", op->op()));
      builder_.warn_incomplete(concat("irlens does not know TOSA's operator ", op->op()));
    }
    if constexpr (!kIsEarly<StoredBlock>) {
      if (op->location() != nullptr) added.location = bytes_of(op->location()->text());
    }
  }
  for (const fb::TosaTensor* stored_tensor : items(stored_block.tensors()))
    block.values.push_back(tensor(*stored_tensor));
  if constexpr (!kIsEarly<StoredBlock>) {
    for (const fb::TosaShape* stored_shape : items(stored_block.shapes()))
      block.values.push_back(shape(*stored_shape));
  }
  return block;
}

template <class StoredBlock>
Document translate(Builder& builder, const FileRange& file, Evidence evidence,
                   const Blocks<StoredBlock>& blocks) {
  for (const auto& [region, block] : blocks) gather_evidence(evidence, *block);
  const Numbering numbering(evidence);
  if (!numbering.omitted.empty()) {
    builder.note(concat("this TOSA file (", evidence.version.text(),
                        ") is from a time when the schema changed under one version, so its ",
                        numbering.omitted, " are not shown"));
  }
  Document document{.version = evidence.version};
  Translator translator(builder, file, numbering);
  for (const auto& [region, block] : blocks)
    document.blocks.push_back(translator.block(region, *block));
  return document;
}

const fb::EarlyTosaGraph* early_file(std::string_view bytes) {
  const auto* outline = verified_root<fb::GraphOutline>(bytes);
  const fb::RegionOrBlock* first = outline == nullptr ? nullptr : item(outline->groups(), 0);
  return first == nullptr || first->tensors() == 0 ? nullptr
                                                   : verified_root<fb::EarlyTosaGraph>(bytes);
}

Document read_document(Builder& builder, const FileRange& file) {
  if (const fb::EarlyTosaGraph* early = early_file(file.bytes)) {
    Blocks<fb::EarlyTosaBasicBlock> blocks;
    for (const fb::EarlyTosaBasicBlock* block : items(early->blocks()))
      blocks.emplace_back("", block);
    return translate(builder, file, {.has_regions = false}, blocks);
  }
  const auto* root = verified_root<fb::TosaGraph>(file.bytes);
  if (root == nullptr) fail_damaged();
  Blocks<fb::TosaBasicBlock> blocks;
  for (const fb::TosaRegion* region : items(root->regions())) {
    for (const fb::TosaBasicBlock* block : items(region->blocks()))
      blocks.emplace_back(bytes_of(region->name()), block);
  }
  const fb::SoftwareVersion* tool = root->software_version();
  Document document = translate(
      builder, file, {.version = version_of(root->version()), .has_late_fields = tool != nullptr},
      blocks);
  if (tool != nullptr && tool->major() >= 0) {
    document.producer = concat("tosa-tools ", tool->major(), '.', tool->minor(), '.', tool->micro(),
                               bytes_of(tool->modifier()));
  }
  return document;
}

}  // namespace

bool recognises(std::string_view bytes) {
  return has_magic(bytes, kFileIdentifierAt, "TOSA") && bytes[3] == '\0';
}

bool recognises_early(std::string_view bytes) {
  const fb::EarlyTosaGraph* file = early_file(bytes);
  return file != nullptr && bytes_of(file->blocks()->Get(0)->name()) == "main";
}

Builder read(const Input& input) {
  Builder builder;
  builder.limit_memory_for(input.bytes().size());
  const Document document = read_document(builder, FileRange::of(builder, input));
  add_graphs(builder, document, Graph::Role::entry);
  builder.info() = {"tosa", builder.copy(document.version.text()), builder.copy(document.producer)};
  return builder;
}

std::vector<GraphId> read_payload(Builder& builder, const FileRange& range) {
  return add_graphs(builder, read_document(builder, range), Graph::Role::payload);
}

}  // namespace irlens::tosa

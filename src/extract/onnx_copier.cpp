#include "extract/onnx_copier.h"

#include <algorithm>

#include "base/fail.h"
#include "base/strings.h"
#include "base/varint.h"
#include "formats/onnx/protobuf.h"
#include "formats/onnx/types.h"

namespace irlens {
namespace {

// The fields through which a tensor can be reached: a message and a field's number, then the
// message in that field.
using NestedField = std::pair<std::pair<Proto, std::uint32_t>, Proto>;
constexpr NestedField kFieldsTowardsTensors[] = {
    {{Proto::model, onnx::ModelProto::kGraph}, Proto::graph},
    {{Proto::model, onnx::ModelProto::kFunctions}, Proto::function},
    {{Proto::graph, onnx::GraphProto::kNode}, Proto::node},
    {{Proto::graph, onnx::GraphProto::kInitializer}, Proto::tensor},
    {{Proto::graph, onnx::GraphProto::kSparseInitializer}, Proto::sparse},
    {{Proto::function, onnx::FunctionProto::kNode}, Proto::node},
    {{Proto::function, onnx::FunctionProto::kAttributeProto}, Proto::attribute},
    {{Proto::node, onnx::NodeProto::kAttribute}, Proto::attribute},
    {{Proto::attribute, onnx::AttributeProto::kT}, Proto::tensor},
    {{Proto::attribute, onnx::AttributeProto::kG}, Proto::graph},
    {{Proto::attribute, onnx::AttributeProto::kTensors}, Proto::tensor},
    {{Proto::attribute, onnx::AttributeProto::kGraphs}, Proto::graph},
    {{Proto::attribute, onnx::AttributeProto::kSparseTensor}, Proto::sparse},
    {{Proto::attribute, onnx::AttributeProto::kSparseTensors}, Proto::sparse},
    {{Proto::sparse, onnx::SparseTensorProto::kValues}, Proto::tensor},
    {{Proto::sparse, onnx::SparseTensorProto::kIndices}, Proto::tensor}};

// Shorter fields are copied into memory. Longer ones are read from the file when they are written.
constexpr std::size_t kLongField = 512;

std::string field_start(std::uint32_t number, std::uint64_t size) {
  std::string start;
  append_varint(start, onnx::bytes(number));
  append_varint(start, size);
  return start;
}

}  // namespace

void put_integer(std::string& out, std::uint32_t number, std::int64_t value) {
  append_varint(out, onnx::varint(number));
  append_varint(out, static_cast<std::uint64_t>(value));
}

void put_field(std::string& out, std::uint32_t number, std::string_view content) {
  append(out, field_start(number, content.size()), content);
}

void put_field(Spliced& out, std::uint32_t number, const Spliced& content) {
  out.append(field_start(number, content.size()));
  out.append(content);
}

void OnnxCopier::for_each_field(std::string_view message,
                                const std::function<void(const ProtoField&)>& visit) {
  onnx::Message reader(message);
  for (const char* start = message.data(); reader.next(); start = reader.rest().data()) {
    ProtoField field{reader.tag()};
    if (reader.key() == onnx::bytes(field.number)) {
      field.content = reader.get_text();
    } else {
      reader.skip();
    }
    field.whole = {start, reader.rest().data()};
    visit(field);
    passed_over(field);
  }
}

void OnnxCopier::copy(Spliced& out, Proto parent, const ProtoField& field, unsigned depth) {
  constexpr unsigned kMessagesPerGraph = 4;  // A graph, a node, an attribute and a tensor.
  if (depth > kMessagesPerGraph * kMaxNesting) fail("its graphs nest too deep");
  const NestedField* nested = std::ranges::find(
      kFieldsTowardsTensors, std::pair(parent, field.number), &NestedField::first);
  std::optional<Spliced> edited;
  if (edit_ && field.content && nested != std::end(kFieldsTowardsTensors)) {
    if (nested->second == Proto::tensor) {
      edited = edit_(*this, *field.content);
    } else {
      Spliced& inside = edited.emplace();
      for_each_field(*field.content, [&](const ProtoField& inner) {
        copy(inside, nested->second, inner, depth + 1);
      });
    }
  }
  if (edited) return put_field(out, field.number, *edited);
  if (field.whole.size() < kLongField) return out.append(field.whole);
  out.append(file_, static_cast<std::uint64_t>(field.whole.data() - model().data()),
             field.whole.size());
}

TensorHeader::TensorHeader(std::string_view tensor) {
  std::vector<Dim> dims;
  std::optional<std::string_view> stated_length;
  for (onnx::Message message(tensor); message.next();) {
    switch (message.key()) {
      case onnx::varint(onnx::TensorProto::kDims):
      case onnx::bytes(onnx::TensorProto::kDims):
        message.get_integers([&](std::int64_t size) { dims.push_back(Dim::of(size)); });
        break;
      case onnx::varint(onnx::TensorProto::kDataType):
        element = onnx::element_type(message.get_int32());
        break;
      case onnx::bytes(onnx::TensorProto::kExternalData): {
        const auto [key, text] = onnx::string_entry(message.get_text());
        if (key == "location") location = text;
        if (key == "offset") offset = parse_number<std::uint64_t>(trimmed(text));
        if (key == "length") stated_length = text;
        break;
      }
      case onnx::varint(onnx::TensorProto::kDataLocation):
        is_external = message.get_int32() == onnx::kExternalLocation;
        break;
      default:
        message.skip();
    }
  }
  rank = dims.size();
  const Type type{.kind = Type::Kind::tensor, .element = element, .ranked = true, .dims = dims};
  length = stated_length ? parse_number<std::uint64_t>(trimmed(*stated_length)) : type.byte_size();
  if (stated_length && !length) offset.reset();
}

}  // namespace irlens

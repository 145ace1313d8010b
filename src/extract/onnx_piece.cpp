#include "extract/onnx_piece.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/fail.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "extract/cut.h"
#include "extract/weights_file.h"
#include "formats/onnx/protobuf.h"
#include "formats/onnx/reader.h"
#include "formats/onnx/types.h"
#include "model/dataflow.h"

namespace irlens {
namespace {

namespace fs = std::filesystem;
using onnx::GraphProto;
using onnx::ModelProto;
using onnx::TensorAnnotation;
using onnx::TensorProto;
using onnx::TensorShapeProto;
using onnx::text_field;
using onnx::TypeProto;
using onnx::ValueInfoProto;

bool lacks_rank(const Type& type) {
  return !type.known() || (type.kind == Type::Kind::tensor && !type.ranked);
}

// A file may give its graph in several parts, which protobuf joins.
std::vector<ProtoField> graph_fields(OnnxCopier& file) {
  std::vector<ProtoField> fields;
  file.for_each_field(file.model(), [&](const ProtoField& part) {
    if (part.number != ModelProto::kGraph || !part.content) return;
    file.for_each_field(*part.content, [&](const ProtoField& field) { fields.push_back(field); });
  });
  return fields;
}

std::string shape_proto(const Type& type) {
  std::string shape;
  for (const Dim& dim : type.dims) {
    std::string size;
    if (dim.kind == Dim::Kind::number)
      put_integer(size, TensorShapeProto::Dimension::kDimValue, dim.size);
    if (dim.kind == Dim::Kind::symbol)
      put_field(size, TensorShapeProto::Dimension::kDimParam, dim.symbol);
    put_field(shape, TensorShapeProto::kDim, size);
  }
  return shape;
}

// Empty unless ONNX can declare the type. A Constant's result is dense even if its attribute is
// not.
std::string type_proto(const Type& type) {
  std::string inner;
  std::string proto;
  if (type.kind == Type::Kind::sequence || type.kind == Type::Kind::optional) {
    const std::string item = type.children.empty() ? "" : type_proto(type.children[0]);
    if (item.empty()) return {};
    constexpr std::uint32_t kItemType = 1;  // `elem_type` in both.
    put_field(inner, kItemType, item);
    put_field(
        proto,
        type.kind == Type::Kind::sequence ? TypeProto::kSequenceType : TypeProto::kOptionalType,
        inner);
  } else if (type.kind != Type::Kind::map && type.element != ElementType::unknown) {
    constexpr std::int32_t kMaxDataTypes = 256;
    std::int32_t code = 0;
    while (code < kMaxDataTypes && onnx::element_type(code) != type.element) ++code;
    put_integer(inner, TypeProto::Tensor::kElemType, code);
    if (type.ranked) put_field(inner, TypeProto::Tensor::kShape, shape_proto(type));
    put_field(proto, TypeProto::kTensorType, inner);
  }
  return proto;
}

// What a model states about the values of its main graph.
class Declarations {
 public:
  explicit Declarations(const Model& model) : file_(*Storage::original(model), nullptr) {
    for (const ProtoField& field : graph_fields(file_)) {
      if (field.number < GraphProto::kInput || field.number > GraphProto::kValueInfo ||
          !field.content)
        continue;
      if (field.number == GraphProto::kValueInfo) value_info_.push_back(*field.content);
      if (!text_field(*field.content, ValueInfoProto::kType).empty())
        stated_.emplace(text_field(*field.content, ValueInfoProto::kName), *field.content);
    }
  }

  const std::vector<std::string_view>& value_info() const { return value_info_; }

  // The file's own declaration if its type still holds, which keeps the doc string and metadata.
  std::string of_port(const Value& value, std::vector<std::string>& warnings) const {
    if (value.type.known() && lacks_rank(value.type)) {
      warnings.push_back(concat("the rank of ", in_quotes(value.name),
                                " is unknown, which onnx.checker refuses and runtimes take"));
    }
    const auto stated = stated_.find(value.name);
    if (stated != stated_.end() && value.type.known() && !value.type_inferred)
      return std::string(stated->second);
    const std::string type = type_proto(value.type);
    if (type.empty())
      fail("the cut crosses {}, whose type the file does not state and irlens cannot infer",
           in_quotes(value.name));
    std::string declaration;
    put_field(declaration, ValueInfoProto::kName, value.name);
    put_field(declaration, ValueInfoProto::kType, type);
    return declaration;
  }

 private:
  OnnxCopier file_;
  std::map<std::string_view, std::string_view> stated_;
  std::vector<std::string_view> value_info_;
};

class PieceWriter {
 public:
  PieceWriter(const Model& model, const Selection& selection, WeightsFile& weights,
              std::vector<std::string>& warnings)
      : model_(model),
        cut_(cut_out(model, selection)),
        declarations_(model),
        file_(*Storage::original(model),
              std::ranges::all_of(model.tensors(),
                                  [](const Tensor& tensor) { return tensor.location.empty(); })
                  ? OnnxCopier::TensorEdit()
                  : std::bind_front(&WeightsFile::take, &weights)),
        warnings_(warnings) {}

  Spliced write();

 private:
  void choose_names(const std::vector<ProtoField>& graph);
  bool keeps(const ProtoField& field) const;
  Spliced cut_graph();

  const Model& model_;
  Cut cut_;
  Declarations declarations_;
  OnnxCopier file_;
  std::vector<std::string>& warnings_;
  std::set<std::string_view> weights_;
  std::set<std::string_view> ports_;
};

void PieceWriter::choose_names(const std::vector<ProtoField>& graph) {
  for (const ValueId id : cut_.weights) weights_.insert(model_[id].name);
  for (const ValueId id : cut_.inputs) ports_.insert(model_[id].name);
  for (const ValueId id : cut_.outputs) ports_.insert(model_[id].name);
  // A quantization annotation names the weights with its scale and zero point. No node reads those.
  for (const ProtoField& field : graph) {
    if (field.number != GraphProto::kQuantizationAnnotation || !field.content || !keeps(field))
      continue;
    onnx::for_each_text_field(*field.content, [&](std::uint32_t number, std::string_view entry) {
      const std::string_view name = number == TensorAnnotation::kQuantParameterTensorNames
                                        ? onnx::string_entry(entry).second
                                        : "";
      if (!name.empty() && !ports_.contains(name)) weights_.insert(name);
    });
  }
}

// For a field of the graph that is neither a node nor a declaration.
bool PieceWriter::keeps(const ProtoField& field) const {
  if (!field.content) return true;
  switch (field.number) {
    case GraphProto::kInitializer:
      return weights_.contains(text_field(*field.content, TensorProto::kName));
    case GraphProto::kSparseInitializer:
      return weights_.contains(text_field(
          text_field(*field.content, onnx::SparseTensorProto::kValues), TensorProto::kName));
    case GraphProto::kQuantizationAnnotation: {
      const std::string_view name = text_field(*field.content, TensorAnnotation::kTensorName);
      return weights_.contains(name) || ports_.contains(name) || cut_.inner_names.contains(name);
    }
    default:
      return true;
  }
}

Spliced PieceWriter::cut_graph() {
  const std::vector<ProtoField> graph = graph_fields(file_);
  choose_names(graph);
  std::string declared;
  for (const ValueId id : cut_.inputs)
    put_field(declared, GraphProto::kInput, declarations_.of_port(model_[id], warnings_));
  for (const ValueId id : cut_.outputs)
    put_field(declared, GraphProto::kOutput, declarations_.of_port(model_[id], warnings_));
  for (const std::string_view info : declarations_.value_info()) {
    const std::string_view name = text_field(info, ValueInfoProto::kName);
    if (cut_.inner_names.contains(name) || weights_.contains(name))
      put_field(declared, GraphProto::kValueInfo, info);
  }

  Spliced out;
  std::vector<const ProtoField*> nodes;
  for (const ProtoField& field : graph) {
    if (field.content && field.number == GraphProto::kNode) {
      nodes.push_back(&field);
    } else if (field.content && field.number >= GraphProto::kInput &&
               field.number <= GraphProto::kValueInfo) {
      // A weight that the caller may override stays an input.
      if (field.number == GraphProto::kInput &&
          weights_.contains(text_field(*field.content, ValueInfoProto::kName)))
        declared += field.whole;
    } else if (keeps(field)) {
      file_.copy(out, Proto::graph, field);
    }
    file_.passed_over(field);
  }
  for (const NodeId id : cut_.nodes) file_.copy(out, Proto::graph, *nodes.at(model_[id].index));
  out.append(declared);
  return out;
}

Spliced PieceWriter::write() {
  Spliced out;
  bool has_training = false;
  file_.for_each_field(file_.model(), [&](const ProtoField& field) {
    has_training |= field.number == ModelProto::kTrainingInfo;
    if (field.number != ModelProto::kGraph && field.number != ModelProto::kTrainingInfo)
      file_.copy(out, Proto::model, field);
  });
  if (has_training) warnings_.emplace_back("its training graphs and their weights are left out");
  put_field(out, ModelProto::kGraph, cut_graph());
  return out;
}

void require_whole_onnx(const Model& model) {
  if (!onnx::has_original_file(model))
    fail("only an ONNX file gives an ONNX model; end the name in .json for a snapshot");
  if (model[model.main_graph()].nodes.empty() || row(model.main_graph()) != 0)
    fail("a piece is cut from the main graph, which must have nodes");
  for (const Diagnostic& diagnostic : model.diagnostics()) {
    if (diagnostic.kind == Diagnostic::Kind::incomplete)
      fail("no valid piece can be cut from it: {}", diagnostic.message);
  }
}

template <class Copy>
Spliced fail_if_corrupt(Copy copy) {
  try {
    return copy();
  } catch (const onnx::Corrupt&) {
    fail("part of it is corrupt; export it again");
  }
}

}  // namespace

Extracted write_onnx_piece(const Model& model, const Selection& selection, const fs::path& output) {
  require_whole_onnx(model);
  const fs::path beside = fs::path(output) += ".data";
  const std::string name = beside.filename().string();
  Extracted extracted{{output}};
  WeightsFile weights(model, name);
  const Spliced piece = fail_if_corrupt(
      [&] { return PieceWriter(model, selection, weights, extracted.warnings).write(); });
  const bool is_pair = weights.content().size() > 0;

  std::error_code missing;
  if (weights.has_name_of_missing_file() && (is_pair || fs::exists(beside, missing)))
    fail(
        "the piece would take the weights that could not be read from {}; choose another output "
        "path",
        beside.string());
  if (weights.missing_count() > 0)
    extracted.warnings.push_back(
        concat("the values of ", counted(weights.missing_count(), "external weight"),
               " could not be read, so the piece refers to their original file"));
  const OutputFile files[] = {{beside, std::bind_front(&Spliced::write, &weights.content())},
                              {output, std::bind_front(&Spliced::write, &piece)}};
  if (!is_pair) {
    write_file_in_pieces(output, files[1].produce);
    return extracted;
  }
  if (Storage::reads(model, beside))
    fail("{} is read with the model; choose another output path", beside.string());
  // The link's target would end up beside a weights file that is not its own.
  if (fs::is_symlink(output, missing) && !is_stream(output))
    fail("{} is a link, and the piece has a second file; name the file that it leads to",
         output.string());
  write_files_together(files);
  extracted.files.push_back(beside);
  return extracted;
}

}  // namespace irlens

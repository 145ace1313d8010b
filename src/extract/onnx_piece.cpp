#include "extract/onnx_piece.h"

#include <algorithm>
#include <map>
#include <protozero/pbf_writer.hpp>
#include <set>

#include "base/fail.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "formats/onnx/protobuf.h"
#include "model/dataflow.h"

namespace irlens {
namespace {

using onnx::Message;
using onnx::text_field;

// The messages that can hold a tensor, and the fields that lead there.
enum class Proto : std::uint8_t { model, graph, function, node, attribute, sparse, tensor };
using Way = std::pair<std::pair<Proto, std::uint32_t>, Proto>;
constexpr Way kWays[] = {
    {{Proto::model, 7}, Proto::graph},         {{Proto::model, 25}, Proto::function},
    {{Proto::graph, 1}, Proto::node},          {{Proto::graph, 5}, Proto::tensor},
    {{Proto::graph, 15}, Proto::sparse},       {{Proto::function, 7}, Proto::node},
    {{Proto::function, 11}, Proto::attribute}, {{Proto::node, 5}, Proto::attribute},
    {{Proto::attribute, 5}, Proto::tensor},    {{Proto::attribute, 6}, Proto::graph},
    {{Proto::attribute, 10}, Proto::tensor},   {{Proto::attribute, 11}, Proto::graph},
    {{Proto::attribute, 22}, Proto::sparse},   {{Proto::attribute, 23}, Proto::sparse},
    {{Proto::sparse, 1}, Proto::tensor},       {{Proto::sparse, 2}, Proto::tensor}};
constexpr std::uint32_t kModelGraph = 7;
constexpr std::uint32_t kTrainingInfo = 20;
constexpr std::uint32_t kExternalData = 13;
constexpr std::uint32_t kTensorName = 8;
enum GraphField : std::uint32_t {
  kNode = 1,
  kInitializer = 5,
  kInput = 11,
  kOutput = 12,
  kValueInfo = 13,
  kAnnotation = 14,
  kSparse = 15
};

void put(std::string& out, std::uint32_t field, std::string_view content) {
  protozero::pbf_writer(out).add_bytes(field, content.data(), content.size());
}

// `replace(field, content)` returns false to have the field copied as it is.
template <class Replace>
void copy_fields(std::string& out, std::string_view data, Replace replace) {
  Message message(data);
  for (const char* start = data.data(); message.next(); start = message.data().data()) {
    const std::uint32_t field = message.tag();
    if (message.key() != onnx::bytes(field)) {
      message.skip();
    } else if (replace(field, message.get_text())) {
      continue;
    }
    out.append(start, message.data().data());
  }
}

struct Cut {
  std::vector<NodeId> nodes;  // In dependency order.
  std::set<ValueId> inputs;
  std::set<ValueId> weights;
  std::vector<ValueId> outputs;
  std::set<std::string_view> inner_names;
};

// Constants come along, so that the piece needs only real inputs.
std::vector<bool> kept_nodes(const Model& model, const Selection& selection,
                             const std::vector<NodeId>& order) {
  const std::vector<ValueId> constants = constant_sources(model);
  std::vector<bool> is_kept(model.nodes().size());
  for (std::size_t place = order.size(); place-- > 0;) {
    const NodeId id = order[place];
    if (model[id].graph != model.main_graph() || (!selection.shows(id) && !is_kept[row(id)]))
      continue;
    is_kept[row(id)] = true;
    for_each_input(model[id], [&](ValueId value) {
      if (constants[row(value)] != ValueId::none && model[value].producer != NodeId::none)
        is_kept[row(model[value].producer)] = true;
    });
  }
  return is_kept;
}

Cut cut_out(const Model& model, const Selection& selection) {
  Cut cut{dependency_order(model)};
  const std::vector<bool> is_kept = kept_nodes(model, selection, cut.nodes);
  const auto keeps = [&](NodeId id) { return id != NodeId::none && is_kept[row(id)]; };
  std::erase_if(cut.nodes, std::not_fn(keeps));
  if (cut.nodes.empty()) fail("no selected node is in the main graph; select a function's call");
  for (const Port& port : model[model.main_graph()].outputs) {
    if (keeps(model[port.value].producer) && selection.shows(model[port.value].producer))
      cut.outputs.push_back(port.value);
  }
  const std::set<ValueId> own_outputs(cut.outputs.begin(), cut.outputs.end());
  for (const NodeId id : cut.nodes) {
    for_each_input(model[id], [&](ValueId value) {
      if (!keeps(model[value].producer))
        (model[value].kind == Value::Kind::weight ? cut.weights : cut.inputs).insert(value);
    });
    bool is_read = false;
    for_each_user(model, id, [&](NodeId) { is_read = true; });
    for (const ValueId value : model[id].outputs) {
      if (value == ValueId::none || own_outputs.contains(value)) continue;
      const auto reads_outside = [&](NodeId user) {
        return model[user].graph == model.main_graph() && !keeps(user);
      };
      const bool is_dead_end =
          !is_read && !selection.is_everything() && value == model[id].outputs[0];
      const bool is_shared_constant =
          model[id].kind == Node::Kind::constant && std::ranges::any_of(model.users(value), keeps);
      if (selection.shows(id) && !is_shared_constant &&
          (is_dead_end || std::ranges::any_of(model.users(value), reads_outside))) {
        cut.outputs.push_back(value);
      } else {
        cut.inner_names.insert(model[value].name);
      }
    }
  }
  if (selection.is_everything()) {
    cut.outputs.clear();
    for (const Port& port : model[model.main_graph()].outputs) cut.outputs.push_back(port.value);
    for (const Port& port : model[model.main_graph()].inputs)
      (model[port.value].kind == Value::Kind::weight ? cut.weights : cut.inputs).insert(port.value);
    cut.weights.insert(model[model.main_graph()].weights.begin(),
                       model[model.main_graph()].weights.end());
  }
  return cut;
}

bool lacks_rank(const Type& type) {
  return !type.known() || (type.kind == Type::Kind::tensor && !type.ranked);
}

class PieceWriter {
 public:
  PieceWriter(const Model& model, const Selection& selection, std::string_view weights_file)
      : model_(model), cut_(cut_out(model, selection)), weights_file_(weights_file) {
    for (const TensorId id : IdRange<TensorId>(model.tensors().size())) {
      const TensorData& data = Storage::data(model, id);
      if (!model[id].location.empty() && data.source != nullptr)
        external_.emplace(std::pair(model[id].location, data.offset), &data);
    }
  }
  OnnxPiece write(std::string_view file) &&;

 private:
  std::string cut_graph(std::string_view graph);
  void put_port(std::string& out, GraphField field, ValueId id);
  std::string with_own_weights(Proto kind, std::string_view data, unsigned depth);
  std::string relocated(std::string_view tensor);

  const Model& model_;
  Cut cut_;
  std::string_view weights_file_;
  std::map<std::pair<std::string_view, std::uint64_t>, const TensorData*> external_;
  std::map<std::string_view, std::string_view> declarations_;
  std::size_t lost_ = 0;
  OnnxPiece piece_;
};

void PieceWriter::put_port(std::string& out, GraphField field, ValueId id) {
  const Value& value = model_[id];
  const auto declared = declarations_.find(value.name);
  if (declared == declarations_.end() || !value.type.known())
    throw UntypedBoundary(
        concat("the cut crosses ", in_quotes(value.name), ", whose type the file does not state"));
  if (lacks_rank(value.type))
    piece_.warnings.push_back(concat("the rank of ", in_quotes(value.name),
                                     " is unknown, which onnx.checker refuses and runtimes take"));
  put(out, field, declared->second);
}

std::string PieceWriter::cut_graph(std::string_view graph) {
  std::set<std::string_view> weights;
  for (const ValueId id : cut_.weights) weights.insert(model_[id].name);
  std::vector<std::string_view> nodes;
  std::string overridable;
  std::string out;
  copy_fields(out, graph, [&](std::uint32_t field, std::string_view content) {
    if (field == kNode) nodes.push_back(content);
    if (field == kInitializer || field == kSparse)
      return !weights.contains(
          text_field(field == kSparse ? text_field(content, 1) : content, kTensorName));
    if (field < kInput || field > kAnnotation) return field == kNode;
    const std::string_view name = text_field(content, 1);
    if (field != kAnnotation && !text_field(content, 2).empty())
      declarations_.emplace(name, content);
    if (field == kInput && weights.contains(name)) put(overridable, kInput, content);
    return field == kInput || field == kOutput ||
           !(cut_.inner_names.contains(name) || weights.contains(name));
  });
  for (const NodeId id : cut_.nodes) put(out, kNode, nodes.at(model_[id].index));
  for (const ValueId id : cut_.inputs) put_port(out, kInput, id);
  for (const ValueId id : cut_.outputs) put_port(out, kOutput, id);
  return out + overridable;
}

std::string PieceWriter::relocated(std::string_view tensor) {
  constexpr std::size_t kAlignment = 64;
  std::map<std::string_view, std::string_view> place{{"offset", "0"}};
  std::string out;
  copy_fields(out, tensor, [&](std::uint32_t field, std::string_view content) {
    if (field == kExternalData) place[text_field(content, 1)] = text_field(content, 2);
    return field == kExternalData;
  });
  if (!place.contains("location")) return out;
  const auto found =
      external_.find({place["location"],
                      parse_number<std::uint64_t>(trimmed(place["offset"])).value_or(UINT64_MAX)});
  if (found == external_.end()) {
    ++lost_;
    return std::string(tensor);
  }
  const TensorData& data = *found->second;
  piece_.weights.resize((piece_.weights.size() + kAlignment - 1) / kAlignment * kAlignment);
  for (const auto& [key, text] : {std::pair("location", std::string(weights_file_)),
                                  std::pair("offset", concat(piece_.weights.size())),
                                  std::pair("length", concat(data.size))}) {
    std::string entry;
    put(entry, 1, key);
    put(entry, 2, text);
    put(out, kExternalData, entry);
  }
  piece_.weights += data.source->read(data.offset, data.size);
  return out;
}

std::string PieceWriter::with_own_weights(Proto kind, std::string_view data, unsigned depth) {
  if (kind == Proto::tensor) return relocated(data);
  if (depth > 4 * kMaxNesting) fail("its graphs nest too deep");
  std::string out;
  copy_fields(out, data, [&](std::uint32_t field, std::string_view content) {
    const Way* way = std::ranges::find(kWays, std::pair(kind, field), &Way::first);
    if (way != std::end(kWays)) put(out, field, with_own_weights(way->second, content, depth + 1));
    return way != std::end(kWays);
  });
  return out;
}

OnnxPiece PieceWriter::write(std::string_view file) && {
  std::string graph;
  copy_fields(piece_.model, file, [&](std::uint32_t field, std::string_view content) {
    if (field == kModelGraph) graph += content;
    return field == kModelGraph || field == kTrainingInfo;
  });
  put(piece_.model, kModelGraph, cut_graph(graph));
  if (std::ranges::any_of(model_.tensors(),
                          [](const Tensor& tensor) { return !tensor.location.empty(); }))
    piece_.model = with_own_weights(Proto::model, piece_.model, 0);
  if (lost_ > 0)
    piece_.warnings.push_back(concat("the values of ", counted(lost_, "external weight"),
                                     " are not at hand, so the piece names their old file"));
  return std::move(piece_);
}

}  // namespace

bool cuts_unranked_value(const Model& model, const Selection& selection) {
  if (model.info().format != "onnx" || Storage::original(model) == nullptr) return false;
  const Cut cut = cut_out(model, selection);
  const auto is_unranked = [&](ValueId id) { return lacks_rank(model[id].type); };
  return std::ranges::any_of(cut.inputs, is_unranked) ||
         std::ranges::any_of(cut.outputs, is_unranked);
}

OnnxPiece onnx_piece(const Model& model, const Selection& selection,
                     std::string_view weights_file) {
  const Source* source = Storage::original(model);
  if (model.info().format != "onnx" || source == nullptr)
    fail("only an ONNX file gives an ONNX model; end the name in .json for a snapshot");
  if (model[model.main_graph()].nodes.empty() || row(model.main_graph()) != 0)
    fail("a piece is cut from the main graph, which must have nodes");
  for (const Diagnostic& diagnostic : model.diagnostics()) {
    if (diagnostic.kind == Diagnostic::Kind::incomplete)
      fail("no valid piece can be cut from it: {}", diagnostic.message);
  }
  try {
    return PieceWriter(model, selection, weights_file).write(source->read(0, source->size()));
  } catch (const protozero::exception&) {
    fail("part of it is corrupt; export it again");
  }
}

}  // namespace irlens

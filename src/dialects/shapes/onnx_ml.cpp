// Shape rules for the domains ai.onnx.ml and ai.onnx.preview.training.
#include <numeric>

#include "dialects/shapes/onnx_rules.h"

namespace irlens::dialects::onnx_rules {
namespace {

// The length of the first of these list attributes that the node has.
Size list_length(const ShapeCall& call, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    const AttributeValue* value = call.attribute(name);
    const List* list = value != nullptr ? value->as<List>() : nullptr;
    if (list != nullptr && !list->items.empty()) return list->items.size();
  }
  return {};
}

// A vector is one sample.
Size sample_count(const ShapeCall& call) {
  return call.input().rank() == 1 ? 1 : call.input().dim(0);
}

ElementType label_type(const ShapeCall& call) {
  return list_length(call, {"classlabels_strings"}).is_known() ? ElementType::string
                                                               : ElementType::int64;
}

Size class_count(const ShapeCall& call) {
  return list_length(call, {"classlabels_strings", "classlabels_ints", "classlabels_int64s"});
}

void classifier(ShapeCall& call) {
  call.set(0, label_type(call), {sample_count(call)});
  Size scores = class_count(call);
  // Without probabilities, an SVM of several classes scores each pair of them.
  if (call.node.op == "SVMClassifier" && list_length(call, {"vectors_per_class"}).is_known() &&
      !list_length(call, {"prob_a"}).is_known() && !scores.is(2))
    scores = floor_div(scores * (scores - 1), 2);
  call.set(1, ElementType::float32, {sample_count(call), scores});
}

void regressor(ShapeCall& call) {
  call.set_dims({sample_count(call), call.integer("n_targets", call.integer("targets", 1))});
}

void zip_map(ShapeCall& call) {
  Inferred scores =
      Inferred::container(Type::Kind::map, Inferred::tensor(ElementType::float32, {}));
  scores.element = label_type(call);
  call.output() = Inferred::container(Type::Kind::sequence, std::move(scores), sample_count(call));
}

void label_encoder(ShapeCall& call) {
  ElementType& element = call.output().element;
  element = element == ElementType::string ? ElementType::int64 : ElementType::string;
  if (call.input().element == ElementType::unknown) element = ElementType::unknown;
  if (call.attribute("values_strings") != nullptr) element = ElementType::string;
  if (call.attribute("values_int64s") != nullptr) element = ElementType::int64;
  if (call.attribute("values_floats") != nullptr) element = ElementType::float32;
  if (const AttributeValue* values = call.attribute("values_tensor")) {
    const auto* stored = values->as<TensorId>();
    element = stored != nullptr ? call.model[*stored].type.element : ElementType::unknown;
  }
  same_shape(call);
}

void one_hot_encoder(ShapeCall& call) {
  if (!call.input().is_ranked) return;
  Sizes dims = call.input().dims;
  dims.push_back(list_length(call, {"cats_int64s", "cats_strings"}));
  call.set_dims(std::move(dims));
}

void array_feature_extractor(ShapeCall& call) {
  const Size count = call.input(1).element_count();
  call.input().rank() == 1 ? call.set_dims({1, count}) : set_last_dim(call, count);
}

void feature_vectorizer(ShapeCall& call) {
  const Integers widths = call.integers("inputdimensions");
  call.set_dims({sample_count(call), std::accumulate(widths.begin(), widths.end(), Size(0))});
}

void dict_vectorizer(ShapeCall& call) {
  const auto& contents = call.input().contents;
  call.set(0, contents ? contents->item.element : ElementType::unknown,
           {1, list_length(call, {"string_vocabulary", "int64_vocabulary"})});
}

void cast_map(ShapeCall& call) {
  const std::string_view to = call.text("cast_to");
  const ElementType number = to == "TO_INT64" ? ElementType::int64 : ElementType::float32;
  call.set(
      0, to == "TO_STRING" ? ElementType::string : number,
      {1, call.text("map_form") == "SPARSE" ? Size(call.integer("max_map", 1)) : call.data_size()});
}

// After the rate and the step come the tensors, their gradients, and then each kind of state.
template <std::size_t kinds_of_result>
void optimizer(ShapeCall& call) {
  const std::size_t tensors = call.output_count() / kinds_of_result;
  for (std::size_t i = 0; i < call.output_count(); ++i)
    call.output(i) = call.input(2 + i + (i < tensors ? 0 : tensors)).type();
}

constexpr ElementRule kFloats = always(ElementType::float32);

constexpr ShapeRow kMlShapeRows[] = {
    {"Binarizer Imputer", same_shape},
    {"Normalizer Scaler", same_shape, kFloats},
    {"LinearClassifier SVMClassifier TreeEnsembleClassifier", classifier},
    {"LinearRegressor SVMRegressor TreeEnsembleRegressor", regressor, kFloats},
    {"TreeEnsemble", regressor},
    {"ZipMap", zip_map},
    {"CategoryMapper LabelEncoder", label_encoder},
    {"OneHotEncoder", one_hot_encoder, kFloats},
    {"ArrayFeatureExtractor", array_feature_extractor},
    {"FeatureVectorizer", feature_vectorizer, kFloats},
    {"DictVectorizer", dict_vectorizer},
    {"CastMap", cast_map},
    {"Adagrad Momentum", optimizer<2>},
    {"Adam", optimizer<3>},
};

}  // namespace

constinit const ShapeTable kMl = kMlShapeRows;

}  // namespace irlens::dialects::onnx_rules

#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <random>

#include "exercise.h"
#include "irlens/draw.h"
#include "irlens/error.h"
#include "irlens/load.h"
#include "irlens/print.h"
#include "text.h"

namespace irlens {
namespace {

namespace fs = std::filesystem;

constexpr const char* kExample = IRLENS_ROOT "/examples/tiny_vit.onnx";

const Node& first_with_op(const Model& model, std::string_view op) {
  return *std::ranges::find(model.nodes(), op, &Node::op);
}

TEST(Library, WalksAGraph) {
  const Model model = load(kExample);
  const Node& conv = first_with_op(model, "Conv");
  const Value& kernel = model[conv.inputs[1].value];
  EXPECT_EQ(conv.inputs[1].name, "W");
  EXPECT_EQ(to_string(kernel.type), "float32[16,3,4,4]");
  EXPECT_EQ(model.read(kernel.tensor).size(), sizeof(float) * 16 * 3 * 4 * 4);
  EXPECT_EQ(model[conv.scope].path, "patches");
  EXPECT_EQ(*find<std::int64_t>(conv.attributes, "group"), 1);
  ASSERT_EQ(model.users(conv.outputs[0]).size(), 1U);
  EXPECT_EQ(model[model.users(conv.outputs[0])[0]].op, "Reshape");
}

TEST(Library, PicksOneOfSeveralGraphs) {
  constexpr const char* kMethods = IRLENS_ROOT "/tests/fixtures/executorch/methods.pte";
  EXPECT_EQ(load(kMethods).entry_graphs().size(), 4U);
  const Model model = load(kMethods, {.graph = "forward"});
  ASSERT_EQ(model.entry_graphs().size(), 1U);
  EXPECT_EQ(model[model.main_graph()].name, "forward");
}

TEST(Library, BytesAndFilesGiveOneModel) {
  EXPECT_EQ(snapshot(load_bytes(contents(kExample)), {.weights = true}),
            snapshot(load(kExample), {.weights = true}));
}

TEST(Library, AFileThatShrinksLosesOnlyItsWeights) {
  const fs::path copy = fs::path(testing::TempDir()) / "irlens_shrinking.onnx";
  fs::copy_file(kExample, copy, fs::copy_options::overwrite_existing);
  const Model model = load(copy);
  fs::resize_file(copy, 10);
  EXPECT_EQ(listing(model, {.attributes = true}), listing(load(kExample), {.attributes = true}));
  EXPECT_THROW(model.read(model[first_with_op(model, "Conv").inputs[1].value].tensor), Error);
  fs::remove(copy);
}

// Each damaged copy either is refused with an Error or works in every way.
void damage_repeatedly(const fs::path& path, unsigned copies, std::string_view only_among) {
  const std::string original = contents(path);
  unsigned opened = 0;
  for (unsigned seed = 0; seed < copies && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    std::string bytes = original;
    for (unsigned edits = 1 + seed % 4; edits > 0;) {
      char& byte = bytes[random() % bytes.size()];
      if (!only_among.empty() && only_among.find(byte) == std::string_view::npos) continue;
      byte = only_among.empty() ? static_cast<char>(random())
                                : only_among[random() % only_among.size()];
      --edits;
    }
    std::optional<Model> model;
    try {
      model = load_bytes(bytes);
    } catch (const Error&) {
      continue;
    }
    ++opened;
    use_in_every_way(*model);
  }
  EXPECT_GT(opened, copies / 10);
}

TEST(Damage, HardCases) {
  damage_repeatedly(IRLENS_ROOT "/tests/fixtures/hard_cases.onnx", 300, "");
}
TEST(Damage, AnExport) { damage_repeatedly(kExample, 10, ""); }
TEST(Damage, ASnapshotsNumbers) {
  damage_repeatedly(IRLENS_ROOT "/tests/fixtures/snapshot_v1.json", 300, "0123456789");
}

TEST(Damage, Flatbuffers) {
  for (const char* name :
       {"executorch/choice.pte", "executorch/counter.pte", "executorch/ethos_u.pte",
        "executorch/external.ptd", "executorch/rows.pte", "executorch/secret.pte",
        "executorch/vulkan.pte", "executorch/xnnpack_int8.pte", "tosa/constants_behind.tosa",
        "tosa/every_operator_0.80.tosa", "tflite/control.tflite", "tflite/sparse.tflite",
        "tflite/interrupted_vela.tflite"}) {
    SCOPED_TRACE(name);
    damage_repeatedly(fs::path(IRLENS_ROOT "/tests/fixtures") / name, 60, "");
  }
}
// channels_last.pte, with a list of 64-bit numbers that starts four bytes late.
TEST(Damage, AMisalignedList) {
  EXPECT_THROW(load(IRLENS_ROOT "/tests/fuzz/misaligned_list.pte"), Error);
}
TEST(Damage, AnArchive) {
  damage_repeatedly(IRLENS_ROOT "/tests/fixtures/pt2/weights.pt2", 100, "0123456789");
}
TEST(Damage, LayersNumbers) {
  damage_repeatedly(IRLENS_ROOT "/tests/fixtures/tensorrt/layers.json", 60, "0123456789");
}
TEST(Damage, Texts) {
  for (const char* name : {"lazy/roots.txt", "hlo/control_after.hlo", "fx/choice_program.txt",
                           "fx/classifier_graph.txt", "torchscript/loop.txt"}) {
    SCOPED_TRACE(name);
    damage_repeatedly(fs::path(IRLENS_ROOT "/tests/fixtures") / name, 60,
                      "0123456789%.,=()[]{}\" \n");
  }
}

}  // namespace
}  // namespace irlens

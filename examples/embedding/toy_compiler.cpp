// A compiler with an IR of its own prints it, draws it, and leaves a bundle when a lowering fails.
#include <irlens/draw.h>
#include <irlens/embed.h>
#include <irlens/print.h>

#include <iostream>
#include <stdexcept>

namespace {

struct Op {
  std::string kind;
  std::string name;
  std::vector<std::int64_t> shape;
  std::vector<const Op*> operands;
  std::uint32_t line = 0;
};

void lower(const Op& op, std::string& assembly) {
  if (op.kind == "erf") throw std::runtime_error("this target has no erf");
  assembly += op.kind + ' ' + op.name + '\n';
}

// This is all that irlens needs to know.
irlens::Ir<const Op*> describe(const Op& root, const std::string& assembly) {
  return {
      .roots = {&root},
      .operands =
          [](const Op* op) {
            return std::vector<irlens::Use<const Op*>>(op->operands.begin(), op->operands.end());
          },
      .describe =
          [](const Op* op) {
            return irlens::NodeDescription{.op = op->kind,
                                           .name = op->name,
                                           .results = {{irlens::ElementType::float32, op->shape}},
                                           .stack = {{.file = "layer.toy", .line = op->line}},
                                           .is_input = op->kind == "input"};
          },
      .backend_text = [&assembly] { return assembly; },
      .name = "layer",
  };
}

void compile(const Op& root) {
  std::string assembly;
  const irlens::Ir<const Op*> ir = describe(root, assembly);
  const irlens::Walk walk(ir);
  std::cout << irlens::listing(walk.model()) << std::flush;
  irlens::draw_to_file(walk.model(), "layer.svg");
  irlens::draw_to_file(walk.model(), "layer.dot");

  for (const Op* op : walk.post_order())
    irlens::capture(ir, op, {.folder = "failure"}, [&] { lower(*op, assembly); });
}

}  // namespace

int main() try {
  const Op x{"input", "x", {8, 16}};
  const Op w{"input", "w", {16, 16}};
  const Op hidden{"matmul", "hidden", {8, 16}, {&x, &w}, 1};
  const Op gate{"erf", "gate", {8, 16}, {&hidden}, 2};
  compile({"mul", "y", {8, 16}, {&hidden, &gate}, 3});
} catch (const std::exception& error) {
  std::cerr << "toy_compiler: " << error.what() << '\n';
  return 1;
}

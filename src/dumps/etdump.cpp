// The tensors that an ETDump lists. Their elements are in a second file, the debug buffer.

#include "formats/executorch/etdump.h"

#include <algorithm>

#include "base/strings.h"
#include "base/unicode.h"
#include "dumps/run.h"
#include "formats/support/companion.h"
#include "model/element_type.h"

namespace irlens::dumps {
namespace {

using executorch::LoggedTensor;

// ExecuTorch's example runner writes the second name.
std::filesystem::path buffer_beside(const std::filesystem::path& etdump) {
  for (const auto& path : {std::filesystem::path(etdump).replace_extension(".bin"),
                           etdump.parent_path() / "debug_output.bin"}) {
    if (std::error_code missing; path != etdump && std::filesystem::is_regular_file(path, missing))
      return path;
  }
  fail("an ETDump's tensors are in its debug buffer; name that file with --debug-buffer");
}

class LoggedValues {
 public:
  LoggedValues(const Model& program, std::shared_ptr<Source> buffer)
      : program_(program), buffer_(std::move(buffer)) {}

  Run read(const executorch::LoggedRun& logged) && {
    for (const executorch::LoggedCall& call : logged.calls) {
      if (call.node == NodeId::none || program_[call.node].graph != program_.main_graph()) continue;
      const Node& node = program_[call.node];
      std::vector<ValueId> values(node.outputs.begin(), node.outputs.end());
      if (node.kind == Node::Kind::delegate_call && call.tensors.size() > values.size()) {
        for (std::size_t i = 0; i < node.inputs.size(); ++i)
          values.insert(values.begin() + static_cast<std::ptrdiff_t>(i), node.inputs[i].value);
      }
      if (values.size() != call.tensors.size()) continue;
      for (std::size_t i = 0; i < values.size(); ++i) add(values[i], call.tensors[i]);
    }
    const auto ports = program_[program_.main_graph()].outputs;
    for (std::size_t i = 0; ports.size() == logged.outputs.size() && i < ports.size(); ++i)
      add(ports[i].value, logged.outputs[i]);
    return std::move(run_);
  }

 private:
  void add(ValueId id, const LoggedTensor& logged) {
    const ElementTraits& element = traits(logged.element);
    if (id == ValueId::none || element.bits < 8 || element.encoding == Encoding::complex ||
        logged.strides.size() != logged.sizes.size())
      return;
    DumpedTensor tensor{.element = logged.element,
                        .width = element.bits / 8,
                        .open = [buffer = buffer_] { return buffer; },
                        .offset = static_cast<std::uint64_t>(logged.offset)};
    tensor.set_dims(logged.sizes);
    if (tensor.count() == 0) return;
    if (logged.offset < 0)
      fail("it is cut off, because the debug buffer was full; run again with a larger one");
    tensor.strides = logged.strides;
    try {
      tensor.require_within(buffer_->size());
    } catch (const Error&) {
      fail("its debug buffer is cut off or of another run: {} lies past the end",
           in_quotes(program_[id].name));
    }
    run_.tensors.emplace(id, std::move(tensor));
  }

  const Model& program_;
  std::shared_ptr<Source> buffer_;
  Run run_;
};

}  // namespace

std::vector<Run> runs_of_etdump(const Model& program, DumpFiles& files) {
  const Companion etdump(files.values);
  std::vector<executorch::LoggedRun> logged =
      executorch::read_etdump(program, etdump.mapping.bytes());
  std::erase_if(logged, [&](const executorch::LoggedRun& run) {
    return run.method != program.main_graph() ||
           (run.outputs.empty() &&
            std::ranges::all_of(run.calls, [](const auto& call) { return call.tensors.empty(); }));
  });
  if (logged.empty())
    fail("this ETDump lists no tensor of the method {}; run with a debug buffer",
         in_quotes(program[program.main_graph()].name));
  if (files.debug_buffer.empty()) files.debug_buffer = buffer_beside(files.values);
  const auto buffer = about_file("debug buffer", files.debug_buffer,
                                 [&] { return Source::open(files.debug_buffer); });
  std::vector<Run> runs;
  runs.reserve(logged.size());
  for (const executorch::LoggedRun& run : logged)
    runs.push_back(LoggedValues(program, buffer).read(run));
  return runs;
}

}  // namespace irlens::dumps

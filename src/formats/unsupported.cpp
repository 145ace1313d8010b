#include "formats/unsupported.h"

#include <algorithm>
#include <array>

#include "base/strings.h"
#include "formats/fx/printout.h"
#include "formats/support/file_range.h"
#include "formats/support/scanner.h"
#include "formats/support/text.h"

namespace irlens {
namespace {

using namespace std::string_view_literals;

struct Signature {
  std::size_t offset;
  std::string_view magic;
  std::string_view advice;
};

constexpr std::string_view kWebPage =
    "this is a web page, not a model; download the raw file instead of its page";
constexpr std::string_view kPickle =
    "this is a Python pickle, which irlens never opens; save the model with torch.export.save, or "
    "export it to ONNX";
constexpr std::string_view kTextOnnx =
    "this is ONNX in a text form; convert it with onnx.save(onnx.load(path), \"model.onnx\")";

constexpr std::string_view kJsonKeys[] = {
    "\"Layers\":", "\"regions\":", "\"graph_module\":", "\"irlens_snapshot\":"};

constexpr Signature kUnsupported[] = {
    {0, "version https://git-lfs",
     "this is a Git LFS pointer, not the model itself; fetch the model with `git lfs pull`"},
    {0, "<!DOCTYPE html", kWebPage},
    {0, "<!doctype html", kWebPage},
    {0, "<html", kWebPage},
    {0, "\x1f\x8b", "this is a gzip file inside another, or a damaged one; unpack it with gunzip"},
    {0, "\xfd\x37zXZ", "this is an xz file; unpack it with unxz"},
    {0, "\x28\xb5\x2f\xfd", "this is a zstd file; unpack it with unzstd"},
    {257, "ustar", "this is a tar archive; unpack it and name the model inside"},
    {0, "\x80\x02", kPickle},
    {0, "\x80\x03", kPickle},
    {0, "\x80\x04", kPickle},
    {0, "\x80\x05", kPickle},
    {0, "ir_version:", kTextOnnx},
    {0, "<\n   ir_version:", kTextOnnx},
    {0, "GGUF", "this is a GGUF file, which holds weights and no graph; export the model to ONNX"},
    {5, "\0\0\0{\""sv,
     "this is a safetensors file, which holds weights and no graph; export the model to ONNX"},
    {4, "ORTM", "this is an ONNX Runtime .ort file; open the ONNX model that it was made from"},
    {8, "ED00",
     "this is an ExecuTorch ETDump, which holds a run's events and no graph; open the .pte or its "
     "ETRecord"},
};

bool is_fx_table_header(std::string_view line) {
  return std::ranges::all_of(
      std::array{"opcode ", " name ", " target ", " args ", " kwargs"},
      [line](std::string_view column) { return line.find(column) != std::string_view::npos; });
}

std::string_view why_unsupported_text(std::string_view text) {
  const auto holds = [text](std::string_view marker) {
    return text.find(marker) != std::string_view::npos;
  };
  if (std::ranges::any_of(kJsonKeys, holds))
    return "this holds a model's JSON with other text before it; cut off all that surrounds the "
           "JSON";

  if (std::ranges::any_of(lines_of(text), is_fx_table_header))
    return "this is the table of FX's print_tabular(), which is not supported, since it does not "
           "tell values from strings; use print(graph) or print_readable()";
  if (holds("async_compile"))
    return "this is code that Inductor generated; open fx_graph_readable.py or "
           "fx_graph_transformed.py from the same debug folder";
  if (std::ranges::any_of(lines_of(text), fx::is_quoted_printout))
    return "this holds an FX graph inside a string, with \\n for its line ends; print that string";
  if (holds("def forward("))
    return "this is a model's Python source, which irlens never runs; export the model, and save "
           "or print the result";
  return {};
}

}  // namespace

std::string why_unsupported(const Text& file) {
  const std::string_view bytes = file.bytes;
  if (bytes.empty()) return "the file is empty; export or download the model again";
  const std::string_view text = trimmed(bytes);
  for (const Signature& signature : kUnsupported) {
    if (has_magic(signature.offset == 0 ? text : bytes, signature.offset, signature.magic)) {
      return std::string(signature.advice);
    }
  }
  std::string_view advice;
  if (is_text(bytes)) {
    for_each_chunk(file, [&](std::string_view lines) {
      if (advice.empty()) advice = why_unsupported_text(lines);
    });
  }
  if (!advice.empty()) return std::string(advice);
  return "this is not a format that irlens knows; it reads ONNX, torch.export, ExecuTorch, TOSA, "
         "TFLite, MLIR, TensorRT layer JSON, its own snapshots, and the text of FX, TorchScript, "
         "HLO and "
         "lazy-tensor IR";
}

std::string why_unsupported(const ZipArchive& archive) {
  const auto holds = [&](std::string_view part) {
    return std::ranges::any_of(archive.entries(), [&](const auto& entry) {
      return entry.first.find(part) != std::string::npos;
    });
  };
  if (holds("data/aotinductor/")) {
    return "this is an AOTInductor package, which holds compiled code and no graph; save the "
           "program with torch.export.save";
  }
  if (holds("data.pkl")) {
    return "this zip archive holds pickles, as torch.save and torch.jit.save write, and irlens "
           "never opens those; save the model with torch.export.save, or export it to ONNX";
  }
  return "this is a zip archive, but no torch.export program or ETRecord; unpack it and name the "
         "model inside";
}

}  // namespace irlens

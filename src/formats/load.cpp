#include "formats/load.h"

#include <optional>
#include <set>

#include "base/fail.h"
#include "base/strings.h"
#include "formats/bundle/reader.h"
#include "formats/executorch/etrecord.h"
#include "formats/executorch/reader.h"
#include "formats/fx/reader.h"
#include "formats/hlo/reader.h"
#include "formats/lazy/reader.h"
#include "formats/mlir/reader.h"
#include "formats/onnx/reader.h"
#include "formats/snapshot/reader.h"
#include "formats/support/gzip.h"
#include "formats/support/input.h"
#include "formats/support/json.h"
#include "formats/support/text.h"
#include "formats/support/zip.h"
#include "formats/tensorrt/plan.h"
#include "formats/tensorrt/reader.h"
#include "formats/tflite/reader.h"
#include "formats/torch_compile/reader.h"
#include "formats/torch_export/reader.h"
#include "formats/torchscript/reader.h"
#include "formats/tosa/reader.h"
#include "formats/unsupported.h"
#include "formats/without_weights.h"

namespace irlens {
namespace {

template <class Content, class Given = Content>
struct Format {
  bool (*recognises)(Content);
  Builder (*read)(Given);
};

// To add a format, add a row to the table for its kind of file. Rows are tried in order.

struct ZipFormat {
  bool (*recognises)(const ZipArchive&);
  void (*read)(Builder&, ZipArchive&);
};

constexpr ZipFormat kZipFormats[] = {
    {executorch::is_etrecord, executorch::read_etrecord},
    {torch_export::recognises, torch_export::read},
};

Builder read_zip(const Input& input) {
  Builder builder;
  ZipArchive archive(FileRange::of(builder, input));
  for (const ZipFormat& format : kZipFormats) {
    if (!format.recognises(archive)) continue;
    format.read(builder, archive);
    return builder;
  }
  throw Error(why_unsupported(archive));
}

// Binary formats with a magic number. They are tried first.
constexpr Format<std::string_view, const Input&> kFormatsWithMagic[] = {
    {executorch::is_program, executorch::read_program},
    {executorch::is_data_file, executorch::read_data_file},
    {tosa::recognises, tosa::read},
    {tflite::recognises, tflite::read},
    {mlir::recognises_bytecode, mlir::read_bytecode},
    {ZipArchive::recognises, read_zip},
};

constexpr Format<const Json&> kJsonFormats[] = {
    {snapshot_format::recognises, snapshot_format::read},
    {tensorrt::recognises_json, tensorrt::read_json},
    {tosa::recognises_json, tosa::read_json},
    {torch_export::recognises_json, torch_export::read_json},
};

// Text formats, whose graphs may be anywhere in a log.
struct PrintedFormat {
  std::string_view name;
  bool (*recognises)(std::string_view some_lines);
  Builder (*read)(const Text&);
};

constexpr PrintedFormat kPrintedFormats[] = {
    {"lazy-tensor IR", lazy::recognises, lazy::read},
    {"HLO", hlo::recognises, hlo::read},
    {"FX graphs", fx::recognises, fx::read},
    {"TorchScript IR", torchscript::recognises, torchscript::read},
    {"TensorRT layers", tensorrt::recognises_lines, tensorrt::read_lines},
};

// Binary formats that only parsing can recognise. They are tried last.
constexpr Format<std::string_view, const Input&> kFormatsWithoutMagic[] = {
    {onnx::recognises, onnx::read},
    {tosa::recognises_early, tosa::read},
};

// A model that is restored from a snapshot keeps the size of its original file.
Builder with_file_size(Builder builder, const Input& input) {
  if (builder.is_restored()) return builder;
  builder.info().file_size = input.bytes().size();
  builder.set_original_file(input.source);
  return builder;
}

Builder read_json(const Input& input) {
  const JsonDocument document(input.bytes());
  for (const auto& format : kJsonFormats) {
    if (format.recognises(document.root())) return format.read(document.root());
  }
  if (bundle_format::is_manifest(document.root()))
    fail("this is one part of a failure bundle; name its folder");
  fail(
      "this is JSON, but not a model; irlens reads TensorRT layers, TOSA, torch.export graphs, and "
      "the JSON that `irlens show --json` writes");
}

std::optional<Builder> read_text(const Input& input) {
  const Text text{input.bytes(), &input.mapping};
  if (mlir::starts_like_mlir(input.bytes())) return mlir::read(input);
  std::set<const PrintedFormat*> found;
  bool is_compile_log = false;
  bool is_mlir = false;
  for_each_chunk(text, [&](std::string_view lines) {
    is_compile_log = is_compile_log || torch_compile::recognises(lines);
    for (const PrintedFormat& format : kPrintedFormats) {
      if (!found.contains(&format) && format.recognises(lines)) found.insert(&format);
    }
    is_mlir = is_mlir || (found.empty() && mlir::recognises(lines));
  });
  if ((is_mlir || input.path.extension() == ".mlir") && found.empty() && !is_compile_log)
    return mlir::read(input);
  // Lazy tensors and XLA are backends of torch.compile, and print graphs of their own.
  if (is_compile_log && (found.empty() || (*found.begin())->read == fx::read))
    return torch_compile::read(torch_compile::index_of(input.source));
  if (found.empty()) {
    if (!tosa::recognises_bare_keys(TextChunks(text).next())) return std::nullopt;
    std::string whole;
    for (TextChunks pieces(text);;) {
      const std::string_view piece = pieces.next();
      if (piece.empty()) return tosa::read_bare_keys(whole);
      whole += piece;
    }
  }
  const PrintedFormat& first = *found.extract(found.begin()).value();
  Builder builder = first.read(text);
  if (is_mlir)
    builder.warn_incomplete(concat("the text holds MLIR too, but only its ", first.name,
                                   " can be shown; save each kind in a file of its own"));
  for (const PrintedFormat* other : found) {
    builder.warn_incomplete(concat("the text holds ", other->name, " too, but only its ",
                                   first.name,
                                   " can be shown; save each kind in a file of its own"));
  }
  return builder;
}

Builder read_any_format(const Input& input) {
  const std::string_view bytes = input.bytes();
  for (const auto& format : kFormatsWithMagic) {
    if (format.recognises(bytes)) return format.read(input);
  }
  if (starts_like_json(bytes)) return read_json(input);
  if (is_text(bytes)) {
    if (auto builder = read_text(input)) return std::move(*builder);
  }
  for (const auto& format : kFormatsWithoutMagic) {
    if (format.recognises(bytes)) return format.read(input);
  }
  if (const auto advice = tensorrt::plan_advice(bytes)) throw PlanError(*advice);
  throw Error(why_unsupported(Text{bytes, &input.mapping}));
}

void refuse_program_companions(const LoadOptions& options) {
  if (options.etrecord.empty() && options.ptd_files.empty()) return;
  fail("{} goes with an ExecuTorch program, and this is none",
       options.etrecord.empty() ? "--ptd" : "--etrecord");
}

}  // namespace

bool is_executorch_program(const std::filesystem::path& path) {
  std::error_code missing;
  return std::filesystem::is_regular_file(path, missing) &&
         executorch::is_program(Mapping(*Source::open(path), copy_without_weights).bytes());
}

Builder read_source(const std::shared_ptr<Source>& stored, const std::filesystem::path& path,
                    const LoadOptions& options) {
  const std::shared_ptr<Source> source = without_gzip(stored);
  Mapping mapping(*source, copy_without_weights);
  const Input input{source, mapping, path, options};
  if (!executorch::is_program(input.bytes())) refuse_program_companions(options);
  return with_file_size(read_any_format(input), input);
}

Builder read_bundle(const std::filesystem::path& folder, const LoadOptions& options) {
  refuse_program_companions(options);
  return bundle_format::read(folder);
}

}  // namespace irlens

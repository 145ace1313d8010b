#include "formats/unsupported.h"

#include "base/strings.h"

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
    "this is a Python pickle, which irlens never opens; export the model to ONNX";
constexpr std::string_view kTextOnnx =
    "this is ONNX in a text form; convert it with onnx.save(onnx.load(path), \"model.onnx\")";

constexpr Signature kSignatures[] = {
    {0, "version https://git-lfs",
     "this is a Git LFS pointer, not the model itself; fetch the model with `git lfs pull`"},
    {0, "<!DOCTYPE html", kWebPage},
    {0, "<!doctype html", kWebPage},
    {0, "<html", kWebPage},
    {0, "\x1f\x8b", "this is a gzip file; unpack it with gunzip"},
    {0, "\xfd\x37zXZ", "this is an xz file; unpack it with unxz"},
    {0, "\x28\xb5\x2f\xfd", "this is a zstd file; unpack it with unzstd"},
    {257, "ustar", "this is a tar archive; unpack it and name the model inside"},
    {0, "PK\x03\x04",
     "this is a zip archive, as PyTorch saves; unpack it if it holds an ONNX file, or export the "
     "model to ONNX"},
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
    {4, "ET12", "this is an ExecuTorch program, which irlens cannot read; it reads ONNX"},
    {4, "TOSA", "this is a TOSA flatbuffer, which irlens cannot read; it reads ONNX"},
    {4, "TFL3", "this is a TFLite model, which irlens cannot read; it reads ONNX"},
};

}  // namespace

std::string why_unsupported(std::string_view bytes) {
  if (bytes.empty()) return "the file is empty; export or download the model again";
  for (const Signature& signature : kSignatures) {
    const std::string_view text = signature.offset == 0 ? trimmed(bytes) : bytes;
    if (text.size() > signature.offset &&
        text.substr(signature.offset).starts_with(signature.magic)) {
      return std::string(signature.advice);
    }
  }
  return "this is not a format that irlens knows; give it an ONNX model or an irlens snapshot";
}

}  // namespace irlens

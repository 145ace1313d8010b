#pragma once

#include "formats/support/json.h"
#include "formats/support/zip.h"
#include "model/builder.h"

// What torch.export.save writes.
namespace irlens::torch_export {

bool recognises(const ZipArchive& archive);
void read(Builder& builder, ZipArchive& archive);

/// A program's JSON, taken out of its archive.
bool recognises_json(const Json& root);
Builder read_json(const Json& root);

}  // namespace irlens::torch_export

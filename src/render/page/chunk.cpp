#include "render/page/chunk.h"

#include <zlib.h>

#include <algorithm>
#include <iterator>
#include <new>
#include <protozero/varint.hpp>
#include <utility>

#include "base/base64.h"
#include "base/progress.h"

namespace irlens::render {
namespace {

void append_varint(std::string& out, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7U) out += static_cast<char>(value | 0x80U);
  out += static_cast<char>(value);
}

}  // namespace

void Chunk::number(std::uint64_t value) { append_varint(numbers_, value); }

void Chunk::delta(std::uint32_t& previous, std::uint32_t value) {
  number(protozero::encode_zigzag32(
      static_cast<std::int32_t>(value - std::exchange(previous, value))));
}

// Strings are interned. 0 stands for the next new string, and any other number for an earlier one.
void Chunk::text(std::string_view value) {
  checkpoint();
  if (const auto found = known_.find(value); found != known_.end()) {
    number(found->second);
    return;
  }
  const std::string& kept = strings_.emplace_back(value);
  known_.emplace(kept, strings_.size());
  number(0);
}

std::string Chunk::finish() const {
  constexpr int kCompressionLevel = 3;
  std::string texts;
  for (const std::string& string : strings_) {
    // A separator inside one text would shift all that follow.
    std::ranges::replace_copy(string, std::back_inserter(texts), '\0', ' ');
    texts += '\0';
  }
  std::string plain;
  append_varint(plain, texts.size());
  plain += texts;
  append_varint(plain, records_.size());
  for (Start previous; const Start& start : records_) {
    append_varint(plain, start.byte - previous.byte);
    append_varint(plain, start.string - previous.string);
    previous = start;
  }
  plain += numbers_;

  uLongf size = compressBound(plain.size());
  std::string packed(size, 0);
  if (compress2(reinterpret_cast<Bytef*>(packed.data()), &size,
                reinterpret_cast<const Bytef*>(plain.data()), plain.size(),
                kCompressionLevel) != Z_OK)
    throw std::bad_alloc();
  return to_base64(std::string_view(packed).substr(0, size));
}

}  // namespace irlens::render

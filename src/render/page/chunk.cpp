#include "render/page/chunk.h"

#include <zlib.h>

#include <algorithm>
#include <new>
#include <span>
#include <utility>

#include "base/base64.h"
#include "base/progress.h"
#include "base/stable_hash.h"
#include "base/varint.h"

namespace irlens::render {

void Chunk::number(std::uint64_t value) { append_varint(numbers_, value); }

void Chunk::delta(std::uint32_t& previous, std::uint32_t value) {
  // Zigzag: the sign goes into the lowest bit.
  const std::uint32_t step = value - std::exchange(previous, value);
  number(step << 1U ^ (0U - (step >> 31U)));
}

// 0 stands for the next new string, and any other number for an earlier one. Only recent strings
// are recognised, because a table of a million would not fit the processor's cache.
void Chunk::text(std::string_view value) {
  constexpr std::size_t kRecentTexts = 1U << 13U;
  checkpoint();
  recent_.resize(kRecentTexts);
  std::uint32_t& known = recent_[stable_hash(value) % kRecentTexts];
  if (known != 0 && value == std::string_view(texts_).substr(
                                 starts_[known - 1], starts_[known] - starts_[known - 1] - 1)) {
    number(known);
    return;
  }
  known = static_cast<std::uint32_t>(starts_.size());
  texts_ += value;
  // A separator inside one text would shift all that follow.
  std::ranges::replace(std::span(texts_).last(value.size()), '\0', ' ');
  texts_ += '\0';
  starts_.push_back(texts_.size());
  number(0);
}

std::string Chunk::finish() const {
  constexpr int kCompressionLevel = 2;
  std::string plain;
  append_varint(plain, texts_.size());
  plain += texts_;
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

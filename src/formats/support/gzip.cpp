#include "formats/support/gzip.h"

#include <zlib.h>

#include "base/fail.h"
#include "base/progress.h"
#include "base/strings.h"
#include "formats/support/zip.h"

namespace irlens {

std::shared_ptr<Source> without_gzip(const std::shared_ptr<Source>& source) {
  constexpr std::string_view kMagic = "\x1f\x8b\x08";
  constexpr std::size_t kPieceSize = 1U << 18U;
  constexpr int kGzipHeader = 16;
  if (source->size() < kMagic.size() || source->read(0, kMagic.size()) != kMagic) return source;
  Mapping mapping(*source);
  std::string_view rest = mapping.bytes();
  z_stream stream{};
  if (inflateInit2(&stream, kGzipHeader + MAX_WBITS) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> guard(&stream, inflateEnd);
  std::string piece(kPieceSize, '\0');
  std::uint64_t total = 0;
  int status = Z_OK;
  return Source::spool([&]() -> std::string_view {
    stream.next_out = reinterpret_cast<Bytef*>(piece.data());
    stream.avail_out = kPieceSize;
    while (stream.avail_out == kPieceSize) {
      // Logs that were appended to, or joined with `cat`, have several members.
      if (status == Z_STREAM_END && !rest.starts_with(kMagic)) return {};
      if (status == Z_STREAM_END) inflateReset(&stream);
      const std::string_view given = rest.substr(0, kPieceSize);
      stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(given.data()));
      stream.avail_in = static_cast<uInt>(given.size());
      status = inflate(&stream, Z_NO_FLUSH);
      if (status != Z_OK && status != Z_STREAM_END)
        fail("this gzip file is {}; `zcat` gives what is left of it",
             rest.empty() ? "cut off" : "damaged");
      rest.remove_prefix(given.size() - stream.avail_in);
      mapping.passed_over(given.size() - stream.avail_in);
      checkpoint();
    }
    total += kPieceSize - stream.avail_out;
    if (total > unpacking_budget(source->size()))
      fail(
          "this gzip file unpacks to more than {}, which is too much for its size; unpack it with "
          "gunzip",
          human_bytes(unpacking_budget(source->size())));
    return {piece.data(), kPieceSize - stream.avail_out};
  });
}

}  // namespace irlens

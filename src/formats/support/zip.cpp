#include "formats/support/zip.h"

#include <zlib.h>

#include <algorithm>
#include <memory>

#include "base/fail.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "formats/support/zip_directory.h"

namespace irlens {
namespace {

constexpr std::uint64_t kMebibyte = std::uint64_t{1} << 20U;
constexpr std::uint64_t kLargestEntry = 512 * kMebibyte;

// Real graphs compress about 50 times. Deflate can reach about 1000, as a zip bomb does.
constexpr std::uint64_t kMaxCompressionRatio = 300;
constexpr std::uint64_t kBudgetOfAnyArchive = 64 * kMebibyte;

// Stops after `limit` bytes, or where the data is damaged.
std::string inflated(std::string_view stored, std::uint64_t limit) {
  z_stream stream{};
  if (inflateInit2(&stream, -MAX_WBITS) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> guard(&stream, inflateEnd);
  std::string out;
  for (int status = Z_OK; status == Z_OK && out.size() < limit; out.resize(stream.total_out)) {
    const std::string_view rest = stored.substr(stream.total_in, kMebibyte);
    stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(rest.data()));
    stream.avail_in = static_cast<uInt>(rest.size());
    stream.avail_out = static_cast<uInt>(std::min(kMebibyte, limit - out.size()));
    out.resize(out.size() + stream.avail_out);
    stream.next_out = reinterpret_cast<Bytef*>(&out[stream.total_out]);
    status = inflate(&stream, Z_NO_FLUSH);
  }
  return out;
}

}  // namespace

std::uint64_t unpacking_budget(std::uint64_t stored) {
  return kBudgetOfAnyArchive + kMaxCompressionRatio * stored;
}

ZipArchive::ZipArchive(const FileRange& file)
    : entries_(read_zip_directory(file)), memory_budget_(unpacking_budget(file.bytes.size())) {}

const ZipArchive::Entry* ZipArchive::find(std::string_view name) const {
  const auto found = entries_.find(name);
  return found == entries_.end() ? nullptr : &found->second;
}

std::string ZipArchive::peek(const Entry& entry, std::size_t count) const {
  return entry.is_deflated ? inflated(entry.stored.bytes, count)
                           : std::string(entry.stored.bytes.substr(0, count));
}

std::string ZipArchive::read(std::string_view name) {
  const Entry* entry = find(name);
  if (entry == nullptr) fail("the archive has no {}", in_quotes(name));
  if (entry->size > std::min(memory_budget_, kLargestEntry)) {
    fail("the archive's {} unpacks to {}, which is too large for a graph in a file of this size",
         in_quotes(name), human_bytes(entry->size));
  }
  memory_budget_ -= entry->size;
  std::string bytes = peek(*entry, entry->size);
  if (crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()) != entry->checksum) {
    fail("the archive's {} is damaged; save or copy the file again", in_quotes(name));
  }
  return bytes;
}

std::string ZipArchive::inflate_tensor(std::string_view stored, const Type& /*type*/) {
  return inflated(stored, unpacking_budget(stored.size()));
}

}  // namespace irlens

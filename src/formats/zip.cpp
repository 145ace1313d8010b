#include "formats/zip.h"

#include <minizip/unzip.h>
#include <zlib.h>

#include <algorithm>
#include <memory>

#include "base/fail.h"
#include "base/strings.h"
#include "base/unicode.h"

namespace irlens {
namespace {

constexpr std::uint64_t kMebibyte = std::uint64_t{1} << 20U;
constexpr std::uint64_t kLargestEntry = 512 * kMebibyte;

// Graphs shrink to about a fiftieth. Deflate's own limit is about a thousandth.
std::uint64_t unpacking_allowance(std::uint64_t stored) { return 64 * kMebibyte + 300 * stored; }

// What minizip reads in place of a file.
struct Cursor {
  std::string_view bytes;
  std::uint64_t at = 0;
};

zlib_filefunc64_def functions_for(Cursor& cursor) {
  zlib_filefunc64_def functions{};
  functions.opaque = &cursor;
  functions.zopen64_file = [](void* opaque, const void*, int) { return opaque; };
  functions.zread_file = [](void* opaque, void*, void* buffer, uLong size) -> uLong {
    auto& file = *static_cast<Cursor*>(opaque);
    const std::size_t count = file.bytes.copy(static_cast<char*>(buffer), size, file.at);
    file.at += count;
    return count;
  };
  functions.ztell64_file = [](void* opaque, void*) -> ZPOS64_T {
    return static_cast<Cursor*>(opaque)->at;
  };
  functions.zseek64_file = [](void* opaque, void*, ZPOS64_T offset, int origin) -> long {
    auto& file = *static_cast<Cursor*>(opaque);
    if (origin == ZLIB_FILEFUNC_SEEK_CUR) offset += file.at;
    if (origin == ZLIB_FILEFUNC_SEEK_END) offset += file.bytes.size();
    if (offset > file.bytes.size()) return -1;
    file.at = offset;
    return 0;
  };
  functions.zclose_file = functions.zerror_file = [](void*, void*) { return 0; };
  return functions;
}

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

[[noreturn]] void fail_damaged() {
  fail("this zip archive is cut off or damaged; save or copy it again");
}

}  // namespace

ZipArchive::ZipArchive(const FileRange& file) : allowance_(unpacking_allowance(file.bytes.size())) {
  Cursor cursor{file.bytes};
  zlib_filefunc64_def functions = functions_for(cursor);
  const std::unique_ptr<void, decltype(&unzClose)> zip(unzOpen2_64("", &functions), unzClose);
  if (!zip) fail_damaged();
  std::string name(UINT16_MAX, '\0');
  int status = unzGoToFirstFile(zip.get());
  for (; status == UNZ_OK; status = unzGoToNextFile(zip.get())) {
    unz_file_info64 info{};
    status =
        unzGetCurrentFileInfo64(zip.get(), &info, name.data(), name.size(), nullptr, 0, nullptr, 0);
    if (status != UNZ_OK) fail_damaged();
    if ((info.flag & 1U) != 0) fail("this zip archive is encrypted; unpack it first");
    if (info.compression_method != 0 && info.compression_method != Z_DEFLATED) {
      fail("this zip archive uses a compression other than deflate; save it again");
    }
    if (unzOpenCurrentFile2(zip.get(), nullptr, nullptr, 1) != UNZ_OK) fail_damaged();
    const auto stored = file.part(unzGetCurrentFileZStreamPos64(zip.get()), info.compressed_size);
    if (!stored) fail_damaged();
    entries_.insert_or_assign(name.substr(0, info.size_filename),
                              Entry{*stored, info.compression_method != 0, info.uncompressed_size,
                                    static_cast<std::uint32_t>(info.crc)});
  }
  if (status != UNZ_END_OF_LIST_OF_FILE) fail_damaged();
}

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
  if (entry->size > std::min(allowance_, kLargestEntry)) {
    fail("the archive's {} unpacks to {}, which is too large for a graph in a file of this size",
         in_quotes(name), human_bytes(entry->size));
  }
  allowance_ -= entry->size;
  std::string bytes = peek(*entry, entry->size);
  if (crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()) != entry->checksum) {
    fail("the archive's {} is damaged; save or copy the file again", in_quotes(name));
  }
  return bytes;
}

std::string ZipArchive::inflate_tensor(std::string_view stored, const Type& /*type*/) {
  return inflated(stored, unpacking_allowance(stored.size()));
}

}  // namespace irlens

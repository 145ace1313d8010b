#include "formats/support/zip_directory.h"

#include <algorithm>

#include "base/fail.h"

// The records and their fields are those of PKWARE's APPNOTE.TXT, sections 4.3 and 4.5.3.
namespace irlens {
namespace {

using std::uint16_t;
using std::uint32_t;
using std::uint64_t;

struct ZipRecord {
  std::string_view signature;
  std::size_t fixed_size;

  bool starts(std::string_view bytes) const {
    return bytes.size() >= fixed_size && bytes.starts_with(signature);
  }
};
constexpr ZipRecord kLocalHeader{"PK\3\4", 30};
constexpr ZipRecord kCentralHeader{"PK\1\2", 46};
constexpr ZipRecord kDirectoryEnd{"PK\5\6", 22};
constexpr ZipRecord kZip64End{"PK\6\6", 56};
constexpr ZipRecord kZip64Locator{"PK\6\7", 20};

// Byte offsets of fields in those records.
constexpr std::size_t kLocalNameLengthAt = 26;
constexpr std::size_t kLocalExtraLengthAt = 28;
constexpr std::size_t kCentralFlagsAt = 8;
constexpr std::size_t kCentralMethodAt = 10;
constexpr std::size_t kCentralCrcAt = 16;
constexpr std::size_t kCentralCompressedSizeAt = 20;
constexpr std::size_t kCentralSizeAt = 24;
constexpr std::size_t kCentralNameLengthAt = 28;
constexpr std::size_t kCentralExtraLengthAt = 30;
constexpr std::size_t kCentralCommentLengthAt = 32;
constexpr std::size_t kCentralLocalHeaderAt = 42;
constexpr std::size_t kEndDirectorySizeAt = 12;
constexpr std::size_t kEndDirectoryStartAt = 16;
constexpr std::size_t kZip64LocatorEndAt = 8;
constexpr std::size_t kZip64DirectorySizeAt = 40;
constexpr std::size_t kZip64DirectoryStartAt = 48;

constexpr uint16_t kZip64Extra = 1;
constexpr uint16_t kEncryptedFlag = 1;
constexpr uint16_t kStoredMethod = 0;
constexpr uint16_t kDeflatedMethod = 8;

[[noreturn]] void fail_damaged() {
  fail("this zip archive is cut off or damaged; save or copy it again");
}

// The central directory, if the end record at this offset is the archive's own. An archive nested
// in it, as in an ETRecord, has an end record too, but its offsets count from another start and so
// do not fit.
std::optional<std::string_view> directory_before(std::string_view bytes, uint64_t end) {
  if (!kDirectoryEnd.starts(bytes.substr(end))) return std::nullopt;
  uint64_t size = number_at<uint32_t>(bytes, end + kEndDirectorySizeAt);
  uint64_t start = number_at<uint32_t>(bytes, end + kEndDirectoryStartAt);
  if (end >= kZip64Locator.fixed_size &&
      kZip64Locator.starts(bytes.substr(end - kZip64Locator.fixed_size))) {
    const uint64_t locator = end - kZip64Locator.fixed_size;
    end = number_at<uint64_t>(bytes, locator + kZip64LocatorEndAt);
    if (end > locator || !kZip64End.starts(bytes.substr(end, locator - end))) return std::nullopt;
    size = number_at<uint64_t>(bytes, end + kZip64DirectorySizeAt);
    start = number_at<uint64_t>(bytes, end + kZip64DirectoryStartAt);
  }
  if (size == 0 || size > end || start != end - size) return std::nullopt;
  return bytes.substr(start, size);
}

// A comment of up to 64 KiB follows the end record.
std::string_view central_directory(std::string_view bytes) {
  const std::size_t reach = std::min(bytes.size(), kDirectoryEnd.fixed_size + UINT16_MAX);
  for (std::size_t back = kDirectoryEnd.fixed_size; back <= reach; ++back) {
    if (const auto directory = directory_before(bytes, bytes.size() - back)) return *directory;
  }
  fail_damaged();
}

std::string_view take_bytes(std::string_view& bytes, std::size_t count) {
  if (count > bytes.size()) fail_damaged();
  const std::string_view taken = bytes.substr(0, count);
  bytes.remove_prefix(count);
  return taken;
}

// Empty if there is none.
std::string_view zip64_extra_field(std::string_view extra) {
  while (extra.size() >= 4) {
    const std::string_view header = take_bytes(extra, 4);
    const std::size_t size = std::min<std::size_t>(number_at<uint16_t>(header, 2), extra.size());
    const std::string_view content = take_bytes(extra, size);
    if (number_at<uint16_t>(header, 0) == kZip64Extra) return content;
  }
  return {};
}

// What follows an entry's local header.
FileRange data_after(const FileRange& file, uint64_t offset, std::string_view name, uint64_t size) {
  const auto range = file.part(offset, kLocalHeader.fixed_size + name.size());
  if (!range) fail_damaged();
  // Through the mapping, each header would make megabytes of the weights around it resident.
  const std::string header = file.source == nullptr
                                 ? std::string(range->bytes)
                                 : file.source->read(range->offset, range->bytes.size());
  if (!kLocalHeader.starts(header) ||
      number_at<uint16_t>(header, kLocalNameLengthAt) != name.size() || !header.ends_with(name))
    fail_damaged();
  const auto data =
      file.part(offset + header.size() + number_at<uint16_t>(header, kLocalExtraLengthAt), size);
  if (!data) fail_damaged();
  return *data;
}

ZipArchive::Entry entry_of(const FileRange& file, std::string_view header, std::string_view name,
                           std::string_view extra) {
  if ((number_at<uint16_t>(header, kCentralFlagsAt) & kEncryptedFlag) != 0)
    fail("this zip archive is encrypted; unpack it first");
  const auto method = number_at<uint16_t>(header, kCentralMethodAt);
  if (method != kStoredMethod && method != kDeflatedMethod)
    fail("this zip archive uses a compression other than deflate; save it again");

  // The extra field holds, in this order, only those numbers that have all their 32 bits set.
  std::string_view wide = zip64_extra_field(extra);
  const auto widened = [&](std::size_t field_at) -> uint64_t {
    const auto narrow = number_at<uint32_t>(header, field_at);
    return narrow == UINT32_MAX ? number_at<uint64_t>(take_bytes(wide, 8), 0) : narrow;
  };
  const uint64_t size = widened(kCentralSizeAt);
  const uint64_t stored_size = widened(kCentralCompressedSizeAt);
  const uint64_t offset = widened(kCentralLocalHeaderAt);
  if (method == kStoredMethod && size != stored_size) fail_damaged();
  return {data_after(file, offset, name, stored_size), method == kDeflatedMethod, size,
          number_at<uint32_t>(header, kCentralCrcAt)};
}

}  // namespace

ZipArchive::Entries read_zip_directory(const FileRange& file) {
  ZipArchive::Entries entries;
  // The directory is read by its size and not by its count of entries, which some writers let wrap
  // around at 65,536.
  for (std::string_view rest = central_directory(file.bytes); !rest.empty();) {
    if (!kCentralHeader.starts(rest)) fail_damaged();
    const std::string_view header = take_bytes(rest, kCentralHeader.fixed_size);
    const std::string_view name =
        take_bytes(rest, number_at<uint16_t>(header, kCentralNameLengthAt));
    const std::string_view extra =
        take_bytes(rest, number_at<uint16_t>(header, kCentralExtraLengthAt));
    take_bytes(rest, number_at<uint16_t>(header, kCentralCommentLengthAt));
    entries.insert_or_assign(std::string(name), entry_of(file, header, name, extra));
  }
  return entries;
}

}  // namespace irlens

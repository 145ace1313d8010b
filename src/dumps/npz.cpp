// A zip archive of .npy files. An array that is not compressed is read in place.

#include <zlib.h>

#include <algorithm>

#include "base/fail.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "dumps/containers.h"
#include "dumps/npy.h"
#include "formats/support/zip.h"

namespace irlens::dumps {
namespace {

// A large array goes to a temporary file, so that memory does not grow with it.
std::shared_ptr<Source> inflate_entry(const Source& file, const ZipArchive::Entry& entry,
                                      const std::string& name) {
  constexpr std::size_t kPiece = 1U << 18U;
  constexpr std::size_t kMostInMemory = 4U << 20U;
  z_stream stream{};
  if (inflateInit2(&stream, -MAX_WBITS) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> guard(&stream, inflateEnd);
  std::string packed;
  std::string piece;
  std::uint64_t taken = 0;
  std::uint64_t given = 0;
  uLong checksum = 0;
  const auto next = [&]() -> std::string_view {
    piece.resize(std::min<std::uint64_t>(entry.size - given,
                                         entry.size > kMostInMemory ? kPiece : kMostInMemory));
    stream.next_out = reinterpret_cast<Bytef*>(piece.data());
    stream.avail_out = static_cast<uInt>(piece.size());
    for (int status = Z_OK; stream.avail_out > 0 && status == Z_OK;
         status = inflate(&stream, Z_NO_FLUSH)) {
      if (stream.avail_in > 0) continue;
      packed = file.read(entry.stored.offset + taken,
                         std::min<std::uint64_t>(kPiece, entry.stored.bytes.size() - taken));
      taken += packed.size();
      stream.next_in = reinterpret_cast<Bytef*>(packed.data());
      stream.avail_in = static_cast<uInt>(packed.size());
    }
    given += piece.size();
    checksum = crc32_z(checksum, reinterpret_cast<const Bytef*>(piece.data()), piece.size());
    if (stream.avail_out > 0 || (given == entry.size && checksum != entry.checksum))
      fail("the compressed array {} is damaged; save or copy the file again", in_quotes(name));
    return piece;
  };
  return entry.size > kMostInMemory ? Source::spool(next)
                                    : std::make_shared<Source>(std::string(next()));
}

}  // namespace

NamedTensors read_npz(const std::shared_ptr<Source>& file) {
  Mapping mapping(*file);
  const ZipArchive archive(FileRange{file.get(), 0, mapping.bytes()});
  NamedTensors tensors;
  for (const auto& [path, entry] : archive.entries()) {
    if (path.ends_with("data.pkl"))
      fail(
          "it is a pickle of torch.save, which irlens never opens; save the tensors with "
          "numpy.savez or safetensors");
    if (!path.ends_with(".npy")) continue;
    const std::string name = path.substr(0, path.rfind('.'));
    try {
      const std::uint64_t size = entry.is_deflated ? entry.size : entry.stored.bytes.size();
      DumpedTensor tensor = parse_npy(
          entry.is_deflated
              ? archive.peek(entry, kLongestNpyHeader)
              : file->read(entry.stored.offset, std::min<std::uint64_t>(size, kLongestNpyHeader)),
          size);
      if (entry.is_deflated) {
        tensor.open = [file, own = entry, name] { return inflate_entry(*file, own, name); };
        mapping.passed_over(entry.stored.bytes.size());
      } else {
        tensor.open = [file] { return file; };
        tensor.offset += entry.stored.offset;
      }
      tensors.emplace_back(name, std::move(tensor));
    } catch (const Error& error) {
      fail("{}: {}", in_quotes(name), error.what());
    }
  }
  if (tensors.empty()) fail("this archive has no .npy file");
  return tensors;
}

std::string to_npz(const std::vector<std::pair<std::string, std::string>>& files) {
  constexpr unsigned kVersion = 20;
  constexpr unsigned kNamesAreUtf8 = 1U << 11U;
  constexpr unsigned kFirstDay = 0x21;  // 1980-01-01
  std::string archive;
  std::string directory;
  const auto put = [](std::string& out, std::size_t width,
                      std::initializer_list<std::uint64_t> numbers) {
    for (const std::uint64_t number : numbers) append_low_bytes(out, number, width);
  };
  for (const auto& [array, content] : files) {
    const std::string name = array + ".npy";
    std::string fields;
    put(fields, 2, {kVersion, kNamesAreUtf8, 0, 0, kFirstDay});
    put(fields, 4,
        {crc32_z(0, reinterpret_cast<const Bytef*>(content.data()), content.size()), content.size(),
         content.size()});
    put(fields, 2, {name.size(), 0});
    directory += "PK\1\2";
    put(directory, 2, {kVersion});
    directory += fields;
    put(directory, 2, {0, 0, 0});
    put(directory, 4, {0, archive.size()});
    directory += name;
    append(archive, "PK\3\4", fields, name, content);
    if (archive.size() > UINT32_MAX || std::max(name.size(), files.size()) > UINT16_MAX)
      fail("these arrays are too large for one .npz file");
  }
  const std::size_t start = archive.size();
  append(archive, directory, "PK\5\6");
  put(archive, 2, {0, 0, files.size(), files.size()});
  put(archive, 4, {directory.size(), start});
  put(archive, 2, {0});
  return archive;
}

}  // namespace irlens::dumps

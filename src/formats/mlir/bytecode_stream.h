#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "base/fail.h"

// MLIR's bytecode, as mlir/docs/BytecodeFormat.md in the LLVM project describes it.
namespace irlens::mlir {

class Stream {
 public:
  /// Alignment counts from the start of the file.
  Stream(std::string_view bytes, const char* file) : rest_(bytes), file_(file) {}

  bool is_empty() const { return rest_.empty(); }
  std::string_view rest() const { return rest_; }

  std::string_view bytes(std::uint64_t count) {
    if (count > rest_.size()) fail("this MLIR bytecode is cut off or damaged");
    return std::exchange(rest_, rest_.substr(count)).substr(0, count);
  }
  std::uint8_t byte() { return static_cast<std::uint8_t>(bytes(1)[0]); }

  /// The first byte has a zero bit for each further one.
  std::uint64_t number() {
    const std::uint8_t first = byte();
    const auto further = static_cast<unsigned>(std::countr_zero(first));
    std::uint64_t rest = 0;
    std::memcpy(&rest, bytes(further).data(), further);
    return further == 8 ? rest : ((rest << 8U) | first) >> (further + 1);
  }
  std::int64_t signed_number() {
    const std::uint64_t zigzag = number();
    return static_cast<std::int64_t>((zigzag >> 1U) ^ (0 - (zigzag & 1U)));
  }
  /// A number whose lowest bit is a flag.
  std::pair<std::uint64_t, bool> flagged() {
    const std::uint64_t both = number();
    return {both >> 1U, (both & 1U) != 0};
  }
  /// Of items that each take a byte at least.
  std::uint64_t count() {
    const std::uint64_t items = number();
    if (items > rest_.size()) fail("this MLIR bytecode is cut off or damaged");
    return items;
  }
  std::string_view blob() { return bytes(number()); }

  void align(std::uint64_t alignment) {
    if (alignment > 0)
      bytes((alignment - (static_cast<std::uint64_t>(rest_.data() - file_) % alignment)) %
            alignment);
  }
  std::pair<unsigned, Stream> section() {
    constexpr unsigned kIsAligned = 0x80;
    const unsigned id = byte();
    const std::uint64_t size = number();
    if ((id & kIsAligned) != 0) align(number());
    return {id & ~kIsAligned, Stream(bytes(size), file_)};
  }

 private:
  std::string_view rest_;
  const char* file_;
};

template <class Table>
const auto& entry_at(const Table& table, std::uint64_t index) {
  if (index >= table.size()) fail("this MLIR bytecode is damaged");
  return table[index];
}

}  // namespace irlens::mlir

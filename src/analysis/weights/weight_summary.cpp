#include "analysis/weights/weight_summary.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <map>

#include "base/fail.h"
#include "base/overloaded.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "base/vectorized.h"
#include "model/element_type.h"
#include "model/tensor_values.h"

namespace irlens {
namespace {

// A piece stays in the cache between its reading and its use.
constexpr std::uint64_t kPieceBytes = 256 << 10;

double as_number(const Scalar& element) {
  return std::visit(Overloaded{
                        [](std::string_view) -> double { fail("strings have no statistics"); },
                        [](std::complex<double> number) { return std::abs(number); },
                        [](auto number) { return static_cast<double>(number); },
                    },
                    element);
}

// Whether its elements can be taken many at a time: real numbers that no byte's end cuts.
bool is_regular(ElementType element) {
  return std::has_single_bit(traits(element).bits) && traits(element).encoding != Encoding::complex;
}

// What each pattern of a type of up to 16 bits stands for.
std::vector<float> numbers_by_pattern(ElementType element) {
  std::vector<float> numbers(std::size_t{1} << traits(element).bits);
  for (std::size_t bits = 0; bits < numbers.size(); ++bits)
    numbers[bits] = static_cast<float>(as_number(decode_element(element, bits)));
  return numbers;
}

template <class Pattern, class Number, class Decode>
[[gnu::always_inline]] inline void decode_all(std::span<const char> bytes,
                                              Number* __restrict numbers, Decode decode) {
  for (std::size_t i = 0; i < bytes.size() / sizeof(Pattern); ++i) {
    Pattern pattern = 0;
    std::memcpy(&pattern, &bytes[i * sizeof pattern], sizeof pattern);
    numbers[i] = decode(pattern);
  }
}

#ifdef __x86_64__
[[gnu::target("avx2,f16c")]] void widen_halves(std::span<const char> bytes, float* numbers) {
  for (std::size_t i = 0; i < bytes.size(); i += 16)
    _mm256_storeu_ps(numbers + (i / 2),
                     _mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i*>(&bytes[i]))));
}
#endif

// The two common types need no table, and so are done many at a time.
IRLENS_VECTORIZED void widen(ElementType element, std::span<const char> bytes, float* numbers,
                             const std::vector<float>& table) {
  const auto look_up = [&](auto pattern) { return table[pattern]; };
  if (element == ElementType::bfloat16) {
    decode_all<std::uint16_t>(bytes, numbers,
                              [](std::uint32_t bits) { return std::bit_cast<float>(bits << 16U); });
#ifdef __x86_64__
  } else if (element == ElementType::float16 && bytes.size() % 16 == 0 &&
             __builtin_cpu_supports("avx2")) {
    widen_halves(bytes, numbers);
#endif
  } else if (traits(element).bits == 8) {
    decode_all<std::uint8_t>(bytes, numbers, look_up);
  } else {
    decode_all<std::uint16_t>(bytes, numbers, look_up);
  }
}

// Calls `convert(bytes, numbers)` for a few thousand elements at a time, and adds them.
template <class Number, class Convert>
void add_converted(Moments& moments, std::span<const char> bytes, std::size_t width,
                   Convert convert) {
  std::array<Number, 2048> numbers{};
  while (!bytes.empty()) {
    const auto some = bytes.first(std::min(bytes.size(), numbers.size() * width));
    convert(some, numbers.data());
    moments.add(std::span<const Number>(numbers).first(some.size() / width));
    bytes = bytes.subspan(some.size());
  }
}

template <class Stored, class Number = double>
void add_as(Moments& moments, std::span<const char> bytes) {
  add_converted<Number>(moments, bytes, sizeof(Stored), [](auto some, Number* numbers) {
    decode_all<Stored>(some, numbers, [](Stored x) { return static_cast<Number>(x); });
  });
}

// Gives each half of a byte a signed byte of its own. `sign` is the half's sign bit, or 0.
IRLENS_VECTORIZED void split_bytes(std::span<const char> bytes, std::uint8_t sign,
                                   char* __restrict halves) {
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    const auto byte = static_cast<std::uint8_t>(bytes[i]);
    halves[i] = static_cast<char>(((byte & 15U) ^ sign) - sign);
    halves[bytes.size() + i] = static_cast<char>(((byte >> 4U) ^ sign) - sign);
  }
}

void add_half_bytes(Moments& moments, std::span<const char> bytes, std::uint64_t count,
                    bool is_signed) {
  std::array<char, 16 << 10> halves{};
  while (!bytes.empty()) {
    const auto some = bytes.first(std::min(bytes.size(), halves.size() / 2));
    split_bytes(some, is_signed ? 8 : 0, halves.data());
    // An odd count leaves out the last high half.
    const std::size_t taken = std::min<std::uint64_t>(count, 2 * some.size());
    moments.add_bytes(std::span(halves).first(taken), true);
    count -= taken;
    bytes = bytes.subspan(some.size());
  }
}

// Other elements of less than a byte have so few patterns that counting those is enough.
void add_packed(Moments& moments, std::span<const char> bytes, std::uint64_t count, unsigned bits,
                const std::vector<float>& table) {
  const std::size_t per_byte = 8 / bits;
  const auto add_byte = [&](std::size_t byte, std::size_t elements, std::uint64_t times) {
    for (; elements > 0; --elements, byte >>= bits) moments.add(table[byte % table.size()], times);
  };
  std::array<std::uint64_t, 256> counts{};
  for (const char byte : bytes.first(count / per_byte)) ++counts[static_cast<std::uint8_t>(byte)];
  for (std::size_t byte = 0; byte < counts.size(); ++byte) add_byte(byte, per_byte, counts[byte]);
  if (count % per_byte != 0) add_byte(static_cast<std::uint8_t>(bytes.back()), count % per_byte, 1);
}

void add_regular(Moments& moments, ElementType element, std::span<const char> bytes,
                 std::uint64_t count, const std::vector<float>& table) {
  using enum ElementType;
  const unsigned bits = traits(element).bits;
  if (element == int4 || element == uint4)
    return add_half_bytes(moments, bytes, count, element == int4);
  if (bits < 8) return add_packed(moments, bytes, count, bits, table);
  switch (element) {
    case int8:
    case uint8:
      return moments.add_bytes(bytes, element == int8);
    case float32:
      return add_as<float, float>(moments, bytes);
    case float64:
      return add_as<double>(moments, bytes);
    case int32:
      return add_as<std::int32_t>(moments, bytes);
    case uint32:
      return add_as<std::uint32_t>(moments, bytes);
    case int64:
      return add_as<std::int64_t>(moments, bytes);
    case uint64:
      return add_as<std::uint64_t>(moments, bytes);
    default:
      add_converted<float>(moments, bytes, bits / 8, [&](auto some, float* numbers) {
        widen(element, some, numbers, table);
      });
  }
}

class Summarizer {
 public:
  explicit Summarizer(const Model& model) : model_(model) {}

  /// Reads the tensor now, or notes its pieces for `finish`.
  void add(TensorId id, WeightSummary& summary);
  void finish();

 private:
  struct Piece {
    TensorId tensor;
    std::uint64_t start;
    WeightSummary* whole;
    WeightSummary own;
  };

  void read(Piece& piece) const;

  const Model& model_;
  std::vector<Piece> pieces_;
  std::map<ElementType, std::vector<float>> tables_;
};

void Summarizer::add(TensorId id, WeightSummary& summary) {
  const Tensor& tensor = model_[id];
  TensorValues values(model_, id);
  if (tensor.sparse_values != TensorId::none) {
    for (const auto& [place, index] :
         std::map(values.sparse_positions().begin(), values.sparse_positions().end()))
      summary.add(as_number(values.at(place)));
    const std::uint64_t zeros = values.size() - values.sparse_positions().size();
    summary.add(Moments{.finite = zeros, .zeros = zeros});
    return;
  }
  const TensorData& data = Storage::data(model_, id);
  const ElementType element = tensor.type.element;
  // A table costs more than a few elements do.
  if (!is_regular(element) || is_at_hand(model_, id)) {
    for (std::uint64_t i = 0; i < values.size(); ++i) summary.add(as_number(values.at(i)));
    return;
  }
  std::vector<float>& table = tables_[element];
  if (table.empty() && traits(element).bits <= 16) table = numbers_by_pattern(element);
  if (data.source == nullptr || data.source->is_lent() || data.decode != nullptr ||
      data.view != nullptr) {
    checkpoint(values.size() / 256);
    return add_regular(summary, element, model_.read(id), values.size(), table);
  }
  for (std::uint64_t start = 0; start < data.size; start += kPieceBytes)
    pieces_.push_back({id, start, &summary});
}

void Summarizer::read(Piece& piece) const {
  thread_local std::vector<char> buffer(kPieceBytes);
  const TensorData& data = Storage::data(model_, piece.tensor);
  const Type& type = model_[piece.tensor].type;
  const std::span bytes(buffer.data(), std::min(kPieceBytes, data.size - piece.start));
  checkpoint(bytes.size() / 256);
  data.source->read_into(data.offset + piece.start, bytes);
  const unsigned bits = traits(type.element).bits;
  const std::uint64_t left = type.element_count().value_or(0) - (piece.start * 8 / bits);
  add_regular(piece.own, type.element, bytes,
              std::min<std::uint64_t>(left, bytes.size() * 8 / bits), tables_.at(type.element));
}

void Summarizer::finish() {
  in_parallel(pieces_.size(), [&](std::size_t i) {
    try {
      read(pieces_[i]);
    } catch (const Error& error) {
      pieces_[i].own.unread = error.what();
    }
  });
  for (const Piece& piece : pieces_) {
    if (!piece.own.unread.empty()) *piece.whole = piece.own;
    if (piece.whole->unread.empty()) piece.whole->add(piece.own);
  }
}

}  // namespace

std::vector<WeightSummary> summarize(const Model& model, std::span<const TensorId> tensors) {
  announce("reading weights");
  std::vector<WeightSummary> summaries(tensors.size());
  Summarizer summarizer(model);
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    try {
      summarizer.add(tensors[i], summaries[i]);
    } catch (const Error& error) {
      summaries[i] = {{}, error.what()};
    }
  }
  summarizer.finish();
  return summaries;
}

double largest_difference(const Model& model_a, TensorId a, const Model& model_b, TensorId b) {
  TensorValues first(model_a, a);
  TensorValues second(model_b, b);
  if (first.size() != second.size()) return HUGE_VAL;
  if (model_a[a].sparse_values == TensorId::none && model_b[b].sparse_values == TensorId::none) {
    if (model_a.read(a) == model_b.read(b)) return 0;
  } else if (first.size() > kMostSparseElements) {
    fail("a sparse tensor is too large");
  }
  const auto distance = []<class X, class Y>(X x, Y y) -> double {
    if constexpr (!std::is_same_v<X, Y>) {
      return HUGE_VAL;
    } else if constexpr (std::is_same_v<X, std::string_view>) {
      return x == y ? 0 : HUGE_VAL;
    } else if constexpr (std::is_integral_v<X>) {
      return static_cast<double>(static_cast<std::uint64_t>(std::max(x, y)) -
                                 static_cast<std::uint64_t>(std::min(x, y)));
    } else {
      if (x == y || (std::isnan(std::abs(x)) && std::isnan(std::abs(y)))) return 0;
      return std::isnan(std::abs(x - y)) ? HUGE_VAL : std::abs(x - y);
    }
  };
  double largest = 0;
  for (std::uint64_t i = 0; i < first.size(); ++i)
    largest = std::max(largest, std::visit(distance, first.at(i), second.at(i)));
  return largest;
}

}  // namespace irlens

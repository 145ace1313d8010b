#include "compat/polygraphy/numpy_text.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "base/format.h"
#include "base/overloaded.h"
#include "base/strings.h"
#include "compat/polygraphy/numpy_floats.h"
#include "compat/polygraphy/python_text.h"
#include "model/element_type.h"

namespace irlens::polygraphy {
namespace {

// NumPy's default print options.
constexpr std::uint64_t kThreshold = 1000;
constexpr std::uint64_t kEdgeItems = 3;
constexpr std::size_t kLineWidth = 75;
constexpr std::size_t kMaxAxes = 64;
constexpr std::size_t kMaxElementsShown = 10'000'000;

// Whether NumPy itself has the type. It leaves others to ml_dtypes, which neither rounds nor
// aligns.
bool is_native(ElementType element) {
  const ElementTraits& type = traits(element);
  return type.encoding == Encoding::floating ? type.bits >= 16 && element != ElementType::bfloat16
                                             : type.bits >= 8;
}

std::string complex_text(std::complex<double> number, unsigned bits) {
  const auto part = [&](double value) {
    const std::string text = float_text(value, bits);
    return text.ends_with(".0") ? text.substr(0, text.size() - 2) : text;
  };
  const std::string imaginary = part(number.imag());
  if (number.real() == 0 && !std::signbit(number.real())) return imaginary + 'j';
  return concat('(', part(number.real()), imaginary.starts_with('-') ? "" : "+", imaginary, "j)");
}

std::string scalar_text(const Scalar& scalar, ElementType element) {
  const unsigned bits = traits(element).bits;
  return std::visit(Overloaded{
                        [](bool flag) { return std::string(flag ? "True" : "False"); },
                        [&](double number) {
                          return is_native(element) || std::isnan(number)
                                     ? float_text(number, bits)
                                     : formatted("{:g}", number);
                        },
                        [&](std::complex<double> number) { return complex_text(number, bits / 2); },
                        [](std::string_view text) { return std::string(text); },
                        [](auto integer) { return concat(integer); },
                    },
                    scalar);
}

std::vector<std::string> words_for(const std::vector<Scalar>& scalars, ElementType element) {
  const ElementTraits& type = traits(element);
  std::vector<double> real;
  std::vector<double> imaginary;
  std::vector<std::string> words;
  for (const Scalar& scalar : scalars) {
    if (const auto* number = std::get_if<std::complex<double>>(&scalar)) {
      real.push_back(number->real());
      imaginary.push_back(number->imag());
    } else if (type.encoding == Encoding::floating && is_native(element)) {
      real.push_back(std::get<double>(scalar));
    } else if (const auto* text = std::get_if<std::string_view>(&scalar)) {
      words.push_back(repr(text->substr(0, text->find_last_not_of('\0') + 1)));
    } else {
      words.push_back(scalar_text(scalar, element));
    }
  }
  if (!imaginary.empty()) {
    words = aligned_floats(real, type.bits / 2);
    std::vector<std::string> parts = aligned_floats(imaginary, type.bits / 2, true);
    for (std::size_t i = 0; i < words.size(); ++i) {
      words[i] += parts[i].insert(parts[i].find_last_not_of(' ') + 1, "j");
    }
  } else if (!real.empty()) {
    words = aligned_floats(real, type.bits);
  } else if (is_native(element)) {
    std::size_t width = element == ElementType::boolean ? std::string_view("False").size() : 0;
    for (const std::string& word : words) width = std::max(width, word.size());
    for (std::string& word : words) word.insert(0, width - word.size(), ' ');
  }
  return words;
}

std::size_t characters_in(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::count_if(
      text, [](char c) { return (static_cast<unsigned char>(c) & 0xc0U) != 0x80U; }));
}

class ArrayPrinter {
 public:
  ArrayPrinter(TensorValues& values, std::span<const Dim> dims) : values_(values), dims_(dims) {}

  std::string print() && {
    gather(0, 0);
    words_ = words_for(scalars_, values_.type().element);
    write(0);
    return std::move(out_);
  }

 private:
  std::uint64_t extent(std::size_t axis) const {
    return static_cast<std::uint64_t>(dims_[axis].size);
  }

  template <class Visit, class Skip>
  void for_each_shown(std::size_t axis, Visit visit, Skip skip) const {
    const bool elides = values_.size() > kThreshold && extent(axis) > 2 * kEdgeItems;
    for (std::uint64_t index = 0; index < extent(axis); ++index) {
      if (elides && index == kEdgeItems) {
        skip();
        index = extent(axis) - kEdgeItems;
      }
      visit(index);
    }
  }

  void gather(std::size_t axis, std::uint64_t offset) {
    if (axis == dims_.size()) {
      if (scalars_.size() == kMaxElementsShown) fail("it has too many axes to print");
      scalars_.push_back(values_.at(offset));
      return;
    }
    for_each_shown(
        axis, [&](std::uint64_t i) { gather(axis + 1, offset * extent(axis) + i); }, [] {});
  }

  void write_row(std::size_t axis) {
    const std::size_t indent = axis + 1;
    std::size_t column = indent;
    const auto add = [&](std::string_view word) {
      if (column > indent && column + 1 + characters_in(word) + indent > kLineWidth) {
        out_.resize(out_.find_last_not_of(' ') + 1);
        append(out_, '\n', std::string(column = indent, ' '));
      } else if (column > indent) {
        out_ += ' ';
        ++column;
      }
      out_ += word;
      column += characters_in(word);
    };
    for_each_shown(axis, [&](std::uint64_t) { add(words_[next_word_++]); }, [&] { add("..."); });
  }

  void write(std::size_t axis) {
    out_ += '[';
    if (axis + 1 == dims_.size()) {
      write_row(axis);
    } else {
      const auto new_line = [&] {
        out_.append(dims_.size() - axis - 1, '\n').append(axis + 1, ' ');
      };
      for_each_shown(
          axis,
          [&](std::uint64_t index) {
            if (index > 0) new_line();
            write(axis + 1);
          },
          [&] {
            new_line();
            out_ += "...";
          });
    }
    out_ += ']';
  }

  TensorValues& values_;
  std::span<const Dim> dims_;
  std::vector<Scalar> scalars_;
  std::vector<std::string> words_;
  std::size_t next_word_ = 0;
  std::string out_;
};

}  // namespace

std::string numpy_text(TensorValues& values) {
  if (values.type().dims.size() > kMaxAxes) fail("it has too many axes to print");
  if (values.type().dims.empty()) return scalar_text(values.at(0), values.type().element);
  return values.size() == 0 ? "[]" : ArrayPrinter(values, values.type().dims).print();
}

std::string flat_numpy_text(TensorValues& values) {
  const Dim row[] = {Dim::of(static_cast<std::int64_t>(values.size()))};
  return values.size() == 0 ? "[]" : ArrayPrinter(values, row).print();
}

}  // namespace irlens::polygraphy

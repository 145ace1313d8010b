#include "irlens/model.h"

#include "base/arithmetic.h"
#include "base/fail.h"
#include "model/element_type.h"
#include "model/storage.h"

namespace irlens {
namespace {

std::string row_major(std::string_view stored, const Type& type, const StridedView& view) {
  // A stride of 0 repeats elements, so a shape alone could ask for any amount of memory.
  constexpr std::uint64_t kMostRepeatedBytes = std::uint64_t{64} << 20U;
  const std::size_t width = traits(type.element).bits / 8;
  const auto size = type.byte_size();
  if (width == 0 || !size || view.strides.size() != type.dims.size() ||
      *size > stored.size() + kMostRepeatedBytes) {
    fail("its shape and strides do not fit its data");
  }
  std::string elements;
  elements.reserve(*size);
  for (std::uint64_t index = 0; index < *size / width; ++index) {
    std::uint64_t position = view.first;
    std::uint64_t rest = index;
    for (std::size_t axis = type.dims.size(); axis-- > 0;) {
      const auto extent = static_cast<std::uint64_t>(type.dims[axis].size);
      add_saturating(position,
                     checked_product(rest % extent, view.strides[axis]).value_or(UINT64_MAX));
      rest /= extent;
    }
    if (position >= stored.size() / width) fail("its strides lead outside its data");
    elements += stored.substr(position * width, width);
  }
  return elements;
}

}  // namespace

std::string Model::read(TensorId id) const {
  const TensorData& data = Storage::data(*this, id);
  if (!data.missing.empty()) throw Error(std::string(data.missing));
  if (data.source == nullptr) return std::string(data.resident);
  std::string stored = data.source->read(data.offset, data.size);
  if (data.decode != nullptr) stored = data.decode(stored, (*this)[id].type);
  if (data.view != nullptr) return row_major(stored, (*this)[id].type, *data.view);
  return stored;
}

}  // namespace irlens

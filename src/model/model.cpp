#include "irlens/model.h"

#include "irlens/error.h"
#include "model/storage.h"

namespace irlens {

std::string Model::read(TensorId id) const {
  const TensorData& data = Storage::data(*this, id);
  if (!data.missing.empty()) throw Error(std::string(data.missing));
  if (data.source == nullptr) return std::string(data.resident);
  std::string stored = data.source->read(data.offset, data.size);
  if (data.decode != nullptr) return data.decode(stored, (*this)[id].type);
  return stored;
}

}  // namespace irlens

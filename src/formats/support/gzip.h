#pragma once

#include <memory>

#include "os/source.h"

namespace irlens {

/// The source itself, or its content if it is a gzip file. Throws Error if that is damaged, or
/// unpacks to more than any real file does.
std::shared_ptr<Source> without_gzip(const std::shared_ptr<Source>& source);

}  // namespace irlens

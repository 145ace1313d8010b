#pragma once

// macOS and musl define ARG_MAX, which is also the name of an operator.
#include <climits>
#undef ARG_MAX

#include "tflite_generated.h"

#pragma once

#include "cli/arguments.h"

namespace irlens::cli {

void declare_show(Command program);
void declare_stats(Command program);
void declare_draw(Command program);
void declare_view(Command program);
void declare_explain(Command program);
void declare_check(Command program);
void declare_diff(Command program);
void declare_extract(Command program);
void declare_inspect(Command program);

}  // namespace irlens::cli

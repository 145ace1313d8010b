#pragma once

namespace irlens {

/// If standard error is a terminal, work of over a second shows there, until `hide_progress`.
void show_progress();
void hide_progress();

}  // namespace irlens

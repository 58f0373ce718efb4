// A pull request's author controls the text of a listing. These keep it text, wherever it goes.
#pragma once

#include "normalize/support/text.h"

namespace jitgate {

// One line of valid UTF-8, without control or direction characters, that no CI system takes for a command.
std::string plain_text(Text text);

// The same for each line of canonical text.
std::string plain_lines(Text text);

// For XML and HTML, in text or in a quoted attribute.
std::string markup_text(Text text);

// Inline code, in which Markdown has no mentions, links or markup. Safe in a table's cell too.
std::string markdown_code(Text text, bool in_table = false);

// Prose that may hold names: what it has in backticks, and each word with anything but plain characters in it,
// becomes inline code.
std::string markdown_text(Text text, bool in_table = false);

// Cuts at a character's boundary, and adds "...".
std::string shortened(Text text, size_t most_bytes);

}  // namespace jitgate

#pragma once

#include <string>
#include <string_view>

// Names and messages come from users' files. These keep them text in each format.

namespace slipway::reports {

/// Valid UTF-8 without control characters other than tab and newline: the rest become U+FFFD.
std::string printable(std::string_view text);

/// Printable, with tabs and newlines as spaces.
std::string one_line(std::string_view text);

/// One line of at most `limit` characters, with an ellipsis for what is left out of the middle.
std::string shortened(std::string_view text, size_t limit);

/// The characters in UTF-8 text.
size_t character_count(std::string_view text);

/// For HTML and XML, in an element or a quoted attribute. The result has no line breaks.
std::string escape_markup(std::string_view text);

/// For GitHub's Markdown, in a paragraph, heading or table cell.
std::string escape_markdown(std::string_view text);

/// A fenced Markdown block that `text` cannot close.
std::string markdown_code_block(std::string_view text);

/// One CSV field. Text that a spreadsheet would run as a formula gets a leading apostrophe.
std::string escape_csv(std::string_view text);

/// A file name of ASCII letters, digits, "_", "-" and inner ".", of at most 64 characters.
std::string safe_file_name(std::string_view text);

}  // namespace slipway::reports

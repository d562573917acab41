#include "reports/escape.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace slipway::reports {
namespace {

bool continues_character(char byte) { return (byte & 0xc0) == 0x80; }

bool is_alphanumeric(char letter) {
  return (letter >= '0' && letter <= '9') || ((letter | 0x20) >= 'a' && (letter | 0x20) <= 'z');
}

/// The bytes in the printable character that starts `text`, or 0.
size_t printable_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return (lead >= 0x20 && lead != 0x7f) || lead == '\n' || lead == '\t' ? 1 : 0;
  const size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
  if (lead < 0xc2 || lead > 0xf4 || text.size() < length) return 0;
  char32_t code = lead & (0x7f >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if (!continues_character(byte)) return 0;
    code = code << 6 | (byte & 0x3f);
  }
  const char32_t lowest = length == 2 ? 0xa0 : length == 3 ? 0x800 : 0x10000;
  const bool reserved = (code >= 0xd800 && code <= 0xdfff) || code == 0xfffe || code == 0xffff;
  return code >= lowest && code <= 0x10ffff && !reserved ? length : 0;
}

size_t offset_of_character(std::string_view text, size_t index) {
  for (size_t offset = 0; offset < text.size(); ++offset) {
    if (!continues_character(text[offset]) && index-- == 0) return offset;
  }
  return text.size();
}

/// Whether Markdown could give the character at `index` a meaning.
bool is_markdown_syntax(std::string_view text, size_t index) {
  const bool after_word = index > 0 && is_alphanumeric(text[index - 1]);
  const bool before_word = index + 1 < text.size() && is_alphanumeric(text[index + 1]);
  if (text[index] == '_') return !(after_word && before_word);
  if (text[index] == ':') return text.substr(index).starts_with("://");
  if (text[index] == '.') return text.substr(0, index).ends_with("www");
  return std::string_view("\\`*[]|~$#").find(text[index]) != std::string_view::npos;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  result.reserve(text.size());
  while (!text.empty()) {
    const size_t length = printable_length(text);
    if (length > 0) {
      result += text.substr(0, length);
    } else if (!text.starts_with("\r\n")) {
      result += "\ufffd";
    }
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return result;
}

std::string one_line(std::string_view text) {
  std::string result = printable(text);
  std::ranges::replace_if(result, [](char each) { return each == '\n' || each == '\t'; }, ' ');
  return result;
}

size_t character_count(std::string_view text) {
  return text.size() - std::ranges::count_if(text, continues_character);
}

std::string shortened(std::string_view text, size_t limit) {
  std::string line = one_line(text);
  const size_t count = character_count(line);
  if (count <= limit) return line;
  const size_t head = limit / 2;
  return line.substr(0, offset_of_character(line, head)) + "\u2026" +
         line.substr(offset_of_character(line, count - (limit - 1 - head)));
}

std::string escape_markup(std::string_view text) {
  std::string result;
  for (const char letter : printable(text)) {
    switch (letter) {
      case '&': result += "&amp;"; break;
      case '<': result += "&lt;"; break;
      case '>': result += "&gt;"; break;
      case '"': result += "&quot;"; break;
      case '\'': result += "&#39;"; break;
      case '\n': result += "&#10;"; break;
      default: result += letter;
    }
  }
  return result;
}

std::string escape_markdown(std::string_view text) {
  const std::string clean = printable(text);
  std::string result;
  for (size_t index = 0; index < clean.size(); ++index) {
    switch (clean[index]) {
      case '&': result += "&amp;"; break;
      case '<': result += "&lt;"; break;
      case '>': result += "&gt;"; break;
      case '\n': result += "<br>"; break;
      default:
        if (is_markdown_syntax(clean, index)) result += '\\';
        result += clean[index];
    }
  }
  return result;
}

std::string markdown_code_block(std::string_view text) {
  std::string body = printable(text);
  if (!body.ends_with('\n')) body += '\n';
  std::string fence = "```";
  while (body.find(fence) != std::string::npos) fence += fence;
  return fence + "text\n" + body + fence + "\n";
}

std::string escape_csv(std::string_view text) {
  std::string field = printable(text);
  const std::string_view visible = trimmed(field);
  const bool is_formula = visible.find_first_of("=+-@") == 0 && !parse_real(field);
  if (is_formula || field.starts_with('\t')) field.insert(0, "'");
  if (field.find_first_of(",;\"\n\t") == std::string::npos) return field;
  return '"' + join(split(field, '"'), "\"\"") + '"';
}

std::string safe_file_name(std::string_view text) {
  constexpr size_t longest = 64;
  std::string name(text.substr(0, longest));
  for (size_t index = 0; index < name.size(); ++index) {
    const bool inner_mark = index > 0 && (name[index] == '-' || name[index] == '.');
    if (!is_alphanumeric(name[index]) && !inner_mark) name[index] = '_';
  }
  return name.empty() ? "_" : name;
}

}  // namespace slipway::reports

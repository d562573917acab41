#include "support/text_file.hpp"

#include <iconv.h>

#include "support/error.hpp"

namespace slipway {
namespace {

std::string from_utf16(std::string contents, std::string_view file) {
  std::string result(2 * contents.size(), '\0');
  char* source = contents.data();
  char* target = result.data();
  size_t source_left = contents.size();
  size_t target_left = result.size();
  iconv_t converter = ::iconv_open("UTF-8", "UTF-16");
  ::iconv(converter, &source, &source_left, &target, &target_left);
  ::iconv_close(converter);
  if (source_left != 0) throw Refusal("not-text", "{}: is damaged UTF-16; save it as UTF-8", file);
  result.resize(result.size() - target_left);
  return result;
}

}  // namespace

std::string decode_text(std::string_view contents, std::string_view file) {
  std::string converted;
  if (contents.starts_with("\xff\xfe") || contents.starts_with("\xfe\xff")) {
    converted = from_utf16(std::string(contents), file);
    contents = converted;
  }
  if (contents.starts_with("\xef\xbb\xbf")) contents.remove_prefix(3);
  if (contents.find('\0') != std::string_view::npos) {
    throw Refusal("not-text", "{}: is not a text file in UTF-8", file);
  }
  std::string text;
  text.reserve(contents.size());
  char previous = 0;
  for (const char letter : contents) {
    if (letter != '\n' || previous != '\r') text += letter == '\r' ? '\n' : letter;
    previous = letter;
  }
  return text;
}

}  // namespace slipway

#include "reports/html_page.hpp"

#include <fmt/core.h>

#include "reports/escape.hpp"

namespace slipway::reports {
namespace {

constexpr std::string_view page_style = R"(
body { font: 15px/1.45 system-ui, sans-serif; color: #1f2328; background: #fff;
       max-width: 1400px; margin: 2em auto; padding: 0 1.5em; }
h1, h2 { font-weight: 600; overflow-wrap: anywhere; }
h2 { margin-top: 1.6em; border-bottom: 1px solid #d8dee4; }
.table { overflow: auto; max-height: 85vh; margin: .8em 0; }
.columns { display: flex; flex-wrap: wrap; gap: 0 3em; }
table { border-collapse: collapse; font-size: 13px; }
th, td { padding: .25em .55em; border-bottom: 1px solid #e4e8ec; text-align: left;
         vertical-align: top; }
td { white-space: pre; }
td.long { white-space: pre-wrap; min-width: 30em; }
th { position: sticky; top: 0; background: #f1f4f7; cursor: pointer; vertical-align: bottom; }
th[aria-sort=ascending]::after { content: " \25b2"; }
th[aria-sort=descending]::after { content: " \25bc"; }
tbody tr:hover { background: #f6f8fa; }
.n { text-align: right; font-variant-numeric: tabular-nums; }
pre { background: #f6f8fa; padding: .8em; white-space: pre-wrap; overflow-wrap: anywhere; }
summary { cursor: pointer; }
img { max-width: 100%; }
)";

constexpr std::string_view sorting_script = R"(
const collator = new Intl.Collator("en", {numeric: true});
for (const header of document.querySelectorAll("th")) {
  header.tabIndex = 0;
  header.onkeydown = event => { if (event.key === "Enter") header.click(); };
  header.onclick = () => {
    const sign = header.ariaSort === "ascending" ? -1 : 1;
    for (const other of header.parentNode.cells) other.ariaSort = null;
    header.ariaSort = sign > 0 ? "ascending" : "descending";
    const body = header.closest("table").tBodies[0];
    const number = text => parseFloat(text.replaceAll(",", ""));
    const compare = header.className === "n" ? (a, b) => number(a) - number(b) : collator.compare;
    const rows = [...body.rows].map(row => [row.cells[header.cellIndex].textContent, row]);
    rows.sort(([a], [b]) => a === "" || b === "" ? (a === "") - (b === "") : sign * compare(a, b));
    body.replaceChildren();
    for (const [, row] of rows) body.append(row);
  };
}
)";

std::string base64(ByteView bytes) {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (size_t start = 0; start < bytes.size(); start += 3) {
    const size_t count = std::min<size_t>(3, bytes.size() - start);
    uint32_t group = 0;
    for (size_t index = 0; index < count; ++index)
      group |= bytes[start + index] << (16 - 8 * index);
    for (size_t index = 0; index < 4; ++index) {
      text += index <= count ? digits[group >> (18 - 6 * index) & 63] : '=';
    }
  }
  return text;
}

}  // namespace

std::string html_page(std::string_view title, std::string_view body) {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{}</title>
<style>{}</style>
</head>
<body>
{}<script>{}</script>
</body>
</html>
)",
                     escape_markup(title), page_style, body, sorting_script);
}

std::string html_element(std::string_view tag, std::string_view text) {
  return fmt::format("<{0}>{1}</{0}>\n", tag, escape_markup(text));
}

std::string html_details(std::string_view summary, std::string_view body) {
  return fmt::format("<details>{}{}</details>\n", html_element("summary", summary), body);
}

std::string html_picture(ByteView png, std::string_view description) {
  if (png.empty()) return "";
  return fmt::format("<img alt=\"{}\" src=\"data:image/png;base64,{}\">\n",
                     escape_markup(description), base64(png));
}

}  // namespace slipway::reports

#include <xlsxwriter.h>

#include <initializer_list>
#include <variant>

#include "reports/escape.hpp"
#include "reports/module/compile_report.hpp"
#include "support/error.hpp"
#include "support/memory_file.hpp"

namespace slipway::reports {
namespace {

/// Fills a worksheet row by row. Text is stored as a string, which is never run as a formula.
class Sheet {
 public:
  using Cell = std::variant<std::string, int64_t>;
  struct Column {
    const char* title;
    double width;
  };

  Sheet(lxw_workbook* workbook, const char* name, std::initializer_list<Column> columns)
      : sheet_(workbook_add_worksheet(workbook, name)), number_(workbook_add_format(workbook)) {
    lxw_format* bold = workbook_add_format(workbook);
    format_set_bold(bold);
    format_set_num_format(number_, "#,##0");
    lxw_col_t place = 0;
    for (const Column& column : columns) {
      worksheet_set_column(sheet_, place, place, column.width, nullptr);
      worksheet_write_string(sheet_, 0, place++, column.title, bold);
    }
    worksheet_freeze_panes(sheet_, 1, 0);
  }

  void add_row(std::initializer_list<Cell> cells) {
    constexpr size_t longest_text = 8000;
    ++row_;
    lxw_col_t place = 0;
    for (const Cell& cell : cells) {
      if (const auto* text = std::get_if<std::string>(&cell)) {
        worksheet_write_string(sheet_, row_, place++,
                               as_plain(shortened(*text, longest_text)).c_str(), nullptr);
      } else {
        worksheet_write_number(sheet_, row_, place++, 1.0 * std::get<int64_t>(cell), number_);
      }
    }
  }

 private:
  /// The library copies a string that looks like its own rich text into the file unescaped.
  static std::string as_plain(const std::string& text) {
    return text.starts_with("<r>") ? " " + text : text;
  }

  lxw_worksheet* sheet_;
  lxw_format* number_;
  lxw_row_t row_ = 0;
};

}  // namespace

Bytes region_workbook(const spec::Recipe& recipe) {
  const MemoryFile file;
  lxw_workbook* workbook = workbook_new(fmt::format("/dev/fd/{}", file.descriptor()).c_str());
  ensure(workbook != nullptr, "memory for a workbook");
  Sheet operators(
      workbook, "Operators",
      {{"Region", 8}, {"Region name", 40}, {"Node", 40}, {"Operator", 28}, {"Node MACs", 16}});
  Sheet regions(workbook, "Regions", {{"Region", 8}, {"Name", 40}, {"Nodes", 8}, {"MACs", 16}});
  for (int64_t index = 0; index < std::ssize(recipe.regions); ++index) {
    const spec::Recipe::Region& region = recipe.regions[index];
    regions.add_row({index, region.name, std::ssize(region.layers), region.macs});
    for (const int32_t number : region.layers) {
      const spec::Recipe::Layer& layer = recipe.layers[number];
      operators.add_row({index, region.name, layer.name, layer.op, layer.macs});
    }
  }
  if (const lxw_error error = workbook_close(workbook); error != LXW_NO_ERROR) {
    throw Refusal("unwritable-file", "cannot write the workbook: {}", lxw_strerror(error));
  }
  const std::string contents = file.contents();
  return {contents.begin(), contents.end()};
}

}  // namespace slipway::reports

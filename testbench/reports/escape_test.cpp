#include "reports/escape.hpp"

#include <gtest/gtest.h>

#include "reports/charts/chart.hpp"

namespace slipway::reports {
namespace {

TEST(Escape, MarkdownSyntaxStaysText) {
  EXPECT_EQ(escape_markdown("a|b `c` <i>\n*d* [e](f) _g_ \\"),
            R"(a\|b \`c\` &lt;i&gt;<br>\*d\* \[e\](f) \_g\_ \\)");
  EXPECT_EQ(escape_markdown("run: deadlock: latency_ms of tile3,1"),
            "run: deadlock: latency_ms of tile3,1");
}

TEST(Escape, ACodeBlockCannotBeClosedFromInside) {
  EXPECT_EQ(markdown_code_block("````"), "``````text\n````\n``````\n");
}

TEST(Escape, MarkupLosesWhatXmlForbids) {
  EXPECT_EQ(escape_markup("<a b=\"'\">&\n"), "&lt;a b=&quot;&#39;&quot;&gt;&amp;&#10;");
  EXPECT_EQ(escape_markup("\x1b[0m \xff \u00e9"), "\ufffd[0m \ufffd \u00e9");
}

TEST(Escape, FormulasDoNotRunButNumbersStayNumbers) {
  EXPECT_EQ(escape_csv("=1+1"), "'=1+1");
  EXPECT_EQ(escape_csv("@SUM(A1,\"x\")"), R"csv("'@SUM(A1,""x"")")csv");
  EXPECT_EQ(escape_csv("-3.5"), "-3.5");
}

TEST(Escape, FileNamesStayInTheirFolder) {
  EXPECT_EQ(safe_file_name("../../etc/x"), "_._.._etc_x");
  EXPECT_EQ(safe_file_name("-rf"), "_rf");
  EXPECT_EQ(safe_file_name(""), "_");
}

TEST(Escape, ChartsGetOnlyWhatTheirFontHas) { EXPECT_EQ(drawable("é\"λ\"\t日\\"), "é″λ″ \ufffd∖"); }

TEST(Escape, ShorteningKeepsWholeCharacters) { EXPECT_EQ(shortened("äääääöööööö", 5), "ää…öö"); }

}  // namespace
}  // namespace slipway::reports

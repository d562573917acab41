#include "support/yaml.hpp"

#include <gmock/gmock.h>

#include "testbench/fixtures/error_of.hpp"

namespace slipway {
namespace {

using testing::HasSubstr;

std::string reprinted(std::string_view text) { return to_yaml(parse_yaml(text, "my.yaml")); }

std::string yaml_error(std::string_view text) {
  return error_of([&] { parse_yaml(text, "my.yaml"); });
}

TEST(Yaml, EncodingsAndLineEndsDoNotMatter) {
  const std::string clean = R"({"a": "1", "b": ["x"]})";
  EXPECT_EQ(reprinted("a: 1\nb: [x]\n"), clean);
  EXPECT_EQ(reprinted("\xef\xbb\xbf---\r\na: '1'\r\nb:\r\n  - x\r\n...\r\n"), clean);
  EXPECT_EQ(reprinted("a: 1\rb: [x]"), clean);
  std::string wide = "\xff\xfe";
  for (const char letter : std::string("a: 1\r\nb: [x]")) wide += {letter, '\0'};
  EXPECT_EQ(reprinted(wide), clean);
}

TEST(Yaml, OwnKeysWinOverMergedOnes) {
  EXPECT_EQ(to_yaml(parse_yaml("a: &x {p: 1, q: 2}\nb: {<<: *x, q: 3}", "").at("b")),
            R"({"p": "1", "q": "3"})");
}

TEST(Yaml, ScalarsAreReadAsAskedFor) {
  const YamlNode root = parse_yaml("n: 010\nq: \"64\"\nflag: Yes\nword: x", "my.yaml");
  EXPECT_EQ(root.at("n").as_integer(), 10);
  EXPECT_EQ(root.at("q").as_real(), 64);
  EXPECT_TRUE(root.at("flag").as_boolean());
  EXPECT_EQ(root.at("word").as_list().size(), 1U);
  EXPECT_EQ(error_of([&] { root.at("word").as_integer(); }),
            "bad-value: my.yaml:4: word: expected a whole number, found \"x\"");
}

TEST(Yaml, AnUnknownKeyGetsItsLineAndTheNearestKey) {
  EXPECT_EQ(error_of([] {
              parse_yaml("banks: 1\nsise:\n  - 2", "my.yaml").allow_keys({"banks", "size"});
            }),
            "unknown-key: my.yaml:2: unknown key \"sise\"; did you mean \"size\"?");
}

TEST(Yaml, MistakesAreRefusedWithTheirLine) {
  EXPECT_THAT(yaml_error("a: 1\nb: 2\na: 3"), HasSubstr("my.yaml:3: duplicate key \"a\""));
  EXPECT_THAT(yaml_error("a: 1\nb: \"x\nc: 2\n"), HasSubstr("my.yaml:2: a quote is never closed"));
  EXPECT_THAT(yaml_error("a: &x [*x]"), HasSubstr("my.yaml:1: an alias refers"));
  EXPECT_THAT(yaml_error("a: 1\n---\nb: 2"), HasSubstr("my.yaml:3: a second document"));
  EXPECT_THAT(yaml_error("a: 1\nset: {size: ${L2}}"), HasSubstr("my.yaml:2: inside {} or []"));
  EXPECT_THAT(yaml_error("a: [${L2}]"), HasSubstr("needs quotes"));
  EXPECT_THAT(yaml_error("a:\u00a0x\nb: 2"), HasSubstr("line 1 has a non-breaking space"));
  EXPECT_THAT(yaml_error(","), HasSubstr("bad-yaml"));
  EXPECT_THAT(yaml_error(std::string(100'000, '[')), HasSubstr("bad-yaml"));
  EXPECT_THAT(yaml_error(std::string("a\0b", 3)), HasSubstr("not-text"));
}

TEST(Yaml, AliasesCannotExplode) {
  std::string text = "a0: &a0 [x, x]\n";
  for (int level = 1; level < 40; ++level) {
    text += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", level, level - 1);
  }
  EXPECT_THAT(yaml_error(text), HasSubstr("too many values"));
}

TEST(Yaml, QuotedTextParsesBack) {
  const std::string text = "a: \"b\"\n\t\\ #[{\x01 \u00e9";
  EXPECT_EQ(parse_yaml(yaml_quoted(text), "").as_text(), text);
}

}  // namespace
}  // namespace slipway

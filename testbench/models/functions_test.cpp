#include "support/files.hpp"
#include "testbench/fixtures/scratch_folder.hpp"
#include "testbench/models/onnx_model.hpp"

namespace slipway {
namespace {

// Protobuf's wire format, for fields shorter than 2^14 bytes. The numbers are those of onnx.proto.

std::string varint(size_t value) {
  if (value < 128) return {static_cast<char>(value)};
  return {static_cast<char>(value | 128), static_cast<char>(value >> 7)};
}
std::string bytes_field(size_t number, const std::string& bytes) {
  return varint(number << 3 | 2) + varint(bytes.size()) + bytes;
}
std::string number_field(size_t number, size_t value) {
  return varint(number << 3) + varint(value);
}

/// acme.Leak(in) <slope = 0.5>: -LeakyRelu(in, alpha = slope), as a FunctionProto.
std::string leak_function() {
  const std::string is_float = number_field(20, 1);
  const std::string alpha = bytes_field(1, "alpha") + bytes_field(21, "slope") + is_float;
  const std::string slope = bytes_field(1, "slope") + std::string("\x15\0\0\0\x3f", 5) + is_float;
  return bytes_field(1, "Leak") + bytes_field(10, "acme") + bytes_field(4, "in") +
         bytes_field(5, "out") +
         bytes_field(7, bytes_field(1, "in") + bytes_field(2, "t") + bytes_field(4, "LeakyRelu") +
                            bytes_field(5, alpha)) +
         bytes_field(7, bytes_field(1, "t") + bytes_field(2, "out") + bytes_field(4, "Neg")) +
         bytes_field(9, number_field(2, 17)) + bytes_field(11, slope);
}

OnnxModel leaks_twice() {
  return OnnxModel()
      .input("x", {2})
      .node("acme.Leak", {"x"}, {"t"})
      .node("acme.Leak", {"t"}, {"y"}, {{"slope", 0.25F}});
}

void expect_leaks_twice(const Graph& graph) {
  EXPECT_EQ(run_reference(graph, std::vector{floats({2}, {-8, 8})})[0], floats({2}, {-4, 2}));
  EXPECT_EQ(graph.nodes[0].name, "make_t/LeakyRelu");
}

TEST(Functions, InTheModelAreInlinedWithTheirAttributes) {
  const std::string file = std::string(text_of(serialize_model(leaks_twice().document))) +
                           bytes_field(25, leak_function());
  expect_leaks_twice(import_onnx(bytes_of(file), "a.onnx"));
}

TEST(Functions, ComeFromAFileOfEitherKind) {
  const ScratchFolder folder;
  EXPECT_THAT(leaks_twice().refusal(), AllOf(HasSubstr("acme.Leak"), HasSubstr("--functions")));
  for (const std::string& contents : {leak_function(), bytes_field(25, leak_function())}) {
    write_file(folder / "f.onnx", contents);
    expect_leaks_twice(leaks_twice().import({.functions = folder / "f.onnx"}));
  }
  write_file(folder / "f.onnx", serialize_model(leaks_twice().document));
  EXPECT_THAT(leaks_twice().refusal({.functions = folder / "f.onnx"}),
              HasSubstr("f.onnx: holds no ONNX functions"));
}

TEST(Functions, MayNotCallThemselves) {
  OnnxModel model = leaks_twice();
  const onnx_file::Node call = model.document.nodes[0];
  model.document.functions.push_back({call, {call}});
  EXPECT_THAT(error_of([&] { import_document(model.document, ""); }), HasSubstr("calls itself"));
}

}  // namespace
}  // namespace slipway

#include "models/files/tensor_file.hpp"
#include "models/onnx/import.hpp"
#include "models/reference/reference.hpp"
#include "testbench/cli/command_test.hpp"

namespace slipway {
namespace {

using testing::HasSubstr;

class ModelOptions : public CommandTest {
 protected:
  ModelOptions() { write_model("net.onnx"); }

  static Tensor sample(uint64_t seed, const Shape& shape = {8, 32}) {
    return random_tensor(ElementType::float32, shape, {-1, 1}, seed);
  }

  reports::Result run(Words words, int status = 0) const {
    words.insert(words.begin(), {"run", "net.onnx", "--no-charts"});
    return record(words, status);
  }
};

TEST_F(ModelOptions, AConvertedModelIsCheckedAndMeasuredAgainstTheFloatOne) {
  write_tensor(folder / "samples.npy", sample(1, {16, 8, 32}));
  const auto narrow = run({"--precision", "int8", "--calibrate", "samples.npy", "--layer-errors"});
  EXPECT_TRUE(narrow.checked);
  EXPECT_THAT(narrow.warnings, testing::IsEmpty());
  EXPECT_EQ(narrow.outputs.at(0).max_abs_error, 0);
  ASSERT_EQ(narrow.layer_errors.size(), 3);
  EXPECT_EQ(narrow.layer_errors[1].layer, "fc2");
  EXPECT_GT(narrow.float_snr_db, 25);

  const auto wide = run({"--precision", "int16"});
  EXPECT_THAT(wide.warnings, testing::ElementsAre(HasSubstr("--calibrate")));
  EXPECT_THAT(wide.layer_errors, testing::IsEmpty());
  EXPECT_GT(wide.float_snr_db, *narrow.float_snr_db + 30);
}

TEST_F(ModelOptions, OptionsThatWouldDoNothingAreRefused) {
  for (const Words& words : {Words{"--layer-errors"}, Words{"--calibrate", "samples.npy"},
                             Words{"--precision", "int4"}, Words{"--resize", "zoom"}}) {
    EXPECT_EQ(run(words, 2).failure->kind, "bad-option") << words[0];
  }
}

TEST_F(ModelOptions, EveryTestDataSetRunsOnTheDevice) {
  const Graph graph = import_onnx(folder / "net.onnx");
  for (const int number : {0, 1}) {
    const auto set = folder / "data" / ("test_data_set_" + std::to_string(number));
    write_tensor(set / "input_0.pb", sample(number));
    write_tensor(set / "output_0.pb", run_reference(graph, std::vector{sample(number)})[0]);
  }
  const auto passed = run({"--test-data", "data"});
  EXPECT_EQ(passed.test_data_sets, 2);

  write_tensor(folder / "data/test_data_set_1/output_0.pb", sample(5));
  const auto failed = record({"run", passed.module_dir, "--no-charts", "--test-data", "data"}, 1);
  EXPECT_EQ(failed.failure->kind, "test-data-mismatch");
  EXPECT_THAT(failed.failure->message, HasSubstr("test_data_set_1/output_0.pb"));

  write_tensor(folder / "data/test_data_set_1/output_0.pb", sample(5, {3}));
  EXPECT_EQ(run({"--test-data", "data"}, 2).failure->kind, "bad-input");
}

}  // namespace
}  // namespace slipway

#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "support/yaml.hpp"
#include "testbench/cli/command_test.hpp"

namespace slipway {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using testing::HasSubstr;
using testing::Not;
using ModuleFolder = CommandTest;

json json_in(const fs::path& file) { return json::parse(text_in(file)); }

/// Of one field over a list, or of all the values of an object.
double sum_of(const json& items, const std::string& field = "") {
  double sum = 0;
  for (const json& item : items) sum += (field.empty() ? item : item.at(field)).get<double>();
  return sum;
}

void expect_every_file(const fs::path& module, const fs::path& run) {
  for (const char* name : {"job.yaml", "CMakeLists.txt", "host.cpp", "model_tensors.h"}) {
    EXPECT_TRUE(exists(module / name)) << name;
  }
  for (const char* name : {"model.recipe", "firmware.elf", "firmware.s", "const_tensor_data.bin",
                           "reference.onnx", "compile_log.txt", "compile_profile.json",
                           "l2_footprint.json", "l2_footprint.png", "region_to_op.xlsx"}) {
    EXPECT_GT(file_size(module / "build" / name), 0U) << name;
    EXPECT_EQ(read_symlink(run / name), fs::path("../../build") / name);
  }
  for (const char* name :
       {"run_log.txt", "activity.json", "technology.yaml", "dashboard.png", "report.html"}) {
    EXPECT_GT(file_size(run / name), 0U) << name;
  }
}

void expect_parts_add_up(const fs::path& run) {
  const json result = json_in(run / "result.json");
  const json regions = json_in(run / "profile.json").at("regions");
  for (const char* figure : {"cycles", "macs", "ext_read_bytes", "ext_write_bytes"}) {
    EXPECT_EQ(sum_of(regions, figure), result.at(figure)) << figure;
  }
  EXPECT_EQ(sum_of(result.at("cycle_breakdown")), result.at("cycles"));
  for (const json& region : regions)
    EXPECT_EQ(sum_of(region.at("cycle_breakdown")), region.at("cycles"));
  EXPECT_EQ(sum_of(json_in(run / "compile_profile.json").at("layers"), "macs"), result.at("macs"));
  EXPECT_NEAR(sum_of(json_in(run / "power_profile.json").at("regions"), "energy_mj"),
              result.at("energy_mj"), 1e-9);
  EXPECT_NEAR(sum_of(json_in(run / "power_per_tile.json").at("tiles"), "power_mw"),
              result.at("power_mw"), 1e-6);
}

void expect_sound_trace(const fs::path& run) {
  const json trace = json_in(run / "trace.json");
  std::map<int, int64_t> track_ends;
  std::set<std::string> names;
  for (const json& event : trace.at("traceEvents")) {
    ASSERT_TRUE(event.at("pid").is_number() && event.at("name").is_string());
    if (event.at("ph") == "M") {
      names.insert(event.at("args").at("name").get<std::string>());
      continue;
    }
    ASSERT_EQ(event.at("ph"), "X");
    const int64_t start = std::llround(1e3 * event.at("ts").get<double>());
    int64_t& end = track_ends[event.at("tid")];
    ASSERT_GE(start, end) << event;
    end = start + std::llround(1e3 * event.at("dur").get<double>());
  }
  EXPECT_THAT(names, testing::IsSupersetOf({"firmware", "tile0,0 matrix", "tile0,0 vector",
                                            "tile0,0 dma-in1", "cluster0 external-in0"}));
  EXPECT_GT(track_ends.size(), 64U);
}

TEST_F(ModuleFolder, ResNetHasEveryFileAndThePartsAddUp) {
  const auto result = record({"run", "zoo:resnet18-int8"});
  EXPECT_THAT(result.warnings, testing::IsEmpty());
  expect_every_file(result.module_dir, result.run_dir);
  expect_parts_add_up(result.run_dir);
  expect_sound_trace(result.run_dir);
  EXPECT_EQ(read_yaml(result.module_dir + "/job.yaml").at("inputs").children.at(0).at("order").text,
            "NCHW");
}

TEST_F(ModuleFolder, RunsAfterAMoveWithoutItsModel) {
  write_model("net.onnx");
  const auto first = record({"run", "net.onnx", "--no-charts", "--target", "npu-4k"});
  const Bytes output = read_file(first.outputs.at(0).file);
  fs::rename(first.module_dir, folder / "moved");
  fs::remove(folder / "net.onnx");
  const auto second = record({"run", "moved", "--no-charts"});
  EXPECT_TRUE(second.checked);
  EXPECT_EQ(second.cycles, first.cycles);
  EXPECT_EQ(second.model_sha256, first.model_sha256);
  EXPECT_EQ(read_file(second.outputs.at(0).file), output);
  EXPECT_EQ(record({"run", "moved", "--target", "npu-1k"}, 2).failure.value().kind, "bad-option");
}

TEST_F(ModuleFolder, TheHostProgramWritesTheSameBytesAsARun) {
  write_model("net.onnx", 7, "\"\\\n*/");
  const fs::path module = record({"compile", "net.onnx", "--no-charts", "--build-host"}).module_dir;
  const auto result = record({"run", module, "--no-charts", "--seed", "5"});
  const fs::path host = module / "build/host/host";
  const ProcessOutput run = run_process({.arguments = {host, result.run_dir, folder / "outputs"}});
  EXPECT_THAT(run.output, HasSubstr(std::to_string(result.cycles.value()) + " cycles"))
      << run.errors;
  const fs::path file = fs::path(result.outputs.at(0).file).replace_extension(".bin");
  EXPECT_EQ(read_file(folder / "outputs" / file.filename()), read_file(file));
  EXPECT_THAT(run_process({.arguments = {host, folder.path(), folder.path()}}).errors,
              HasSubstr("expected a file of 1024 bytes"));
}

TEST_F(ModuleFolder, AnotherModelOfTheSameNameLeavesOldRunsAlone) {
  write_model("net.onnx");
  const fs::path run = record({"run", "net.onnx", "--no-charts"}).run_dir;
  const Bytes constants = read_file(run / "const_tensor_data.bin");
  write_model("net.onnx", 8);
  const fs::path other = record({"run", "net.onnx", "--no-charts"}).run_dir;
  EXPECT_EQ(read_file(run / "const_tensor_data.bin"), constants);
  EXPECT_NE(read_file(other / "const_tensor_data.bin"), constants);
}

TEST_F(ModuleFolder, RunsStartedTogetherGetAFolderEach) {
  write_model("net.onnx");
  const std::string run = shell_line({slipway_program(), "run", "net.onnx", "--no-charts"});
  run_process({.arguments = {"sh", "-c", "for n in 1 2 3 4; do " + run + " & done; wait"},
               .folder = folder.path()});
  int records = 0;
  for (const auto& entry : fs::recursive_directory_iterator(folder.path())) {
    if (entry.path().filename() == "result.json") ++records;
  }
  EXPECT_EQ(records, 4);
}

TEST_F(ModuleFolder, HostileNamesStayText) {
  const std::string name =
      "../../`touch pwned`'\"\\\n</td><script>=1*/%s%n?"
      "?/";
  write_model("net.onnx", 7, name);
  const auto result = record({"run", "net.onnx"});
  const fs::path module = result.module_dir;
  EXPECT_THAT(result.warnings, testing::IsEmpty());
  EXPECT_EQ(fs::path(result.outputs.at(0).file).parent_path(), result.run_dir);
  EXPECT_FALSE(exists(folder / "pwned"));
  EXPECT_THAT(text_in(result.run_dir + "/report.html"), Not(HasSubstr("<script>=")));
  EXPECT_EQ(read_yaml(module / "job.yaml").at("outputs").children.at(0).at("name").text,
            name + "4");
  EXPECT_NO_THROW(json_in(result.run_dir + "/trace.json"));

  write_file(module / "name.c",
             "#include <stdio.h>\n#include \"model_tensors.h\"\n"
             "int main(void) { return fputs(model_outputs[0].name, stdout) < 0; }");
  const auto program =
      run_process({.arguments = {"sh", "-c", "cc -std=c99 name.c && ./a.out"}, .folder = module});
  EXPECT_EQ(program.output, name + "4") << program.errors;
}

TEST_F(ModuleFolder, AWriteThatFailsIsAClearErrorAndLeavesNoRun) {
  const Words product = {"gemm:M=256,K=8,N=256,dtype=int8", "--no-charts"};
  const fs::path module = record({"compile", product[0], product[1]}).module_dir;
  const ProcessOutput run =
      run_process({.arguments = {"sh", "-c",
                                 "ulimit -f 200; exec " +
                                     shell_line({slipway_program(), "run", module, product[1]})}});
  EXPECT_EQ(run.status.code, 2);
  EXPECT_THAT(run.errors, HasSubstr("c.npy: cannot write: File too large"));
  EXPECT_TRUE(is_empty(module / "run"));
}

TEST_F(ModuleFolder, ReportRendersARunAgainAndComparesTwo) {
  write_model("net.onnx");
  const auto wide = record({"run", "net.onnx", "--no-charts"});
  const auto narrow =
      record({"run", "net.onnx", "--no-charts", "--set", "external.read_bandwidth=1GB/s"});
  const std::string page = text_in(wide.run_dir + "/report.html");
  fs::remove(wide.run_dir + "/report.html");
  EXPECT_THAT(slipway({"report", wide.run_dir, "--no-charts"}).output,
              HasSubstr("Cycles by cause"));
  EXPECT_EQ(text_in(wide.run_dir + "/report.html"), page);
  EXPECT_THAT(slipway({"report", wide.run_dir, narrow.run_dir}).output,
              testing::AllOf(testing::ContainsRegex("external.read_bandwidth +128GiB/s +1GB/s"),
                             testing::ContainsRegex("fc2 .* \\+[0-9.]+%")));
}

TEST_F(ModuleFolder, ATechnologyFileReplacesTheEnergyTable) {
  write_model("net.onnx");
  const auto usual = record({"run", "net.onnx", "--no-charts"});
  std::string table = text_in(usual.run_dir + "/technology.yaml");
  write_file(folder / "hbm.yaml", table.replace(table.find("1300"), 4, "325"));
  const auto cheaper = record({"run", "net.onnx", "--no-charts", "--technology", "hbm.yaml"});
  EXPECT_DOUBLE_EQ(4 * cheaper.ext_energy_mj.value(), usual.ext_energy_mj.value());
  EXPECT_EQ(cheaper.energy_mj, usual.energy_mj);
}

}  // namespace
}  // namespace slipway

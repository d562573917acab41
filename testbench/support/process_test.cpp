#include "support/process.hpp"

#include <fcntl.h>
#include <gtest/gtest.h>

#include "support/descriptor.hpp"
#include "support/files.hpp"
#include "testbench/fixtures/error_of.hpp"
#include "testbench/fixtures/scratch_folder.hpp"

namespace slipway {
namespace {

TEST(Process, GetsItsInputEnvironmentAndFolder) {
  const auto result = run_process({.arguments = {"sh", "-c", "cat; pwd; echo $WORD >&2; exit 3"},
                                   .folder = "/",
                                   .environment = {"WORD=hello"}},
                                  "in");
  EXPECT_EQ(result.output, "in/\n");
  EXPECT_EQ(result.errors, "hello\n");
  EXPECT_EQ(result.status.describe(), "exited with status 3");
}

TEST(Process, InheritsADescriptorUnderAnotherNumber) {
  const ScratchFolder folder;
  const Descriptor file(::open((folder / "out").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  Process child({.arguments = {"sh", "-c", "printf x >&7"}, .descriptors = {{file.get(), 7}}});
  EXPECT_TRUE(child.wait().succeeded());
  EXPECT_EQ(text_of(read_file(folder / "out")), "x");
}

TEST(Process, EndsWithItsOwner) {
  pid_t id = 0;
  {
    Process child({.arguments = {"sleep", "100"}});
    id = child.id();
    EXPECT_FALSE(child.wait_for(std::chrono::milliseconds(5)));
  }
  EXPECT_NE(::kill(id, 0), 0);
}

TEST(Process, AMissingProgramIsNamed) {
  EXPECT_EQ(error_of([] { run_process({.arguments = {"no-such-program"}}); }),
            "missing-program: cannot start no-such-program: No such file or directory");
}

TEST(Process, AShellLineKeepsEveryWord) {
  const std::string line = shell_line({"printf", "%s|", "a b", "it's", "$HOME `x`\n", ""});
  EXPECT_EQ(run_process({.arguments = {"sh", "-c", line}}).output, "a b|it's|$HOME `x`\n||");
}

}  // namespace
}  // namespace slipway

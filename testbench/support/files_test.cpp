#include "support/files.hpp"

#include <gmock/gmock.h>

#include "support/sha256.hpp"
#include "testbench/fixtures/error_of.hpp"
#include "testbench/fixtures/scratch_folder.hpp"

namespace slipway {
namespace {

using testing::HasSubstr;

TEST(Files, AWriteReplacesTheFileAndLeavesNothingElse) {
  const ScratchFolder folder;
  write_file(folder / "a/b.txt", "the first, longer text");
  write_file(folder / "a/b.txt", "second");
  EXPECT_EQ(text_of(read_file(folder / "a/b.txt")), "second");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder / "a"), {}), 1);
}

TEST(Files, AMissingFileOrAFolderIsRefusedByName) {
  const ScratchFolder folder;
  EXPECT_THAT(error_of([&] { read_file(folder / "absent"); }),
              HasSubstr("absent: cannot read: No such file"));
  EXPECT_THAT(error_of([&] { read_file(folder.path()); }), HasSubstr("Is a directory"));
}

TEST(Files, AFailedWriteLeavesNoTemporaryFile) {
  const ScratchFolder folder;
  write_file(folder / "taken/file", "x");
  EXPECT_THAT(error_of([&] { write_file(folder / "taken", "x"); }), HasSubstr("cannot write"));
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

TEST(Sha256, MatchesTheStandardsExample) {
  EXPECT_EQ(sha256(bytes_of("abc")),
            "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

}  // namespace
}  // namespace slipway

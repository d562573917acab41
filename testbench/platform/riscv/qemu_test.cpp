#include <gtest/gtest.h>

#include <random>
#include <vector>

#include "testbench/platform/riscv/machine.hpp"

namespace slipway::platform::riscv {
namespace {

/// Writes a program of random RV32IMC instructions. x2 points into its data and x31 to a log of
/// every result; it ends by writing both to standard output.
class RandomProgram {
 public:
  explicit RandomProgram(uint32_t seed) : random_(seed) {
    line("la x2, middle; la x31, log");
    for (int number = 1; number < 31; ++number) {
      if (number != 2) line("li x{}, {}", number, value());
    }
    for (int count = 0; count < 2000; ++count) add_instruction();
    line("la a1, data; sub a2, x31, a1; li a0, 1; li a7, 64; ecall");
    line("li a0, 0; li a7, 93; ecall");
    line(".data; .balign 4; data:");
    for (int word = 0; word < 1024; ++word)
      line("{}.word {}", word == 512 ? "middle: " : "", value());
    line("log: .skip 16384");
  }

  const std::string& text() const { return text_; }

 private:
  template <class... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    text_ += fmt::format(format, std::forward<Args>(args)...) + "\n";
  }
  int between(int lowest, int highest) {
    return lowest + static_cast<int>(random_() % (highest - lowest + 1));
  }
  int nonzero(int lowest, int highest) {
    const int number = between(lowest, highest - 1);
    return number >= 0 ? number + 1 : number;
  }
  const char* one_of(std::vector<const char*> names) { return names[random_() % names.size()]; }
  uint32_t value() {
    const std::vector<uint32_t> edges = {0, 1, ~0U, 0x80000000, 0x7FFFFFFF};
    return random_() % 2 == 0 ? edges[random_() % edges.size()] : random_();
  }

  void add_instruction() {
    const bool compressed = between(0, 1) == 0;
    const int rd = compressed ? between(8, 15) : between(3, 30);
    const int rs = compressed ? between(8, 15) : between(0, 30);
    if (rs != 2 && between(0, 1) == 0) line("li x{}, {}", rs, value());
    line(".option push; .option {}", compressed ? "rvc" : "norvc");
    if (compressed) {
      add_compressed(rd, rs);
    } else {
      add_full(rd, rs);
    }
    line(".option pop; sw x{}, 0(x31); addi x31, x31, 4", rd);
  }

  void add_full(int rd, int rs) {
    const int size = between(0, 2);
    const int offset = between(-2048, 2047) >> size << size;
    const int other = between(0, 30);
    switch (between(0, 10)) {
      case 0:
        return line("{} x{}, x{}, {}", one_of({"addi", "slti", "sltiu", "xori", "ori", "andi"}), rd,
                    rs, between(-2048, 2047));
      case 1:
        return line("{} x{}, x{}, {}", one_of({"slli", "srli", "srai"}), rd, rs, between(0, 31));
      case 2: return line("{} x{}, {}; fence", one_of({"lui", "auipc"}), rd, between(0, 0xFFFFF));
      case 3:
        return line("l{}{} x{}, {}(x2)", "bhw"[size], size < 2 ? one_of({"", "u"}) : "", rd,
                    offset);
      case 4: return line("s{} x{}, {}(x2); add x0, x1, x3", "bhw"[size], rs, offset);
      case 5:
        return add_jump(
            fmt::format("{} x{}, x{},", one_of({"beq", "bne", "blt", "bge", "bltu", "bgeu"}), rs,
                        other),
            rd, 250);
      case 6:
        if (between(0, 1) == 0) return add_jump(fmt::format("jal x{},", rd), rd, 250);
        return line("la x1, 1f - {0}; jalr x{1}, {2}(x1); ebreak; 1:", offset, rd, offset | 1);
      case 7:
      case 8:
        return line("{} x{}, x{}, x{}",
                    one_of({"mul", "mulh", "mulhsu", "mulhu", "div", "divu", "rem", "remu"}), rd,
                    rs, other);
      default:
        return line("{} x{}, x{}, x{}",
                    one_of({"add", "sub", "sll", "slt", "sltu", "xor", "srl", "sra", "or", "and"}),
                    rd, rs, other);
    }
  }

  void add_compressed(int rd, int rs) {
    switch (between(0, 10)) {
      case 0: return line("c.{} x{}, {}", one_of({"addi", "li", "andi"}), rd, nonzero(-32, 31));
      case 1: return line("c.{} x{}, {}", one_of({"slli", "srli", "srai"}), rd, between(1, 31));
      case 2: return line("c.lui x{}, {}", rd, nonzero(-32, 31) & 0xFFFFF);
      case 3: return line("c.addi4spn x{}, sp, {}", rd, 4 * between(1, 255));
      case 4:
        return line("c.addi16sp sp, {}; mv x{}, sp; la sp, middle", 16 * nonzero(-32, 31), rd);
      case 5: return line("c.{}wsp x{}, {}(sp)", one_of({"l", "s"}), rd, 4 * between(0, 63));
      case 6:
        return line("mv x{0}, sp; c.{1}w x{2}, {3}(x{0})", rs, one_of({"l", "s"}), rd,
                    4 * between(0, 31));
      case 7: return add_jump(fmt::format("c.{} x{},", one_of({"beqz", "bnez"}), rs), rd, 110);
      case 8:
        add_jump(one_of({"c.j", "c.jal"}), rd, between(0, 9) == 0 ? 1000 : 100);
        return line("add x{}, x{}, x1", rd, rd);
      case 9:
        return line("la x{0}, 1f; c.{1} x{0}; c.ebreak; 1: mv x{2}, x1", rs, one_of({"jr", "jalr"}),
                    rd);
      default:
        return line("c.{} x{}, x{}", one_of({"mv", "add", "sub", "xor", "or", "and"}), rd, rs);
    }
  }

  /// Forward or backward, over illegal instructions, with a mark in `rd` where it is taken.
  void add_jump(const std::string& jump, int rd, int most_halfwords) {
    const int gap = 2 * between(1, most_halfwords);
    if (between(0, 1) == 0) {
      line("{0} 1f; j 2f; .skip {1}; 1: xori x{2}, x{2}, 5; 2:", jump, gap, rd);
    } else {
      line("j 2f; 1: xori x{2}, x{2}, 5; j 3f; .skip {1}; 2: {0} 1b; 3:", jump, gap, rd);
    }
  }

  std::mt19937 random_;
  std::string text_;
};

class ControlCoreAgainstQemu : public testing::TestWithParam<int> {};

TEST_P(ControlCoreAgainstQemu, GivesTheSameResultForEveryInstruction) {
  Machine machine(RandomProgram(GetParam()).text());
  const ProcessOutput qemu = run_process({.arguments = {"qemu-riscv32", machine.elf()}});
  ASSERT_TRUE(qemu.status.succeeded()) << qemu.status.describe() << qemu.errors;

  machine.run_to(Hart::Step::exception);
  constexpr uint32_t mcause = 0x342;
  ASSERT_EQ(machine.hart.read_csr(mcause), static_cast<uint32_t>(Cause::environment_call));
  const uint32_t bytes = machine.hart.x[12];
  ASSERT_EQ(bytes, 4096 + 4 * 2000);
  const std::string_view ours = text_of({machine.at(machine.hart.x[11], bytes), bytes});
  ASSERT_EQ(ours.size(), qemu.output.size());
  EXPECT_EQ(std::ranges::mismatch(ours, qemu.output).in1 - ours.begin(), bytes);
}

INSTANTIATE_TEST_SUITE_P(Seeds, ControlCoreAgainstQemu, testing::Range(1, 13));

}  // namespace
}  // namespace slipway::platform::riscv

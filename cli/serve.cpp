// `slipway serve` becomes slipway-device, so that signals reach the server itself.

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <memory>

#include "cli/command.hpp"
#include "host/transport/device_program.hpp"
#include "support/error.hpp"

namespace slipway::cli {
namespace {

struct ServeArguments {
  std::vector<std::string> words;  ///< For slipway-device.
  int addresses = 0;
};

[[noreturn]] void become_server(ServeArguments& arguments) {
  if (arguments.addresses != 1)
    throw Refusal("bad-option", "give either --socket PATH or --tcp [HOST:]PORT");
  std::string program = host::device_program();
  std::vector<char*> words = {program.data()};
  for (std::string& word : arguments.words) words.push_back(word.data());
  words.push_back(nullptr);
  ::execv(program.c_str(), words.data());
  throw Refusal("missing-program", "cannot start {}: {}", program, std::strerror(errno));
}

}  // namespace

Command serve_command() {
  using enum Option::Form;
  const auto arguments = std::make_shared<ServeArguments>();
  const auto pass_as = [arguments](const std::string& option, const std::string& prefix = "") {
    return [=](const std::string& value) {
      arguments->words.insert(arguments->words.end(), {option, prefix + value});
      if (option == "--listen") ++arguments->addresses;
    };
  };
  return {"serve",
          "Keep a device running for other programs",
          {{"--socket", "PATH", "Listen on a Unix socket that only you can use",
            pass_as("--listen", "unix:")},
           {"--tcp", "[HOST:]PORT", "Listen on TCP, with no authentication; by default on loopback",
            pass_as("--listen", "tcp:")},
           {"--target", "NAME|FILE|any",
            "The target (default: npu-16k); with any, each client chooses", pass_as("--target")},
           {"--set", "KEY=VALUE", "Override a key of the target", pass_as("--set"), repeatable},
           {"--inject", "FAULT[@JOB[+POINT]]", "Stage a failure, once; jobs count over all clients",
            pass_as("--inject"), repeatable},
           {"--rtl", "BLOCK[@TILE],...", "Run matrix, dma or a plug-in as RTL", pass_as("--rtl"),
            repeatable},
           {"--lockstep", "", "Compare the RTL with the model on each command",
            pass_as("--lockstep", "on"), flag},
           {"--gdb", "PORT|ADDRESS", "Wait there for GDB, whenever a client boots the firmware",
            pass_as("--gdb")}},
          [arguments]() -> int { become_server(*arguments); },
          {"--socket npu.sock --target npu-4k"}};
}

}  // namespace slipway::cli

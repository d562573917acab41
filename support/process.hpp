#pragma once

#include <sys/types.h>

#include <chrono>
#include <csignal>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace slipway {

/// How to start a program. No shell is involved, so arguments need no quoting.
struct ProcessOptions {
  /// One of this process's descriptors, and its number in the child.
  struct Inherited {
    int parent;
    int child;
  };

  std::vector<std::string> arguments;    ///< The first is the program: a path, or a name on PATH.
  std::vector<Inherited> descriptors;    ///< Of the rest, the child keeps only 0, 1 and 2.
  std::filesystem::path folder;          ///< The working folder; by default this process's.
  std::vector<std::string> environment;  ///< "NAME=VALUE" to add or replace; "NAME" to remove.

  /// Gives the child a process group: Ctrl-C does not reach it, and `signal` reaches its children.
  bool own_group = false;

  /// The kernel kills the child when the *thread* that started it ends, even by SIGKILL.
  bool ends_with_parent = true;
};

struct ExitStatus {
  int code = 0;    ///< Meaningful if `signal` is 0.
  int signal = 0;  ///< The signal that ended the process.
  double cpu_seconds = 0;
  int64_t peak_memory_bytes = 0;

  bool succeeded() const { return signal == 0 && code == 0; }

  /// "exited with status 3", or "was killed by signal 11 (Segmentation fault)".
  std::string describe() const;
};

/// A child process. If it still runs when this is destroyed, it is killed and waited for.
class Process {
 public:
  /// Refuses with "missing-program" a program that cannot be started.
  explicit Process(const ProcessOptions& options);
  Process(Process&& other) noexcept;
  Process& operator=(Process&& other) noexcept;
  ~Process();

  pid_t id() const { return id_; }
  void signal(int number = SIGKILL) const;

  ExitStatus wait();
  std::optional<ExitStatus> try_wait();
  std::optional<ExitStatus> wait_for(std::chrono::milliseconds limit);

 private:
  std::optional<ExitStatus> reap(int flags);

  pid_t id_ = -1;
  bool own_group_ = false;
  std::optional<ExitStatus> status_;
};

struct ProcessOutput {
  ExitStatus status;
  std::string output;
  std::string errors;
};

/// Runs a program to its end with `input` on its standard input, and collects what it prints.
ProcessOutput run_process(ProcessOptions options, std::string_view input = {});

/// The absolute path of the running program.
std::filesystem::path this_program();

/// Where PATH has the program `name`, if it does.
std::optional<std::filesystem::path> find_program(const std::string& name);

/// `arguments` as a line that a POSIX shell splits back into exactly those words.
std::string shell_line(const std::vector<std::string>& arguments);

}  // namespace slipway

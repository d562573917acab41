#include "support/process.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <thread>

#include "support/descriptor.hpp"
#include "support/error.hpp"

namespace slipway {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1, nullptr);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

std::vector<std::string> environment_with(const std::vector<std::string>& changes) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) entries.emplace_back(*entry);
  for (const std::string& change : changes) {
    const size_t equals = change.find('=');
    const std::string prefix = change.substr(0, equals) + "=";
    std::erase_if(entries, [&](const std::string& entry) { return entry.starts_with(prefix); });
    if (equals != std::string::npos) entries.push_back(change);
  }
  return entries;
}

/// Runs between fork and exec, where only async-signal-safe calls are allowed. `copies` has room
/// for each inherited descriptor, and `first_free` is above all of their numbers in the child.
bool prepare_child(const ProcessOptions& options, pid_t parent, std::vector<int>& copies,
                   int first_free) {
  if (options.ends_with_parent) {
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (::getppid() != parent) return false;
  }
  if (options.own_group) ::setpgid(0, 0);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  std::signal(SIGPIPE, SIG_DFL);

  ::close_range(3, ~0U, CLOSE_RANGE_CLOEXEC);
  for (size_t index = 0; index < copies.size(); ++index) {
    copies[index] = ::fcntl(options.descriptors[index].parent, F_DUPFD_CLOEXEC, first_free);
  }
  for (size_t index = 0; index < copies.size(); ++index) {
    if (::dup2(copies[index], options.descriptors[index].child) < 0) return false;
  }
  return options.folder.empty() || ::chdir(options.folder.c_str()) == 0;
}

double seconds_of(timeval time) {
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
}

}  // namespace

std::string ExitStatus::describe() const {
  if (signal == 0) return fmt::format("exited with status {}", code);
  return fmt::format("was killed by signal {} ({})", signal, ::strsignal(signal));
}

Process::Process(const ProcessOptions& options) : own_group_(options.own_group) {
  ensure(!options.arguments.empty(), "a program to start");
  const auto refusal = [&](int cause) {
    return Refusal("missing-program", "cannot start {}: {}", options.arguments[0],
                   std::strerror(cause));
  };
  std::vector<std::string> arguments = options.arguments;
  std::vector<std::string> environment = environment_with(options.environment);
  const std::vector<char*> argument_pointers = pointers_to(arguments);
  const std::vector<char*> environment_pointers = pointers_to(environment);
  std::vector<int> copies(options.descriptors.size());
  int first_free = 3;
  for (const auto& each : options.descriptors) first_free = std::max(first_free, each.child + 1);

  // The child sends errno through this pipe if it cannot exec; otherwise exec closes it.
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw refusal(errno);
  const Descriptor reader(ends[0]);
  Descriptor writer(::fcntl(Descriptor(ends[1]).get(), F_DUPFD_CLOEXEC, first_free));

  const pid_t parent = ::getpid();
  id_ = ::fork();
  if (id_ < 0) throw refusal(errno);
  if (id_ == 0) {
    if (prepare_child(options, parent, copies, first_free)) {
      ::execvpe(argument_pointers[0], argument_pointers.data(), environment_pointers.data());
    }
    const int cause = errno;
    ::_exit(::write(writer.get(), &cause, sizeof cause) > 0 ? 127 : 126);
  }
  writer.close();
  int cause = 0;
  if (TEMP_FAILURE_RETRY(::read(reader.get(), &cause, sizeof cause)) > 0) {
    wait();
    throw refusal(cause);
  }
}

Process::Process(Process&& other) noexcept
    : id_(std::exchange(other.id_, -1)), own_group_(other.own_group_), status_(other.status_) {}

Process& Process::operator=(Process&& other) noexcept {
  std::swap(id_, other.id_);
  std::swap(own_group_, other.own_group_);
  std::swap(status_, other.status_);
  return *this;
}

Process::~Process() {
  if (id_ < 0) return;
  signal();
  reap(0);
}

void Process::signal(int number) const {
  if (id_ > 0 && !status_) ::kill(own_group_ ? -id_ : id_, number);
}

ExitStatus Process::wait() { return *reap(0); }

std::optional<ExitStatus> Process::try_wait() { return reap(WNOHANG); }

std::optional<ExitStatus> Process::wait_for(std::chrono::milliseconds limit) {
  using namespace std::chrono_literals;
  const auto deadline = std::chrono::steady_clock::now() + limit;
  for (auto pause = 200us; !try_wait(); pause = std::min(2 * pause, 20'000us)) {
    if (std::chrono::steady_clock::now() >= deadline) break;
    std::this_thread::sleep_for(pause);
  }
  return status_;
}

std::optional<ExitStatus> Process::reap(int flags) {
  if (status_) return status_;
  int raw = 0;
  rusage usage{};
  // Where SIGCHLD is ignored the call fails once the child is gone, and the status reads as 0.
  if (TEMP_FAILURE_RETRY(::wait4(id_, &raw, flags, &usage)) == 0) return std::nullopt;
  status_ = ExitStatus{.code = WIFEXITED(raw) ? WEXITSTATUS(raw) : 0,
                       .signal = WIFSIGNALED(raw) ? WTERMSIG(raw) : 0,
                       .cpu_seconds = seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime),
                       .peak_memory_bytes = usage.ru_maxrss * 1024};
  return status_;
}

}  // namespace slipway

#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace slipway {

/// While it lives, lists the files that this thread reads. A sweep runs a case again when one of
/// them changes, even one that only another file names, such as a model's external weights.
class ReadLog {
 public:
  ReadLog() : outer_(std::exchange(current(), this)) {}
  ~ReadLog() { current() = outer_; }
  ReadLog(const ReadLog&) = delete;
  ReadLog& operator=(const ReadLog&) = delete;

  /// `read_file` calls this. So does any code that opens a user's file in another way.
  static void note(const std::filesystem::path& path) {
    if (current() != nullptr) current()->paths_.insert(absolute(path));
  }

  /// Absolute and sorted.
  std::vector<std::string> paths() const { return {paths_.begin(), paths_.end()}; }

 private:
  static ReadLog*& current() {
    static thread_local ReadLog* log = nullptr;
    return log;
  }

  ReadLog* outer_;
  std::set<std::string> paths_;
};

}  // namespace slipway

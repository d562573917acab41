#include "platform/queues/command_queue.hpp"

#include <algorithm>
#include <utility>

#include "platform/crossbar/crossbar_engine.hpp"
#include "platform/engines/dma_channel.hpp"
#include "platform/engines/sequential_dma.hpp"
#include "platform/simulation/violation.hpp"

namespace slipway::platform {
namespace {

std::unique_ptr<BackEnd> model_for(const Site& site) {
  if (is_dma(site.queue)) {
    if (site.target.sequential) return std::make_unique<SequentialDma>("channel", site);
    return std::make_unique<DmaChannel>("channel", site);
  }
  if (site.queue.kind == spec::QueueKind::matrix && site.target.has_crossbars()) {
    return std::make_unique<CrossbarEngine>("engine", site);
  }
  return std::make_unique<Engine>("engine", site);
}

Level farthest_level(const Work& work) {
  Level farthest = work.writes.empty() ? Level::local : work.writes.front().place.level;
  for (const Access& read : work.reads) farthest = std::max(farthest, read.place.level);
  return farthest;
}

/// Those of the states of rtl/queue: one for each word, and a few more.
int64_t decoding_cycles(const spec::Command& command, spec::Sequencer::Effort effort) {
  constexpr int64_t per_command = 4;
  constexpr int64_t per_patch = 3;
  return effort.words + per_command + std::ssize(command.waits) + per_patch * effort.patches;
}

}  // namespace

CommandQueue::CommandQueue(const sc_core::sc_module_name& name, const spec::Target& target,
                           int number, const Wiring& wiring, const Options& options)
    : sc_module(name),
      target_(target),
      number_(number),
      wiring_(wiring),
      work_{.queue = spec::queue_at(target, number)},
      jitter_(options.jitter_seed, number),
      port_("port", wiring.timeline, place_of(work_.queue), 0, wiring.interconnect),
      thread_(wiring.timeline, [this] { run(); }),
      fetcher_(target, port_, jitter_, thread_),
      admission_(target, wiring.checker, port_, work_, options.timing_only) {
  const Site site{target,  wiring.timeline,     number,       work_.queue, *this,
                  jitter_, wiring.interconnect, wiring.memory};
  model_ = model_for(site);
  if (options.substitute) substitute_ = options.substitute(site);
}

bool CommandQueue::start(int64_t address, uint32_t bytes) {
  streams_.push_back({address, bytes});
  if (std::exchange(busy_, true)) return false;
  thread_.wake_at(0);
  return true;
}

void CommandQueue::abandon() {
  streams_.clear();
  busy_ = false;
  tag_.reset();
  previous_ = no_execution;
  cycle_ = work_.ordinal = 0;
  port_.reset();
  model_->abandon();
  if (substitute_) substitute_->abandon();
  thread_.interrupt();
}

void CommandQueue::begin_job() {
  jitter_.restart();
  model_->begin_job();
  if (substitute_) substitute_->begin_job();
}

void CommandQueue::run() {
  if (!busy_) return;
  try {
    while (!streams_.empty()) {
      const Stream stream = streams_.front();
      streams_.pop_front();
      run_stream(stream);
      if (!streams_.empty()) continue;
      drain();
      thread_.sleep_until(wiring_.scoreboard.last_end(number_));
    }
  } catch (const Failure& failure) {
    return stop_for(failure, tag_);
  }
  busy_ = false;
  wiring_.supervisor.queue_finished();
}

void CommandQueue::run_stream(Stream stream) {
  cycle_ = std::max(cycle_, wiring_.timeline.now());
  fetcher_.open(stream.address, stream.bytes);
  scalars_ = {};
  bool stamped = false;
  spec::Command command;
  int64_t decodes_from = cycle_;  // A command is decoded while the one before it runs.
  int64_t asked_at = cycle_;
  for (; const std::optional<spec::WordView> item = fetcher_.next(cycle_); asked_at = cycle_) {
    if (cycle_ > asked_at) decodes_from = cycle_;
    spec::Sequencer sequencer(*item);
    while (sequencer.next(scalars_, command)) {
      if (target_.queue.serial) {
        cycle_ = std::max(cycle_, decodes_from + decoding_cycles(command, sequencer.take_effort()));
      }
      tag_ = command.tag;
      stamped = stamped || command.stamp != 0;
      wiring_.scoreboard.raise(number_, command.stamp, previous_, cycle_);
      execute(command);
      decodes_from = wiring_.scoreboard[previous_].start;
      tag_.reset();
    }
  }
  if (stamped) wiring_.scoreboard.raise(number_, spec::Command::max_stamp, previous_, cycle_);
}

Execution CommandQueue::await_turn(const spec::Command& command) {
  Scoreboard& scoreboard = wiring_.scoreboard;
  for (const spec::Wait& wait : command.waits) {
    if (wait.semaphore < scoreboard.semaphores()) continue;
    throw Violation("bad-command", 0, "waits on semaphore {}, but there are {}", wait.semaphore,
                    scoreboard.semaphores());
  }
  Execution execution{.start = cycle_,
                      .queue = static_cast<uint32_t>(number_),
                      .tag = command.tag,
                      .predecessor = previous_,
                      .signals = command.signal};
  if (previous_ != no_execution) {
    execution.fetch_stall = static_cast<int32_t>(cycle_ - scoreboard[previous_].issued);
  }
  if (!scoreboard.await(command.waits, execution, thread_)) {
    review();
    do thread_.sleep();
    while (scoreboard.awaited_by(number_));
  }
  thread_.sleep_until(execution.start + jitter_.delay());
  execution.start = wiring_.timeline.now();
  return execution;
}

void CommandQueue::execute(const spec::Command& command) {
  Scoreboard& scoreboard = wiring_.scoreboard;
  work_.command = &command;
  const Execution execution = await_turn(command);
  work_.id =
      wiring_.window ? wiring_.window->start(execution, thread_) : scoreboard.start(execution);
  wiring_.checker.start(work_.id, previous_, command.waits);
  admission_.admit();
  thread_.sleep_until(work_.operands_ready);
  scoreboard[work_.id].farthest = farthest_level(work_);
  fetcher_.take_activity(work_.activity);
  count(work_, work_.activity);
  if (wiring_.supervisor.has_staged_failures()) stage_injections();

  if (const auto* scalar = std::get_if<spec::ScalarCommand>(&command.operation)) {
    drain();
    scalars_[scalar->scalar] = work_.scalar;
    cycle_ = wiring_.timeline.now();
    complete(work_, cycle_);
  } else {
    cycle_ = choose_back_end().execute(work_, thread_);
  }
  scoreboard[work_.id].issued = cycle_;
  previous_ = work_.id;
  ++work_.ordinal;
}

void CommandQueue::stage_injections() {
  Supervisor& supervisor = wiring_.supervisor;
  const auto on_chip = std::ranges::find_if(
      work_.reads, [](const Access& read) { return read.place.level != Level::external; });
  if (on_chip != work_.reads.end() && supervisor.strikes(Injection::ecc_error)) {
    const int64_t address = on_chip->extent.begin();
    throw Violation("ecc-error", address, "read an uncorrectable error at {}",
                    byte_name(target_, on_chip->place, address));
  }
  work_.transfer.fails = is_dma(work_.queue) && supervisor.strikes(Injection::dma_error);
  if (!is_dma(work_.queue) && supervisor.strikes(Injection::engine_hang)) {
    while (true) thread_.sleep();
  }
}

BackEnd& CommandQueue::choose_back_end() {
  if (!substitute_) return *model_;
  const bool substitutes = substitute_->implements(work_);
  if (substitute_->is_rtl())
    wiring_.recorder.count_back_end(block_kind(target_, work_.queue), substitutes);
  (substitutes ? model_ : substitute_)->drain(thread_);
  return substitutes ? *substitute_ : *model_;
}

void CommandQueue::drain() {
  model_->drain(thread_);
  if (substitute_) substitute_->drain(thread_);
}

void CommandQueue::complete(const Work& work, int64_t cycle) {
  const uint32_t tag = work.command->tag;
  if (wiring_.recorder.keeps_writes_of(tag)) {
    for (const Access& write : work.writes) wiring_.recorder.keep_writes(tag, write, port_);
  }
  wiring_.scoreboard.complete(work.id, cycle);
  if (wiring_.window != nullptr) wiring_.window->review();
}

void CommandQueue::count(const Work& work, const spec::Activity& activity) {
  wiring_.recorder.count(place_of(work.queue), work.command->tag, activity);
}

void CommandQueue::stop_for(const Failure& failure, std::optional<uint32_t> tag) {
  const auto* violation = dynamic_cast<const Violation*>(&failure);
  wiring_.supervisor.stop({.kind = failure.kind(),
                           .message = fmt::format("{}{} {}", spec::queue_name(target_, number_),
                                                  violation != nullptr ? "" : ":", failure.what()),
                           .queue = number_,
                           .tag = tag,
                           .address = violation != nullptr ? violation->address() : 0});
}

}  // namespace slipway::platform

#pragma once

#include <cstdint>
#include <functional>
#include <systemc>

#include "platform/datapath/datapath.hpp"
#include "platform/npu/register_file.hpp"

namespace slipway::platform {

/// The registers through which firmware runs a job on the datapath and learns how it ended.
class Dispatcher : public sc_core::sc_module {
 public:
  /// `raise` gets bits of EVENT_STATUS.
  Dispatcher(const sc_core::sc_module_name& name, RegisterFile& registers, Datapath& datapath,
             std::function<void(uint32_t)> raise);

  void reset();

  /// Called just after the firmware begins a job.
  std::function<void()> on_job;

 private:
  SC_HAS_PROCESS(Dispatcher);
  void begin_job();
  void store_table_entry(uint32_t bytes);
  void start_stream(uint32_t queue);
  void report_end();

  RegisterFile& registers_;
  Datapath& datapath_;
  std::function<void(uint32_t)> raise_;
  bool sealed_ = false;
  bool reported_ = false;
};

}  // namespace slipway::platform

// The NPU in a top level of your own, with your own memory. A thread stands in for the processor,
// and runs the example driver through TLM transactions.

#include <slipway/abi.h>
#include <tlm_utils/simple_initiator_socket.h>
#include <tlm_utils/simple_target_socket.h>

#include <cstring>
#include <iostream>
#include <slipway/npu.hpp>

#include "../driver/driver.h"

using sc_core::SC_NS;
using sc_core::sc_time;

/// 64 MiB at the NPU's external base. It grants no DMI, and so sees every burst.
struct Memory : sc_core::sc_module {
  explicit Memory(const sc_core::sc_module_name& name) : sc_module(name) {
    socket.register_b_transport(this, &Memory::transport);
  }

  void transport(tlm::tlm_generic_payload& payload, sc_time& delay) {
    const uint64_t offset = payload.get_address() - SLIPWAY_EXTERNAL;
    const unsigned length = payload.get_data_length();
    if (offset >= bytes.size() || length > bytes.size() - offset) {
      return payload.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
    }
    if (payload.is_read()) std::memcpy(payload.get_data_ptr(), &bytes[offset], length);
    if (payload.is_write()) std::memcpy(&bytes[offset], payload.get_data_ptr(), length);
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
    delay += sc_time(60, SC_NS);
    ++transactions;
  }

  tlm_utils::simple_target_socket<Memory> socket{"socket"};
  std::vector<uint8_t> bytes = std::vector<uint8_t>(64 << 20);
  int64_t transactions = 0;
};

/// The top level is also what the driver knows as its device.
struct slipway_device : sc_core::sc_module {
  SC_HAS_PROCESS(slipway_device);
  slipway_device(const sc_core::sc_module_name& name, const std::string& target,
                 std::vector<char*> words)
      : sc_module(name), npu("npu", target), arguments(std::move(words)) {
    processor.bind(npu.host);
    npu.external.bind(memory.socket);
    npu.interrupt.bind(interrupt);
    SC_THREAD(run_software);
    set_stack_size(1 << 20);
  }

  void run_software() {
    run_module(this, static_cast<int>(arguments.size()), arguments.data());
    std::cout << memory.transactions << " memory transactions, until " << sc_core::sc_time_stamp()
              << '\n';
  }

  int access(tlm::tlm_command command, uint32_t address, const void* data, size_t length) {
    if (length == 0) return 0;
    tlm::tlm_generic_payload payload;
    payload.set_command(command);
    payload.set_address(address);
    payload.set_data_ptr(static_cast<uint8_t*>(const_cast<void*>(data)));
    payload.set_data_length(length);
    payload.set_streaming_width(length);
    sc_time delay;
    processor->b_transport(payload, delay);
    wait(delay + sc_time(100, SC_NS));
    return payload.is_response_ok() ? 0 : -1;
  }

  slipway::soc::Npu npu;
  Memory memory{"memory"};
  sc_core::sc_signal<bool> interrupt{"interrupt"};
  tlm_utils::simple_initiator_socket<slipway_device> processor{"processor"};
  std::vector<char*> arguments;
};

// The part of <slipway/transport.h> that the driver uses.

int slipway_read_memory(slipway_device* device, uint32_t address, void* data, size_t bytes) {
  return device->access(tlm::TLM_READ_COMMAND, address, data, bytes);
}

int slipway_write_memory(slipway_device* device, uint32_t address, const void* data, size_t bytes) {
  return device->access(tlm::TLM_WRITE_COMMAND, address, data, bytes);
}

int slipway_read_register(slipway_device* device, uint32_t offset, uint32_t* value) {
  return slipway_read_memory(device, SLIPWAY_REGISTERS + offset, value, sizeof *value);
}

int slipway_write_register(slipway_device* device, uint32_t offset, uint32_t value) {
  return slipway_write_memory(device, SLIPWAY_REGISTERS + offset, &value, sizeof value);
}

int slipway_wait(slipway_device* device, uint64_t cycles, int* interrupted) {
  if (!device->interrupt.read()) {
    sc_core::wait(device->npu.clock_period() * static_cast<double>(cycles),
                  device->interrupt.posedge_event());
  }
  *interrupted = device->interrupt.read() ? 1 : 0;
  return 0;
}

const char* slipway_error_kind() { return "bus-error"; }
const char* slipway_error_message() { return "a transaction failed"; }

int sc_main(int argc, char** argv) {
  if (argc < 2) {
    std::cerr << "usage: " << argv[0] << " TARGET " RUN_MODULE_USAGE "\n";
    return 2;
  }
  slipway_device top("top", argv[1], {argv + 2, argv + argc});
  sc_core::sc_start();
  return 0;
}

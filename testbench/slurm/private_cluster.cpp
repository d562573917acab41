#include "testbench/slurm/private_cluster.hpp"

#include <arpa/inet.h>
#include <fcntl.h>
#include <netdb.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <random>
#include <ranges>

#include "support/descriptor.hpp"
#include "testbench/fixtures/slipway_program.hpp"

namespace slipway {
namespace {

std::string own_host_name() {
  std::array<char, 256> name{};
  ::gethostname(name.data(), name.size() - 1);
  return name.data();
}

/// The daemons listen on the address of the host's name. Empty unless that is on loopback.
std::string loopback_address() {
  const hostent* host = ::gethostbyname(own_host_name().c_str());
  if (host == nullptr || host->h_addrtype != AF_INET) return "";
  const std::string address = ::inet_ntoa(*reinterpret_cast<in_addr*>(host->h_addr_list[0]));
  return address.starts_with("127.") ? address : "";
}

std::array<int, 3> free_ports() {
  std::array<Descriptor, 3> sockets;
  std::array<int, 3> ports{};
  for (size_t index = 0; index < ports.size(); ++index) {
    sockets[index] = Descriptor(::socket(AF_INET, SOCK_STREAM, 0));
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    socklen_t size = sizeof address;
    ensure(::bind(sockets[index].get(), generic, size) == 0, "a free port");
    ::getsockname(sockets[index].get(), generic, &size);
    ports[index] = ntohs(address.sin_port);
  }
  return ports;
}

}  // namespace

PrivateCluster::~PrivateCluster() {
  for (Process& daemon : std::views::reverse(daemons_)) {
    daemon.signal(SIGTERM);
    daemon.wait_for(std::chrono::seconds(10));
  }
  ::unsetenv("SLURM_CONF");
}

std::string PrivateCluster::start() {
  if (::getuid() != 0) return "Slurm's node daemon needs root";
  for (const char* program :
       {"/usr/sbin/munged", "/usr/sbin/slurmctld", "/usr/sbin/slurmd", "/usr/bin/sbatch"}) {
    if (::access(program, X_OK) != 0)
      return std::string(program) + " is missing; `ci/setup slurm` installs it";
  }
  // Where the host's name is not on loopback, this process and its children take one that is.
  if (loopback_address().empty() && ::unshare(CLONE_NEWUTS) == 0) {
    ensure(::sethostname("localhost", std::strlen("localhost")) == 0, "a host name of its own");
  }
  const std::string address = loopback_address();
  if (address.empty()) return "the host's name is not a loopback address, and cannot be changed";

  const std::string host = own_host_name();
  write_configuration(host.substr(0, host.find('.')), address);
  const std::string here = folder_.path();
  start_daemon({"/usr/sbin/munged", "--foreground", "--force", "--socket=" + here + "/munge",
                "--key-file=" + here + "/munge.key", "--pid-file=" + here + "/munge.pid",
                "--seed-file=" + here + "/munge.seed"});
  const auto has_died = [&] {
    return std::ranges::any_of(daemons_,
                               [](Process& daemon) { return daemon.try_wait().has_value(); });
  };
  eventually([&] { return has_died() || exists(folder_ / "munge"); });
  start_daemon({"/usr/sbin/slurmctld", "-D"});
  start_daemon({"/usr/sbin/slurmd", "-D", "-N", "node1"});
  start_daemon({"/usr/sbin/slurmd", "-D", "-N", "node2"});
  const bool settled = eventually([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    return has_died() ||
           run_process({.arguments = {"sinfo", "-h", "-o", "%D %t"}}).output == "2 idle\n";
  });
  return settled && !has_died() ? ""
                                : "its daemons did not start:\n" + text_in(folder_ / "daemons.log");
}

void PrivateCluster::write_configuration(const std::string& host,
                                         const std::string& address) const {
  std::random_device entropy;
  Bytes key(64);
  std::ranges::generate(key, std::ref(entropy));
  write_file(folder_ / "munge.key", key);
  permissions(folder_ / "munge.key", std::filesystem::perms::owner_read);

  const std::array ports = free_ports();
  write_file(folder_ / "slurm.conf", fmt::format(R"(ClusterName=test
SlurmctldHost={0}({1})
SlurmctldPort={3}
SlurmUser=root
AuthInfo=socket={2}/munge
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation={2}/state
SlurmctldPidFile={2}/controller.pid
SlurmdPidFile={2}/%n.pid
SlurmdSpoolDir={2}/%n
SlurmdParameters=config_overrides
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
ReturnToService=2
SchedulerParameters=batch_sched_delay=0,sched_interval=1
MaxArraySize={6}
NodeName=node1 NodeHostname={0} NodeAddr={1} Port={4} CPUs=1
NodeName=node2 NodeHostname={0} NodeAddr={1} Port={5} CPUs=1
PartitionName=all Nodes=ALL Default=YES State=UP
)",
                                                 host, address, folder_.path().string(), ports[0],
                                                 ports[1], ports[2], array_size));
  ::setenv("SLURM_CONF", (folder_ / "slurm.conf").c_str(), 1);
}

void PrivateCluster::start_daemon(std::vector<std::string> arguments) {
  const Descriptor log(
      ::open((folder_ / "daemons.log").c_str(), O_WRONLY | O_CREAT | O_APPEND, 0600));
  daemons_.emplace_back(ProcessOptions{.arguments = std::move(arguments),
                                       .descriptors = {{log.get(), 1}, {log.get(), 2}},
                                       .folder = folder_.path()});
}

}  // namespace slipway

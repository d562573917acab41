#include "platform/interconnect/fabric.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>

namespace slipway::platform {
namespace {

enum Direction : uint8_t { east, west, south, north, directions };
// A tile of a switch has just two links.
constexpr Direction to_switch = east;
constexpr Direction from_switch = west;

/// Where one word takes tens of cycles, a bucket spans about a dozen words.
uint64_t bucket_cycles_for(const spec::Target& target) {
  const uint64_t words = 12 * static_cast<uint64_t>(target.local.words.read_cycles);
  return std::max<uint64_t>(Ledger::finest_bucket_cycles, std::bit_ceil(words));
}

}  // namespace

Fabric::Fabric(const spec::Target& target)
    : target_(target),
      external_writes_(target.external.write_bandwidth),
      fetches_(target.external.read_bandwidth),
      tile_links_(target.tiles() * directions, -1) {
  banks_.emplace_back(target.external.read_bandwidth, bucket_cycles_for(target));
  for (int cluster = 0; cluster < target.clusters; ++cluster) {
    banks_.emplace_back(target.l2.banks * target.l2.bank_bandwidth);
    external_ports_.emplace_back(target.dma.external_in * target.dma.external_channel_bandwidth);
    external_ports_.emplace_back(target.dma.external_out * target.dma.external_channel_bandwidth);
  }
  banks_.resize(place_count(target), Ledger(target.local.bandwidth, bucket_cycles_for(target)));
  for (int tile = 0; tile < target.tiles(); ++tile) {
    const spec::TilePosition position = spec::position_of(target, tile);
    routers_.push_back({position.row, position.column});
  }
  add_ports();
  add_tile_links();
}

bool Fabric::is_mesh() const {
  return target_.interconnect.kind == spec::Target::Interconnect::Kind::mesh;
}

int Fabric::add_link(std::string name, double bandwidth) {
  links_.emplace_back(bandwidth);
  link_names_.push_back({.name = std::move(name), .bandwidth = bandwidth});
  return static_cast<int>(links_.size()) - 1;
}

/// A switch gives a stream whichever port is free, so there a cluster's ports are one pool.
void Fabric::add_ports() {
  const int separate = is_mesh() ? target_.l2.ports : 1;
  const double bandwidth = target_.l2.port_bandwidth * target_.l2.ports / separate;
  for (int cluster = 0; cluster < target_.clusters; ++cluster) {
    for (int port = 0; port < separate; ++port) {
      const std::string number = is_mesh() ? std::to_string(port) : "s";
      add_link(fmt::format("cluster{} port{} out", cluster, number), bandwidth);
      add_link(fmt::format("cluster{} port{} in", cluster, number), bandwidth);
    }
  }
}

void Fabric::add_tile_links() {
  const double bandwidth = target_.interconnect.link_bandwidth;
  const spec::Target::Cluster& grid = target_.cluster;
  for (int tile = 0; tile < target_.tiles(); ++tile) {
    const Router here = router_of(tile);
    const std::string name = spec::tile_name(target_, tile);
    if (!is_mesh()) {
      link_at(here, to_switch) = add_link(name + " out", bandwidth);
      link_at(here, from_switch) = add_link(name + " in", bandwidth);
      continue;
    }
    const std::array<Router, directions> neighbours{{{here.row, here.column + 1},
                                                     {here.row, here.column - 1},
                                                     {here.row + 1, here.column},
                                                     {here.row - 1, here.column}}};
    for (int direction = 0; direction < directions; ++direction) {
      const auto [row, column] = neighbours[direction];
      if (row < 0 || row >= grid.rows || column < 0 || column >= grid.columns * target_.clusters) {
        continue;
      }
      link_at(here, direction) = add_link(
          fmt::format("{} > tile{},{}", name, grid.first_row + row, grid.first_column + column),
          bandwidth);
    }
  }
}

int& Fabric::link_at(Router router, int direction) {
  return tile_links_[(router.column * target_.cluster.rows + router.row) * directions + direction];
}

int Fabric::cluster_near(Place place) const {
  return place.level == Level::local ? place.index / target_.tiles_per_cluster() : place.index;
}

/// The port at the nearer end of the row that `toward` is in.
Fabric::Gate Fabric::gate_of(int cluster, Router toward, int channel) const {
  const int west_end = cluster * target_.cluster.columns;
  const int east_end = west_end + target_.cluster.columns - 1;
  const int lean = std::abs(toward.column - west_end) - std::abs(toward.column - east_end);
  const bool eastern = lean == 0 ? channel % 2 == 1 : lean > 0;
  const int ports = is_mesh() ? target_.l2.ports : 1;
  const int port = (2 * toward.row + (eastern ? 1 : 0)) * ports / (2 * target_.cluster.rows);
  return {{toward.row, eastern ? east_end : west_end}, 2 * (cluster * ports + port)};
}

int Fabric::cross(int link, int parent, Route& route) {
  return route.extend({.ledger = &links_[link],
                       .link = link,
                       .parent = parent,
                       .latency = target_.interconnect.hop_latency});
}

/// In a mesh, along the row and then along the column.
int Fabric::travel(const Gate& from, const Gate& to, int parent, Route& route) {
  if (!is_mesh()) {
    parent = cross(from.port >= 0 ? from.port : link_at(from.router, to_switch), parent, route);
    return cross(to.port >= 0 ? to.port + 1 : link_at(to.router, from_switch), parent, route);
  }
  if (from.port >= 0) parent = cross(from.port, parent, route);
  for (Router at = from.router; at != to.router;) {
    const bool across = at.column != to.router.column;
    int& coordinate = across ? at.column : at.row;
    const bool rising = coordinate < (across ? to.router.column : to.router.row);
    const Direction forward = across ? east : south;
    const Direction backward = across ? west : north;
    parent = cross(link_at(at, rising ? forward : backward), parent, route);
    coordinate += rising ? 1 : -1;
  }
  return to.port >= 0 ? cross(to.port + 1, parent, route) : parent;
}

// External memory hangs off each cluster's L2 by a port of its own. It is reached through the
// cluster at the other end of the transfer.
void Fabric::plan(const Journey& journey, Route& route) {
  const Place source = journey.source;
  const bool issuer_receives = std::ranges::count(journey.destinations, journey.issuer) > 0;
  const Place leader = issuer_receives ? journey.issuer : journey.destinations.front();
  Place entry = source;
  if (source.level == Level::external) {
    entry = {Level::l2, cluster_near(leader.level == Level::external ? journey.issuer : leader)};
  }
  const auto router_near = [&](Place place) {
    if (place.level == Level::local) return router_of(place.index);
    return Router{journey.channel % target_.cluster.rows, place.index * target_.cluster.columns};
  };
  const auto gate_toward = [&](Place place, Place other) {
    if (place.level == Level::local) return Gate{router_of(place.index)};
    return gate_of(place.index, router_near(other), journey.channel);
  };

  route.clear();
  int root =
      route.extend({.ledger = &banks(source, false),
                    .role = Route::Role::source,
                    .latency = signal_latency(journey.issuer, entry) + journey.source_latency});
  if (source.level == Level::external) {
    root = route.extend({.ledger = &external_ports_[2 * entry.index], .parent = root});
  }
  for (const Place destination : journey.destinations) {
    const bool leaves = destination.level == Level::external;
    const Place exit = leaves ? Place{Level::l2, cluster_near(entry)} : destination;
    int last = root;
    if (entry != exit) {
      last = travel(gate_toward(entry, leader), gate_toward(exit, entry), root, route);
    }
    if (leaves) {
      last = route.extend({.ledger = &external_ports_[2 * exit.index + 1], .parent = last});
    }
    route.extend({.ledger = &banks(destination, true),
                  .role = Route::Role::destination,
                  .parent = last,
                  .latency = journey.destination_latency + signal_latency(exit, journey.issuer)});
  }
}

int64_t Fabric::signal_latency(Place from, Place to) const {
  if (from == to) return 0;
  const int64_t hop = target_.interconnect.hop_latency;
  if (!is_mesh()) return 2 * hop;
  if (from.level != Level::local) std::swap(from, to);
  if (from.level != Level::local) {
    return ((std::abs(from.index - to.index) - 1) * target_.cluster.columns + 3) * hop;
  }
  const Router a = router_of(from.index);
  if (to.level == Level::local) {
    const Router b = router_of(to.index);
    return (std::abs(a.row - b.row) + std::abs(a.column - b.column)) * hop;
  }
  const int from_west = a.column - to.index * target_.cluster.columns;
  const int from_east = from_west - (target_.cluster.columns - 1);
  return (std::min(std::abs(from_west), std::abs(from_east)) + 1) * hop;
}

int64_t Fabric::word_bytes(Level level) const {
  if (level == Level::external) return 1;
  const double width = level == Level::l2 ? target_.l2.bank_bandwidth
                                          : target_.local.bandwidth / target_.local.banks;
  return static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(std::max(width, 1.0))));
}

Ledger& Fabric::banks(Place place, bool write) {
  if (write && place.level == Level::external) return external_writes_;
  return banks_[place_number(target_, place)];
}

int64_t Fabric::book_fetch(int64_t now, int64_t cycle, int64_t bytes) {
  const Span request{static_cast<double>(cycle), static_cast<double>(cycle)};
  banks({Level::external}, false).book(now, request, static_cast<double>(bytes));
  return whole_cycle(fetches_.book(now, request, static_cast<double>(bytes)).last);
}

void Fabric::clear() {
  external_writes_.clear();
  fetches_.clear();
  for (auto* ledgers : {&banks_, &external_ports_, &links_}) {
    for (Ledger& ledger : *ledgers) ledger.clear();
  }
}

}  // namespace slipway::platform

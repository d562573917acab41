#include "reports/run/technology.hpp"

#include <cmath>

#include "support/error.hpp"
#include "support/units.hpp"
#include "support/yaml.hpp"

namespace slipway::reports {
namespace {

constexpr std::string_view technology_7nm =
    R"(# Energy per event, and leakage. Edit a copy and pass it to --technology.
# "published" marks a 7 nm figure from Jouppi et al., ISCA 2021, Table 2.
format: 1
name: 7nm
multiply_pj:
  int8: 0.07        # published
  int16: 0.32       # assumed: the geometric mean of its neighbours
  int32: 1.48       # published
  bf16: 0.21        # published
  fp16: 0.34        # published
  float32: 1.31     # published
add_pj:
  int8: 0.007       # published
  int16: 0.015      # assumed: the geometric mean of its neighbours
  int32: 0.03       # published
  bf16: 0.11        # published
  fp16: 0.16        # published
  float32: 0.38     # published
sram_pj_per_64_bits:  # by the size of one bank; published
  8KiB: 7.5
  32KiB: 8.5
  1MiB: 14
link_pj_per_64_bits: 2          # per hop; assumed
external_pj_per_64_bits: 1300   # DDR3/4 I/O; published
instruction_pj: 10              # of the control core; assumed
static_mw:                      # all assumed
  sram_per_mib: 5
  per_1024_macs: 2
  per_vector_lane: 0.02
  per_router: 0.5
  control_core: 1
)";

double amount_of(const YamlNode& node) {
  const double value = node.as_real();
  if (value < 0) throw Refusal("bad-value", "{}: {} cannot be negative", node.where(), node.key);
  return value;
}

/// Unsigned types cost what signed ones do, and 64 bits twice what 32 do.
std::array<double, element_type_count> costs_by_type(const YamlNode& table) {
  table.allow_keys({"int8", "int16", "int32", "bf16", "fp16", "float32"});
  std::array<double, element_type_count> costs{};
  for (int index = 0; index < element_type_count; ++index) {
    const auto type = static_cast<ElementType>(index);
    const char* key = type == ElementType::bfloat16  ? "bf16"
                      : type == ElementType::float16 ? "fp16"
                      : type == ElementType::float32 ? "float32"
                      : size_of(type) == 1           ? "int8"
                      : size_of(type) == 2           ? "int16"
                                                     : "int32";
    costs[index] = amount_of(table.at(key)) * (type == ElementType::int64 ? 2 : 1);
  }
  return costs;
}

std::map<int64_t, double> sram_costs(const YamlNode& table) {
  std::map<int64_t, double> costs;
  for (const YamlNode& entry : table.as_map()) {
    const int64_t size = parse_size(entry.key, entry.where());
    if (size == 0 || amount_of(entry) == 0) {
      throw Refusal("bad-value", "{}: a size and its energy must be above 0", entry.where());
    }
    costs[size] = amount_of(entry);
  }
  if (costs.empty()) throw Refusal("bad-value", "{}: give at least one size", table.where());
  return costs;
}

}  // namespace

double Technology::mac_pj(ElementType type) const {
  const ElementType accumulator = is_float(type)       ? ElementType::float32
                                  : size_of(type) == 1 ? ElementType::int32
                                                       : ElementType::int64;
  return multiply_pj[static_cast<size_t>(type)] + add_pj[static_cast<size_t>(accumulator)];
}

double Technology::sram_pj_per_byte(double bank_bytes) const {
  const auto& table = sram_pj_per_64_bits;
  if (table.size() == 1) return table.begin()->second / 8;
  auto above = table.upper_bound(static_cast<int64_t>(bank_bytes));
  if (above == table.begin()) ++above;
  if (above == table.end()) --above;
  const auto below = std::prev(above);
  const double exponent =
      std::log(above->second / below->second) / std::log(1.0 * above->first / below->first);
  return below->second * std::pow(std::max(1.0, bank_bytes) / below->first, exponent) / 8;
}

std::string_view default_technology() { return technology_7nm; }

Technology parse_technology(std::string_view yaml, const std::string& file) {
  const YamlNode root = parse_yaml(yaml, file);
  root.check_format();
  root.allow_keys({"format", "name", "multiply_pj", "add_pj", "sram_pj_per_64_bits",
                   "link_pj_per_64_bits", "external_pj_per_64_bits", "instruction_pj",
                   "static_mw"});
  const YamlNode& leakage = root.at("static_mw");
  leakage.allow_keys(
      {"sram_per_mib", "per_1024_macs", "per_vector_lane", "per_router", "control_core"});
  return {.name = root.at("name").as_text(),
          .multiply_pj = costs_by_type(root.at("multiply_pj")),
          .add_pj = costs_by_type(root.at("add_pj")),
          .sram_pj_per_64_bits = sram_costs(root.at("sram_pj_per_64_bits")),
          .link_pj_per_64_bits = amount_of(root.at("link_pj_per_64_bits")),
          .external_pj_per_64_bits = amount_of(root.at("external_pj_per_64_bits")),
          .instruction_pj = amount_of(root.at("instruction_pj")),
          .sram_mw_per_mib = amount_of(leakage.at("sram_per_mib")),
          .mw_per_1024_macs = amount_of(leakage.at("per_1024_macs")),
          .mw_per_vector_lane = amount_of(leakage.at("per_vector_lane")),
          .mw_per_router = amount_of(leakage.at("per_router")),
          .control_core_mw = amount_of(leakage.at("control_core")),
          .yaml = std::string(yaml)};
}

}  // namespace slipway::reports

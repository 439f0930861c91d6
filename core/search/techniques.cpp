#include "search/techniques.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

#include "remat/solve.hpp"

namespace remat {
namespace {

struct Switch {
  std::string_view name;
  bool search::Techniques::* is_on;
};

constexpr auto kSwitches = std::to_array<Switch>({{"order", &search::Techniques::order},
                                                  {"chain", &search::Techniques::chain},
                                                  {"chain-dp", &search::Techniques::chain_dp},
                                                  {"chain-prices", &search::Techniques::chain_prices},
                                                  {"chain-binomial", &search::Techniques::chain_binomial},
                                                  {"tiling", &search::Techniques::tiling},
                                                  {"min-cut", &search::Techniques::min_cut},
                                                  {"bounds", &search::Techniques::bounds},
                                                  {"exact", &search::Techniques::exact},
                                                  {"least-peak", &search::Techniques::least_peak},
                                                  {"windows", &search::Techniques::windows},
                                                  {"anneal", &search::Techniques::anneal},
                                                  {"lanes", &search::Techniques::lanes}});

}  // namespace

std::string technique_names(std::string_view separator) {
  std::string names;
  for (const Switch& entry : kSwitches) names.append(names.empty() ? "" : separator).append(entry.name);
  return names;
}

search::Techniques search::techniques_without(std::span<const std::string> names) {
  Techniques techniques;
  for (const std::string& name : names) {
    const auto* const entry = std::ranges::find(kSwitches, name, &Switch::name);
    if (entry == kSwitches.end()) {
      throw std::invalid_argument("the search has no phase \"" + name + "\"; its phases are " +
                                  technique_names(", "));
    }
    techniques.*entry->is_on = false;
  }
  return techniques;
}

}  // namespace remat

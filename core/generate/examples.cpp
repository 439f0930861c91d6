#include <initializer_list>
#include <string_view>

#include "generate/builders.hpp"

namespace remat::generate {
namespace {

struct Lettered {
  char name = 0;
  /// Each letter names one input.
  std::string_view inputs;
  Bytes run_mem = 0;
  Bytes output_mem = 1;
  Time time_cost = 1;
};

Problem example(Bytes budget, MemoryRule rule, std::initializer_list<Lettered> ops) {
  Listing listing;
  std::string letters;
  for (const Lettered& op : ops) {
    std::vector<OpId> inputs;
    for (const char input : op.inputs) inputs.push_back(static_cast<OpId>(letters.find(input)));
    listing.add({op.name}, inputs, op.run_mem, op.output_mem, op.time_cost);
    letters += op.name;
  }
  return listing.finish(budget, rule);
}

}  // namespace

Problem worked1(std::int32_t /*size*/, std::uint64_t /*seed*/) {
  return example(350, MemoryRule::kOverlap,
                 {{'A', "", 100, 100, 10},
                  {'B', "", 100, 100, 5},
                  {'C', "", 100, 100, 5},
                  {'D', "ABC", 50, 100, 2},
                  {'E', "D", 100, 100, 2},
                  {'F', "AEC", 50, 100, 2}});
}

Problem worked2(std::int32_t /*size*/, std::uint64_t /*seed*/) {
  return example(350, MemoryRule::kOverlap,
                 {{'A', "", 100, 100, 10},
                  {'B', "", 100, 100, 10},
                  {'C', "", 100, 25, 10},
                  {'D', "", 100, 25, 10},
                  {'E', "AB", 100, 100, 5},
                  {'F', "CD", 100, 100, 10},
                  {'G', "EF", 100, 100, 10},
                  {'H', "G", 100, 100, 10},
                  {'I', "EFH", 50, 100, 10}});
}

Problem slots17(std::int32_t /*size*/, std::uint64_t /*seed*/) {
  return example(4, MemoryRule::kAdditive,
                 {{'E', ""},
                  {'D', "E"},
                  {'L', ""},
                  {'K', "L"},
                  {'J', "KD"},
                  {'Q', ""},
                  {'P', "Q"},
                  {'O', "P"},
                  {'N', "O"},
                  {'M', "NP"},
                  {'F', ""},
                  {'G', "FM"},
                  {'C', "DF"},
                  {'I', "J"},
                  {'H', "I"},
                  {'B', "CH"},
                  {'A', "BG"}});
}

}  // namespace remat::generate

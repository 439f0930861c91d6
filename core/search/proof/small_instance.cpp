#include "search/proof/small_instance.hpp"

#include "search/order/rankings.hpp"

namespace remat::search {

bool SmallInstance::can_hold(const Instance& source) {
  int values = 0;
  for (Op op = 0; op < source.count() && values <= BitSet::kCapacity; ++op) {
    values += source.readers[op].empty() ? 1 : 0;
    for (const Value value : source.results(op)) values += source.users[value].empty() ? 0 : 1;
  }
  return values <= BitSet::kCapacity;
}

SmallInstance::SmallInstance(const Instance& source) : own(source.count()), descendants(source.count()) {
  std::vector<Value> local(source.value_count());
  // A Knapsack's table doubles with each long edge, and this order keeps edges short whatever the file's is.
  for (const Op op : depth_first_order(source)) {
    for (const Value value : source.reads[op]) reads.push(local[value]);
    const Value target = source.overwrites[op] == kNone ? kNone : local[source.overwrites[op]];
    add({source.step_mem[op], source.time[op], source.once[op] != 0, target}, op);
    for (const Value value : source.results(op)) {
      if (!source.users[value].empty()) local[value] = add_result(source.size[value]);
    }
    if (source.readers[op].empty()) ends.insert(add_result(0));
    made.back() = source.made[op];
  }
  link();
  for (Op op = count(); op-- > 0;) {
    for (const Value value : results(op)) own[op].insert(value);
    for (const Op reader : readers[op]) (descendants[op] |= descendants[reader]) |= own[reader];
  }
}

Bytes SmallInstance::size_of(const BitSet& values) const {
  Bytes total = 0;
  values.for_each([&](Value value) { total += size[value]; });
  return total;
}

}  // namespace remat::search

#include <atomic>
#include <utility>

#include "remat/execute_order.hpp"

namespace remat::challenge {

struct NodeList::Storage {
  std::vector<Node> nodes;
  Storage* next_to_delete = nullptr;

  /// Deleting a list releases its nodes' lists. Those are queued, or a long chain would overflow the stack.
  static void release(Storage* storage) {
    thread_local Storage* queue = nullptr;
    thread_local bool draining = false;
    storage->next_to_delete = std::exchange(queue, storage);
    if (std::exchange(draining, true)) return;
    while (queue != nullptr) delete std::exchange(queue, queue->next_to_delete);
    draining = false;
  }
};

NodeList::NodeList(std::initializer_list<Node> nodes) : NodeList(std::vector<Node>(nodes)) {}

NodeList::NodeList(std::vector<Node> nodes) : storage_(new Storage{std::move(nodes)}, Storage::release) {}

NodeList::operator const std::vector<Node>&() const {
  static const std::vector<Node> none;
  return storage_ ? storage_->nodes : none;
}

const Node* NodeList::begin() const {
  return storage_ ? storage_->nodes.data() : nullptr;
}

const Node* NodeList::end() const {
  return begin() + size();
}

std::size_t NodeList::size() const {
  return storage_ ? storage_->nodes.size() : 0;
}

const Node& NodeList::operator[](std::size_t index) const {
  return storage_->nodes[index];
}

void NodeList::push_back(Node node) {
  if (storage_.use_count() != 1) *this = NodeList(std::vector<Node>(begin(), end()));
  storage_->nodes.push_back(std::move(node));
}

NodeIdentity::NodeIdentity() noexcept
    : value_([] {
        static std::atomic<std::uint64_t> made{0};
        return made++;
      }()) {}

}  // namespace remat::challenge

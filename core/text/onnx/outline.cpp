#include "text/onnx/outline.hpp"

#include <algorithm>
#include <array>

#include "text/onnx/wire.hpp"

namespace remat::onnx {
namespace {

/// A message up to this size is copied whole: it may be a constant that decides a shape.
constexpr std::size_t kSmall = std::size_t{1} << 14U;
constexpr std::size_t kWindow = std::size_t{1} << 16U;

enum class Message : std::uint8_t { kModel, kFunction, kGraph, kNode, kAttribute, kSparse, kTensor };

struct Nesting {
  Message outer;
  std::uint32_t tag;
  Message inner;
};

/// These are the ways from a model to a tensor, by the field numbers of onnx.proto.
constexpr std::array<Nesting, 12> kNestings{{
    {Message::kModel, 7, Message::kGraph},
    {Message::kModel, 25, Message::kFunction},
    {Message::kFunction, 7, Message::kNode},
    {Message::kGraph, 1, Message::kNode},
    {Message::kGraph, 5, Message::kTensor},
    {Message::kGraph, 15, Message::kSparse},
    {Message::kNode, 5, Message::kAttribute},
    {Message::kAttribute, 5, Message::kTensor},
    {Message::kAttribute, 6, Message::kGraph},
    {Message::kAttribute, 22, Message::kSparse},
    {Message::kSparse, 1, Message::kTensor},
    {Message::kSparse, 2, Message::kTensor},
}};

bool is_wanted(Message message, std::uint32_t tag) {
  constexpr std::uint32_t kTrainingInfo = 20;
  // Of a tensor: its dimensions, type and name.
  if (message == Message::kTensor) return tag == 1 || tag == 2 || tag == 8;
  return message != Message::kModel || tag != kTrainingInfo;
}

class Outliner {
 public:
  Outliner(std::uint64_t file_size, const ReadAt& read, const Limits& limits)
      : file_size_(file_size), read_(read), limits_(limits) {}

  std::string copy(Message message, std::uint64_t begin, std::uint64_t end, std::size_t depth) {
    // A subgraph is three messages below its graph.
    check_limit(depth / 3, limits_.depth + 1, "nested subgraphs");
    std::string result;
    while (begin < end) {
      const auto [tag, head, body] =
          measure_field(bytes_at(begin, std::min<std::uint64_t>(FieldExtent::kMaxHead, end - begin)));
      if (body > end - begin - head) fail_damaged();
      const auto nesting = std::ranges::find_if(kNestings, [message, tag = tag](const Nesting& way) {
        return way.outer == message && way.tag == tag;
      });
      if (body > kSmall && nesting != kNestings.end()) {
        append_field(result, tag, copy(nesting->inner, begin + head, begin + head + body, depth + 1));
      } else if (is_wanted(message, tag)) {
        copied_ += std::min<std::uint64_t>(head + body, limits_.bytes + 1);
        check_limit(copied_, limits_.bytes, "bytes in the model, apart from its weights,");
        result += bytes_at(begin, head + body);
      }
      begin += head + body;
    }
    return result;
  }

 private:
  std::string_view bytes_at(std::uint64_t offset, std::size_t size) {
    if (offset + size > window_offset_ + window_.size()) {
      window_offset_ = offset;
      window_ = read_(offset, std::min<std::uint64_t>(std::max(size, kWindow), file_size_ - offset));
      if (window_.size() < size) fail_damaged();
    }
    return window_.substr(offset - window_offset_, size);
  }

  std::uint64_t file_size_;
  const ReadAt& read_;
  const Limits& limits_;
  /// This is what was read last. Offsets only grow.
  std::string_view window_;
  std::uint64_t window_offset_ = 0;
  std::size_t copied_ = 0;
};

}  // namespace

std::string outline(std::uint64_t file_size, const ReadAt& read, const Limits& limits) {
  return Outliner(file_size, read, limits).copy(Message::kModel, 0, file_size, 0);
}

}  // namespace remat::onnx

#include <algorithm>
#include <stdexcept>

#include "remat/buffer_table.hpp"
#include "text/read/characters.hpp"
#include "text/report/escape.hpp"
#include "text/report/writer.hpp"

namespace remat {
namespace {

/// Quotes also what read_buffers would take for a comment, a ruler or another delimiter, or would tidy.
std::string text_field(const std::string& word) {
  const auto is_word = [](char c) { return text::is_letter(c) || text::is_digit(c) || c == '_'; };
  const auto is_plain = [&](char c) { return is_word(c) || text::is_one_of(c, ".#-/:"); };
  if (word.empty()) return R"("")";
  if (is_word(word[0]) && std::ranges::all_of(word, is_plain)) return word;
  if (word.size() > 1 && word[0] == '-' && std::all_of(word.begin() + 1, word.end(), text::is_digit))
    return word;
  const std::string field = report::csv_field(word);
  return field.starts_with('"') ? field : '"' + field + '"';
}

}  // namespace

void write_buffers(std::span<const Buffer> buffers, std::span<const Bytes> offsets, const TextSink& sink) {
  const bool placed = offsets.size() == buffers.size();
  if (!placed && !offsets.empty()) throw std::invalid_argument("there must be one offset for each buffer");
  const bool aligned =
      std::ranges::any_of(buffers, [](const Buffer& buffer) { return buffer.alignment != 1; });
  const bool devices = std::ranges::any_of(buffers, [](const Buffer& buffer) { return buffer.device != 0; });
  const bool named = std::ranges::any_of(buffers, [](const Buffer& buffer) { return !buffer.name.empty(); });
  report::Writer out(sink);
  out << "id,lower,upper,size" << (aligned ? ",alignment" : "") << (devices ? ",device" : "")
      << (placed ? ",offset" : "") << (named ? ",name\n" : "\n");
  for (std::size_t row = 0; row < buffers.size(); ++row) {
    const Buffer& buffer = buffers[row];
    out << text_field(buffer.id) << ',' << buffer.lower << ',' << buffer.upper << ',' << buffer.size;
    if (aligned) out << ',' << buffer.alignment;
    if (devices) out << ',' << buffer.device;
    if (placed) out << ',' << offsets[row];
    if (named) out << ',' << text_field(buffer.name);
    out << '\n';
  }
  out.flush();
}

}  // namespace remat

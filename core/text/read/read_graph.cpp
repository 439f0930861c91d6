#include <algorithm>
#include <optional>

#include "remat/buffer_table.hpp"
#include "text/read/characters.hpp"
#include "text/read/decode.hpp"
#include "text/read/formats.hpp"
#include "text/read/refusals.hpp"
#include "text/read/version_1.hpp"

namespace remat::text {
namespace {

void read_format(Draft& draft, const Detection& detection) {
  const auto& [format, body, title, by_sign] = detection;
  if (trim(draft.source().text()).empty()) fail(place_of(draft.source().text()), "the text is empty");
  if (!format.reads_preamble && !title.empty())
    draft.source().warn(place_of(title), "the text above the graph was taken for a title and ignored");
  format.read(draft, body);
}

/// Sets `scale` if the times need another.
GraphFile read_at_scale(std::string_view bytes, const Limits& limits, const ReadOptions& options,
                        std::optional<TimeReader::Scale>& scale) {
  Source source(bytes, limits);
  if (scale) source.times().set_scale(*scale);
  if (source.failed()) return {.diagnostics = source.diagnostics()};
  strip_fences(source, is_graph_line);
  const Detection detection = detect_format(source.text(), options.input_format);
  const InputFormat format = detection.format.id;
  Draft draft(source, format, options);
  source.attempt([&] { read_format(draft, detection); });
  // What has a format's sign gets that format's errors, but JSON is the syntax of many.
  const bool in_doubt = source.failed() ? !detection.by_sign || format == InputFormat::kJson
                                        : format == InputFormat::kEdgeList && !detection.by_sign;
  if (std::string refusal = in_doubt && !options.input_format ? refuse_text(source.text()) : "";
      !refusal.empty())
    return {.diagnostics = {{.message = std::move(refusal)}}};
  scale = source.failed() ? std::nullopt : source.times().better_scale(draft.total_time());
  GraphFile file = draft.finish();
  file.origin.format = detection.format.name;
  return file;
}

}  // namespace

GraphFile read_graph(std::string_view bytes, const Limits& limits, const ReadOptions& options) {
  std::optional<TimeReader::Scale> scale;
  GraphFile file = read_at_scale(bytes, limits, options, scale);
  // The decimals only grow, and the mark is found once.
  while (scale) {
    file = {};
    file = read_at_scale(bytes, limits, options, scale);
  }
  if (has_errors(file.diagnostics) && !options.input_format && is_buffer_table(bytes)) {
    file.origin = {};
    file.diagnostics = {{.message =
                             "this is a table of buffers, not a graph; give it to 'remat allocate' or to "
                             "the page's Buffers view"}};
  }
  if (has_errors(file.diagnostics) && !options.input_format && looks_like_plan(decode(bytes).text)) {
    file.origin = {.is_plan = true};
    Diagnostic fault =
        *std::ranges::find(file.diagnostics, Diagnostic::Severity::kError, &Diagnostic::severity);
    fault.message = "this is a plan, not a graph; give it to 'remat check' or to the page's Check my order";
    file.diagnostics = {fault};
  }
  if (options.version_1) convert_from_version_1(file, *options.version_1);
  return file;
}

}  // namespace remat::text

#include <limits>

#include "allocate/jobs.hpp"
#include "bridge/model.hpp"
#include "remat/buffer_table.hpp"

namespace remat::wasm {
namespace {

constexpr std::int32_t kMaxIndex = std::numeric_limits<std::int32_t>::max();

Strategy to_strategy(const Arg& strategy) {
  return strategy ? static_cast<Strategy>(strategy.choice({"offsets", "pool", "slots"})) : Strategy::kOffsets;
}

AllocateOptions to_options(const Arg& args) {
  AllocateOptions options{.strategy = to_strategy(args["strategy"])};
  if (args["alignment"]) options.alignment = args["alignment"].integer(1);
  if (args["capacity"]) options.capacity = args["capacity"].limit();
  if (args["range"]) options.range = static_cast<std::int32_t>(args["range"].integer(0, kMaxIndex));
  if (args["autoRange"].boolean()) options.range.reset();
  return options;
}

/// Ids and names cross as one string, each followed by a NUL, which is far cheaper than a string for each.
std::vector<std::string> to_words(const Arg& packed) {
  std::vector<std::string> words;
  const std::string all = packed.text();
  for (std::size_t begin = 0, end = 0; (end = all.find('\0', begin)) != std::string::npos; begin = end + 1) {
    words.push_back(all.substr(begin, end - begin));
  }
  return words;
}

val words_to_js(const std::vector<Buffer>& buffers, std::string Buffer::* word) {
  std::string all;
  for (const Buffer& buffer : buffers) all.append(buffer.*word).push_back('\0');
  return to_js(all);
}

std::vector<Buffer> to_buffers(const Arg& args) {
  std::vector<std::string> ids = to_words(args["ids"]);
  std::vector<std::string> names =
      args["names"] ? to_words(args["names"]) : std::vector<std::string>(ids.size());
  if (names.size() != ids.size()) args["names"].refuse("as long as ids");
  std::vector<Buffer> buffers(ids.size());
  const auto column = [&](const char* name, std::optional<std::int64_t> fallback = {}) {
    const Arg given = args[name];
    auto values = given || !fallback ? given.integers() : std::vector(buffers.size(), *fallback);
    if (values.size() != buffers.size()) given.refuse("as long as ids");
    return values;
  };
  const auto lower = column("lower");
  const auto upper = column("upper");
  const auto size = column("size");
  const auto alignment = column("alignment", 1);
  const auto device = column("device", 0);
  const auto scratch = column("scratch", 0);
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    if (device[i] < 0 || device[i] > kMaxIndex) args["device"].refuse("numbers from 0 to 2^31 - 1");
    buffers[i] = {std::move(ids[i]), lower[i],           upper[i],
                  size[i],           alignment[i],       static_cast<std::int32_t>(device[i]),
                  scratch[i] != 0,   std::move(names[i])};
  }
  return buffers;
}

val buffers_to_js(const std::vector<Buffer>& buffers) {
  return object({{"ids", words_to_js(buffers, &Buffer::id)},
                 {"names", words_to_js(buffers, &Buffer::name)},
                 {"lower", column_of<std::int64_t>(buffers, &Buffer::lower)},
                 {"upper", column_of<std::int64_t>(buffers, &Buffer::upper)},
                 {"size", column_of<std::int64_t>(buffers, &Buffer::size)},
                 {"alignment", column_of<std::int64_t>(buffers, &Buffer::alignment)},
                 {"device", column_of<std::int32_t>(buffers, &Buffer::device)},
                 {"scratch", column_of<std::int32_t>(buffers, &Buffer::scratch)}});
}

val arena_to_js(const Arena& arena) {
  return object({{"device", to_js(arena.device)},
                 {"size", to_js(arena.size)},
                 {"lowerBound", to_js(arena.lower_bound)},
                 {"provedBound", to_js(arena.proved_bound)},
                 {"blocks", to_js(arena.blocks)}});
}

val layout_to_js(const Layout& layout, Strategy strategy) {
  return object({{"arena", to_js(layout.arena())},
                 {"lowerBound", to_js(layout.lower_bound())},
                 {"offsets", to_js(layout.offsets)},
                 {"blocks", strategy == Strategy::kOffsets ? val() : to_js(layout.blocks)},
                 {"arenas", array(layout.arenas, arena_to_js)},
                 {"range", strategy == Strategy::kPool ? to_js(layout.range) : val()}});
}

Search allocate_search(const Request& request) {
  const AllocateOptions options = to_options(request.args);
  return make_search(
      allocation::make_layout_job(to_buffers(request.args["buffers"]), options, to_search_options(request)),
      [strategy = options.strategy](const allocation::LayoutJob& job) {
        return layout_to_js(job.layout(), strategy);
      });
}

val plan_buffers_call(Request& request) {
  const PlanBuffers found =
      plan_buffers(to_problem(request), to_plan(request.args["plan"]), to_strategy(request.args["strategy"]));
  const auto [actions, begin] = buffer_actions(found);
  return object(
      {{"buffers", buffers_to_js(found.buffers)},
       {"firstRun", to_js(found.first_run)},
       {"lastRun", to_js(found.last_run)},
       {"scratchBuffer", to_js(found.scratch)},
       {"copyBegin", to_js(found.copy_begin)},
       {"copyKind", column_of<std::int32_t>(found.copies, &CopyStorage::kind)},
       {"copyBuffer", column_of<std::int32_t>(found.copies, &CopyStorage::buffer)},
       {"kept", to_js(found.kept)},
       {"residentBuffer", to_js(found.resident)},
       {"actions", object({{"begin", to_js(begin)},
                           {"verb", column_of<std::int32_t>(actions, &BufferAction::verb)},
                           {"after", column_of<std::int32_t>(actions, &BufferAction::after)},
                           {"subject", column_of<std::int32_t>(actions, &BufferAction::subject)}})}});
}

val read_buffers_call(Request& request) {
  const BufferFile file = read_buffers(request.args["input"].text());
  return object({{"buffers", has_errors(file.diagnostics) ? val() : buffers_to_js(file.buffers)},
                 {"diagnostics", to_js(file.diagnostics)}});
}

val write_buffers_call(Request& request) {
  const Arg offsets = request.args["offsets"];
  std::string text;
  write_buffers(to_buffers(request.args["buffers"]), offsets ? offsets.integers() : std::vector<Bytes>(),
                [&](std::string_view piece) { text += piece; });
  return to_js(text);
}

}  // namespace

EMSCRIPTEN_BINDINGS(allocate) {
  export_job("allocate", allocate_search);
  export_call("planBuffers", plan_buffers_call);
  export_call("readBuffers", read_buffers_call);
  export_call("writeBuffers", write_buffers_call);
}

}  // namespace remat::wasm

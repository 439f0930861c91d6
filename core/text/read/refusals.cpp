#include "text/read/refusals.hpp"

#include <algorithm>

#include "text/read/characters.hpp"
#include "text/read/fields.hpp"
#include "text/read/json.hpp"

namespace remat::text {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t kSampleLength = 8192;

constexpr std::string_view kUnpack = ", not plain text; unpack it and give the text file inside";
constexpr std::string_view kSave = ", not plain text; save or copy its contents as plain text";
constexpr std::string_view kRaw = ", not plain text; give the address or the contents of the raw file";
constexpr std::string_view kNotText = ", not plain text";
constexpr std::string_view kWeightsOnly = ", which holds weights and no graph; export the model to ONNX";
constexpr std::string_view kFromPyTorch =
    ", which is not read; export the model with torch.onnx.export, or capture its training step with "
    "remat.torch.capture";
constexpr std::string_view kFromTensorFlow = ", which is not read; convert the model to ONNX with tf2onnx";
constexpr std::string_view kFromXla =
    ", which is not read; export the model to ONNX, since XLA's own dumps as DOT have no sizes";
constexpr std::string_view kFromNetworkX =
    ", which is not read; load it with NetworkX and save networkx.node_link_data(G) as JSON";

struct Signature {
  std::string_view magic;
  std::string_view name;
  std::string_view advice;
  std::size_t offset = 0;
};

constexpr Signature kFiles[] = {
    {"PK\3\4", "a ZIP archive or an Office document",
     ", not plain text; unpack it, or save it as plain text or CSV"},
    {"PK\5\6", "an empty ZIP archive", kNotText},
    {"Rar!\x1A\7", "a RAR archive", kUnpack},
    {"7z\xBC\xAF\x27\x1C", "a 7-Zip archive", kUnpack},
    {"\3757zXZ", "an xz file", kUnpack},
    {"1AY&SY", "a bzip2 file", kUnpack, 4},
    {"\x28\xB5\x2F\xFD", "a Zstandard file", kUnpack},
    {"ustar\0"sv, "a tar archive", kUnpack, 257},
    {"ustar  \0"sv, "a tar archive", kUnpack, 257},
    {"%PDF-", "a PDF document", kSave},
    {"\xD0\xCF\x11\xE0", "an Office document", kSave},
    {"{\\rtf", "a Rich Text document", kSave},
    {"<!doctype html", "a web page", kRaw},
    {"<html", "a web page", kRaw},
    {"version https://git-lfs", "a Git LFS pointer",
     ", not plain text; fetch the file itself with 'git lfs pull'"},
    {"\x89PNG", "a PNG image", kNotText},
    {"\xFF\xD8\xFF", "a JPEG image", kNotText},
    {"\177ELF", "a program", kNotText},
    {"\0\0\0\0{"sv, "a safetensors file", kWeightsOnly, 4},
    {"GGUF\3\0"sv, "a GGUF file", kWeightsOnly},
    {"\x80\2\x8A\x0A\x6C\xFC", "a pickled PyTorch file", kFromPyTorch},
    {"TFL3", "a TensorFlow Lite model", kFromTensorFlow, 4},
    {"\0ORTM"sv, "a model in ONNX Runtime's own format (.ort)",
     ", which is not read; give the .onnx file that it was made from", 3},
    {"\x89HDF", "an HDF5 file, such as a Keras model", kFromTensorFlow},
};

/// These are recognised by how a line starts.
constexpr Signature kTexts[] = {
    {"HloModule ", "HLO text", kFromXla},
    {"ENTRY ", "HLO text", kFromXla},
    {"func.func ", "MLIR, such as StableHLO", kFromXla},
    {"graph():", "an FX print-out", kFromPyTorch},
    {"def forward(self", "an FX print-out, or Python code", kFromPyTorch},
    {"opcode  ", "an FX print-out", kFromPyTorch},
    {"graph(%", "a TorchScript print-out", kFromPyTorch},
    {"ir_version:", "an ONNX model as text", ", which is not read; save it in binary with onnx.save"},
    {"node {", "a TensorFlow graph as text", kFromTensorFlow},
    {"layer {", "a Caffe model", ", which is not read; convert it to ONNX"},
    {"# remat ops ", "a plan", ", not a graph"},
    {"sequenceDiagram", "a Mermaid sequence diagram", ", and only flowcharts are read"},
    {"stateDiagram", "a Mermaid state diagram", ", and only flowcharts are read"},
    {"classDiagram", "a Mermaid class diagram", ", and only flowcharts are read"},
};

std::string refusal(std::string_view name, std::string_view advice) {
  return "this is " + std::string(name) + std::string(advice);
}

bool has(std::string_view text, std::string_view part) {
  return text.find(part) != kNowhere;
}

}  // namespace

std::string refuse_bytes(std::string_view bytes) {
  constexpr std::size_t kFirstEntry = 512;
  const std::string_view entries = bytes.starts_with("PK\3\4") ? bytes.substr(0, kFirstEntry) : "";
  if (has(entries, "/data.pkl")) return refusal("a pickled PyTorch file", kFromPyTorch);
  for (const char* entry : {"archive_format", "/data/weights/", "/data/constants/", "/data/sample_inputs/",
                            "/data/aotinductor/", "serialized_exported_program"}) {
    if (has(entries, entry)) {
      return refusal(
          "a program saved by torch.export (.pt2)",
          ", which is not read; give the model to remat.torch.capture, or export it with torch.onnx.export");
    }
  }
  for (const auto& [magic, name, advice, offset] : kFiles) {
    const std::string_view place = offset == 0 ? trim(bytes) : bytes.substr(std::min(offset, bytes.size()));
    if (same_ignoring_case(place.substr(0, magic.size()), magic)) return refusal(name, advice);
  }
  if (bytes.size() > 2 && bytes[0] == '\x80' && bytes[1] >= 2 && bytes[1] <= 5) {
    return refusal("a Python pickle",
                   ", which is not read; export a pickled PyTorch model to ONNX, or save a NetworkX graph's "
                   "node_link_data as JSON");
  }
  return "";
}

bool looks_like_plan(std::string_view text) {
  const std::string_view sample = trim(text).substr(0, kSampleLength);
  if (sample.starts_with("# remat ops ") || sample.starts_with("Order:")) return true;
  if (starts_json(sample)) return has_root_key(text, {"steps"}) && !has_root_key(text, {"operators"});
  // A list in braces, as the challenge's statement writes its answers, or as a program would return it.
  const std::size_t open = sample.find('{');
  const std::string_view list = open == kNowhere ? "" : sample.substr(open + 1);
  const auto is_in_list = [](char c) {
    return is_letter(c) || is_digit(c) || is_space(c) || !is_ascii(c) || is_one_of(c, ",'_*};");
  };
  if (open < sample.find_first_of("#\n") && has(list, ",") && std::ranges::all_of(list, is_in_list))
    return true;
  // The statement also declares each recomputed copy, with a prime.
  for (std::string_view rest = sample; !rest.empty();) {
    const std::string_view variable = declared_node(take_line(rest));
    if (variable.ends_with('\'') || variable.ends_with("’") || variable.ends_with("′")) return true;
  }
  return false;
}

std::string_view declared_node(std::string_view line) {
  constexpr std::string_view kType = "Node ";
  line = trim(line);
  const std::size_t end = line.find_first_of("{(=");
  if (!line.starts_with(kType) || end == kNowhere || !has(line, "\"")) return "";
  return trim(line.substr(kType.size(), end - kType.size()));
}

std::string refuse_text(std::string_view text) {
  text = trim(text);
  const std::string_view sample = text.substr(0, kSampleLength);
  if (sample.starts_with('<')) {
    if (has(sample, "<graphml")) return refusal("GraphML", kFromNetworkX);
    if (has(sample, "<gexf")) return refusal("GEXF", kFromNetworkX);
    if (sample.starts_with("<?xml"))
      return refusal("XML", ", which is not read; save the graph as JSON or DOT");
  }
  if (starts_json(sample) && has_root_key(text, {"workflow"})) {
    return refusal("WfCommons JSON",
                   ", which is not read; write its tasks as node-link JSON, each with the size of its output "
                   "files as output_mem and its time as time_cost");
  }
  if (has(sample, "= placeholder[target=")) return refusal("an FX print-out", kFromPyTorch);
  if (!has(sample, "{") && has(sample, "graph") && (has(sample, "node [") || has(sample, "node\n")) &&
      has(sample, " id ") && has(sample, "]")) {
    return refusal("GML", kFromNetworkX);
  }
  for (std::string_view rest = sample; !rest.empty();) {
    const std::string_view line = trim(take_line(rest));
    for (const Signature& kind : kTexts) {
      if (line.starts_with(kind.magic)) return refusal(kind.name, kind.advice);
    }
  }
  return "";
}

}  // namespace remat::text

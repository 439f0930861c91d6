#pragma once

#include <functional>
#include <string>

#include "cli/command.hpp"
#include "text/report/writer.hpp"

namespace remat::cli {

struct InputFile {
  /// Diagnostics call the file this, which is its path or `<stdin>`.
  std::string name;
  std::string bytes;
};

/// Reads a whole file, or standard input for `-`. Of an ONNX file, reads all but the weights. Throws
/// UsageError.
[[nodiscard]] InputFile read_file(const std::string& path);

/// --out, and --format with --json when there are `formats`, given as `a|b|c` with the default first.
[[nodiscard]] Flags output_flags(const std::string& formats = "");

/// Says where a command's result goes: standard output, or the file that --out names.
class Output {
 public:
  /// Make it before a long search: it throws UsageError now if the file could not be written later.
  explicit Output(const Arguments& arguments);

  /// The word after --format, `json` for --json, the file's extension if it is a format, or `fallback`.
  [[nodiscard]] std::string format(const std::string& fallback = "text") const;
  [[nodiscard]] bool is_file() const { return path_ != "-"; }
  [[nodiscard]] bool is_terminal() const;
  /// A file is replaced only once `produce` has returned and every byte is written.
  void write(const std::function<void(report::Writer&)>& produce) const;

 private:
  std::string path_;
  std::string format_;
};

}  // namespace remat::cli

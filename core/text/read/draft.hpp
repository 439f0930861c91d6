#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "remat/read.hpp"
#include "text/read/keys.hpp"
#include "text/read/missing_figures.hpp"
#include "text/read/source.hpp"

namespace remat::text {

/// Holds the GraphFile that a format's reader is filling in.
class Draft {
 public:
  /// Holds a kept output as it is written.
  struct Output {
    /// This is a name, or else an id.
    std::string op;
    bool is_id = false;
    std::int32_t result = 0;
    Place place = nullptr;
  };

  Draft(Source& source, InputFormat format, const ReadOptions& options);

  [[nodiscard]] Source& source() const { return source_; }
  [[nodiscard]] const ReadOptions& options() const { return options_; }
  [[nodiscard]] Origin& origin() { return file_.origin; }
  [[nodiscard]] MissingFigures& figures() { return figures_; }
  [[nodiscard]] GraphTraits& traits() { return traits_; }
  [[nodiscard]] std::vector<Output>& outputs() { return outputs_; }
  [[nodiscard]] const Graph& graph() const { return file_.graph; }
  /// No less than the total of the times added, however they were rounded.
  [[nodiscard]] double total_time() const { return total_time_; }

  /// Like text::key_of, but the attributes that the options name take the place of the costs' own.
  [[nodiscard]] Key key_of(std::string_view word) const;
  [[nodiscard]] bool is_size_key(std::string_view word) const;
  [[nodiscard]] bool is_time_key(std::string_view word) const;
  /// Tells whether a lenient reading passes over something that counts today, which it then notes.
  bool passes_over();

  /// Its size and time may be kUnset.
  void add(const Operator& given, Place place);
  /// Notes a line whose id could not be read, after which an unknown input is no news.
  void add_unreadable() { incomplete_ = true; }
  /// Checks the operators together and reports their faults. Returns null if the text has errors.
  const Graph* build();

  /// Takes unquoted text. A setting may be repeated, but not changed.
  void set(Key key, std::string_view value, Place place);
  /// Reads text such as `rule=overlap require=all`.
  void read_settings(std::string_view text, char delimiter);
  [[nodiscard]] bool has(Key key) const { return settings_[index_of(key)].has_value(); }

  [[nodiscard]] GraphFile finish();

 private:
  struct Setting {
    std::string value;
    Place place;
    bool names_bytes = false;
  };
  static std::size_t index_of(Key key) {
    return static_cast<std::size_t>(key) - static_cast<std::size_t>(Key::kBudget);
  }
  [[nodiscard]] std::string normal_value(Key key, std::string_view value, Place place);
  [[nodiscard]] const std::optional<Setting>& setting(Key key) const { return settings_[index_of(key)]; }
  void apply_settings();
  [[nodiscard]] Place place_of_traits() const;
  void keep_outputs();
  void apply_traits();
  void check_unused_options();

  Source& source_;
  const ReadOptions& options_;
  GraphFile file_;
  MissingFigures figures_{source_, options_, file_.origin};
  GraphTraits traits_;
  std::vector<Output> outputs_;
  GraphBuilder builder_;
  std::vector<Place> places_;
  std::size_t edges_ = 0;
  double total_time_ = 0;
  bool incomplete_ = false;
  std::array<std::optional<Setting>, 8> settings_;
};

}  // namespace remat::text

#include <optional>
#include <string>
#include <vector>

#include "text/read/characters.hpp"
#include "text/read/expression.hpp"
#include "text/read/formats.hpp"
#include "text/read/labels.hpp"
#include "text/read/tokens.hpp"

// A listing may be a whole program, so this reader picks out the statements it knows and steps over the
// rest. It refuses what would change the graph in ways that only running the program could tell.

namespace remat::text {
namespace {

bool accept_opening(Tokens& tokens) {
  return tokens.accept("{") || tokens.accept("(");
}

/// Takes what stands between a variable and the arguments of its Node, if a Node is what follows.
bool accept_node_start(Tokens& tokens, bool typed) {
  Tokens ahead = tokens;
  if (ahead.accept("=")) {
    if (ahead.accept("remat") && ahead.accept(":")) ahead.accept(":");
    typed = ahead.accept("Node") || typed;
  }
  const bool braces = ahead.peek().is("{");
  if (!accept_opening(ahead)) return false;
  Tokens arguments = ahead;
  const bool named = arguments.take().kind == Token::Kind::kString;
  const bool is_node = typed ? named || braces : named && arguments.accept(",") && arguments.accept("{");
  if (is_node) tokens = ahead;
  return is_node;
}

class ListingReader {
 public:
  explicit ListingReader(Draft& draft)
      : draft_(draft),
        source_(draft.source()),
        tokens_(source_.text(), Tokens::Language::kCpp),
        operators_(source_, LabelledOperators::Kind::kUnique) {}

  void read() {
    while (!tokens_.at(Token::Kind::kEnd) && !source_.stopped()) {
      const Token token = tokens_.take();
      if (!source_.attempt([&] { read_from(token); })) skip_statement();
      previous_ = token;
    }
    if (!listed_.empty() && !source_.failed()) compare_with_list();
    operators_.move_to(draft_);
    draft_.build();
  }

 private:
  void skip_statement() {
    while (!tokens_.at(Token::Kind::kEnd) && !tokens_.peek().is("Node") && !tokens_.accept(";"))
      tokens_.take();
  }

  void read_from(const Token& token) {
    if (token.kind == Token::Kind::kWord) return read_word(token);
    if (token.kind == Token::Kind::kNote) return read_note(token.text);
    if (token.is("/*")) fail(token.place(), "this comment is never closed");
    if (token.kind == Token::Kind::kString && tokens_.accept(",") && tokens_.peek().is("{"))
      fail_unnamed(token);
    if (token.is("{") || token.is("(")) ++depth_;
    if (token.is("}") || token.is(")")) --depth_;
    if ((token.is("}") || token.is(";")) && control_depth_ && depth_ <= *control_depth_)
      control_depth_.reset();
  }

  [[noreturn]] static void fail_unnamed(const Token& token) {
    fail(token.place(), R"(each Node needs a variable of its own, as in 'Node a{"A", {}, 100, 100, 10};')");
  }

  void read_word(const Token& word) {
    if (word.is("Node")) return;
    if (accept_node_start(tokens_, previous_.is("Node"))) return read_node(word);
    const Key key = key_of(word.text);
    if ((word.is("for") || word.is("while") || word.is("if")) && tokens_.peek().is("(")) {
      if (!control_depth_) control_depth_ = depth_;
    } else if (word.is("ExecuteOrder")) {
      read_call();
    } else if (tokens_.peek().is(".")) {
      refuse_change(word);
    } else if (word.is("all_nodes")) {
      read_list();
    } else if (key == Key::kBudget || key == Key::kOutput) {
      read_setting(key, word);
    } else if (tokens_.accept("=")) {
      read_constant(word);
    }
  }

  void read_node(const Token& variable) {
    Operator& op = operators_.add(variable.text, variable.place());
    variables_.push_back(variable.text);
    if (control_depth_)
      fail(variable.place(), "a Node in a loop or a branch cannot be read; write each one out");
    if (!tokens_.at(Token::Kind::kString)) tokens_.fail_expecting("the operator's name in double quotes");
    op.name = unquote(tokens_.take().text);
    tokens_.expect(",");
    tokens_.expect("{");
    const Refer refer = operators_.refer();
    while (!tokens_.accept("}")) {
      if (!tokens_.at(Token::Kind::kWord)) tokens_.fail_expecting("an input's variable or '}'");
      const Token input = tokens_.take();
      op.inputs.push_back(refer(input.text, input.place()));
      if (!tokens_.peek().is("}")) tokens_.expect(",");
    }
    op.run_mem = read_argument("run_mem");
    op.output_mem = read_argument("output_mem");
    op.time_cost = read_time();
    tokens_.accept(",");
    if (!tokens_.accept("}") && !tokens_.accept(")"))
      tokens_.fail_expecting("'}' after run_mem, output_mem and time_cost");
  }

  /// Reads a literal, which may have decimals, or else an expression of whole numbers.
  Time read_time() {
    Tokens ahead = tokens_;
    const Token literal = ahead.accept(",") ? ahead.take() : ahead.peek();
    if (literal.kind != Token::Kind::kNumber || literal.text.find('.') == kNowhere)
      return source_.times().read(std::to_string(read_argument("time_cost")), "time_cost", literal.place());
    tokens_ = ahead;
    source_.times().set_scale({source_.times().decimals(), '.'});
    return source_.times().read(literal.text, "time_cost", literal.place());
  }

  std::int64_t read_argument(std::string_view what) {
    if (!tokens_.accept(",")) tokens_.fail_expecting("',' and " + std::string(what));
    return take_expression(tokens_, constants_, source_, what);
  }

  /// What C++ cannot say is in a comment: settings, or the id and marks of the Node before it.
  void read_note(std::string_view text) {
    if (operators_.empty() || is_setting(leading_key(text))) return draft_.read_settings(text, ' ');
    read_marks(text, ' ', operators_.last(), source_, operators_.refer(),
               [](Key key) { return key == Key::kId; });
  }

  void read_setting(Key key, const Token& variable) {
    const bool assigned = tokens_.accept("=");
    const bool bracketed =
        (key == Key::kOutput || !assigned || tokens_.peek().is("{")) && accept_opening(tokens_);
    if (bracketed) ++depth_;
    if (!assigned && !bracketed) return;
    const Place place = tokens_.peek().place();
    if (key == Key::kOutput) {
      // Programs call other things "output" too.
      if (!tokens_.at(Token::Kind::kString) && variable.is("output")) return;
      if (!tokens_.at(Token::Kind::kString)) tokens_.fail_expecting("the output's name in double quotes");
      return draft_.set(key, unquote(tokens_.take().text), place);
    }
    const Bytes budget = take_expression(tokens_, constants_, source_, "the budget");
    const bool ends = tokens_.peek().is(";") || tokens_.peek().is("}") || tokens_.peek().is(")") ||
                      tokens_.at(Token::Kind::kEnd);
    const bool goes_on =
        tokens_.at(Token::Kind::kWord) ? is_size_unit(tokens_.peek().text) : !tokens_.at(Token::Kind::kNote);
    if (!ends && goes_on) tokens_.fail_expecting("';' after the budget");
    constants_[variable.text] = budget;
    draft_.set(key, std::to_string(budget), place);
  }

  /// `ExecuteOrder(all_nodes, "F", 350)` gives the settings too.
  void read_call() {
    Tokens call = tokens_;
    if (!call.accept("(") || call.take().kind != Token::Kind::kWord || !call.accept(",")) return;
    const Token output = call.take();
    if (output.kind == Token::Kind::kString) draft_.set(Key::kOutput, unquote(output.text), output.place());
    if (!call.accept(",") || !(call.at(Token::Kind::kNumber) || constants_.contains(call.peek().text)))
      return;
    const Place place = call.peek().place();
    draft_.set(Key::kBudget, std::to_string(take_expression(call, constants_, source_, "the budget")), place);
  }

  /// Remembers `name = 1024 * 1024;`. Any other assignment makes the name unknown again.
  void read_constant(const Token& name) {
    Tokens ahead = tokens_;
    const auto is_constant = [&](const Token& token) {
      if (token.kind == Token::Kind::kNumber)
        return token.text.find_first_not_of("0123456789'uUlL") == kNowhere;
      return constants_.contains(token.text) || token.is("*") || token.is("+") || token.is("<<") ||
             token.is("(") || token.is(")");
    };
    while (is_constant(ahead.peek())) ahead.take();
    if (ahead.peek().is(";") && !control_depth_ && !tokens_.peek().is(";")) {
      const std::int64_t value = take_expression(tokens_, constants_, source_, name.text);
      constants_[name.text] = value;
    } else {
      constants_.erase(name.text);
    }
  }

  void refuse_change(const Token& variable) {
    Tokens ahead = tokens_;
    ahead.take();
    const Key member = key_of(ahead.take().text);
    const bool changes =
        ahead.accept("=") ? !ahead.peek().is("=") : ahead.accept(".") && ahead.peek().is("push_back");
    if (member >= Key::kName && member <= Key::kTimeCost && changes) {
      fail(variable.place(),
           "a change to " + cite(variable.text) + " cannot be read; give the values where it is declared");
    }
  }

  void read_list() {
    Tokens list = tokens_;
    list.accept("=");
    if (!list.accept("{")) return;
    for (; list.at(Token::Kind::kWord); list.accept(",")) listed_.push_back(list.take().text);
  }

  void compare_with_list() {
    if (listed_ == variables_) return;
    const NameIndex listed(listed_);
    const NameIndex declared(variables_);
    for (const std::string_view variable : variables_) {
      if (listed.find_exact(variable) != NameIndex::kMissing) continue;
      source_.warn(place_of(variable), cite(variable) + " is not in all_nodes but was kept");
    }
    for (const std::string_view variable : listed_) {
      if (declared.find_exact(variable) != NameIndex::kMissing) continue;
      source_.error(place_of(variable), "no Node is called " + cite(variable));
    }
  }

  Draft& draft_;
  Source& source_;
  Tokens tokens_;
  Token previous_;
  LabelledOperators operators_;
  Constants constants_;
  std::vector<std::string_view> variables_;
  std::vector<std::string_view> listed_;
  /// These are the depths of brackets now, and where the outermost loop or branch began.
  std::int64_t depth_ = 0;
  std::optional<std::int64_t> control_depth_;
};

bool declares_node(const Opening& opening) {
  std::string_view rest = opening.body;
  Tokens tokens(take_line(rest), Tokens::Language::kCpp);
  for (bool typed = false; !tokens.at(Token::Kind::kEnd);) {
    const Token token = tokens.take();
    if (token.kind == Token::Kind::kWord && accept_node_start(tokens, typed)) return true;
    typed = token.is("Node");
  }
  return false;
}

}  // namespace

TextFormat listing_format() {
  return {.id = InputFormat::kListing,
          .has_sign = declares_node,
          .read = [](Draft& draft, std::string_view /*body*/) { ListingReader(draft).read(); },
          .reads_preamble = true};
}

}  // namespace remat::text

#include "text/link/link.hpp"

#include <gtest/gtest.h>

#include "text/compression.hpp"
#include "text/link/envelope.hpp"

namespace remat::link {
namespace {

using namespace std::string_literals;
using Kind = Unreadable::Kind;

State sample() {
  return {.graph = "B 9\n7 A 0 1 2 3\n2 \"é #&%\" 1 7 1 2 3\n",
          .plan = StoredPlan{.ids = {7, 2, kMaxValue, 0}, .starts = {0, 3, 3, kMaxValue}},
          .fields = {{"budget", "50%"}, {"view.order", "\0\xff"s}, {"name", ""}}};
}

std::optional<Kind> fault_of(std::string_view text, const Limits& limits = {}) {
  try {
    (void)read(text, limits);
    return std::nullopt;
  } catch (const Unreadable& fault) {
    return fault.kind();
  }
}

/// A link with a sound envelope around any fields at all.
std::string link_with(const std::string& fields) {
  return "state=" + seal(text::deflate(fields, text::Wrapping::kRaw));
}

std::string field(const std::string& name, const std::string& value) {
  return static_cast<char>(name.size()) + name + static_cast<char>(value.size()) + value;
}

TEST(Link, KeepsEverythingInBothCarriers) {
  const State no_plan{.graph = "x"};
  const State empty_plan{.plan = StoredPlan{}};
  for (const State& state : {sample(), no_plan, empty_plan}) {
    EXPECT_EQ(read(write(state, Carrier::kFragment)), state);
    EXPECT_EQ(read(write(state, Carrier::kFile)), state);
  }
}

TEST(Link, HasTheDocumentedLayout) {
  // From Python's base64.urlsafe_b64encode and zlib.crc32.
  EXPECT_EQ(seal("\xfb\xff\xfe Remat!"), "1.-__-IFJlbWF0IQ.d25e3020");
  const State state = read(link_with(field("plan", "\x0e\x09\x80\x02") + field("graph", "g") +
                                     field("starts", "\0\x06\0"s) + field("added-later", "1")));
  EXPECT_EQ(state, (State{"g", StoredPlan{{7, 2, 130}, {0, 3, 3}}, {{"added-later", "1"}}}));
}

TEST(Link, IsFoundAmongWhatSurroundsIt) {
  const std::string fragment = write(sample(), Carrier::kFragment);
  const std::string head = fragment.substr(0, 30);
  const std::string tail = fragment.substr(30);
  for (const std::string& text :
       {"https://example.org/a?state=0#" + fragment, "#theme=dark&" + fragment + "&views=order",
        fragment + ").", head + "\r\n" + tail, head + "%20" + tail,
        "\xEF\xBB\xBF" + write(sample(), Carrier::kFile) + "\r\n"}) {
    EXPECT_EQ(read(text), sample()) << text;
  }
  EXPECT_EQ(fault_of("https://example.org/#src=a&estate=1"), Kind::kNoState);
}

TEST(Link, EveryCutIsCalledOne) {
  const std::string fragment = write(sample(), Carrier::kFragment);
  for (std::size_t length = "state="s.size(); length < fragment.size(); ++length) {
    EXPECT_EQ(fault_of(fragment.substr(0, length)), Kind::kCutShort) << length;
  }
  EXPECT_EQ(fault_of(fragment.substr(0, 20) + "..." + fragment.substr(60)), Kind::kCutShort);
}

TEST(Link, EveryChangedOrLostCharacterIsNoticed) {
  const std::string fragment = write(sample(), Carrier::kFragment);
  for (std::size_t at = "state=1."s.size(); at < fragment.size() - 9; ++at) {
    std::string changed = fragment;
    changed[at] = changed[at] == 'A' ? 'B' : 'A';
    EXPECT_EQ(fault_of(changed), Kind::kDamaged) << at;
    EXPECT_EQ(fault_of(changed.erase(at, 1)), Kind::kDamaged) << at;
  }
}

TEST(Link, ANewerVersionOrEssentialFieldIsNotGuessedAt) {
  EXPECT_EQ(fault_of("state=2.anything"), Kind::kNewer);
  EXPECT_EQ(fault_of("remat-state=10"), Kind::kNewer);
  EXPECT_EQ(fault_of(link_with(field("graph", "g") + field("!units", "bits"))), Kind::kNewer);
  EXPECT_EQ(fault_of("state=one.AA.00000000"), Kind::kDamaged);
}

TEST(Link, OnlyAnEarlierReleasesGraphWithGapsIsLenient) {
  const State lenient{.graph = "a b", .fields = {{"lenient", "true"}}};
  EXPECT_EQ(read(link_with(field("graph", "a b"))), lenient);
  EXPECT_EQ(read(link_with(field("graph", "digraph{a[output_mem=1]}"))).fields.size(), 0U);
  for (const State& state : {lenient, State{.graph = "a b"}})
    EXPECT_EQ(read(write(state, Carrier::kFile)), state);
}

TEST(Link, APlanForAMisreadGraphIsDroppedSoThatTheGraphOpens) {
  const State state{.graph = "node \"a->b\" 0 5 6 inputs=-\n", .plan = StoredPlan{.ids = {0, 1}}};
  EXPECT_EQ(read(write(state, Carrier::kFile)), State{.graph = state.graph});
}

TEST(Link, MalformedFieldsAreDamage) {
  const std::string graph = field("graph", "g");
  for (const std::string& fields :
       {""s, graph + graph, graph + "\x05pl", graph + field("a b", ""), graph + field("plan", "\x01"),
        graph + field("plan", "\x80"), graph + field("plan", std::string(8, '\xff') + '\x01'),
        graph + field("starts", "\x02"), graph + field("plan", "\x02\x02") + field("starts", "\x02")}) {
    EXPECT_EQ(fault_of(link_with(fields)), Kind::kDamaged) << fields;
  }
  EXPECT_EQ(fault_of("state=" + seal("not deflated")), Kind::kDamaged);
}

TEST(Link, WhatIsTooLargeIsNeitherWrittenNorRead) {
  State large = sample();
  large.graph.assign(200'000, ' ');
  const std::string fragment = write(large, Carrier::kFragment);
  for (const Limits& limits : {Limits{.bytes = 100'000}, Limits{.runs = 3}, Limits{.fields = 2}}) {
    EXPECT_EQ(fault_of(fragment, limits), Kind::kTooLarge);
    EXPECT_THROW((void)write(large, Carrier::kFile, limits), std::invalid_argument);
  }
  EXPECT_EQ(read(fragment, {.runs = 4, .fields = 3}), large);
}

TEST(Link, AStateThatCouldNotBeReadBackIsRefused) {
  for (const State& state : {State{.fields = {{"plan", ""}}}, State{.fields = {{"a", ""}, {"a", ""}}},
                             State{.fields = {{"!a", ""}}}, State{.plan = StoredPlan{.ids = {-1}}},
                             State{.plan = StoredPlan{.ids = {1, 2}, .starts = {0}}}}) {
    EXPECT_THROW((void)write(state, Carrier::kFragment), std::invalid_argument);
  }
}

}  // namespace
}  // namespace remat::link

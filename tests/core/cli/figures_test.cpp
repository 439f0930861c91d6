#include "remat/figures.hpp"

#include "cli/examples.hpp"
#include "text/read/numbers.hpp"
#include "text/report/times.hpp"

namespace remat::testing {
namespace {

TEST(Figures, ARoundedSizeWorksAsABudget) {
  EXPECT_EQ(report::rounded_bytes(29'361'664), "28.01 MiB");
  EXPECT_EQ(report::rounded_bytes(42'467'328), "40.5 MiB");
  EXPECT_EQ(report::rounded_bytes((1 << 30) - 1), "1.00 GiB");
  for (int power = 9; power < 53; ++power) {
    for (const Bytes near : {Bytes{1} << power, (Bytes{1} << power) / 128 * 125}) {
      for (const Bytes bytes : {near - 1, near, near + 1}) {
        const text::Number typed =
            text::parse_number(report::rounded_bytes(bytes), text::Quantity::kBudget, 0);
        EXPECT_EQ(typed.error, "");
        EXPECT_GE(typed.value, bytes);
        EXPECT_LE(typed.value, bytes + bytes / 100 + 1);
      }
    }
  }
}

TEST(Figures, ATimeTakesTheUnitThatSuitsIt) {
  using enum TimeUnit;
  EXPECT_EQ(report::duration(95'668'488, {}), "95,668,488");
  EXPECT_EQ(report::duration(95'668'488, {kNanosecond}), "95.7 ms");
  EXPECT_EQ(report::duration(2000, {kNanosecond}), "2 µs");
  EXPECT_EQ(report::duration(100, {kNanosecond}), "100 ns");
  EXPECT_EQ(report::duration(20, {kMicrosecond}), "20 µs");
  EXPECT_EQ(report::duration(999'960, {kNanosecond}), "1 ms");
  EXPECT_EQ(report::duration(4'000'000, {kMillisecond}), "4,000 s");
  EXPECT_EQ(report::duration(25, {kSecond, 3}), "25 ms");
  EXPECT_EQ(report::exact_duration(95'668'488, {kNanosecond}), "95,668,488 ns (95.7 ms)");
  EXPECT_EQ(report::exact_duration(1255, {kMillisecond, 2}), "12.55 ms");
}

TEST(Figures, AFractionalTimeIsWrittenExactly) {
  const TimeScale hundredths{.decimals = 2};
  EXPECT_EQ(report::exact_time(5, hundredths), "0.05");
  EXPECT_EQ(report::exact_time(1000, hundredths), "10");
  EXPECT_EQ(report::duration(123'450, hundredths), "1,234.5");
  EXPECT_EQ(report::exact_microseconds(1500, {TimeUnit::kNanosecond}), "1.5");
  EXPECT_EQ(report::exact_microseconds(15, {TimeUnit::kSecond, 1}), "1500000");
}

TEST(Figures, LanesCountFromOneForPeopleAndFromZeroInData) {
  const auto as = [](const std::string& format) {
    return run_on(kDiamond, "solve", {"--lanes", "2", "--format", format}).out;
  };
  EXPECT_CONTAINS(as("text"), "start=0 (lane 1)  load\n");
  EXPECT_CONTAINS(as("text"), "start=10 (lane 2)  ");
  EXPECT_CONTAINS(as("trace"), R"("tid":1,"name":"thread_name","args":{"name":"Lane 1"})");
  EXPECT_CONTAINS(as("ops"), "run 10 start=0 lane=0");
  EXPECT_EQ(Json::parse(as("json")).at("steps").at(0).at("lane"), 0);
  EXPECT_EQ(Json::parse(check_on(kDiamond, as("text"), {"--json"}).out).at("lanes"), 2);
}

TEST(Figures, ABadFreeBeforeAFaultOfTheReplayIsTheVerdict) {
  const Outcome outcome = check_on(kWorked, "run A\nfree B\nrun B\nrun C\nrun D\nrun E\nrun F\n");
  EXPECT_CONTAINS(outcome.out, "Verdict:  invalid: B (id 1) is freed before it has run");
  EXPECT_CONTAINS(check_on(kWorked, "run A\nrun D\nfree B\n").out, "invalid: step 2, D (id 3), reads");
}

}  // namespace
}  // namespace remat::testing

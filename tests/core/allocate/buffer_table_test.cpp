#include "remat/buffer_table.hpp"

#include <gtest/gtest.h>

#include "support/buffers.hpp"

namespace remat::testing {
namespace {

/// The first diagnostic, as `line:column: message`.
std::string complaint(const std::string& text) {
  const BufferFile file = read_buffers(text);
  if (file.diagnostics.empty()) return "";
  EXPECT_EQ(has_errors(file.diagnostics), file.buffers.empty());
  const Diagnostic& first = file.diagnostics.front();
  return std::to_string(first.line) + ":" + std::to_string(first.column) + ": " + first.message;
}

std::string written(std::span<const Buffer> buffers, const std::vector<Bytes>& offsets = {}) {
  std::string text;
  write_buffers(buffers, offsets, [&](std::string_view piece) { text += piece; });
  return text;
}

TEST(BufferTable, IsReadHoweverItWasSaved) {
  const std::vector<Buffer> expected{{"a", 0, 3, 2048}, {"b", 2, 5, 8}};
  for (const char* text : {
           "id,lower,upper,size\na,0,3,2048\nb,2,5,8",
           "\xEF\xBB\xBFID;Lower;Upper;Size;\r\na;0;3;2048;\r\n;;;;\r\nb;2;5;8;\r\n",
           "\"size\",\"id\",\"upper\",\"lower\"\n\"2,048\",\"a\",\"3\",\"0\"\n\"8\",\"b\",\"5\",\"2\"\n",
           "buffer\tstart\tend\tsize\na\t0\t2\t2 KiB\nb\t2\t4\t8.0\n",
           "id  lower  upper  size\na   0      3      2 KiB\n# a comment\nb   2      5      8\n",
           "```\n|id|lower|upper|size|\n|-|-|-|-|\n| a | 0 | 3 | 2048 |\n| b | 2 | 5 | 8 |\n```",
           "id,lower,upper,size\na,0,3,2048\nid,lower,upper,size\nb,2,5,8\n",
       }) {
    EXPECT_TRUE(is_buffer_table(text)) << text;
    EXPECT_EQ(complaint(text), "");
    EXPECT_EQ(read_buffers(text).buffers, expected) << text;
  }
}

TEST(BufferTable, KeepsCellsInTheirColumns) {
  EXPECT_EQ(read_buffers("id,alignment,device,lower,upper,size\nmy buffer,,2,-4,-1,9\nb,16,,0,0,0").buffers,
            (std::vector<Buffer>{{"my buffer", -4, -1, 9, 1, 2}, {"b", 0, 0, 0, 16, 0}}));
}

TEST(BufferTable, StepsOverOtherColumns) {
  const std::vector<Buffer> expected{{"a", 0, 3, 2048}, {"b", 2, 5, 8}};
  for (const char* text : {"id,lower,upper,size,note\na,0,3,2048,\"x, y\"\nb,2,5,8",
                           "id,layer,lower,upper,size\na,conv #1,0,3,2048\nb,// none,2,5,8",
                           ",id,lower,upper,size\n0,a,0,3,2048\n1,b,2,5,8",
                           "id dtype lower upper size\na f32 0 3 2 KiB\nb i8 2 5 8"}) {
    EXPECT_EQ(read_buffers(text).buffers, expected) << text;
  }
  EXPECT_EQ(read_buffers(written(expected, {0, 2048})).buffers, expected);
  EXPECT_EQ(complaint("id,lower,upper,size,alignmnet\na,0,1,1,8"),
            "1:21: the column 'alignmnet' was ignored: those read are id, lower, upper (or end), size, "
            "alignment, device and name");
}

TEST(BufferTable, NeedsEachColumnOnce) {
  EXPECT_EQ(complaint("id,lower,upper,end,size"), "1:16: this is a second column for upper");
  EXPECT_EQ(complaint("id,lower,upper\na,0,1"), "1:1: the header has no column size");
}

TEST(BufferTable, NamesTheCauseAndPlaceOfABadRow) {
  const std::string header = "id,lower,upper,size,alignment\n";
  EXPECT_EQ(complaint(header + "a,0,,4"), "2:1: this row has no upper");
  EXPECT_EQ(complaint(header + "\"a,0,1,4"), "2:1: this quote is not closed at the end of its cell");
  EXPECT_EQ(complaint(header + "a,5,4,4"), "2:5: upper is 4, before the buffer begins at 5");
  EXPECT_EQ(complaint(header + "a,0,1,4,0"), "2:9: alignment must be at least 1");
  EXPECT_EQ(complaint(header + "a,0,1,4,8,16"), "2:11: the header has no column for '16'");
  EXPECT_EQ(complaint(header + "a,0,1,4\na,1,2,4"), "2:1: more than one buffer has the id 'a'");
  EXPECT_EQ(complaint(header + "a,0,1,-4"), "2:7: size '-4' is negative");
  EXPECT_EQ(complaint("a,0,1,4"), "1:1: a table of buffers begins with a header such as id,lower,upper,size");
}

TEST(BufferTable, SkipsATotalButNotABufferOfThatName) {
  const std::string table = "id,lower,upper,size\na,0,1,4\nb,1,2,5\n";
  EXPECT_EQ(complaint(table + "Total,1,3,9"), "4:1: this row was taken for a total and ignored");
  EXPECT_EQ(read_buffers(table + "Total,,,9").buffers.size(), 2);
  EXPECT_EQ(read_buffers(table + "total,1,3,4").buffers.size(), 3);
}

TEST(BufferTable, WarnsOfWhatItSkips) {
  EXPECT_EQ(complaint("My buffers\nid,lower,upper,size\na,0,1,4"),
            "1:1: the text above the header was ignored");
}

TEST(BufferTable, KeepsIdsThatLookLikeMarkup) {
  EXPECT_EQ(
      read_buffers(
          "id,lower,upper,size\n>q,0,2,1\n#7,0,2,2 # a note\n# 8,0,2,2\n#note\n\"a\nb, c\",0,2,3\nx #y,0,2,4")
          .buffers,
      (std::vector<Buffer>{{">q", 0, 2, 1}, {"#7", 0, 2, 2}, {"a\nb, c", 0, 2, 3}, {"x #y", 0, 2, 4}}));
  EXPECT_EQ(read_buffers("lower upper size id\n0 2 1 #7").buffers, (std::vector<Buffer>{{"#7", 0, 2, 1}}));
  EXPECT_EQ(read_buffers("> id,lower,upper,size\n> q,0,2,1").buffers, (std::vector<Buffer>{{"q", 0, 2, 1}}));
}

TEST(BufferTable, IsToldFromAGraph) {
  EXPECT_TRUE(is_buffer_table("id,lower,uper,size\n"));
  EXPECT_FALSE(is_buffer_table("id,name,inputs,run_mem,size,time,device\n0,A,,0,1,1,0\n"));
  EXPECT_FALSE(is_buffer_table("end 100\n0 start 0 0 1 1\nend 2 start size 0 1 1\n"));
}

TEST(BufferTable, IsWrittenWithOffsetsAndOnlyTheColumnsInUse) {
  EXPECT_EQ(written(buffers_of({{0, 2, 4}, {1, 3, 5}}), {5, 0}),
            "id,lower,upper,size,offset\n0,0,2,4,5\n1,1,3,5,0\n");
  EXPECT_EQ(written({{{"=1+1", 0, 1, 2, 8, 3}}}),
            "id,lower,upper,size,alignment,device\n\"'=1+1\",0,1,2,8,3\n");
  EXPECT_THROW((void)written(buffers_of({{0, 2, 4}}), {1, 2}), std::invalid_argument);
}

TEST(BufferTable, ReadsBackAwkwardIds) {
  std::vector<Buffer> buffers;
  for (const char* id :
       {"7#2.scratch", "#1", "//x", "> y", "a,b", "a|b", "say \"hi\"", "-1", "a\\b", "é–“x”", "```"}) {
    buffers.push_back({id, 0, 1, 1});
  }
  EXPECT_EQ(read_buffers(written(buffers)).buffers, buffers);
}

}  // namespace
}  // namespace remat::testing

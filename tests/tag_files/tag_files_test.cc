#include "tagbus/tag_files/tag_files.h"

#include <filesystem>
#include <fstream>
#include <ios>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "gtest/gtest.h"
#include "tests/support/helpers.h"
#include "tests/support/log_capture.h"

namespace tagbus::test {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;

const std::string kSection = "[/Script/GameplayTags.GameplayTagsSettings]\n";

// "name(comment)" for each tag, "old>new" for each redirect, and "!line" for
// each warning; or the error.
std::string Summary(const absl::StatusOr<TagList>& list) {
  if (!list.ok()) return std::string(list.status().message());
  std::string text;
  for (const TagDefinition& tag : list->tags) {
    text += tag.name + (tag.comment.empty() ? " " : "(" + tag.comment + ") ");
  }
  for (const TagRedirect& redirect : list->redirects)
    text += redirect.old_name + ">" + redirect.new_name + " ";
  for (const TagNote& note : list->warnings)
    text += "!" + std::to_string(note.where.Line()) + " ";
  return text;
}

std::string Ini(const std::string& rows) {
  return Summary(ParseTags(kSection + rows, TagFormat::kIni, "f"));
}
std::string Csv(const std::string& text) {
  return Summary(ParseTags(text, TagFormat::kCsv, "f"));
}
std::string Json(const std::string& text) {
  return Summary(ParseTags(text, TagFormat::kJson, "f"));
}

TEST(Ini, ReadsFieldsInAnyOrderWithEscapesAndComments) {
  EXPECT_EQ(
      Ini("; note\n# note\n//+GameplayTagList=(Tag=\"No\")\n"
          "+GameplayTagList = ( DevComment=\"a \\\"b\\\" // \\\\ "
          "\\n(Tag=\\\"No\\\")\" , tag=\"A.B\") // note\n"
          "GameplayTagList=(Tag=C d,Extra=(X=1,Y=(2,3)),)\n"
          "UnknownKey=(\"\n"
          "+GameplayTagRedirects=(OldTagName=\"Old\",NewTagName=\"A.B\")"),
      "A.B(a \"b\" // \\ \n(Tag=\"No\")) C d Old>A.B ");
}

TEST(Ini, ReadsOldSectionsAndWarnsOfRowsElsewhereAndOfTables) {
  EXPECT_EQ(Ini("+GameplayTagTableList=/Game/"
                "Tags.Tags\n[UserTags]\nGameplayTags=One // note\n"
                "[Renderer]\nfree text\n+GameplayTagList=(Tag=\"No\")\n"
                "[GameplayTags]\n+GameplayTags=(Tag=\"Two\")\n+GameplayTagLst=("
                "Tag=\"No\")"),
            "One Two !2 !7 !10 ");
}

TEST(Ini, AppliesOperatorsToTheirOwnArray) {
  const auto row = [](const char* sign, const char* name) {
    return sign + "GameplayTagList=(Tag=\""s + name + "\")\n";
  };
  EXPECT_EQ(
      Ini(row("+", "A") + "+GameplayTags=Old\n!GameplayTagList=ClearArray\n" +
          row("+", "B") + row("+", "B") + row("-", "B") + row(".", "C") +
          row(".", "C") + row("-", "C") + row("-", "D")),
      "Old C !11 ");
}

TEST(Ini, ACaretClearsAsAnExclamationMarkDoes) {
  EXPECT_EQ(Ini("GameplayTags=A\n^GameplayTags=\nGameplayTags=B"), "B ");
  EXPECT_EQ(Ini("GameplayTagRedirects=(OldTagName=A,NewTagName=B)\n"
                "^GameplayTagRedirects\nGameplayTags=B"),
            "B ");
  EXPECT_EQ(Ini("!InvalidTagCharacters=ClearArray\nGameplayTags=a,r"), "a,r ");
}

TEST(Ini, AValueGoesOnAfterABackslash) {
  EXPECT_EQ(Ini(R"ini(GameplayTagList=\
                        (Tag="A", \  // why
                        ; DevComment="no"
                         DevComment="one \
                                     two")
                      GameplayTags=B.)ini"),
            "A(one two) B !7 ");
}

TEST(Ini, ABackslashDoesNotHideTheNextRowOrSection) {
  EXPECT_EQ(Ini(R"(; see C:\
                   GameplayTags=A
                   Folder=C:\Games\
                   GameplayTags=B
                   [Other]
                   Folder=C:\
                   [UserTags]
                   GameplayTags="C\\"
                   GameplayTags=D\)"),
            "A B C\\ D ");
}

TEST(Ini, AValueGoesOnInsideBracesThatAreNotQuoted) {
  EXPECT_EQ(Ini(R"ini(+GameplayTagList={(
                        Tag="A",  // not }

                        DevComment={"\"} {"}
                      )}
                      Unknown={
                        GameplayTags=No
                      }
                      GameplayTags="B{")ini"),
            "A(\"} {) B{ ");
  EXPECT_TRUE(Holds(Ini("\nGameplayTags={A\nGameplayTags=B"),
                    "f:3: ", "{ is never closed"));
}

TEST(Ini, ReadsUnicodeEscapes) {
  EXPECT_EQ(Ini(R"(GameplayTags="\u00C9e\ud83d\udd25\u41 \\u0041\up")"),
            "\xC3\x89"
            "e\xF0\x9F\x94\xA5"
            "A \\u0041\\up ");
  for (const char* half : {"\\ud83d", "\\udd25", "\\ud83d\\u0041"}) {
    EXPECT_TRUE(
        Holds(Ini("GameplayTags=\""s + half + "\""), "f:2: ", "surrogate"));
  }
}

TEST(Ini, AStrayLineGetsAWarning) {
  for (const char* stray :
       {"Spells go here", "- fire (and ice)", "-----", "!!! Keep sorted",
        "GameplayTags", "{", "to do \\"}) {
    EXPECT_EQ(Ini("GameplayTags=A\n"s + stray + "\nGameplayTags=B"), "A B !3 ")
        << stray;
  }
  EXPECT_EQ(Ini("Deaths (hp = 0)\nGameplayTags=A"), "A ");
}

std::string RedirectRow(const std::string& from, const std::string& to) {
  return "+GameplayTagRedirects=(OldTagName=\"" + from + "\",NewTagName=\"" +
         to + "\")\n";
}

TEST(Ini, ARedirectToNothingRetiresItsTag) {
  const std::string rows = RedirectRow("A", "") + RedirectRow("B", "None");
  EXPECT_EQ(Ini(rows), "A> B> ");
  EXPECT_TRUE(
      CheckTags(*ParseTags(kSection + rows, TagFormat::kIni, "f")).empty());
  EXPECT_EQ(Ini("GameplayTagRedirects=(OldTagName=A,NewTagNaem=B)"), "A> !2 ");
  EXPECT_EQ(Ini(RedirectRow("A", "...") + "GameplayTags=A"), "A !2 ");
}

TEST(Ini, ARedirectCycleIsLeftOutAndTheRestIsRead) {
  const auto list = ParseTags(
      kSection + RedirectRow("In", "A") + RedirectRow("A", "B") +
          RedirectRow("b", "a") + RedirectRow("A", "Loser") + "GameplayTags=A",
      TagFormat::kIni, "f");
  EXPECT_EQ(Summary(list), "A In>A !3 ");
  const std::vector<TagNote> findings = CheckTags(list.value());
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_TRUE(Holds(findings[0].ToString(), "f:3: ", "A -> B -> a"));
}

TEST(Ini, RepairsNamesAndSkipsEmptyOnesWithAWarningEach) {
  EXPECT_EQ(Ini("GameplayTags=\" .A,b\\tc. "
                "\"\nGameplayTags=\"none\"\nGameplayTags=\"\"\nGameplayTags=X.."
                "Y+(z)"),
            "A_b_c X..Y+(z) !2 !3 !4 ");
  EXPECT_EQ(Ini("GameplayTags=\"a,b+\xC3\xA9\xC3\xA8\"\nInvalidTagCharacters="
                "\"+\xC3\xA9\""),
            "a,b__\xC3\xA8 !2 ");
}

TEST(Ini, AnErrorGivesFileLineAndCause) {
  EXPECT_TRUE(
      Holds(Ini("\n+GameplayTagList=(Tag=\"A\""), "f:3: ", "cut short"));
  EXPECT_TRUE(Holds(Ini("+GameplayTagList=(Tag=\"A)\n"),
                    "f:2: ", "quote is never closed"));
  EXPECT_TRUE(Holds(Ini("+GameplayTagLi"), "f:2: ", "cut short"));
  EXPECT_TRUE(Holds(Ini("+GameplayTagList="), "f:2: ", "cut short"));
  EXPECT_TRUE(
      Holds(Ini("+GameplayTagList=(Tag=\"A\")+GameplayTagList=(Tag=\"B\")"),
            "f:2: ", "follows"));
  EXPECT_TRUE(Holds(Ini("+GameplayTagList=(Tag=\xE2\x80\x9CZ\xE2\x80\x9D)"),
                    "f:2: ", "typographic"));
  EXPECT_TRUE(Holds(Ini("+GameplayTagList(Tag=\"A\")"),
                    "f:2: ", "expected a key and ="));
  EXPECT_TRUE(Holds(Ini("[Other"), "f:2: ", "never closed"));
  EXPECT_TRUE(Holds(Ini("GameplayTags=" + std::string(1024, 'x')),
                    "f:2: ", "1,023 bytes"));
  EXPECT_TRUE(
      Holds(Summary(ParseTags("\nGameplayTags=A", TagFormat::kIni, "f")),
            "f:2: ", "no section"));
}

std::string Utf16(std::u16string_view text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : u"\uFEFF" + std::u16string(text)) {
    const std::string pair = {static_cast<char>(unit / 256),
                              static_cast<char>(unit % 256)};
    bytes += big_endian ? pair : std::string(pair.rbegin(), pair.rend());
  }
  return bytes;
}

TEST(Decoding, FollowsTheByteOrderMarkAndRefusesWhatItCannotRead) {
  for (const bool big_endian : {false, true}) {
    EXPECT_EQ(Csv(Utf16(u"Tag\r\n\u00E9\U0001F525", big_endian)),
              "\xC3\xA9\xF0\x9F\x94\xA5 ");
    EXPECT_TRUE(
        Holds(Csv(Utf16(u"Tag\n\xD800x", big_endian)), "f:2: ", "UTF-16"));
  }
  EXPECT_TRUE(Holds(Csv(Utf16(u"Tag\nA", false) + "x"), "f:2: ", "cut short"));
  EXPECT_TRUE(Holds(Csv(Utf16(u"Tag\nA", false).substr(2)),
                    "f:1: ", "byte-order mark"));
  EXPECT_TRUE(Holds(Csv("Tag\r\nA\r\ncaf\xE9"), "f:3: ", "UTF-8"));
}

TEST(Csv, GivesOneResultHoweverItWasSaved) {
  for (const char* text :
       {"Tag,DevComment\nA.B,\"x, y\"\nC",
        "\xEF\xBB\xBF---,Tag,DevComment\r\n1,\"A.B\",\"x, "
        "y\"\r\n,,\r\n\r\n2,C,\r\n",
        "dev comment;TAG\rx, y;A.B\r;C\r",
        "# Tags\n\nTag\tDevComment\t\nA.B\tx, y\n// \"note\nC // note\n"}) {
    EXPECT_EQ(Csv(text), "A.B(x, y) C ") << text;
  }
}

TEST(Csv, SaysWhatItPassesOverAndCountsQuotedLineBreaks) {
  EXPECT_EQ(Csv("Our tags, "
                "March\n\nTag,DevComment\nA,\"two\n\"\"lines\"\"\"\n,"
                "orphan\nTag,DevComment\n#B,c"),
            "A(two\n\"lines\") !1 !6 !7 !8 ");
}

TEST(Csv, IsNotMisledByTheWordTagAboveTheHeaderOrByASecondTable) {
  EXPECT_EQ(Csv("# name, tag, comment\nTag,DevComment\nA,tag"), "A(tag) ");
  EXPECT_EQ(Csv("Tag,,\nName,Tag,DevComment\n0,A,x"), "A(x) !2 ");
  EXPECT_EQ(Csv("By us; tag; list\n#,Tag,DevComment\n0,A,x"), "A(x) !1 ");
  EXPECT_EQ(Csv("Tag,DevComment\nA,x\n\xEF\xBB\xBF"
                "devcomment,tag\n\"// y\",B\n// z,C"),
            "A(x) B(// y) !3 !5 ");
}

TEST(Names, ThatLookLikeASlipAreKeptWithAWarning) {
  EXPECT_EQ(Ini("GameplayTags=A ; note\n\xC2\xA0GameplayTags=B. "
                "C\xE2\x80\x8B\nGameplayTags=D .E"),
            "A ; note B. C D .E !2 !3 !4 ");
}

TEST(Csv, AnErrorGivesFileLineAndCause) {
  EXPECT_TRUE(Holds(Csv("Name,Comment\nA,b"), "f:1: ", "headed Tag"));
  EXPECT_TRUE(Holds(Csv("Tag,tag\nA,b"), "f:1: ", "two columns"));
  EXPECT_TRUE(Holds(Csv("Name,Tag\n1,A\n2"), "f:3: ", "cut short"));
  EXPECT_TRUE(Holds(Csv("Name,Tag,DevComment\n1,A,x\n2,Combat.Dam"),
                    "f:3: ", "cut short"));
  EXPECT_TRUE(
      Holds(Csv("Tag,DevComment\nA,\"open\nB,b\n"), "f:2: ", "never closed"));
  EXPECT_TRUE(
      Holds(Csv("Tag,DevComment\nA,\"open\nB,\"b\"\n"), "f:2: ", "not closed"));
  EXPECT_TRUE(Holds(Csv("DevComment,Tag\nwet, cold,A"), "f:2: ", "3 cells"));
}

TEST(Json, ReadsRowsAndGivesTheirLines) {
  EXPECT_EQ(Json("[{\"devcomment\": \"\\u00e9\", \"More\": {\"Tag\": [1]}, "
                 "\"Tag\": \"A\"},\n{\"Tag\": null}]"),
            "A(\xC3\xA9) !2 ");
  EXPECT_TRUE(Holds(Json("[{\"Tag\": \"A\"},\n{\"Name\": \"B\"}]"),
                    "f:2: ", "no \"Tag\""));
  EXPECT_TRUE(Holds(Json("[\n\n{\"Tag\": \"A"), "f:3: ", "not valid JSON"));
  EXPECT_TRUE(Holds(Json("[{\"Tag\": 7}]"), "f:1: ", "strings"));
  EXPECT_TRUE(Holds(Json("{\"Tag\": \"A\"}"), "f:1: ", "array of rows"));
}

TEST(Check, FindsEachKindOfFault) {
  const auto list = ParseTags(
      kSection +
          "+GameplayTags=Fine.One\n+GameplayTags=Fine.One\n+GameplayTags=FINE."
          "Two\n"
          "+GameplayTags=Core.Locked.Child\n+GameplayTags=Core.Locked.Open."
          "Child\n"
          "+GameplayTags=a,b\n"
          "+RestrictedGameplayTagList=(bAllowNonRestrictedChildren=False,Tag="
          "\"Core.Locked\")\n"
          "+RestrictedGameplayTagList=(bAllowNonRestrictedChildren=True,Tag="
          "\"Core.Locked.Open\")\n"
          "+GameplayTagRedirects=(OldTagName=\"A\",NewTagName=\"Gone\")\n"
          "+GameplayTagRedirects=(OldTagName=\"B\",NewTagName=\"Fine\")\n",
      TagFormat::kIni, "f");
  const std::vector<TagNote> findings = CheckTags(list.value());
  ASSERT_EQ(findings.size(), 5U);
  EXPECT_TRUE(Holds(findings[0].ToString(), "f:7: ", "repaired"));
  EXPECT_TRUE(Holds(findings[1].ToString(), "f:3: duplicate", "f:2"));
  EXPECT_TRUE(Holds(findings[2].ToString(), "f:4: case conflict"));
  EXPECT_TRUE(Holds(findings[3].ToString(), "f:5: restricted parent"));
  EXPECT_TRUE(Holds(findings[4].ToString(), "f:10: dangling"));
}

class Folder : public ::testing::Test {
 protected:
  void SetUp() override { fs::remove_all(root); }
  void TearDown() override { fs::remove_all(root); }

  fs::path Write(const fs::path& name, const std::string& text) const {
    fs::create_directories((root / name).parent_path());
    std::ofstream(root / name, std::ios::binary) << text;
    return root / name;
  }

  fs::path root = fs::path(::testing::TempDir()) / "tagbus-config";
};

TEST_F(Folder, GivesTheDefaultFileThenTheOthersByName) {
  Write("Tags/b.ini", kSection + "GameplayTags=B+");
  Write("Tags/C.INI", kSection + "GameplayTags=C");
  Write("Tags/A.ini", kSection + "GameplayTags=A");
  Write("Tags/notes.md", "not tags");
  Write("DefaultEngine.ini", "[broken");
  Write("DefaultGameplayTags.ini",
        kSection + "InvalidTagCharacters=\"+\"\nGameplayTags=Z");
  EXPECT_EQ(Summary(ReadTags(root)), "Z A B_ C !2 ");
}

TEST_F(Folder, ARootGivesItsConfigThenThoseOfItsPluginsByPath) {
  const auto plugin = [this](const fs::path& folder, const std::string& tag) {
    Write(folder / "Any.uplugin", "{}");
    Write(folder / "Config/Tags/Any.ini", kSection + "GameplayTags=" + tag);
  };
  Write("Game.uproject", "{}");
  Write("config/DefaultGameplayTags.ini", kSection + "GameplayTags=Game");
  plugin("Plugins/Tags", "T");
  plugin("Plugins/b/Addons/Inner", "Inner");
  plugin("Plugins/b", "B");
  plugin("Plugins/Content/A", "C");
  plugin("Saved/StagedBuilds/Plugins/b", "Stale");
  Write("Plugins/Bare/Bare.uplugin", "{}");
  Write("Plugins/Notes/Config/Tags/Any.ini", kSection + "GameplayTags=No");
  EXPECT_EQ(Summary(ReadTags(root)), "Game B Inner C T ");
  EXPECT_EQ(Summary(ReadTags(root / "Plugins")), "B Inner C T ");
  EXPECT_EQ(Summary(ReadTags(root / "Plugins/b")), "B Inner ");
  EXPECT_EQ(Summary(ReadTags(root / "config")), "Game ");
}

TEST_F(Folder, ALinkedPluginIsReadOnceEvenIfLinksFormALoop) {
  Write("Shared/Shared.uplugin", "{}");
  Write("Shared/Config/Tags/Any.ini", kSection + "GameplayTags=Shared");
  Write("Game/Game.uproject", "{}");
  std::error_code error;
  fs::create_directory_symlink(root / "Shared", root / "Game/Plugins", error);
  if (error) GTEST_SKIP() << "this system makes no links";
  fs::create_directory_symlink(root / "Game", root / "Shared/Back");
  EXPECT_EQ(Summary(ReadTags(root / "Game")), "Shared ");
}

TEST_F(Folder, OneBrokenFileLeavesTheRegistryAsItWas) {
  LogCapture log;
  Write("DefaultGameplayTags.ini", kSection + "GameplayTags=Loaded.Later.");
  const fs::path broken =
      Write("Tags/Broken.ini", kSection + "GameplayTags=\"");
  EXPECT_TRUE(IsError(LoadTags(root), "Broken.ini:2: "));
  EXPECT_FALSE(Tag::Find("Loaded").IsValid());
  fs::remove(broken);
  EXPECT_TRUE(IsOk(LoadTags(root)));
  EXPECT_TRUE(Tag::Find("Loaded.Later").IsValid());
  EXPECT_TRUE(IsOneLine(log.Take(), "DefaultGameplayTags.ini:2: ", "repaired"));
}

TEST_F(Folder, RefusesWhatIsMissingUnknownOrTooLarge) {
  EXPECT_TRUE(IsError(LoadTags(root / "none.ini"), "none.ini: cannot read"));
  EXPECT_TRUE(IsError(LoadTags(Write("tags.xlsx", "")), "tags.xlsx: ", ".csv"));
  EXPECT_TRUE(IsError(LoadTags(root), "no DefaultGameplayTags.ini"));
  const fs::path large = Write("large.ini", "");
  fs::resize_file(large, kMaxTagFileBytes + 1);
  EXPECT_TRUE(IsError(LoadTags(large), "large.ini: ", "64 MiB"));
}

}  // namespace
}  // namespace tagbus::test

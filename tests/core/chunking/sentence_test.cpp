#include <catch2/catch.hpp>
#include <string>

#include "core/chunking/break_list.hpp"
#include "tests/core/chunking/support.hpp"

namespace tokserve::core {
namespace {

Parts split_at(BreakKind kind, std::string_view text) {
  BreakList breaks(kind);
  breaks.start(text);
  Parts parts;
  for (std::size_t at = 0; at < text.size(); at += parts.back().size()) {
    while (!breaks.prepare(at, text.size() + 1)) {
    }
    parts.emplace_back(
        text.substr(at, nearest_break(breaks.found(), at, at, text.size() + 1).value() - at));
  }
  return parts;
}

TEST_CASE("a blank line ends a sentence; a lone newline or an abbreviation does not", "[chunk]") {
  const Parts sentences = GENERATE(
      Parts{"One. ", "Two!  ", "Three?\n", "Four"},
      Parts{"A title\n\n", "one line\nAnother line\r\nA third\r\n \r\n", "  indented\r\r", "end"},
      Parts{"One\u2028Line\u0085Only\u2029", "next"},
      Parts{"Ask Dr. Who, Mrs. Smith or (Prof. X. Ray). ", "See Dr.\nNo and Dr.  Oz."},
      Parts{"Call the Dr.\n\n", "Now."},
      Parts{"It was NASA. ", "It has an API. ", "It is in the U.S. Army."},
      Parts{"See a.org/b?q=1 if x != y! ", "Done."},
      Parts{"He said \"Stop.\" ", "Pi is 3.14 etc. and so on."},
      Parts{"Это ул. Мира. ", "你好。", "これは何？", "यह है। ", "هل هذا؟ ", "Yes"});
  CHECK(split_at(BreakKind::kSentence, joined(sentences)) == sentences);
}

TEST_CASE("initials end no sentence, but words that look like them do", "[chunk]") {
  const Parts sentences = GENERATE(
      Parts{"Read J.R.R. Tolkien, J.-P. Sartre and 'T. Mann'. ", "Or А.С. Пушкин."},
      Parts{"It is 25 °C. ", "It does I/O. ", "It has USB-C. ", "DON'T. ", "Ask AT&T. ", "Done."},
      Parts{"It is OK. ", "Ask Joe. ", "It is in Go. ", "It runs on a PC. ", "Done."});
  CHECK(split_at(BreakKind::kSentence, joined(sentences)) == sentences);
}

TEST_CASE("quotes, footnotes and the marks of lists stay with their sentences", "[chunk]") {
  const Parts sentences = GENERATE(
      Parts{"\"Stop!\" he said. ", "“Why?” ", "She left (at last!) and ran. ", "Go! ", "now"},
      Parts{"他走了。", "「你好吗？」", "“走吧。”", "（好。）", "《书》在这里。"},
      Parts{"« Partons. » ", "« Non\u00A0!\u00A0» dit-il. ", "Er ging. ", "»Halt.« ", "„Ja.“ ",
            "So."},
      Parts{"It fell.[1] ", "He said \"so.\"[2][34] ", "**It rose.** ", "Use a.[i] or x.*y.["},
      Parts{"- One.\r\n", "- Two. ", "More.\n  ", "— Три! — сказал он."},
      Parts{"1. Open it.\n", "2. Do so:\r\n 10. Close it\n\n", "3. He was\n42. ", "See p. 12. ",
            "End"});
  CHECK(split_at(BreakKind::kSentence, joined(sentences)) == sentences);
}

TEST_CASE("a sentence ends in the same place wherever it stands in a long text", "[chunk]") {
  const Parts tail = {"Dr. Who\r\nWaits 😀.\" ",
                      "So etc. 12 more\r\n\r\n",
                      "Gap." + std::string(600, ' '),
                      "好。",
                      "「好。」",
                      "Why? ",
                      "42. ",
                      "So.[1]\n",
                      "- A list.\n",
                      "2. End"};
  for (std::size_t before = 3400; before < 4110; ++before) {
    Parts sentences = tail;
    sentences.insert(sentences.begin(), std::string(before, 'x') + ". ");
    REQUIRE(split_at(BreakKind::kSentence, joined(sentences)) == sentences);
  }
}

TEST_CASE("no sentence ends in a spaced abbreviation, before a numeral or after an ordinal",
          "[chunk]") {
  const std::string sentence = GENERATE(
      "Obst, z. B. Äpfel", "Z.\u00A0B. Äpfel", "Obst, z.\u202FB.\u2009Äpfel", "Er, d. h. Sie",
      "So u. a. Berlin", "So u.a. Berlin", "Es sind i. d. R. Kinder", "Im Jahr 44 v. Chr. starb er",
      "Des fruits, p. ex. Paris", "See Sec. 5", "See Sec.\u00A0IV", "See Sec. I and more",
      "See Art. 5, Fig. 3 and No. IV", "See Art. I, § 8", "See Eq. (3) and Tab. A1",
      "Nach § 3 Abs. 2 Nr. 4", "Voir art. 3 al. 2", "On Jan. 5", "Er kam am 1. Mai",
      "Am 1.\u00A0Mai", "Berlin, 3. April", "Stand 3. August 2020", "Vom 1.–3. Juni",
      "Der 2. und 3. Platz", "Zu seinem 80. Fest", "Ende des II. Weltkriegs", "Am 1. 5. 2024 Ruhe",
      "Dne 1. května", "Den 17. mai", "Friedrich II. von Preußen", "Sonra 2. Dünya Savaşı",
      "Am 1.\nMai");
  CHECK(split_at(BreakKind::kSentence, sentence + "! Ja.") == Parts{sentence + "! ", "Ja."});
  CHECK(split_at(BreakKind::kFullStop, sentence) == Parts{sentence});
}

TEST_CASE("a sentence still ends after a number, a letter or such an abbreviation", "[chunk]") {
  const Parts sentences = GENERATE(
      Parts{"I am 42. ", "Peter scored 3. ", "April was worse. ", "It was 1990. ", "Mai left."},
      Parts{"Es waren 12. ", "Kinder spielten am 3. ", "Danach kam Version 1.5. ", "Mai war warm."},
      Parts{"No. ", "I like art. ", "I said no. ", "5 Danes left in 30 sec. ", "2 Finns stayed. ",
            "Ask the Sec. ", "He knows."},
      Parts{"See Sec. 5. ", "Then see Art. 7. ", "Solve for x. ", "Done. ", "It is 5 p. m. ",
            "Peter left."},
      Parts{"Äpfel, Birnen u. a. ", "Das war 44 v. Chr. ", "Danach nichts."},
      Parts{"It is no.\n", "2. Next is 7. ", "यह है। ", "Er kam am 1.\n\n", "Mai"});
  CHECK(split_at(BreakKind::kSentence, joined(sentences)) == sentences);
  CHECK(split_at(BreakKind::kFullStop, "it was 42. then we left") ==
        Parts{"it was 42. ", "then we left"});
}

TEST_CASE("a long sentence is not cut at those stops either", "[chunk]") {
  CHECK(split_at(BreakKind::kSpace, "am 1. Mai Sec. 5 z. B.") ==
        Parts{"am", " ", "1. Mai", " ", "Sec. 5", " ", "z. B."});
  CHECK(split_at(BreakKind::kLine, "am 1.\r\nMai\nja") == Parts{"am 1.\r\nMai\n", "ja"});
}

}  // namespace
}  // namespace tokserve::core

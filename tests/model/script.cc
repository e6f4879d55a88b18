#include "tests/model/script.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <numeric>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tagbus/core/diagnostics.h"
#include "tests/model/model.h"
#include "tests/model/player.h"

namespace tagbus::test {
namespace {

using internal::Concat;
using Notes = std::vector<Note>;

std::string Describe(const Notes& notes, std::size_t index) {
  if (index >= notes.size()) return "nothing\n";
  const Note& note = notes[index];
  std::string text = Concat(note.what, ": ", note.number);
  if (note.value != 0) text += Concat(", value ", note.value);
  if (note.tag.IsValid()) text += Concat(", on ", note.tag.Name());
  if (note.calls != 0) text += Concat(", call ", note.calls);
  return text + "\n";
}

// The last few before `end`.
std::string DescribeBefore(const Notes& notes, std::size_t end) {
  std::string text;
  for (std::size_t i = end - std::min<std::size_t>(end, 8); i < end; ++i)
    text += Describe(notes, i);
  return text;
}

std::string Compare(const Notes& plain, const Notes& other,
                    std::string_view other_name) {
  if (plain == other) return {};
  const auto index = static_cast<std::size_t>(
      std::ranges::mismatch(plain, other).in1 - plain.begin());
  return Concat(DescribeBefore(plain, index),
                "then the bus: ", Describe(plain, index), "but ", other_name,
                ": ", Describe(other, index));
}

Notes WithoutSwept(Notes notes) {
  std::erase_if(
      notes, [](const Note& note) { return note.sort == Note::Sort::kSwept; });
  return notes;
}

// The reference ends dead things as late as it may. The bus may be earlier, but
// not later, except that a registration may keep what it swept until its replay
// is over. Their other notes are known to agree.
std::string FindLateEnd(const Notes& real, const Notes& reference) {
  std::map<std::pair<std::string_view, std::size_t>, int> lead;
  std::size_t next = 0;
  for (std::size_t i = 0; i < reference.size(); ++i) {
    for (; next < real.size() && real[next].sort == Note::Sort::kSwept; ++next)
      ++lead[{real[next].what, real[next].number}];
    if (reference[i].sort != Note::Sort::kSwept) {
      ++next;
    } else if (!reference[i].in_registration &&
               --lead[{reference[i].what, reference[i].number}] < 0) {
      return Concat(DescribeBefore(reference, i),
                    "then the bus is late with: ", Describe(reference, i));
    }
  }
  return {};
}

}  // namespace

std::string CompareWithReference(std::span<const std::uint8_t> script) {
  const unsigned watch_seed = std::accumulate(script.begin(), script.end(), 1U);
  const Notes plain =
      Play(script, [](Audience& audience) { return MakeReal(audience, 0); });
  const Notes watched = Play(script, [&](Audience& audience) {
    return MakeReal(audience, watch_seed);
  });
  const Notes reference = Play(script, MakeReference);

  // Only the watched bus can note a fault, so that shows as a difference.
  std::string difference = Compare(plain, watched, "when watched");
  if (difference.empty()) {
    difference =
        Compare(WithoutSwept(plain), WithoutSwept(reference), "the reference");
  }
  return difference.empty() ? FindLateEnd(plain, reference) : difference;
}

}  // namespace tagbus::test

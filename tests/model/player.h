// Plays a script on one model, and notes all that happens.

#ifndef TAGBUS_TESTS_MODEL_PLAYER_H_
#define TAGBUS_TESTS_MODEL_PLAYER_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "tests/model/model.h"

namespace tagbus::test {

struct Note {
  enum class Sort : std::uint8_t {
    kFirm,
    kSwept,  // The end of something dead, which a sweep may bring forward.
    kFault,
  };

  std::string_view what;
  std::size_t number = 0;
  std::size_t value = 0;
  Tag tag = {};
  int calls = 0;
  Sort sort = Sort::kFirm;
  bool in_registration = false;

  friend bool operator==(const Note&, const Note&) = default;
};

std::vector<Note> Play(std::span<const std::uint8_t> script,
                       const std::function<Model(Audience&)>& make);

}  // namespace tagbus::test

#endif  // TAGBUS_TESTS_MODEL_PLAYER_H_

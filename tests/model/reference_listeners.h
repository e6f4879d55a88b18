// The rules of who hears a message or a question, and in what order.

#ifndef TAGBUS_TESTS_MODEL_REFERENCE_LISTENERS_H_
#define TAGBUS_TESTS_MODEL_REFERENCE_LISTENERS_H_

#include <algorithm>
#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <tuple>
#include <vector>

#include "tests/model/model.h"
#include "tests/model/reference_parts.h"
#include "tests/model/reference_stream.h"

namespace tagbus::test::reference {

struct Listener : Subscription {
  std::size_t number;
  std::size_t handle;  // The number of the listener that its handle names.
  Life owned_by;
  Life about;
  bool registered = true;
  bool paused = false;
  int calls = 0;
  std::unique_ptr<ReferenceStream> stream = nullptr;
  Hold callable = nullptr;
};

inline bool IsResponder(const Listener& listener) {
  return listener.role == Role::kAnswers || listener.role == Role::kReplies;
}

inline bool SameMethodAndTag(const Subscription& a, const Subscription& b) {
  return a.style == Style::kMethod && a.object == b.object &&
         a.kind == b.kind && a.edits == b.edits && a.tag == b.tag;
}

inline bool Reaches(const Sent& sent, const Listener& listener) {
  return listener.registered && listener.role == Role::kListener &&
         (listener.partial ? sent.tag.Matches(listener.tag)
                           : sent.tag == listener.tag) &&
         (listener.target == 0 || listener.about == sent.about);
}

inline bool Takes(Kind listener, Kind message) {
  return listener == Kind::kAny || listener == message ||
         (listener == Kind::kBase && message == Kind::kDerived);
}

inline bool Takes(const Listener& listener, const Sent& sent) {
  return Takes(listener.kind, sent.kind) && (sent.editable || !listener.edits);
}

// Every listener there has been, by number.
class Listeners {
 public:
  explicit Listeners(const Lives& lives) : lives_(lives) {}

  std::deque<Listener>& All() { return listeners_; }

  Listener& Add(const Subscription& s) {
    const std::size_t number = listeners_.size();
    listeners_.push_back(
        {s, number, number, lives_.Owner(s.owner), lives_.Target(s.target)});
    return listeners_.back();
  }

  Listener& ByHandle(std::size_t listener) {
    return listeners_[listeners_[listener].handle];
  }

  bool IsLive(const Listener& listener) const {
    return listener.registered && !lives_.IsDead(listener.owned_by) &&
           !lives_.IsDead(listener.about);
  }

  bool IsAwake(const Listener& listener) const {
    return IsLive(listener) && !listener.paused;
  }

  // The earlier one that keeps out a responder or a unique method.
  const Listener* Rival(const Listener& added) const {
    if (!IsResponder(added) && !added.unique) return nullptr;
    for (const Listener& l : listeners_) {
      if (&l == &added || !IsLive(l) || l.about != added.about) continue;
      if (IsResponder(added)
              ? IsResponder(l) && l.tag == added.tag
              : SameMethodAndTag(l, added) && l.partial == added.partial)
        return &l;
    }
    return nullptr;
  }

  Listener* Responder(Tag tag, Life about) {
    for (Listener& l : listeners_) {
      if (IsResponder(l) && IsAwake(l) && l.tag == tag && l.about == about)
        return &l;
    }
    return about == Life() ? nullptr : Responder(tag, Life());
  }

  std::vector<Listener*> Reached(const Sent& sent) {
    std::vector<Listener*> reached;
    for (Listener& listener : listeners_) {
      if (Reaches(sent, listener)) reached.push_back(&listener);
    }
    std::ranges::sort(reached, std::greater<>(), [](const Listener* listener) {
      return std::tuple(listener->priority, listener->tag.Depth(),
                        ~listener->number);
    });
    return reached;
  }

 private:
  const Lives& lives_;
  std::deque<Listener> listeners_;
};

}  // namespace tagbus::test::reference

#endif  // TAGBUS_TESTS_MODEL_REFERENCE_LISTENERS_H_

#include "src/delegates/thunks.h"

#include <cstdint>
#include <optional>

#include "tagbus/core/internal/box.h"
#include "tagbus/core/type_id.h"
#include "tagbus/delegates/internal/listener.h"
#include "tagbus/delegates/internal/listener_list.h"

namespace tagbus::internal {
namespace {

bool RunAlone(const Entry copy, const Frame& frame, const void* payload,
              TypeId type) {
  return copy.ops->run(&copy, &copy + 1, frame, payload, type);
}

void Remove(const Entry& entry, const Frame& frame) {
  Garbage garbage;
  if (entry.binding.slot != kNoSlot)
    frame.store->RemoveSlot(entry.binding.slot, garbage);
}

bool RemoveThenRun(Entry copy, const Frame& frame, const void* payload,
                   TypeId type) {
  std::optional<BoxPin> pin;
  if (copy.ops->binding.boxed) pin.emplace(copy.binding.Read<BoxHeader*>());
  Remove(copy, frame);
  --copy.ops;
  copy.binding.slot = kNoSlot;
  return RunAlone(copy, frame, payload, type);
}

bool Skip(const Entry* entry, const Entry* end, const Frame& frame,
          const void* payload, TypeId type) {
  while (entry != end && entry->ops == &kRemovedOps) ++entry;
  return RunFrom(entry, end, frame, payload, type);
}

bool Forward(const Entry* entry, const Entry* end, const Frame& frame,
             const void* payload, TypeId type) {
  const Entry* listener = frame.store->Resolve(*entry);
  return (listener == nullptr || RunAlone(*listener, frame, payload, type)) &&
         RunFrom(entry + 1, end, frame, payload, type);
}

}  // namespace

constinit const ListenerOps kRemovedOps{&Skip, false, false, nullptr, {}};
constinit const ListenerOps kForwardOps{&Forward, false, false, nullptr, {}};

bool RunDead(const Entry* entry, const Entry* end, const Frame& frame,
             const void* payload, TypeId type) {
  Remove(*entry, frame);
  return RunFrom(entry + 1, end, frame, payload, type);
}

bool RunConverted(const Entry* entry, const Entry* end, const Frame& frame,
                  const void* payload, TypeId type) {
  const ListenerOps* ops = entry->ops;
  const TypeId taken = ops->payload_type(entry->binding);
  const Entry* next = entry + 1;
  const auto is_alike = [=](const Entry* other) {
    return other != end && other->ops == ops && ops->type_is_fixed;
  };
  if (const void* base = type.Cast(payload, taken)) {
    while (is_alike(next)) ++next;
    if (!ops->run(entry, next, frame, base, taken)) return false;
  } else if (ListenerStore::IsLive(*entry)) {
    ListenerStore& store = *frame.store;
    const std::uint32_t list = store.RecordOf(*entry).list;
    if (store.OnTypeMismatch(*entry, frame, type, taken) ==
        Mismatch::kJustAFilter) {
      while (is_alike(next) && store.RecordOf(*next).list == list) ++next;
    }
  } else {
    Remove(*entry, frame);
  }
  return RunFrom(next, end, frame, payload, type);
}

bool RunOnce(const Entry* entry, const Entry* end, const Frame& frame,
             const void* payload, TypeId type) {
  if (!entry->Takes(type))
    return RunConverted(entry, end, frame, payload, type);
  return RemoveThenRun(*entry, frame, payload, type) &&
         RunFrom(entry + 1, end, frame, payload, type);
}

}  // namespace tagbus::internal

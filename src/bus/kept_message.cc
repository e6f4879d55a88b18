#include "src/bus/kept_message.h"

#include <cstddef>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "tagbus/core/memory.h"

namespace tagbus::internal {

KeptMessage::KeptMessage(const Parcel& source, const Scopes& in_scopes,
                         bool editable, void (*destroyer)(BoxHeader*))
    : BoxHeader(destroyer), scopes(in_scopes), ops_(source.ops) {
  void* payload = source.message.HasPayload() ? small_payload_ : nullptr;
  if (ops_->size > sizeof(small_payload_) || ops_->alignment > 8)
    payload = Allocate(ops_->size, ops_->alignment);
  absl::Cleanup if_it_throws = [&] { FreeLarge(payload); };
  source.ConstructAt(payload);
  std::move(if_it_throws).Cancel();
  message = source.message.WithPayload(source.message.Type(), payload)
                .WithEditing(editable);
}

KeptMessage::~KeptMessage() {
  void* payload = const_cast<void*>(message.Data());
  ops_->Destroy(payload);
  FreeLarge(payload);
}

void KeptMessage::Destroy(BoxHeader* box) {
  Delete(static_cast<KeptMessage*>(box));
}

void KeptMessage::FreeLarge(void* payload) {
  if (payload != nullptr && payload != small_payload_)
    Deallocate(payload, ops_->size, ops_->alignment);
}

void KeptIndex::Add(KeptMessage* kept) {
  ForEachKey(kept->message, kept->scopes,
             [&](const Target& key) { by_number_[key.Number()].insert(kept); });
}

void KeptIndex::Remove(KeptMessage* kept) {
  ForEachKey(kept->message, kept->scopes, [&](const Target& key) {
    const auto found = by_number_.find(key.Number());
    if (found == by_number_.end()) return;
    found->second.erase(kept);
    ShrinkIfSparse(found->second);
    if (found->second.empty()) by_number_.erase(found);
    ShrinkIfSparse(by_number_);
  });
}

Vector<KeptMessage*> KeptIndex::WithKey(const Target& key) const {
  Vector<KeptMessage*> messages;
  const auto found = by_number_.find(key.Number());
  if (found == by_number_.end()) return messages;
  for (KeptMessage* kept : found->second) {
    if (HasKey(kept->message, kept->scopes, key)) messages.push_back(kept);
  }
  return messages;
}

std::size_t KeptIndex::CountAtMost(const Target& key) const {
  const auto found = by_number_.find(key.Number());
  return found != by_number_.end() ? found->second.size() : 0;
}

}  // namespace tagbus::internal

// The one listener list, which every multicast delegate and every channel of
// the bus uses. A ListenerStore owns the listeners of one delegate or one bus
// and keeps them in ListenerLists.
//
// A broadcast reads a list's block in place, up to the end that it had at the
// start. Adding appends past that end, and removing marks the entry. Whatever
// would move entries writes a new block instead; the broadcast keeps the old
// one, whose entries then forward to the listeners wherever they are.

#ifndef TAGBUS_DELEGATES_INTERNAL_LISTENER_LIST_H_
#define TAGBUS_DELEGATES_INTERNAL_LISTENER_LIST_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

#include "tagbus/core/api.h"
#include "tagbus/core/internal/box.h"
#include "tagbus/core/internal/vector.h"
#include "tagbus/core/lifetime.h"
#include "tagbus/core/owner.h"
#include "tagbus/core/source_location.h"
#include "tagbus/core/type_id.h"
#include "tagbus/delegates/handle.h"
#include "tagbus/delegates/internal/listener.h"

namespace tagbus::internal {

inline constexpr int kDefaultMaxNesting = 256;

// Entries, with this header in front.
struct alignas(Entry) Block {
  std::uint32_t capacity : 31 = 0;
  std::uint32_t retired : 1 = 0;
  std::uint32_t size = 0;
  std::uint32_t known_gone = 0;  // How many at the start are removed or dead.
  std::uint32_t pins = 0;

  TAGBUS_API static Block* Make(std::size_t capacity);
  TAGBUS_API void Free();

  void Unpin() {
    if (--pins == 0 && retired != 0) Free();
  }

  Entry* begin() { return reinterpret_cast<Entry*>(this + 1); }
  Entry* end() { return begin() + size; }
};

// At most kLongestRun entries, from the start of a block, that a broadcast can
// run without further thought.
struct ReadySpan {
  // Says that a broadcast must work them out.
  static ReadySpan Unknown() {
    static constexpr Entry kAny{};
    return {.begin = &kAny};
  }
  // Unknown if the block is too long.
  static ReadySpan Of(Block* block) {
    if (block == nullptr) return {};
    if (block->size > kLongestRun) return Unknown();
    return {block->begin()->ops->run, block->begin(), block->end()};
  }

  bool IsEmpty() const { return begin == nullptr; }
  bool CanRun() const { return run != nullptr; }

  // The first entry's. Having it here settles the call, which is rarely
  // predicted, without waiting for the entries to be fetched.
  Thunk run = nullptr;
  const Entry* begin = nullptr;
  const Entry* end = nullptr;
};

struct ListenerList {
  Block* block = nullptr;
  std::uint32_t id = 0;
  std::uint32_t live = 0;      // Entries not marked as removed.
  std::uint32_t unsorted = 0;  // How many at the end may be out of order.
  std::uint32_t sweep_cursor = 0;
  int highest_priority = 0;  // These two bound the live entries'.
  int lowest_priority = 0;
  std::uint8_t additions = 0;  // Wraps.
  // Whether the next change calls ListenerStore::OnChange.
  bool watched = false;
};

// What a broadcast does not need of a listener.
struct Record {
  std::uint64_t serial;  // 0 if the slot is free.
  const char* file;
  std::uint32_t line : 31;
  std::uint32_t boxed : 1;  // Spares a removal the reading of its entry.
  std::uint32_t list;
  std::uint32_t position;  // In its list; in a free slot, the next free one.
  int priority;

  SourceLocation Where() const { return SourceLocation::Current(file, line); }
};

enum class Mismatch : std::uint8_t { kJustAFilter, kFault };

class OwnerIndex;

class TAGBUS_API ListenerStore {
 public:
  // Keeps a store that is closed meanwhile from being deleted.
  class KeepAlive {
   public:
    explicit KeepAlive(ListenerStore& store) : store_(store) {
      ++store_.keeps_;
    }
    KeepAlive(const KeepAlive&) = delete;
    KeepAlive& operator=(const KeepAlive&) = delete;
    ~KeepAlive() {
      if (--store_.keeps_ == 0 && store_.closed_) store_.Finish();
    }

   private:
    ListenerStore& store_;
  };

  // A broadcast that cannot use RunReady.
  class Delivery {
   public:
    explicit Delivery(ListenerStore& store)
        : store_(store), outermost_(store.running_ == nullptr) {
      if (outermost_) store_.running_ = store_.Placeholder();
      ++store_.nested_;
    }
    Delivery(const Delivery&) = delete;
    Delivery& operator=(const Delivery&) = delete;
    ~Delivery() {
      --store_.nested_;
      if (outermost_) store_.Leave();
    }

    bool IsTooDeep() const {
      const int depth = store_.nested_ + (store_.IsInReadyRun() ? 1 : 0);
      return depth > store_.max_nesting_ || store_.overflowed_;
    }
    // The same, but it reports the first refusal of a chain and so begins one.
    bool IsAllowed() const { return !IsTooDeep() || store_.RefuseNesting(); }

    // Delivers to any number of entries. Returns false if stopped.
    bool Run(const Entry* entry, const Entry* end, const Frame& frame,
             const void* payload, TypeId type) const {
      // Nested deliveries add up on the stack, so each takes less of it.
      const std::ptrdiff_t step = outermost_ ? kLongestRun : kLongestRun / 8;
      for (; end - entry > step; entry += step) {
        if (!RunFrom(entry, entry + step, frame, payload, type)) return false;
      }
      return RunFrom(entry, end, frame, payload, type);
    }

   private:
    ListenerStore& store_;
    bool outermost_;
  };

  // Reports a second thread that enters while one is inside.
  class TAGBUS_API ThreadCheck {
   public:
    explicit ThreadCheck(ListenerStore& store);
    ThreadCheck(const ThreadCheck&) = delete;
    ThreadCheck& operator=(const ThreadCheck&) = delete;
    ~ThreadCheck();

   private:
    ListenerStore& store_;
    bool outermost_;
    KeepAlive keep_;
  };

  ListenerStore();
  ListenerStore(const ListenerStore&) = delete;
  ListenerStore& operator=(const ListenerStore&) = delete;

  // Call under a KeepAlive: the store is deleted once nothing is using it.
  void MarkClosed() { closed_ = unfinished_ = true; }
  bool IsClosed() const { return closed_; }

  // Takes over the entry's box. The store must not be closed.
  ListenerId Add(ListenerList& list, const Entry& entry, int priority,
                 SourceLocation where, Garbage& garbage);

  // Each ignores a listener of another store.
  bool Has(ListenerId id) const;
  bool Remove(ListenerId id, Garbage& garbage);

  // Some may appear twice.
  Vector<ListenerId> OwnedBy(const OwnerKey& owner);
  bool HasOwner(const OwnerKey& owner);
  std::size_t RemoveOwner(const OwnerKey& owner, Garbage& garbage);
  void RemoveAll(ListenerList& list, Garbage& garbage);
  void RemoveAll(Garbage& garbage);
  void RemoveDeadOwners(ListenerList& list, Garbage& garbage);

  // Whether an entry of a list's own block is a listener with a living owner.
  static bool IsLive(const Entry& entry) {
    return !IsRemoved(entry) && IsOwnerAlive(entry);
  }
  static bool IsOwnerAlive(const Entry& entry) {
    const ListenerBinding& binding = entry.binding;
    return binding.cell != nullptr
               ? WeakRef(binding.cell, binding.generation).IsAlive()
               : entry.ops->binding.is_alive(binding);
  }
  // The first live entry of a block that is not retired, or its end.
  static const Entry* FirstLive(Block& block) {
    while (block.known_gone < block.size &&
           !IsLive(block.begin()[block.known_gone])) {
      ++block.known_gone;
    }
    return block.begin() + block.known_gone;
  }
  static bool IsRemoved(const Entry& entry) {
    return entry.ops->binding.is_alive == nullptr;
  }

  // The listener that an entry of any block stands for, if it is registered.
  const Entry* Resolve(const Entry& entry) const;

  const Record& RecordOf(const Entry& entry) const {
    return records_[entry.binding.slot];
  }
  ListenerId IdOf(const Entry& entry) const {
    return {anchor_, entry.binding.slot, RecordOf(entry).serial};
  }
  // Null unless `id` is a listener of this store.
  const Entry* Find(ListenerId id) const;

  bool IsDelivering() const { return running_ != nullptr; }
  void SetMaxNesting(int limit) { max_nesting_ = limit < 1 ? 1 : limit; }

  // The fast path: for when `span.CanRun()` and `!IsDelivering()`.
  // Returns false if stopped. The store may be gone afterwards.
  TAGBUS_ALWAYS_INLINE bool RunReady(ReadySpan span, const Frame& frame,
                                     const void* payload, TypeId type) {
    struct Exit {
      ListenerStore& store;
      ~Exit() { store.Leave(); }
    } const exit{*this};
    running_ = span.begin;
    return span.run(span.begin, span.end, frame, payload, type);
  }

  void Attach(ListenerList& list);
  void Detach(ListenerList& list, Garbage& garbage);
  // Indexed by id, with null where a list has been detached.
  const Vector<ListenerList*>& Lists() const { return lists_; }

  // Puts the entries in delivery order.
  void Sort(ListenerList& list) {
    if (list.unsorted > 0) Rebuild(list, list.block->capacity);
  }
  void Changed(ListenerList& list) {
    if (std::exchange(list.watched, false)) OnChange(list);
  }

  bool IsBeingRead(Block& block) const {
    return block.pins > 0 || running_ == block.begin();
  }
  // Frees the block, or leaves it to the broadcasts that are reading it.
  void Retire(Block* block);

  bool IsInReadyRun() const {
    return IsDelivering() && running_ != Placeholder();
  }

  // For the thunks.
  void RemoveSlot(std::uint32_t slot, Garbage& garbage);
  virtual Mismatch OnTypeMismatch(const Entry& /*entry*/,
                                  const Frame& /*frame*/, TypeId /*sent*/,
                                  TypeId /*taken*/) {
    return Mismatch::kJustAFilter;
  }

 protected:
  virtual ~ListenerStore();
  virtual void DeleteSelf() = 0;
  virtual void OnChange(ListenerList& list) = 0;
  // Once there are no listeners and no delivery.
  virtual void OnEmpty(Garbage& /*garbage*/) {}
  // False if the listeners of `list` are as good as removed.
  virtual bool IsCurrent(const ListenerList& /*list*/) const { return true; }
  // For the report at the nesting limit.
  virtual std::string DescribeNesting() const = 0;

 private:
  void Leave() {
    running_ = nullptr;
    if (unfinished_) [[unlikely]] {
      Finish();
    }
  }
  void Finish();
  bool RefuseNesting();
  bool EnterThread();
  const Entry* Placeholder() const {
    return reinterpret_cast<const Entry*>(this);
  }

  // Slow growth keeps a listener under 96 bytes, spare room included.
  static std::size_t GrownCapacity(std::size_t size) {
    return size + (size < 64 ? (size / 2) + 1 : size / 6);
  }
  std::uint32_t TakeSlot();
  Entry& EntryOf(const Record& record) const {
    return lists_[record.list]->block->begin()[record.position];
  }
  void MarkRemoved(ListenerList& list, std::uint32_t slot, Garbage& garbage);
  void Sweep(ListenerList& list, std::size_t budget, Garbage& garbage);
  void MakeRoom(ListenerList& list);
  void Shrink(ListenerList& list) {
    if (list.block->size > (2 * list.live) + (list.live > 0 ? 2 : 0))
      Compact(list);
  }
  void Compact(ListenerList& list);
  void Rebuild(ListenerList& list, std::size_t capacity);
  template <class Visit>
  void ForEachOwnedBy(const OwnerKey& owner, Visit visit);

  // Null when idle. In RunReady, the first entry of the block that it reads.
  const Entry* running_ = nullptr;
  bool unfinished_ = false;  // Whether Finish has work to do.
  bool closed_ = false;
  bool overflowed_ = false;
  int nested_ = 0;
  int max_nesting_ = kDefaultMaxNesting;
  int keeps_ = 0;
  Block* orphan_ = nullptr;  // Retired while RunReady reads it.

  std::uint32_t anchor_;
  std::uint32_t first_free_slot_;
  std::uint64_t next_serial_;
  std::size_t count_ = 0;
  Vector<Record> records_;
  Vector<ListenerList*> lists_;
  Vector<std::uint32_t> free_list_ids_;
  OwnerIndex* owner_index_ = nullptr;
  std::atomic<const void*> current_thread_ = nullptr;
  std::atomic<bool> reported_threads_ = false;
};

#ifdef NDEBUG
#define TAGBUS_INTERNAL_CHECK_THREAD(store) static_cast<void>(0)
#else
#define TAGBUS_INTERNAL_CHECK_THREAD(store) \
  const ::tagbus::internal::ListenerStore::ThreadCheck thread_check(store)
#endif

}  // namespace tagbus::internal

#endif  // TAGBUS_DELEGATES_INTERNAL_LISTENER_LIST_H_

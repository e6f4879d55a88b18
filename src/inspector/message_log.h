// The pane of recent messages, and the details of the one that is selected.

#ifndef TAGBUS_SRC_INSPECTOR_MESSAGE_LOG_H_
#define TAGBUS_SRC_INSPECTOR_MESSAGE_LOG_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tagbus/trace/tracer.h"

namespace tagbus::internal {

class MessageLog {
 public:
  explicit MessageLog(Tracer& tracer) : tracer_(tracer) {}

  // Shows the messages on or below `subtree`, if that is valid. A button clears
  // it.
  void Draw(Tag& subtree, float height);
  void DrawDetails();

 private:
  // The ring, or the copy that was taken of it on pausing.
  std::size_t Size() const {
    return paused_ ? paused_->size() : tracer_.Size();
  }
  const TraceRecord& At(std::size_t index) const {
    return paused_ ? (*paused_)[index] : tracer_.At(index);
  }
  const TraceRecord* Find(std::uint64_t sequence) const;

  void DrawControls(Tag& subtree);
  void ChooseRows(Tag subtree);
  void DrawRow(const TraceRecord& record);
  void Select(const TraceRecord& record);

  Tracer& tracer_;
  std::optional<std::vector<TraceRecord>> paused_;
  std::string filter_;

  // The messages that pass, out of those up to `examined_`.
  std::vector<std::uint64_t> rows_;
  std::uint64_t examined_ = 0;
  Tag subtree_;

  // The selected message, then its cause, and so on. Copies, as the ring moves
  // on.
  std::vector<TraceRecord> chain_;
};

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_INSPECTOR_MESSAGE_LOG_H_

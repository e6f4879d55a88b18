// The pane of tags, with their listeners and rates.

#ifndef TAGBUS_SRC_INSPECTOR_TAG_TREE_H_
#define TAGBUS_SRC_INSPECTOR_TAG_TREE_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "tagbus/trace/tracer.h"

namespace tagbus::internal {

class TagTree {
 public:
  // Returns the tag that was clicked, if one was.
  Tag Draw(const Tracer& tracer, Tag selected);

 private:
  // The figures include the tags below.
  struct Node {
    bool open = false;
    bool has_children = false;
    bool matches = false;
    std::size_t listeners = 0;
    std::uint64_t sent = 0;
    float rate = 0;
  };

  Node& NodeOf(Tag tag) { return nodes_[TagAccess::Index(tag)]; }
  void Refresh(const Tracer& tracer);
  void ListFrom(Tag parent);
  void Sample(const Tracer& tracer, double seconds);
  void ChooseRows();
  bool DrawRow(Tag tag, bool selected);

  std::vector<Tag> order_;   // Every tag, each followed by those below it.
  std::vector<Node> nodes_;  // By index.
  std::vector<Tag> rows_;
  bool rows_are_stale_ = true;
  std::string filter_;
  double sampled_at_ = -1;
};

}  // namespace tagbus::internal

#endif  // TAGBUS_SRC_INSPECTOR_TAG_TREE_H_

#include "runtime/jvmti/tag_table.h"

#include <utility>

namespace jkiln::jvmti {

std::unordered_map<const Object*, size_t>& TagTable::index() {
  if (std::exchange(isIndexStale_, false)) {
    index_.clear();
    for (size_t position = 0; position < entries_.size(); ++position) {
      index_[entries_[position].object] = position;
    }
  }
  return index_;
}

jlong TagTable::get(Ref object) {
  const auto found = index().find(object.get());
  return found != index_.end() ? entries_[found->second].tag : 0;
}

void TagTable::set(Ref object, jlong tag) {
  const auto found = index().find(object.get());
  if (found == index_.end()) {
    if (tag == 0) return;
    index_[object.get()] = entries_.size();
    entries_.push_back({object.get(), tag});
  } else if (const size_t position = found->second; tag != 0) {
    entries_[position].tag = tag;
  } else {
    entries_[position] = entries_.back();
    index_[entries_[position].object] = position;
    entries_.pop_back();
    index_.erase(object.get());
  }
}

void TagTable::visitRoots(RootVisitor& visitor) {
  for (Entry& entry : entries_) {
    visitor.visit(entry.object);
  }
}

std::vector<jlong> TagTable::sweep() {
  std::vector<jlong> freed;
  std::erase_if(entries_, [&](const Entry& entry) {
    if (entry.object == nullptr) freed.push_back(entry.tag);
    return entry.object == nullptr;
  });
  isIndexStale_ = true;
  return freed;
}

}  // namespace jkiln::jvmti

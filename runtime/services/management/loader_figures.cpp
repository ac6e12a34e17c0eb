#include "runtime/services/management/loader_figures.h"

#include <unordered_map>

#include "runtime/model/loaded_classes.h"

namespace jkiln {

std::vector<LoaderFigures> measureLoaders(const StoppedWorld& /*world*/) {
  std::vector<LoaderFigures> all;
  std::unordered_map<const Loader*, size_t> rows;
  for (ClassSpace* space : the<LoadedClasses>().spaces()) {
    const auto [row, isNew] = rows.try_emplace(space->loader(), all.size());
    if (isNew) all.push_back({.loader = space->loader()});
    LoaderFigures::Share& share = space->isLoadersOwn() ? all[row->second].named : all[row->second].hidden;
    share.bytes += space->arena().heldBytes();
    for (const Class* klass = space->firstClass(); klass != nullptr; klass = klass->nextInSpace) {
      if (klass->isDefined) ++share.classCount;
    }
  }
  return all;
}

}  // namespace jkiln

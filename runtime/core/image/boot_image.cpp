#include "runtime/core/image/boot_image.h"

#include <algorithm>
#include <cstring>
#include <ranges>

#include "runtime/base/event_log.h"
#include "runtime/base/settings.h"
#include "runtime/code/witness.h"
#include "runtime/core/execution/calls.h"
#include "runtime/core/image/archived_modules.h"
#include "runtime/core/image/image_file.h"
#include "runtime/core/linking/linking.h"
#include "runtime/core/loading/defining.h"
#include "runtime/heap/heap.h"
#include "runtime/heap/range.h"
#include "runtime/library/intern_table.h"

namespace jkiln {

namespace {

constexpr std::string_view kModuleBootstrap = "jdk/internal/module/ModuleBootstrap";

// The options that only add to the usual graph, each with the library's method that applies it.
struct ModuleOption {
  std::string_view property;
  std::string_view method;
};

constexpr ModuleOption kAddingOptions[] = {
    {"jdk.module.addreads.", "addExtraReads"},
    {"jdk.module.addexports.", "addExtraExportsAndOpens"},
    {"jdk.module.addopens.", "addExtraExportsAndOpens"},
    {"jdk.module.enable.native.access.", "addEnableNativeAccess"},
    {"jdk.module.illegal.native.access", ""},
};

// Empty if there is none.
std::string_view findObstacle(const Options& options) {
  const LoadingOptions& loading = options.loading;
  if (loading.bootImage != ImageMode::Use) return "-Xshare";
  if (!options.agents.empty()) return "an agent";
  if (std::ranges::count(loading.patchedModules, "java.base", &PatchedModule::module) != 0)
    return "--patch-module";
  if (loading.verify == VerifyMode::All) return "-Xverify:all";
  if (!loading.finalizes) return "--finalization";
  if (options.heap.maxBytes > heapLimitBytes(kLeastAlignmentShift)) return "-Xmx";
  return options.heap.alignmentShift != kLeastAlignmentShift ? "-XX:ObjectAlignmentInBytes" : "";
}

bool hasUsualModuleGraph(const Options& options) {
  // Its assertions know nothing of the options that are applied afterwards.
  if (options.assertions.enabledFor(kModuleBootstrap, /*isBootClass=*/true)) return false;
  return std::ranges::none_of(options.properties, [](const Property& property) {
    const auto isFor = [&](const ModuleOption& option) { return property.name.starts_with(option.property); };
    return property.name == "jdk.boot.class.path.append" || property.name == "sun.java.launcher.mode" ||
           (property.name.starts_with("jdk.module.") && std::ranges::none_of(kAddingOptions, isFor));
  });
}

void announceClasses() {
  std::vector<const Class*> classes;
  the<LoadedClasses>().forEachClass([&](const Class& klass) { classes.push_back(&klass); });
  for (const Class* klass : std::views::reverse(classes)) {
    if (klass->isDefined) reportLoaded(*klass, "jrt:/java.base", os::monotonicNanos());
  }
}

}  // namespace

BootImage::BootImage(const Options& options) {
  std::string reason(findObstacle(options));
  if (reason.empty()) {
    const auto header = mapImage(options.javaHome);
    header_ = header.value_or(nullptr);
    if (!header) reason = header.error();
  }
  usesModuleGraph_ = header_ != nullptr && hasUsualModuleGraph(options);
  Event event(EventKind::Image);
  event.add("classes", header_ != nullptr).add("modules", usesModuleGraph_);
  if (header_ == nullptr) event.add("reason", reason);
  event.emit();
}

bool BootImage::restoreObjects() {
  if (header_ == nullptr) return true;
  const ArchivedHeap& heap = header_->heap;
  const uintptr_t start = the<Heap>().allocateFirst(heap.bytes.size(), heap.objects);
  if (start == 0) return false;
  std::memcpy(reinterpret_cast<void*>(start), heap.bytes.data(), heap.bytes.size());
  // They all lie in the old space, and so need no barrier.
  for (const uint32_t offset : heap.slots) {
    Narrow& slot = *reinterpret_cast<Narrow*>(start + offset);
    slot = narrow(objectAt(start + std::to_underlying(slot)));
  }
  if (start != kUsualHeapStart) {
    the<LoadedClasses>().forEachClass(
        [&](Class& klass) { klass.mirror = objectAt(addressOf(klass.mirror) - kUsualHeapStart + start); });
  }
  for (const ObjectOffset string : heap.internedStrings) {
    the<InternTable>().findOrAdd(objectAt(start + string));
  }
  roots_ = Global(objectAt(start + heap.roots));
  if (Event::enabled(EventKind::Loaded) || isWitnessed(Topic::Classes)) announceClasses();
  return true;
}

// The initializers may read the field, and call methods of any of its objects.
Throws<> BootImage::restoreFieldsOf(Thread& thread, const Class* holder) {
  if (header_ == nullptr) return {};
  for (const ArchivedField& archived : header_->fields) {
    if (archived.field->holder != holder || (archived.holdsModuleGraph && !usesModuleGraph_)) continue;
    for (Class* klass : archived.classes) {
      TRY(linkClass(thread, klass));
    }
    holder->mirror->storeRef(archived.field->offset, roots_->element(archived.value));
    for (Class* klass : archived.classes) {
      TRY(initialize(thread, klass));
    }
  }
  return {};
}

Throws<> BootImage::defineArchivedModules(Thread& thread) {
  defineModules(thread, header_->modules, roots_);
  return applyModuleOptions(thread);
}

Throws<> BootImage::applyModuleOptions(Thread& thread) {
  constexpr std::string_view kArchivedLayer = "jdk/internal/module/ArchivedBootLayer";
  const Ref archived =
      getField(KnownClass(kArchivedLayer).ifLoaded()->mirror,
               KnownField(kArchivedLayer, "archivedBootLayer", "Ljdk/internal/module/ArchivedBootLayer;"));
  const Local layer(thread,
                    getField(archived, KnownField(kArchivedLayer, "bootLayer", "Ljava/lang/ModuleLayer;")));
  // Their results differ between releases.
  const std::span<Method> methods = KnownClass(kModuleBootstrap).ifLoaded()->methods;
  for (const ModuleOption& option : kAddingOptions) {
    if (!vmOptions().property(std::string(option.property) + "0")) continue;
    const auto method = std::ranges::find_if(methods, [&](const Method& candidate) {
      return candidate.name() == option.method &&
             candidate.descriptor().starts_with("(Ljava/lang/ModuleLayer;)");
    });
    if (method == methods.end())
      fatal("the class library has no method {}.{}", kModuleBootstrap, option.method);
    TRY(callMethod(thread, &*method, std::array{Slot(layer.get())}));
  }
  return {};
}

Throws<> BootImage::endBoot(Thread& thread) {
  if (header_ == nullptr) return {};
  for (const ArchivedField& archived : header_->fields) {
    if (archived.holdsModuleGraph && !usesModuleGraph_) {
      roots_->setElement(archived.value, nullptr);
      continue;
    }
    // An agent may find their instances before the library asks for them.
    for (Class* klass : archived.classes) {
      TRY(linkClass(thread, klass));
    }
  }
  for (const ArchivedModule& module : header_->modules) {
    roots_->setElement(module.object, nullptr);
    roots_->setElement(module.classLoader, nullptr);
  }
  return {};
}

}  // namespace jkiln

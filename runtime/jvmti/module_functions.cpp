// The functions of JVMTI about modules, and the paths of the built-in loaders.

#include "runtime/base/settings.h"
#include "runtime/core/execution/calls.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/core/linking/lookup.h"
#include "runtime/core/loading/loading.h"
#include "runtime/core/loading/loading_state.h"
#include "runtime/core/objects/strings.h"
#include "runtime/jvmti/function_table.h"
#include "runtime/model/loaded_classes.h"
#include "runtime/threads/stopping.h"

namespace jkiln::jvmti {
namespace {

constexpr std::string_view kModules = "jdk/internal/module/Modules";
constexpr std::string_view kOfPackage = "(Ljava/lang/Module;Ljava/lang/String;Ljava/lang/Module;)V";
constinit const KnownClass moduleClass("java/lang/Module");
constinit const KnownClass loaderClass("java/lang/ClassLoader");
constinit const KnownMethod addReads(kModules, "addReads", "(Ljava/lang/Module;Ljava/lang/Module;)V");
constinit const KnownMethod addExports(kModules, "addExports", kOfPackage);
constinit const KnownMethod addOpens(kModules, "addOpens", kOfPackage);
constinit const KnownMethod addUses(kModules, "addUses", "(Ljava/lang/Module;Ljava/lang/Class;)V");
constinit const KnownMethod addProvides(kModules, "addProvides",
                                        "(Ljava/lang/Module;Ljava/lang/Class;Ljava/lang/Class;)V");
constinit const KnownMethod systemLoader("java/lang/ClassLoader", "getSystemClassLoader",
                                         "()Ljava/lang/ClassLoader;");

jvmtiError getAllModules(Environment& /*environment*/, Thread& thread, jint& count, jobject*& result) {
  std::vector<jobject> all;
  const StoppedWorld world(thread);
  for (const ClassSpace* space : the<LoadedClasses>().spaces()) {
    if (!space->isLoadersOwn()) continue;
    space->loader()->forEachModule([&](const Module& module) {
      if (module.object != nullptr) all.push_back(newLocalRef(thread, module.object));
    });
  }
  return give(all, count, result);
}

jvmtiError getNamedModule(Environment& /*environment*/, Thread& thread, Handle loader,
                          std::string_view packageName, jobject& result) {
  if (loader && !loaderClass.isInstance(loader.get())) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  const Package* package = loaderOf(thread, loader)->packages().find(packageName);
  result = package != nullptr && package->module->isNamed() ? newLocalRef(thread, package->module->object)
                                                            : nullptr;
  return kOk;
}

jvmtiError checkModules(std::initializer_list<Handle> modules) {
  for (const Handle module : modules) {
    if (!module) return JVMTI_ERROR_NULL_POINTER;
    if (!moduleClass.isInstance(module.get())) return JVMTI_ERROR_INVALID_MODULE;
  }
  return kOk;
}

jvmtiError outcomeOf(Thread& thread, Throws<Slot> result) {
  if (!result.threw()) return kOk;
  return takeError(thread, isPending(thread, "java/lang/IllegalArgumentException")
                               ? JVMTI_ERROR_ILLEGAL_ARGUMENT
                               : JVMTI_ERROR_INTERNAL);
}

jvmtiError isModifiableModule(Environment& /*environment*/, Thread& /*thread*/, Handle module,
                              jboolean& result) {
  result = JNI_TRUE;
  return checkModules({module});
}

jvmtiError addModuleReads(Environment& /*environment*/, Thread& thread, Handle module, Handle other) {
  const jvmtiError error = checkModules({module, other});
  return error != kOk ? error : outcomeOf(thread, call(thread, addReads, module, other));
}

template <const KnownMethod& kShare>
jvmtiError sharePackage(Environment& /*environment*/, Thread& thread, Handle module,
                        std::string_view packageName, Handle other) {
  if (const jvmtiError error = checkModules({module, other}); error != kOk) return error;
  const Throws<Ref> made = newString(thread, packageName);
  if (made.threw()) return takeError(thread);
  return outcomeOf(thread, call(thread, kShare, module, Local(thread, made.value()), other));
}

jvmtiError addModuleUses(Environment& /*environment*/, Thread& thread, Handle module, Class* service) {
  const jvmtiError error = checkModules({module});
  return error != kOk ? error : outcomeOf(thread, call(thread, addUses, module, service->mirrorHandle()));
}

jvmtiError addModuleProvides(Environment& /*environment*/, Thread& thread, Handle module, Class* service,
                             Class* provider) {
  const jvmtiError error = checkModules({module});
  return error != kOk ? error
                      : outcomeOf(thread, call(thread, addProvides, module, service->mirrorHandle(),
                                               provider->mirrorHandle()));
}

void appendToPathProperty(std::string_view name, std::string_view path) {
  const std::string_view earlier = vmOptions().property(name).value_or("");
  the<Settings>().options.setProperty(
      name, earlier.empty() ? std::string(path) : fmt::format("{}:{}", earlier, path));
}

bool isJar(std::string_view path) { return classfile::JarFile::open(std::string(path)).has_value(); }

jvmtiError addToBootstrapClassLoaderSearch(Environment& environment, std::string_view path) {
  if (environment.phase() == Phase::Live)
    return isJar(path) && the<Loading>().bootClassPath.append(std::string(path))
               ? kOk
               : JVMTI_ERROR_ILLEGAL_ARGUMENT;
  the<Settings>().options.loading.bootClassPathAppend.emplace_back(path);
  appendToPathProperty("jdk.boot.class.path.append", path);
  return kOk;
}

jvmtiError askSystemLoaderToAppend(Environment& /*environment*/, Thread& thread, std::string_view path) {
  const Throws<Slot> found = call(thread, systemLoader);
  if (found.threw()) return takeError(thread);
  const Local loader(thread, found.value().asRef());
  Method* append =
      lookUpMethod(loader->klass(), "appendToClassPathForInstrumentation", "(Ljava/lang/String;)V");
  if (append == nullptr) return JVMTI_ERROR_CLASS_LOADER_UNSUPPORTED;
  const Throws<Ref> text = newString(thread, path);
  if (text.threw()) return takeError(thread);
  return outcomeOf(thread, callMethod(thread, append, std::array{Slot(loader), Slot(text.value())}));
}

jvmtiError addToSystemClassLoaderSearch(Environment& environment, const char& path) {
  if (environment.phase() == Phase::Live)
    return isJar(&path) ? detail::run(askSystemLoaderToAppend, environment, &path)
                        : JVMTI_ERROR_ILLEGAL_ARGUMENT;
  appendToPathProperty("java.class.path", &path);
  return kOk;
}

}  // namespace

void addModuleFunctions(jvmtiInterface_1_& table) {
  bind<getAllModules, When::Live>(table.GetAllModules);
  bind<getNamedModule, When::Live>(table.GetNamedModule);
  bind<isModifiableModule, When::Live>(table.IsModifiableModule);
  bind<addModuleReads, When::Live>(table.AddModuleReads);
  bind<sharePackage<addExports>, When::Live>(table.AddModuleExports);
  bind<sharePackage<addOpens>, When::Live>(table.AddModuleOpens);
  bind<addModuleUses, When::Live>(table.AddModuleUses);
  bind<addModuleProvides, When::Live>(table.AddModuleProvides);
  bind<addToBootstrapClassLoaderSearch, When::OnLoadOrLive>(table.AddToBootstrapClassLoaderSearch);
  bind<addToSystemClassLoaderSearch, When::OnLoadOrLive>(table.AddToSystemClassLoaderSearch);
}

}  // namespace jkiln::jvmti

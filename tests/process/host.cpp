// A program that is not position-independent, and embeds the VM: host LIBJVM ADDRESS...
// It takes a page at each of the addresses first, as its own heap might.

#include <dlfcn.h>
#include <jni.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <span>
#include <tuple>

int main(int count, char** arguments) {
  for (const char* address : std::span(arguments, count).subspan(2)) {
    std::ignore = mmap(reinterpret_cast<void*>(std::strtoul(address, nullptr, 0)), 1, PROT_READ,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
  }
  auto* create = reinterpret_cast<decltype(&JNI_CreateJavaVM)>(
      dlsym(dlopen(arguments[1], RTLD_NOW | RTLD_GLOBAL), "JNI_CreateJavaVM"));
  JavaVMInitArgs options{.version = JNI_VERSION_10};
  JavaVM* vm = nullptr;
  void* env = nullptr;
  _exit(create(&vm, &env, &options) == JNI_OK ? EXIT_SUCCESS : EXIT_FAILURE);
}

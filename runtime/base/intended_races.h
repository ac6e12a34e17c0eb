#pragma once

#if __has_feature(thread_sanitizer)
// NOLINTBEGIN(readability-identifier-naming): the sanitizer's names.
extern "C" void AnnotateIgnoreReadsBegin(const char* file, int line);
extern "C" void AnnotateIgnoreReadsEnd(const char* file, int line);
// NOLINTEND(readability-identifier-naming)
#endif

namespace jkiln {

// For its scope, ThreadSanitizer ignores the thread's reads: those of a copy that is thrown away if it has
// raced.
class UncheckedReads {
 public:
#if __has_feature(thread_sanitizer)
  UncheckedReads() { AnnotateIgnoreReadsBegin(__FILE__, __LINE__); }
  ~UncheckedReads() { AnnotateIgnoreReadsEnd(__FILE__, __LINE__); }
#endif
};

}  // namespace jkiln

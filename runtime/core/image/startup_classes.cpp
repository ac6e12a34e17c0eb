#include "runtime/core/image/startup_classes.h"

#include "runtime/base/text.h"

namespace jkiln {

namespace {

// Each package, and then its classes: those with a `counted` event in the log of Hello World.
constexpr const char* kNames = R"(
java/io/ BufferedInputStream BufferedOutputStream BufferedWriter ByteArrayInputStream ByteArrayOutputStream
  DefaultFileSystem File File$PathStatus FileCleanable FileDescriptor FileDescriptor$1 FileInputStream
  FileInputStream$1 FileOutputStream FileSystem FilterInputStream FilterOutputStream InputStream
  ObjectStreamField OutputStream OutputStreamWriter PrintStream PrintStream$1 RandomAccessFile
  RandomAccessFile$1 RandomAccessFile$2 UnixFileSystem Writer
java/lang/ AbstractStringBuilder Boolean Byte Character Character$CharacterCache CharacterData
  CharacterDataLatin1 Class Class$Atomic Class$ReflectionData ClassLoader ClassLoader$ParallelLoaders Double
  Enum Float Integer Integer$IntegerCache Long Math Module Module$ArchivedData Module$EnableNativeAccess
  ModuleLayer NamedPackage Number Object PublicMethods$Key PublicMethods$MethodList Record Runtime
  Runtime$Version RuntimePermission Short Shutdown Shutdown$Lock StrictMath String
  String$CaseInsensitiveComparator StringBuilder StringCoding StringConcatHelper StringLatin1 System
  System$1 System$2 System$In System$Out Terminator Terminator$1 Thread Thread$FieldHolder Thread$State
  Thread$ThreadIdentifiers ThreadGroup ThreadLocal ThreadLocal$ThreadLocalMap
  ThreadLocal$ThreadLocalMap$Entry Throwable VersionProps Void
java/lang/invoke/ MemberName MemberName$Factory MethodHandle MethodHandleNatives MethodHandleStatics
  MethodHandles MethodHandles$Lookup StringConcatFactory StringConcatFactory$1 StringConcatFactory$2
  StringConcatFactory$3
java/lang/module/ Configuration ModuleDescriptor ModuleDescriptor$1 ModuleDescriptor$Requires
java/lang/ref/ Cleaner Cleaner$1 Finalizer Finalizer$FinalizerThread NativeReferenceQueue
  NativeReferenceQueue$Lock PhantomReference Reference Reference$1 Reference$ReferenceHandler ReferenceQueue
  ReferenceQueue$Lock ReferenceQueue$Null SoftReference WeakReference
java/lang/reflect/ AccessibleObject ClassFileFormatVersion Executable Method Modifier ReflectAccess
  ReflectPermission
java/net/ URI URI$1 URL URL$1 URL$3 URL$DefaultFactory URLStreamHandler
java/nio/ Bits Bits$1 Buffer Buffer$1 Buffer$2 ByteBuffer ByteOrder CharBuffer DirectByteBuffer
  DirectLongBufferU HeapByteBuffer HeapCharBuffer LongBuffer MappedByteBuffer
java/nio/charset/ Charset CharsetEncoder CoderResult CodingErrorAction
java/nio/charset/spi/ CharsetProvider
java/nio/file/ FileSystem Files StandardOpenOption
java/nio/file/attribute/ FileTime
java/nio/file/spi/ FileSystemProvider
java/security/ AccessControlContext AccessController BasicPermission BasicPermissionCollection CodeSource
  Permission PermissionCollection Permissions ProtectionDomain ProtectionDomain$JavaSecurityAccessImpl
  ProtectionDomain$Key SecureClassLoader SecureClassLoader$1 SecureClassLoader$CodeSourceKey
  SecureClassLoader$DebugHolder
java/util/ AbstractCollection AbstractList AbstractMap AbstractSet ArrayDeque ArrayDeque$DeqIterator
  ArrayList Arrays BitSet Collections Collections$EmptyList Collections$EmptyMap Collections$EmptySet
  Collections$SetFromMap Dictionary HashMap HashMap$EntryIterator HashMap$EntrySet HashMap$HashIterator
  HashMap$Node HashSet Hashtable Hashtable$Entry HexFormat IdentityHashMap
  IdentityHashMap$IdentityHashMapIterator IdentityHashMap$KeyIterator IdentityHashMap$KeySet
  ImmutableCollections ImmutableCollections$AbstractImmutableCollection
  ImmutableCollections$AbstractImmutableList ImmutableCollections$AbstractImmutableMap
  ImmutableCollections$AbstractImmutableSet ImmutableCollections$List12 ImmutableCollections$ListN
  ImmutableCollections$MapN ImmutableCollections$MapN$1 ImmutableCollections$MapN$MapNIterator
  ImmutableCollections$Set12 ImmutableCollections$SetN KeyValueHolder LinkedHashMap LinkedHashMap$Entry List
  Locale Map Objects Optional Properties Set WeakHashMap WeakHashMap$Entry WeakHashMap$KeySet
java/util/concurrent/ ConcurrentHashMap ConcurrentHashMap$BaseIterator ConcurrentHashMap$CollectionView
  ConcurrentHashMap$KeySetView ConcurrentHashMap$Node ConcurrentHashMap$ReservationNode
  ConcurrentHashMap$Traverser ConcurrentHashMap$ValueIterator ConcurrentHashMap$ValuesView
  CopyOnWriteArrayList TimeUnit
java/util/concurrent/atomic/ AtomicInteger AtomicLong
java/util/concurrent/locks/ AbstractOwnableSynchronizer AbstractQueuedSynchronizer
  AbstractQueuedSynchronizer$ConditionNode AbstractQueuedSynchronizer$ConditionObject
  AbstractQueuedSynchronizer$ExclusiveNode AbstractQueuedSynchronizer$Node LockSupport ReentrantLock
  ReentrantLock$NonfairSync ReentrantLock$Sync
java/util/jar/ Attributes Attributes$Name JarEntry JarFile JarFile$JarFileEntry JarVerifier
  JavaUtilJarAccessImpl Manifest Manifest$FastInputStream
java/util/zip/ CRC32 Checksum Checksum$1 Inflater Inflater$InflaterZStreamRef InflaterInputStream ZipCoder
  ZipCoder$Comparison ZipCoder$UTF8ZipCoder ZipEntry ZipFile ZipFile$1 ZipFile$2 ZipFile$CleanableResource
  ZipFile$EntryPos ZipFile$InflaterCleanupAction ZipFile$Source ZipFile$Source$End ZipFile$Source$Key
  ZipFile$ZipFileInflaterInputStream ZipFile$ZipFileInputStream ZipUtils
jdk/internal/access/ SharedSecrets
jdk/internal/loader/ AbstractClassLoaderValue ArchivedClassLoaders BootLoader BuiltinClassLoader
  BuiltinClassLoader$LoadedModule ClassLoaderHelper ClassLoaderValue ClassLoaders
  ClassLoaders$AppClassLoader ClassLoaders$BootClassLoader ClassLoaders$PlatformClassLoader FileURLMapper
  NativeLibraries NativeLibraries$1 NativeLibraries$2 NativeLibraries$3 NativeLibraries$CountedLock
  NativeLibraries$LibraryPaths NativeLibraries$NativeLibraryContext NativeLibraries$NativeLibraryContext$1
  NativeLibraries$NativeLibraryImpl NativeLibrary Resource URLClassPath URLClassPath$3
  URLClassPath$FileLoader URLClassPath$FileLoader$1 URLClassPath$JarLoader URLClassPath$JarLoader$1
  URLClassPath$JarLoader$2 URLClassPath$Loader
jdk/internal/misc/ Blocker CDS CarrierThreadLocal InnocuousThread InternalLock MainMethodFinder MethodFinder
  OSEnvironment PreviewFeatures ScopedMemoryAccess Signal Signal$Handler Signal$NativeHandler
  TerminatingThreadLocal TerminatingThreadLocal$1 Unsafe UnsafeConstants VM
jdk/internal/module/ ArchivedBootLayer ModuleBootstrap ModuleBootstrap$Counters
  ModuleBootstrap$IllegalNativeAccess ModuleLoaderMap ModuleLoaderMap$Modules ModulePatcher ServicesCatalog
jdk/internal/perf/ Perf Perf$GetPerfAction PerfCounter PerfCounter$CoreCounters
jdk/internal/ref/ Cleaner CleanerFactory CleanerFactory$1 CleanerImpl CleanerImpl$CleanableList
  CleanerImpl$CleanableList$Node CleanerImpl$CleanerCleanable CleanerImpl$PhantomCleanableRef
  PhantomCleanable
jdk/internal/reflect/ Reflection ReflectionFactory ReflectionFactory$Config
  ReflectionFactory$GetReflectionFactoryAction
jdk/internal/util/ ArraysSupport ClassFileDumper DecimalDigits Preconditions Preconditions$1 Preconditions$2
  Preconditions$3 Preconditions$4 StaticProperty SystemProps SystemProps$Raw
jdk/internal/util/jar/ JarIndex
sun/invoke/util/ VerifyAccess
sun/launcher/ LauncherHelper
sun/net/util/ IPAddressUtil IPAddressUtil$MASKS URLUtil
sun/net/www/ ParseUtil
sun/net/www/protocol/file/ Handler
sun/net/www/protocol/jar/ Handler
sun/nio/cs/ StandardCharsets StreamEncoder UTF_8 UTF_8$Encoder Unicode
sun/nio/fs/ AbstractBasicFileAttributeView AbstractFileSystemProvider DefaultFileSystemProvider
  LinuxFileSystem LinuxFileSystemProvider NativeBuffer NativeBuffer$Deallocator NativeBuffers
  NativeBuffers$1 UnixFileAttributeViews UnixFileAttributeViews$Basic UnixFileAttributes
  UnixFileAttributes$UnixAsBasicFileAttributes UnixFileKey UnixFileSystem UnixFileSystemProvider
  UnixNativeDispatcher UnixPath Util
sun/security/action/ GetIntegerAction GetPropertyAction
sun/security/util/ Debug LazyCodeSourcePermissionCollection SignatureFileVerifier
sun/util/locale/ BaseLocale LocaleUtils
)";

}  // namespace

std::vector<std::string> startupClasses() {
  std::vector<std::string> names;
  std::string package;
  for (const std::string& line : split(kNames, '\n')) {
    for (const std::string& word : split(line, ' ')) {
      if (word.ends_with('/')) {
        package = word;
      } else {
        names.push_back(package + word);
      }
    }
  }
  return names;
}

}  // namespace jkiln

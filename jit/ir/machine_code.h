#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "jit/ir/ids.h"
#include "jit/ir/remark.h"
#include "runtime/abi/null_fault.h"
#include "runtime/abi/safepoint_table.h"
#include "runtime/abi/source_map.h"

// What every back end produces. It holds no address of this process, so it can be kept on disk.
namespace jkiln::jit {

// Something whose address is known only when the code is placed.
struct Symbol {
  enum class Kind : uint8_t {
    Code,       // The start of MachineCode::bytes.
    Constants,  // The method's table of heap constants.
    Class,      // `index` is into MachineCode::classes.
    Method,     // `index` is into MachineCode::methods.
    External,   // `index` is into MachineCode::externals.
  };

  Kind kind = Kind::Code;
  uint32_t index = 0;
};

struct Relocation {
  uint32_t offset;
  uint32_t type;  // As in the CPU's ELF ABI.
  Symbol symbol;
  int64_t addend;
};

struct MachineCode {
  std::vector<uint8_t> bytes;  // Instructions from offset 0, which is the entry, then read-only data.
  std::vector<Relocation> relocations;
  std::vector<std::string> externals;  // The names of the VM's functions and addresses that it uses.
  // What the tables of the CompiledMethod must hold.
  std::vector<ClassId> classes;
  std::vector<MethodId> methods;
  std::vector<ObjectId> constants;
  SafepointTable safepoints;
  std::vector<NullFault> nullFaults;  // By faultOffset.
  SourceMap sourceMap;
  std::vector<Remark> remarks;  // The back end's own. They are not stored.
};

}  // namespace jkiln::jit

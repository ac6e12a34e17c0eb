// The functions of JVMTI that describe fields and methods.

#include "classfile/debug_tables.h"
#include "runtime/jvmti/function_table.h"

namespace jkiln::jvmti {
namespace {

template <typename Member>
const auto& currentInfoOf(const Member& member) {
  return member.holder->currentPool.load()->infoOf(member);
}

template <typename Info>
jvmtiError giveNames(const Info& info, char** name, char** descriptor, char** generic) {
  if (name != nullptr) *name = giveText(info.name);
  if (descriptor != nullptr) *descriptor = giveText(info.descriptor);
  const std::string_view signature = info.attributes.signature();
  if (generic != nullptr) *generic = signature.empty() ? nullptr : giveText(signature);
  return kOk;
}

template <typename Info>
jboolean isSynthetic(const Info& info) {
  return static_cast<jboolean>((info.flags & classfile::kAccSynthetic) != 0 ||
                               info.attributes.find("Synthetic"));
}

bool isDeclaredNative(const Method* method) { return (method->flags() & classfile::kAccNative) != 0; }

jvmtiError getFieldName(Environment& /*environment*/, Thread& /*thread*/, Class* /*klass*/, Field* field,
                        char** name, char** descriptor, char** generic) {
  return giveNames(currentInfoOf(*field), name, descriptor, generic);
}

jvmtiError getFieldDeclaringClass(Environment& /*environment*/, Thread& thread, Class* /*klass*/,
                                  Field* field, jclass& result) {
  result = static_cast<jclass>(newLocalRef(thread, field->holder->mirror));
  return kOk;
}

jvmtiError getFieldModifiers(Environment& /*environment*/, Thread& /*thread*/, Class* /*klass*/, Field* field,
                             jint& result) {
  result = field->info->flags;
  return kOk;
}

jvmtiError isFieldSynthetic(Environment& /*environment*/, Thread& /*thread*/, Class* /*klass*/, Field* field,
                            jboolean& result) {
  result = isSynthetic(*field->info);
  return kOk;
}

jvmtiError getMethodName(Environment& /*environment*/, Thread& /*thread*/, Method* method, char** name,
                         char** descriptor, char** generic) {
  return giveNames(currentInfoOf(*method), name, descriptor, generic);
}

jvmtiError getMethodDeclaringClass(Environment& /*environment*/, Thread& thread, Method* method,
                                   jclass& result) {
  result = static_cast<jclass>(newLocalRef(thread, method->holder->mirror));
  return kOk;
}

jvmtiError getMethodModifiers(Environment& /*environment*/, Thread& /*thread*/, Method* method,
                              jint& result) {
  result = method->flags();
  return kOk;
}

jvmtiError isMethodNative(Environment& /*environment*/, Thread& /*thread*/, Method* method,
                          jboolean& result) {
  result = static_cast<jboolean>(isDeclaredNative(method));
  return kOk;
}

jvmtiError isMethodSynthetic(Environment& /*environment*/, Thread& /*thread*/, Method* method,
                             jboolean& result) {
  result = isSynthetic(*method->info);
  return kOk;
}

jvmtiError isMethodObsolete(Environment& /*environment*/, Thread& /*thread*/, MethodVersion version,
                            jboolean& result) {
  result = static_cast<jboolean>(version.isObsolete);
  return kOk;
}

jvmtiError getArgumentsSize(Environment& /*environment*/, Thread& /*thread*/, Method* method, jint& result) {
  result = method->argumentSlots;
  return isDeclaredNative(method) ? JVMTI_ERROR_NATIVE_METHOD : kOk;
}

// The id of an obsolete method does not lead to its code, which may have been freed.
template <typename Use>
jvmtiError withCode(MethodVersion version, Use use) {
  if (isDeclaredNative(version.method)) return JVMTI_ERROR_NATIVE_METHOD;
  return version.isObsolete ? JVMTI_ERROR_ABSENT_INFORMATION : use(currentInfoOf(*version.method).code);
}

jvmtiError getMaxLocals(Environment& /*environment*/, Thread& /*thread*/, MethodVersion version,
                        jint& result) {
  return withCode(version, [&](const classfile::Code& code) {
    result = code.maxLocals;
    return kOk;
  });
}

jvmtiError getMethodLocation(Environment& /*environment*/, Thread& /*thread*/, MethodVersion version,
                             jlocation& start, jlocation& end) {
  return withCode(version, [&](const classfile::Code& code) {
    start = code.size() != 0 ? 0 : -1;
    end = jlocation{code.size()} - 1;
    return kOk;
  });
}

jvmtiError getBytecodes(Environment& /*environment*/, Thread& /*thread*/, MethodVersion version, jint& count,
                        unsigned char*& result) {
  return withCode(version, [&](const classfile::Code& code) {
    return give({code.bytes.begin(), code.bytes.end()}, count, result);
  });
}

// A method may have several tables of one kind.
template <typename Table, typename Visit>
void forEachRow(const classfile::Code& code, std::string_view name, Visit visit) {
  for (const classfile::Attribute attribute : code.attributes) {
    if (attribute.name != name) continue;
    for (const auto row : Table::from(attribute.content)) {
      visit(row);
    }
  }
}

jvmtiError getLineNumberTable(Environment& /*environment*/, Thread& /*thread*/, MethodVersion version,
                              jint& count, jvmtiLineNumberEntry*& result) {
  return withCode(version, [&](const classfile::Code& code) {
    std::vector<jvmtiLineNumberEntry> lines;
    forEachRow<classfile::LineNumbers>(code, "LineNumberTable", [&](classfile::LineNumber row) {
      lines.push_back({row.startBci, row.line});
    });
    return lines.empty() ? JVMTI_ERROR_ABSENT_INFORMATION : give(lines, count, result);
  });
}

char* giveGenericType(const classfile::Code& code, const classfile::LocalVariable& variable) {
  std::string_view type;
  forEachRow<classfile::LocalVariables>(code, "LocalVariableTypeTable", [&](classfile::LocalVariable row) {
    if (row.slot == variable.slot && row.startBci == variable.startBci)
      type = code.attributes.pool().utf8(row.descriptorIndex);
  });
  return type.empty() ? nullptr : giveText(type);
}

jvmtiError getLocalVariableTable(Environment& /*environment*/, Thread& /*thread*/, MethodVersion version,
                                 jint& count, jvmtiLocalVariableEntry*& result) {
  return withCode(version, [&](const classfile::Code& code) {
    if (!code.attributes.find("LocalVariableTable")) return JVMTI_ERROR_ABSENT_INFORMATION;
    std::vector<jvmtiLocalVariableEntry> variables;
    forEachRow<classfile::LocalVariables>(code, "LocalVariableTable", [&](classfile::LocalVariable row) {
      const classfile::ConstantPool& pool = code.attributes.pool();
      variables.push_back({row.startBci, row.length, giveText(pool.utf8(row.nameIndex)),
                           giveText(pool.utf8(row.descriptorIndex)), giveGenericType(code, row), row.slot});
    });
    return give(variables, count, result);
  });
}

}  // namespace

void addMemberFunctions(jvmtiInterface_1_& table) {
  bind<getFieldName, When::StartOrLive>(table.GetFieldName);
  bind<getFieldDeclaringClass, When::StartOrLive>(table.GetFieldDeclaringClass);
  bind<getFieldModifiers, When::StartOrLive>(table.GetFieldModifiers);
  bind<isFieldSynthetic, When::StartOrLive, Capability::GetSyntheticAttribute>(table.IsFieldSynthetic);
  bind<getMethodName, When::StartOrLive>(table.GetMethodName);
  bind<getMethodDeclaringClass, When::StartOrLive>(table.GetMethodDeclaringClass);
  bind<getMethodModifiers, When::StartOrLive>(table.GetMethodModifiers);
  bind<isMethodNative, When::StartOrLive>(table.IsMethodNative);
  bind<isMethodSynthetic, When::StartOrLive, Capability::GetSyntheticAttribute>(table.IsMethodSynthetic);
  bind<isMethodObsolete, When::StartOrLive>(table.IsMethodObsolete);
  bind<getMaxLocals, When::StartOrLive>(table.GetMaxLocals);
  bind<getArgumentsSize, When::StartOrLive>(table.GetArgumentsSize);
  bind<getMethodLocation, When::StartOrLive>(table.GetMethodLocation);
  bind<getBytecodes, When::StartOrLive, Capability::GetBytecodes>(table.GetBytecodes);
  bind<getLineNumberTable, When::StartOrLive, Capability::GetLineNumbers>(table.GetLineNumberTable);
  bind<getLocalVariableTable, When::Live, Capability::AccessLocalVariables>(table.GetLocalVariableTable);
}

}  // namespace jkiln::jvmti

// Each gets the specified error, and neither the class nor the one that is redefined with it changes.
// with: Versions.java

import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.util.Arrays;

public class BadRedefinitions {
    static Instrumentation instrumentation;

    public static void premain(String options, Instrumentation given) { instrumentation = given; }

    static void attempt(String what, ClassDefinition definition) {
        try {
            instrumentation.redefineClasses(Versions.like("Other2", Other1.class), definition);
            System.out.println(what + ": accepted");
        } catch (Throwable e) {
            System.out.println(what + ": " + e);
        }
        System.out.println("    " + new Original().number() + " " + Other1.number());
    }

    static void attempt(String what, byte[] file) { attempt(what, new ClassDefinition(Original.class, file)); }

    public static void main(String[] args) {
        for (String model : new String[] {"MoreData", "LessData", "DataType", "DataFlag", "MoreCode", "LessCode",
                 "CodeFlag", "HasSuper", "HasIface", "IsAFinal", "HasANest"}) {
            attempt(model, Versions.like(model, Original.class));
        }
        byte[] file = Versions.bytesOf("Original");
        attempt("another name", Versions.bytesOf("MoreData"));
        attempt("cut", Arrays.copyOf(file, file.length - 3));
        byte[] future = file.clone();
        future[7] = 120;
        attempt("a later version", future);
        // bipush 77, ireturn becomes bipush 77, areturn.
        attempt("unverifiable", Versions.replace(file, "\020M\254", "\020M\260"));
        attempt("an array", new ClassDefinition(int[].class, file));
        attempt("a primitive", new ClassDefinition(int.class, file));
        attempt("the same", file);
    }
}

class Other1 { static int number() { return 1; } }
class Other2 { static int number() { return 2; } }

class Original { int data; int number() { return 77; } }
class MoreData { int data; int more; int number() { return 0; } }
class LessData { int number() { return 0; } }
class DataType { long data; int number() { return 0; } }
class DataFlag { volatile int data; int number() { return 0; } }
class MoreCode { int data; int number() { return 0; } void more() {} }
class LessCode { int data; }
class CodeFlag { int data; synchronized int number() { return 0; } }
class HasSuper extends Other1Base { int data; int number() { return 0; } }
class HasIface implements Cloneable { int data; int number() { return 0; } }
final class IsAFinal { int data; int number() { return 0; } }
class HasANest { int data; int number() { return 0; } static class Member {} }
class Other1Base {}

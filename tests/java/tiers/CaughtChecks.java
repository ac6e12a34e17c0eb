// Failed checks that compiled code catches. Those that the program looks at have their message and whole trace.
// options: -Xbatch -XX:-OmitStackTraceInFastThrow

import java.util.TreeMap;

public class CaughtChecks {
    static final int KINDS = 9;
    static final Object LOCK = new Object();
    static int[] absent;
    static int finished;
    static RuntimeException kept;

    static int fail(int kind, int[] numbers, Object[] strings, Object value, int operand) {
        return switch (kind) {
            case 0 -> numbers[operand];
            case 1 -> (operand > 2 ? absent : numbers).length;
            case 2 -> 10 / (operand & 1);
            case 3 -> ((String) value).length();
            case 4 -> (strings[0] = value).hashCode() & 0;
            case 5 -> new int[2 - operand].length;
            case 6 -> Math.addExact(Integer.MAX_VALUE - 2, operand) & 7;
            case 7 -> (int) Math.multiplyExact(Long.MAX_VALUE / 3, (long) operand) & 7;
            default -> Math.toIntExact(Integer.MAX_VALUE - 2L + operand) & 7;
        };
    }

    static int failLocked(int kind, int[] numbers, Object[] strings, Object value, int operand) {
        synchronized (LOCK) {
            try {
                return fail(kind, numbers, strings, value, operand);
            } finally {
                finished++;
            }
        }
    }

    /** What becomes of the exception goes by `use`: nothing, a question, a field, or the caller. */
    static int attempt(int kind, int operand, int use) {
        int[] numbers = {5, 6, 7};
        try {
            return failLocked(kind, numbers, new String[1], operand > 2 ? (Object) operand : "text", operand);
        } catch (ArithmeticException | ArrayIndexOutOfBoundsException e) {
            numbers[0] = 100;
            return numbers[0] + use(e, use);
        } catch (RuntimeException e) {
            return numbers[0] + (e instanceof NullPointerException ? 200 : 300) + use(e, use);
        }
    }

    static int use(RuntimeException exception, int use) {
        switch (use) {
            case 1 -> {
                return exception.getStackTrace().length;
            }
            case 2 -> kept = exception;
            case 3 -> throw exception;
            default -> { }
        }
        return Thread.holdsLock(LOCK) ? 1000 : 0;
    }

    static String describe(RuntimeException exception) {
        StringBuilder text = new StringBuilder(exception.toString());
        for (StackTraceElement frame : exception.getStackTrace()) {
            text.append(' ').append(frame.getMethodName());
            if (frame.getModuleName() == null) {
                text.append(':').append(frame.getLineNumber());
            }
        }
        return text.toString();
    }

    public static void main(String[] args) {
        TreeMap<String, Integer> seen = new TreeMap<>();
        long sum = 0;
        // The first rounds never look, so that each later use meets code that has left the exception out.
        for (int uses = 1; uses <= 4; uses++) {
            for (int turn = 0; turn < 40_000; turn++) {
                kept = null;
                try {
                    sum += attempt(turn % KINDS, turn % 5, turn % 97 == 0 ? turn / 97 % uses : 0);
                } catch (RuntimeException e) {
                    kept = e;
                }
                if (kept != null) {
                    seen.merge(describe(kept), 1, Integer::sum);
                }
            }
        }
        seen.forEach((description, count) -> System.out.println(count + " " + description));
        System.out.println(sum + " " + finished);
    }
}

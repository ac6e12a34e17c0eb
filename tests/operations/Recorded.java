import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import jdk.jfr.AnnotationElement;
import jdk.jfr.Event;
import jdk.jfr.EventFactory;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Name;
import jdk.jfr.Recording;
import jdk.jfr.ValueDescriptor;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import jdk.jfr.consumer.RecordingStream;

/** Programs for the Flight Recorder, one for each argument. */
public class Recorded {
    @Name("shop.Order")
    static class Order extends Event {
        long number;
        String customer;
        Class<?> kind;
    }

    static final class Gate {}

    static volatile Object sink;

    static String customerOf(long number) {
        return "a customer with a name long enough to be pooled " + number / 100 % 7;
    }

    static void order(long number) {
        Order order = new Order();
        order.number = number;
        order.customer = customerOf(number);
        order.kind = number % 2 == 0 ? String.class : Gate[].class;
        order.commit();
    }

    static void stall() throws Exception {
        Gate gate = new Gate();
        Thread main = Thread.currentThread();
        CountDownLatch holds = new CountDownLatch(1);
        Thread holder = new Thread(() -> {
            synchronized (gate) {
                holds.countDown();
                while (main.getState() != Thread.State.BLOCKED) {
                    Thread.onSpinWait();
                }
                LockSupport.parkNanos(gate, 50_000_000);
            }
        }, "holder");
        holder.start();
        holds.await();
        synchronized (gate) {
            gate.wait(40);
        }
        Thread.sleep(40);
        holder.join();
    }

    static void everything() throws Exception {
        stall();
        order(1);
        for (int count = 0; count < 100_000; count++) {
            sink = new int[100];
        }
        try {
            sink = ((Object[]) new String[0])[0];
        } catch (ArrayIndexOutOfBoundsException expected) {
            System.gc();
        }
    }

    /** Threads write while chunks turn over. Every event must arrive once, with its constants. */
    static void turns() throws Exception {
        AtomicLong next = new AtomicLong();
        try (Recording recording = new Recording()) {
            recording.start();
            List<Thread> writers = new ArrayList<>();
            for (int index = 0; index < 3; index++) {
                writers.add(new Thread(() -> {
                    for (long number; (number = next.getAndIncrement()) < 200_000; ) {
                        order(number);
                    }
                }, "writer"));
                writers.get(index).start();
            }
            while (writers.stream().anyMatch(Thread::isAlive)) {
                try (Recording other = new Recording()) {
                    other.start();
                }
            }
            recording.dump(Path.of("turns.jfr"));
        }
        List<RecordedEvent> orders = ordersIn("turns.jfr");
        System.out.println(orders.size() + " " + orders.stream().mapToLong(each -> each.getLong("number")).sum());
    }

    static void memory() throws Exception {
        try (Recording recording = new Recording()) {
            recording.setToDisk(false);
            recording.start();
            for (long number = 0; number < 300_000; number++) {
                order(number);
            }
            recording.dump(Path.of("memory.jfr"));
        }
        List<RecordedEvent> orders = ordersIn("memory.jfr");
        System.out.println("last " + orders.get(orders.size() - 1).getLong("number"));
        System.out.println("bounded " + (orders.size() > 10_000 && orders.size() < 100_000));
    }

    static List<RecordedEvent> ordersIn(String file) throws Exception {
        List<RecordedEvent> orders = RecordingFile.readAllEvents(Path.of(file));
        orders.removeIf(each -> !each.getEventType().getName().equals("shop.Order"));
        for (RecordedEvent each : orders) {
            boolean isWhole = customerOf(each.getLong("number")).equals(each.getString("customer"))
                    && each.getClass("kind") != null && each.getThread() != null
                    && each.getStackTrace().getFrames().get(0).getMethod().getName().equals("order");
            if (!isWhole) {
                throw new AssertionError(each);
            }
        }
        return orders;
    }

    static void stream() throws Exception {
        CountDownLatch seen = new CountDownLatch(3);
        try (RecordingStream stream = new RecordingStream()) {
            stream.enable("jdk.CPULoad").withPeriod(Duration.ofMillis(100));
            stream.enable("jdk.GarbageCollection");
            for (String name : List.of("shop.Order", "jdk.GarbageCollection", "jdk.CPULoad")) {
                CountDownLatch once = new CountDownLatch(1);
                stream.onEvent(name, event -> {
                    if (once.getCount() != 0) {
                        System.out.println(name);
                        once.countDown();
                        seen.countDown();
                    }
                });
            }
            stream.startAsync();
            order(1);
            System.gc();
            seen.await();
        }
    }

    @Name("shop.Stock")
    static class Stock extends Event {}

    /** Of a class that is not yet initialized, and of one that is made at run time. */
    static void unusual() throws Exception {
        FlightRecorder.addPeriodicEvent(Stock.class, () -> new Stock().commit());
        EventFactory factory = EventFactory.create(List.of(new AnnotationElement(Name.class, "shop.Made")),
                List.of(new ValueDescriptor(String.class, "text")));
        Event made = factory.newEvent();
        made.set(0, "by hand");
        made.commit();
        try {
            sink = new byte[1 << 30];
        } catch (OutOfMemoryError expected) {
            sink = new byte[1 << 20];
        }
    }

    /** By reflection, for release 17 has no virtual threads. A class's initializer pins its thread. */
    static void virtual() throws Exception {
        Runnable task = () -> {
            order(1);
            sink = Pinning.VALUE;
        };
        ((Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task)).join();
    }

    static class Pinning {
        static final Object VALUE = park();

        static Object park() {
            LockSupport.parkNanos(50_000_000);
            return "";
        }
    }

    public static void main(String[] arguments) throws Exception {
        Recorded.class.getDeclaredMethod(arguments[0]).invoke(null);
    }
}

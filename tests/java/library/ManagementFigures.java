// The management beans report what the program does: its memory, its collections, and its threads' locks.
// options: -Xmx64m

import com.sun.management.GarbageCollectionNotificationInfo;
import com.sun.management.GarbageCollectorMXBean;
import com.sun.management.GcInfo;
import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryNotificationInfo;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.lang.management.ThreadInfo;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Phaser;
import java.util.concurrent.locks.ReentrantLock;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanServer;
import javax.management.Notification;
import javax.management.NotificationEmitter;
import javax.management.ObjectName;
import javax.management.RuntimeMBeanException;
import javax.management.openmbean.CompositeData;

public class ManagementFigures {
    static final int MIB = 1 << 20;
    static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    static Object kept;

    public static void main(String[] args) throws Exception {
        pools();
        collections();
        allocation();
        waitingThread();
        deadlockedLocks();
        flags();
        everyAttribute();
    }

    static void pools() throws Exception {
        MemoryPoolMXBean old = ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getType() == MemoryType.HEAP && pool.isUsageThresholdSupported())
                .findFirst().orElseThrow();
        BlockingQueue<Notification> news = listen(ManagementFactory.getMemoryMXBean());
        System.gc();
        old.resetPeakUsage();
        long threshold = old.getUsage().getUsed() + 6 * MIB;
        old.setCollectionUsageThreshold(threshold);
        kept = new byte[8 * MIB];
        System.gc();
        Notification notification = news.take();
        MemoryNotificationInfo info = MemoryNotificationInfo.from((CompositeData) notification.getUserData());
        show(notification.getType(), info.getUsage().getUsed() >= threshold);
        show("use after a collection", old.getCollectionUsage().getUsed() >= threshold);
        old.setCollectionUsageThreshold(0);
        old.setUsageThreshold(threshold);
        // Each forced collection may have repeated the first notification.
        do {
            notification = news.take();
        } while (notification.getType().equals(MemoryNotificationInfo.MEMORY_COLLECTION_THRESHOLD_EXCEEDED));
        show(notification.getType(), old.getUsageThresholdCount());
        kept = null;
        System.gc();
        show("use falls", old.getUsage().getUsed() < threshold);
        show("the peak stays", old.getPeakUsage().getUsed() >= threshold);
        show("managers", old.getMemoryManagerNames().length > 0);
        show("non-heap", ManagementFactory.getMemoryMXBean().getNonHeapMemoryUsage().getUsed() > MIB / 8);
    }

    static void collections() throws Exception {
        List<GarbageCollectorMXBean> collectors =
                ManagementFactory.getPlatformMXBeans(GarbageCollectorMXBean.class);
        BlockingQueue<Notification> news = listen(collectors.toArray());
        kept = new byte[8 * MIB];
        System.gc();
        kept = null;
        System.gc();
        // Forced collections may come in between.
        while (true) {
            GarbageCollectionNotificationInfo info =
                    GarbageCollectionNotificationInfo.from((CompositeData) news.take().getUserData());
            GcInfo figures = info.getGcInfo();
            long freed = figures.getMemoryUsageBeforeGc().values().stream().mapToLong(MemoryUsage::getUsed).sum()
                    - figures.getMemoryUsageAfterGc().values().stream().mapToLong(MemoryUsage::getUsed).sum();
            if (freed > 7 * MIB && info.getGcAction().equals("end of major GC")) {
                GarbageCollectorMXBean collector = collectors.stream()
                        .filter(each -> each.getName().equals(info.getGcName())).findFirst().orElseThrow();
                show("the last collection", collector.getLastGcInfo().getId() >= figures.getId());
                show("its time", figures.getEndTime() <= ManagementFactory.getRuntimeMXBean().getUptime());
                return;
            }
        }
    }

    static void allocation() {
        long before = THREADS.getCurrentThreadAllocatedBytes();
        for (int i = 0; i < 10_000; i++) {
            kept = new byte[1000 - 16];
        }
        long bytes = THREADS.getCurrentThreadAllocatedBytes() - before;
        show("megabytes allocated", bytes / 1_000_000);
        show("a thread that does not exist", THREADS.getThreadAllocatedBytes(1L << 40) + " "
                + THREADS.getThreadCpuTime(1L << 40) + " " + THREADS.getThreadInfo(1L << 40));
    }

    static void waitingThread() throws Exception {
        THREADS.setThreadContentionMonitoringEnabled(true);
        Object outer = new StringBuilder();
        Object inner = new int[0];
        Thread waiter = start("waiter", () -> {
            synchronized (outer) {
                await(inner);
            }
        });
        ThreadInfo info;
        do {
            Thread.sleep(5);
            info = THREADS.getThreadInfo(new long[] {waiter.getId()}, true, true)[0];
        } while (info.getThreadState() != Thread.State.WAITING || info.getWaitedTime() < 5);
        show("waits on", info.getLockInfo().getClassName() + " of " + info.getLockOwnerName());
        show("holds", Arrays.stream(info.getLockedMonitors())
                .map(monitor -> monitor.getClassName() + " at " + monitor.getLockedStackDepth()).toList());
        show("limited stack", THREADS.getThreadInfo(waiter.getId(), 2).getStackTrace().length);
    }

    static void await(Object lock) {
        synchronized (lock) {
            try {
                while (true) {
                    lock.wait();
                }
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        }
    }

    static void deadlockedLocks() throws Exception {
        ReentrantLock[] locks = {new ReentrantLock(), new ReentrantLock()};
        Phaser bothHold = new Phaser(2);
        for (int i : new int[] {0, 1}) {
            start("locker " + i, () -> {
                locks[i].lock();
                bothHold.arriveAndAwaitAdvance();
                locks[1 - i].lock();
            });
        }
        long[] stuck;
        while ((stuck = THREADS.findDeadlockedThreads()) == null) {
            Thread.sleep(5);
        }
        Arrays.sort(stuck);
        for (ThreadInfo info : THREADS.getThreadInfo(stuck, false, true)) {
            show(info.getThreadName(), "needs " + info.getLockOwnerName() + ", holds "
                    + info.getLockedSynchronizers()[0].getClassName());
        }
        show("deadlocked on monitors", THREADS.findMonitorDeadlockedThreads());
        show("all threads", THREADS.dumpAllThreads(true, true).length == THREADS.getThreadCount());
    }

    static void flags() {
        HotSpotDiagnosticMXBean vm = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        for (String name : List.of("UseCompressedOops", "ObjectAlignmentInBytes", "MaxHeapSize", "Absent")) {
            try {
                show(name, vm.getVMOption(name).getValue());
            } catch (IllegalArgumentException e) {
                show(name, e.getMessage());
            }
        }
    }

    static void everyAttribute() throws Exception {
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        int count = 0;
        for (ObjectName name : server.queryNames(new ObjectName("java.lang:*"), null)) {
            for (MBeanAttributeInfo attribute : server.getMBeanInfo(name).getAttributes()) {
                try {
                    server.getAttribute(name, attribute.getName());
                    count++;
                } catch (RuntimeMBeanException e) {
                    if (!attribute.getName().matches(".*Threshold.*|BootClassPath")) {
                        throw e;
                    }
                }
            }
        }
        show("every attribute can be read", count > 100);
        Object dump = server.invoke(new ObjectName("com.sun.management:type=DiagnosticCommand"), "threadPrint",
                new Object[] {new String[] {"-l"}}, new String[] {String[].class.getName()});
        show("a diagnostic command", dump.toString().contains("Found one Java-level deadlock"));
    }

    static BlockingQueue<Notification> listen(Object... emitters) {
        BlockingQueue<Notification> news = new LinkedBlockingQueue<>();
        for (Object emitter : emitters) {
            ((NotificationEmitter) emitter).addNotificationListener((each, unused) -> news.add(each), null, null);
        }
        return news;
    }

    static Thread start(String name, Runnable body) {
        Thread thread = new Thread(body, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static void show(String label, Object value) {
        System.out.println(label + ": " + value);
    }
}

// A thread that is suspended while it wakes the compiler, and starts its threads, runs no further.
// jdk-max: 17

@SuppressWarnings("removal")
public class SuspendedAtACompilation extends Thread {
    static final long TURNS_THAT_WAKE = 10_000;
    static volatile long spins;

    @Override
    public void run() {
        while (true) {
            spins++;
        }
    }

    public static void main(String[] args) throws InterruptedException {
        Thread spinner = new SuspendedAtACompilation();
        spinner.setDaemon(true);
        spinner.start();
        int strays = 0;
        for (long seen = TURNS_THAT_WAKE, round = 0; round < 10; round++) {
            while (spins <= seen) {
                Thread.yield();
            }
            spinner.suspend();
            seen = spins;
            Thread.sleep(10);
            strays += spins == seen ? 0 : 1;
            spinner.resume();
        }
        System.out.println("moved while suspended: " + strays);
    }
}

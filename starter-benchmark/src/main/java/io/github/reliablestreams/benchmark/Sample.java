package io.github.reliablestreams.benchmark;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Collectors;

/** One turn's speed, and the heap that all threads allocated during it. */
record Sample(double perSecond, double bytesPerMessage) {

    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    /** Times work whose threads are all still alive when it returns. */
    static Sample of(int messages, Runnable work) {
        Map<Long, Long> before = allocatedByThread();
        long start = System.nanoTime();
        work.run();
        long nanos = System.nanoTime() - start;
        long bytes = allocatedByThread().entrySet().stream()
                .mapToLong(thread -> Math.max(thread.getValue() - before.getOrDefault(thread.getKey(), 0L), 0))
                .sum();
        return new Sample(messages * 1e9 / nanos, (double) bytes / messages);
    }

    private static Map<Long, Long> allocatedByThread() {
        return Arrays.stream(THREADS.getAllThreadIds())
                .boxed()
                .collect(Collectors.toMap(id -> id, THREADS::getThreadAllocatedBytes));
    }
}

package io.github.reliablestreams.internal.observe;

import io.micrometer.core.instrument.Clock;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.commons.logging.Log;

/** The repeated tasks that one listener depends on, so that its health can name the one that keeps failing. */
public final class TaskMonitors {

    private final Clock clock;
    private final List<TaskMonitor> all = new CopyOnWriteArrayList<>();

    public TaskMonitors(Clock clock) {
        this.clock = clock;
    }

    public TaskMonitor watch(Log log, String task) {
        TaskMonitor monitor = new TaskMonitor(clock, log, task);
        all.add(monitor);
        return monitor;
    }

    public Optional<String> firstLasting() {
        return all.stream().flatMap(monitor -> monitor.lasting().stream()).findFirst();
    }
}

package io.github.reliablestreams.internal.observe;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.commons.logging.Log;

/** The repeated tasks that one listener depends on, so that its health can name the one that keeps failing. */
public final class Outages {

    private final List<Outage> all = new CopyOnWriteArrayList<>();

    public Outage watch(Log log, String task) {
        Outage outage = new Outage(log, task);
        all.add(outage);
        return outage;
    }

    public Optional<String> firstLasting() {
        return all.stream().flatMap(outage -> outage.lasting().stream()).findFirst();
    }
}

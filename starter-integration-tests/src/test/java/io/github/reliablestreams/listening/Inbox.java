package io.github.reliablestreams.listening;

import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** A base for listener beans that notes what their methods were given. */
class Inbox {

    private final Queue<Object> received = new ConcurrentLinkedQueue<>();

    void note(Object value) {
        received.add(value);
    }

    List<Object> received() {
        return List.copyOf(received);
    }
}

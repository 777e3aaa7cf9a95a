package io.github.reliablestreams.internal.runtime;

import java.util.concurrent.ThreadFactory;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/** Names the library's threads, so that they can be found in a thread dump. */
public final class Threads {

    private Threads() {}

    public static String name(String role) {
        return "streams-" + role + "-";
    }

    public static ThreadFactory daemons(String role) {
        CustomizableThreadFactory factory = new CustomizableThreadFactory(name(role));
        factory.setDaemon(true);
        return factory;
    }
}

package io.github.reliablestreams.test;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.Collection;
import java.util.concurrent.ThreadLocalRandom;

/** Finds free loopback ports. */
final class Ports {

    static final String LOOPBACK = "127.0.0.1";

    // Below the ephemeral ranges, so that no outgoing connection takes a stopped server's port.
    private static final int FIRST = 10_000;
    private static final int LAST = 19_999;

    // A Cluster node also listens this far above its port.
    private static final int CLUSTER_BUS_OFFSET = 10_000;

    private Ports() {}

    static int findFree(Collection<Integer> reserved) {
        return ThreadLocalRandom.current()
                .ints(1000, FIRST, LAST + 1)
                .filter(port -> !reserved.contains(port) && isFree(port) && isFree(port + CLUSTER_BUS_OFFSET))
                .findFirst()
                .orElseThrow(() -> new IllegalStateException(
                        "Found no free port for Redis on " + LOOPBACK + " from " + FIRST + " to " + LAST + "."));
    }

    @SuppressWarnings("AddressSelection") // A literal has one address, and the JDK's loopback may be the IPv6 one.
    static InetSocketAddress address(int port) {
        return new InetSocketAddress(LOOPBACK, port);
    }

    private static boolean isFree(int port) {
        try (ServerSocket socket = new ServerSocket()) {
            socket.bind(address(port));
            return true;
        } catch (IOException taken) {
            return false;
        }
    }
}

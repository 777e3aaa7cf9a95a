package io.github.reliablestreams.test;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;

/** Reserves free loopback ports. */
final class Ports {

    static final String LOOPBACK = "127.0.0.1";

    // Below the ephemeral ranges, so that no outgoing connection takes a stopped server's port.
    private static final int FIRST = 10_000;
    private static final int LAST = 19_999;

    // A Cluster node also listens this far above its port.
    private static final int CLUSTER_BUS_OFFSET = 10_000;

    private static final Map<Integer, DatagramSocket> reservations = new ConcurrentHashMap<>();

    private Ports() {}

    /** Returns a free port that no other test's JVM takes until it is released, even while its server is down. */
    static int reserve() {
        return ThreadLocalRandom.current()
                .ints(1000, FIRST, LAST + 1)
                .filter(port -> isFree(port) && isFree(port + CLUSTER_BUS_OFFSET) && tryToReserve(port))
                .findFirst()
                .orElseThrow(() -> new IllegalStateException(
                        "Found no free port for Redis on " + LOOPBACK + " from " + FIRST + " to " + LAST + "."));
    }

    /** Binds the UDP port of the same number, which is a lock between processes that ends when this JVM does. */
    static boolean tryToReserve(int port) {
        try {
            reservations.put(port, new DatagramSocket(address(port)));
            return true;
        } catch (IOException taken) {
            return false;
        }
    }

    static void release(int port) {
        requireNonNull(reservations.remove(port)).close();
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

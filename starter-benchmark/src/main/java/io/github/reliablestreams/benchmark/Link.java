package io.github.reliablestreams.benchmark;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.springframework.util.Assert;

/**
 * A proxy on loopback that puts Redis a round trip away. Bytes on their way to Redis are each held for the same time, so
 * commands that follow each other overlap, as on a wire. Replies pass at once, which a client can't tell from half the
 * delay in each direction.
 */
final class Link implements AutoCloseable {

    private static final int CHUNK = 64 * 1024;
    private static final byte[] PING = "PING\r\n".getBytes(US_ASCII);
    private static final byte[] PONG = "+PONG\r\n".getBytes(US_ASCII);

    private final Server server;
    private final ServerSocket listener;

    private volatile long holdNanos;

    /** Shortens the hold by what Redis, the proxy and the kernel's timers take themselves. */
    Link(Server server, Duration roundTrip) {
        this.server = server;
        try {
            this.listener = new ServerSocket(0, 200, InetAddress.getByName(server.host()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        untilClosed(this::accept);
        ping(10_000);
        holdNanos = roundTrip.toNanos();
        for (int i = 0; i < 3; i++) {
            holdNanos = holdNanos + roundTrip.toNanos() - Math.round(ping(150).median() * 1e6);
        }
    }

    int port() {
        return listener.getLocalPort();
    }

    /** Returns the milliseconds that each of so many PINGs takes, one after another on a bare socket. */
    Series ping(int times) {
        List<Double> millis = new ArrayList<>();
        try (Socket socket = new Socket(server.host(), port())) {
            socket.setTcpNoDelay(true);
            for (int i = 0; i <= times; i++) {
                long start = System.nanoTime();
                socket.getOutputStream().write(PING);
                Assert.state(Arrays.equals(socket.getInputStream().readNBytes(PONG.length), PONG), "No PONG came");
                millis.add((System.nanoTime() - start) / 1e6);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        // The first waited for the proxy to connect.
        return new Series(millis.subList(1, millis.size()));
    }

    void withoutDelay(Runnable work) {
        long usual = holdNanos;
        holdNanos = 0;
        try {
            work.run();
        } finally {
            holdNanos = usual;
        }
    }

    /** Takes no more connections. An open one lasts until either end closes it. */
    @Override
    public void close() {
        try {
            listener.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void accept() throws IOException {
        while (true) {
            Socket client = listener.accept();
            Socket redis = new Socket(server.host(), server.port());
            client.setTcpNoDelay(true);
            redis.setTcpNoDelay(true);
            BlockingQueue<Chunk> underway = new LinkedBlockingQueue<>();
            untilClosed(() -> receive(client, underway));
            untilClosed(() -> deliver(underway, redis));
            untilClosed(() -> {
                try (client) {
                    redis.getInputStream().transferTo(client.getOutputStream());
                }
            });
        }
    }

    private void receive(Socket client, BlockingQueue<Chunk> underway) throws IOException {
        try {
            InputStream in = client.getInputStream();
            byte[] buffer = new byte[CHUNK];
            for (int length = in.read(buffer); length > 0; length = in.read(buffer)) {
                underway.add(new Chunk(System.nanoTime() + holdNanos, Arrays.copyOf(buffer, length)));
            }
        } finally {
            underway.add(new Chunk(0, new byte[0]));
        }
    }

    private static void deliver(BlockingQueue<Chunk> underway, Socket redis) throws IOException, InterruptedException {
        try (redis) {
            for (Chunk chunk = underway.take(); chunk.bytes.length > 0; chunk = underway.take()) {
                Waiting.sleepUntil(chunk.dueAt);
                redis.getOutputStream().write(chunk.bytes);
            }
        }
    }

    private static void untilClosed(Transfer transfer) {
        Thread thread = new Thread(
                () -> {
                    try {
                        transfer.run();
                    } catch (IOException | InterruptedException closed) {
                        // An end has gone, and whoever still needs it reports that.
                    }
                },
                "link");
        thread.setDaemon(true);
        thread.start();
    }

    private interface Transfer {
        void run() throws IOException, InterruptedException;
    }

    /** One without bytes is the last. */
    private static final class Chunk {
        final long dueAt;
        final byte[] bytes;

        Chunk(long dueAt, byte[] bytes) {
            this.dueAt = dueAt;
            this.bytes = bytes;
        }
    }
}

package io.github.reliablestreams.internal.client;

import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.output.CommandOutput;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicLong;

/** Collects a reply as it arrives, and shows that it is arriving, so that a large one isn't taken for silence. */
public abstract class Output<T> extends CommandOutput<byte[], byte[], T> {

    private final AtomicLong progress = new AtomicLong();
    private volatile boolean refused;

    protected Output(T initial) {
        super(ByteArrayCodec.INSTANCE, initial);
    }

    @Override
    public final void setError(ByteBuffer error) {
        super.setError(error);
        refused = true;
    }

    /** Tells whether the server answered with an error. Lettuce also sets one of its own when a connection is lost. */
    final boolean isRefused() {
        return refused;
    }

    protected final byte[] copy(ByteBuffer buffer) {
        byte[] bytes = new byte[buffer.remaining()];
        buffer.get(bytes);
        advance();
        return bytes;
    }

    protected final void advance() {
        // Only the I/O thread writes.
        progress.setOpaque(progress.getPlain() + 1);
    }

    final long progress() {
        return progress.getOpaque();
    }
}

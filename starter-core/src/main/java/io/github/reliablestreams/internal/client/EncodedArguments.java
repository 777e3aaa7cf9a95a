package io.github.reliablestreams.internal.client;

import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.protocol.CommandArgs;
import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A command's arguments, encoded as they are added. Lettuce's own class keeps an object for each, and encodes them in
 * many small writes on the I/O thread, which every reply then waits behind.
 */
final class EncodedArguments extends CommandArgs<byte[], byte[]> {

    /** A marker, ten digits and two line ends. */
    private static final int MOST_FRAMING = 15;

    /** A value of this size goes to the socket from its own array, since copying it here costs more than that saves. */
    private static final int LARGE = 4096;

    /** What comes before {@link #encoded}: each large value, after the bytes that precede it. */
    private final List<byte[]> pieces = new ArrayList<>();

    private int sizeOfPieces;
    private byte[] encoded = new byte[512];
    private int size;
    private int count;

    EncodedArguments() {
        super(ByteArrayCodec.INSTANCE);
    }

    void append(byte[] value) {
        boolean large = value.length >= LARGE;
        int needed = Math.addExact(size, (large ? 0 : value.length) + MOST_FRAMING);
        if (needed > encoded.length) {
            encoded = Arrays.copyOf(encoded, Math.max(needed + 512, 2 * encoded.length));
        }
        encoded[size++] = '$';
        appendDigits(value.length);
        endLine();
        if (large) {
            pieces.add(Arrays.copyOf(encoded, size));
            pieces.add(value);
            sizeOfPieces = Math.addExact(size(), value.length);
            size = 0;
        } else {
            System.arraycopy(value, 0, encoded, size, value.length);
            size += value.length;
        }
        endLine();
        count++;
    }

    int size() {
        return sizeOfPieces + size;
    }

    @Override
    public int count() {
        return count;
    }

    @Override
    public void encode(ByteBuf buffer) {
        buffer.ensureWritable(size());
        pieces.forEach(buffer::writeBytes);
        buffer.writeBytes(encoded, 0, size);
    }

    private void appendDigits(int number) {
        if (number >= 10) {
            appendDigits(number / 10);
        }
        encoded[size++] = (byte) ('0' + number % 10);
    }

    private void endLine() {
        encoded[size++] = '\r';
        encoded[size++] = '\n';
    }
}

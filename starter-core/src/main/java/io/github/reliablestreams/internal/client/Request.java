package io.github.reliablestreams.internal.client;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.reliablestreams.internal.entry.Fields;
import io.lettuce.core.protocol.AsyncCommand;
import io.lettuce.core.protocol.Command;
import io.lettuce.core.protocol.ProtocolKeyword;
import java.util.Collection;

/** A command and its arguments. */
public final class Request {

    /** ElastiCache Serverless takes no more in one request. */
    public static final int MOST_ARGUMENTS = 3999;

    static final long USUAL_PATIENCE = SECONDS.toNanos(3);

    /** Large requests get a second more for each megabyte. */
    private static final long NANOS_PER_BYTE = 1000;

    private final ProtocolKeyword name;
    private final EncodedArguments arguments = new EncodedArguments();
    private long patience = USUAL_PATIENCE;

    /** Takes the first arguments as {@link #addEach} does. */
    public Request(String name, Object... arguments) {
        this.name = new Name(name);
        addEach(arguments);
    }

    public Request add(byte[] value) {
        arguments.append(value);
        return this;
    }

    public Request add(String value) {
        return add(value.getBytes(UTF_8));
    }

    public Request add(long value) {
        return add(Long.toString(value));
    }

    public Request add(Fields fields) {
        for (int i = 0; i < 2 * fields.count(); i++) {
            add(fields.part(i));
        }
        return this;
    }

    /** Adds bytes as they are, fields and collections element by element, and text, numbers and ids as text. */
    public Request addEach(Object... values) {
        for (Object value : values) {
            addValue(value);
        }
        return this;
    }

    /** Allows for time that the server spends on this request by design, such as a {@code BLOCK}. */
    public Request allow(long millis) {
        patience += MILLISECONDS.toNanos(millis);
        return this;
    }

    boolean isScript() {
        return name.toString().startsWith("EVAL");
    }

    <T> AsyncCommand<byte[], byte[], T> command(Output<T> output) {
        return new AsyncCommand<>(new Command<>(name, output, arguments));
    }

    /** Returns the nanoseconds of silence after which the connection counts as dead. */
    long patience() {
        return patience + arguments.size() * NANOS_PER_BYTE;
    }

    private void addValue(Object value) {
        if (value instanceof byte[] bytes) {
            add(bytes);
        } else if (value instanceof Fields fields) {
            add(fields);
        } else if (value instanceof Collection<?> elements) {
            elements.forEach(this::addValue);
        } else {
            add(value.toString());
        }
    }

    private record Name(String text) implements ProtocolKeyword {

        @Override
        public byte[] getBytes() {
            return text.getBytes(US_ASCII);
        }

        @Override
        public String toString() {
            return text;
        }
    }
}

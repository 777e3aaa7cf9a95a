package io.github.reliablestreams.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.reliablestreams.internal.client.Connection;
import io.github.reliablestreams.internal.client.RedisFailure;
import io.github.reliablestreams.internal.client.Reply;
import io.github.reliablestreams.internal.client.Request;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.core.io.ClassPathResource;
import org.springframework.data.redis.core.script.DigestUtils;

/** The Lua scripts. Each is a file beside this class, with its keys, arguments and result described on top. */
enum Script {
    ACCEPT_TRANSFER(Frame.PLAIN, "delayed"),
    ADOPT(Frame.WITH_CLOCK),
    APPEND(Frame.PLAIN, "key-table", "delayed", "schedule-ids", "runs"),
    APPEND_ONE(Frame.NONE),
    APPEND_ROWS(Frame.PLAIN, "key-table", "delayed", "schedule-ids", "runs"),
    ASSIGN(Frame.WITH_CLOCK),
    AWAIT_HOLDERS(Frame.WITH_CLOCK),
    BEGIN_TRANSFER(Frame.WITH_CLOCK, "delayed"),
    BEGIN_TURN(Frame.WITH_CLOCK),
    CANCEL(Frame.WITH_CLOCK, "delayed"),
    CLAIM(Frame.WITH_CLOCK),
    COUNT,
    CREATE_GROUP,
    DELETE_FINISHED,
    DESCRIBE(Frame.WITH_CLOCK, "delayed"),
    DROP_OLDEST(Frame.WITH_CLOCK),
    END_TRANSFER(Frame.PLAIN, "delayed"),
    END_TURN(Frame.WITH_CLOCK),
    FIND_DEAD_LETTERS,
    FIND_KEYS(Frame.PLAIN, "key-table"),
    FINISH(Frame.PLAIN, "key-table"),
    FORCE_LETTER,
    HEAD,
    LEAVE_LETTERS,
    LIST_PENDING,
    LOCK,
    LOOK_UP(Frame.WITH_CLOCK, "standing"),
    NOTE_DROPS,
    NOTE_SPREAD(Frame.WITH_CLOCK),
    PARK(Frame.WITH_CLOCK),
    PAUSE(Frame.WITH_CLOCK),
    RANGE(Frame.PLAIN, "walk"),
    READ_FAILURES(Frame.WITH_CLOCK),
    RECENT_IDS,
    RECOGNIZE,
    RECORD_PARTITIONS,
    REHEARSE(Frame.WITH_CLOCK),
    RELEASE_DELAYED(Frame.WITH_CLOCK, "delayed"),
    RELEASE_KEYS,
    REMOVE_CONSUMER,
    REMOVE_GROUP,
    RENEW,
    REPORT_FAILURES(Frame.WITH_CLOCK),
    RESERVE(Frame.PLAIN, "key-table"),
    RETRY_NOW(Frame.WITH_CLOCK),
    SEARCH(Frame.PLAIN, "walk"),
    SEEK,
    SURVEY(Frame.WITH_CLOCK),
    TAKE_LETTERS,
    TAKE_TURN(Frame.WITH_CLOCK),
    TALLY_LETTERS(Frame.PLAIN, "walk"),
    TRIM(Frame.WITH_CLOCK),
    UNFINISHED(Frame.WITH_CLOCK, "standing"),
    UNSHELVE(Frame.WITH_CLOCK);

    private final String source;
    private final String digest;
    private final boolean needsClock;

    Script() {
        this(Frame.PLAIN);
    }

    /** Takes the files of functions that come before the script. */
    Script(Frame frame, String... functions) {
        this.needsClock = frame == Frame.WITH_CLOCK;
        String body = (needsClock ? read("clock") : "")
                + Stream.of(functions).map(Script::read).collect(Collectors.joining())
                + read(name().toLowerCase(Locale.ROOT).replace('_', '-'));
        this.source = frame == Frame.NONE ? body : read("frame").replace("--[[script]]", body);
        this.digest = DigestUtils.sha1DigestAsHex(source);
    }

    /** Takes the arguments as {@link Request#addEach} does. */
    Reply run(Connection connection, List<byte[]> keys, Object... arguments) {
        return runWith(connection, keys, request -> request.addEach(arguments));
    }

    Reply runWith(Connection connection, List<byte[]> keys, Consumer<Request> arguments) {
        return start(connection, keys, arguments).get();
    }

    /** Sends this script, and returns what awaits its reply. Its source goes only to a server that lacks it. */
    Supplier<Reply> start(Connection connection, List<byte[]> keys, Consumer<Request> arguments) {
        Connection.Call<Reply> call =
                connection.send(request(connection, "EVALSHA", digest, keys, arguments), Reply.output());
        return () -> {
            try {
                return call.await();
            } catch (RedisFailure failure) {
                if (failure.isMissingScript()) {
                    return connection.call(request(connection, "EVAL", source, keys, arguments));
                }
                throw failure;
            }
        };
    }

    private Request request(
            Connection connection, String command, String script, List<byte[]> keys, Consumer<Request> arguments) {
        Request request = new Request(command).add(script).add(keys.size());
        keys.forEach(request::add);
        arguments.accept(request);
        return needsClock ? request.add(connection.serverMicros()) : request;
    }

    private static String read(String name) {
        try {
            return new ClassPathResource(name + ".lua", Script.class).getContentAsString(UTF_8);
        } catch (IOException missing) {
            throw new UncheckedIOException(missing);
        }
    }

    /** Whether a script runs inside {@code frame.lua}, and whether it gets {@code clock.lua} and the server's time. */
    private enum Frame {
        NONE,
        PLAIN,
        WITH_CLOCK
    }
}

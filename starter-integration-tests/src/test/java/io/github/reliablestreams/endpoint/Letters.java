package io.github.reliablestreams.endpoint;

import io.github.reliablestreams.fixture.TestStream;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.XGroupCreateArgs;
import io.lettuce.core.XReadArgs.StreamOffset;
import java.time.Instant;
import java.util.stream.Stream;

/** Writes groups and dead letters in the stored format, for tests that need no listener to have failed. */
final class Letters {

    private Letters() {}

    static TestStream withGroups(TestStream stream, String... groups) {
        for (String group : groups) {
            stream.redis()
                    .xgroupCreate(StreamOffset.from(stream.name(), "0"), group, XGroupCreateArgs.Builder.mkstream());
        }
        return stream;
    }

    static String add(TestStream stream, String group, String kind, String reason, String... fields) {
        return stream.deadLetters().add(letter(stream, group, kind, reason, fields));
    }

    /** Writes copies of a letter in one step, so that a page never sees only some of them. */
    static void addTogether(int copies, TestStream stream, String group, String kind, String reason, String... fields) {
        String script = "for i = 1, " + copies + " do redis.call('XADD', KEYS[1], '*', unpack(ARGV)) end";
        String[] keys = {stream.deadLetters().name()};
        stream.redis().eval(script, ScriptOutputType.VALUE, keys, letter(stream, group, kind, reason, fields));
    }

    private static String[] letter(TestStream stream, String group, String kind, String reason, String... fields) {
        Stream<String> failure = Stream.of(
                "original_id",
                "1-1",
                "original_stream",
                stream.name(),
                "original_group",
                group,
                "delivery_count",
                "3",
                "failed_at",
                Instant.now().toString(),
                "error_kind",
                kind,
                "error_reason",
                reason,
                "error_trace",
                reason + "\n\tat com.example.Billing.charge(Billing.java:42)");
        return Stream.concat(Stream.of(fields), failure).toArray(String[]::new);
    }
}

package io.github.reliablestreams.endpoint;

import io.github.reliablestreams.fixture.TestStream;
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
        return stream.deadLetters()
                .add(Stream.concat(Stream.of(fields), failure).toArray(String[]::new));
    }
}

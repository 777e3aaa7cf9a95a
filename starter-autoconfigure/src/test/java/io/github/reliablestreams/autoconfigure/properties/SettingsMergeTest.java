package io.github.reliablestreams.autoconfigure.properties;

import static io.github.reliablestreams.autoconfigure.properties.TestEnvironment.given;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.internal.config.ListenerSettings;
import io.github.reliablestreams.internal.config.ListenerSettings.StartFrom;
import io.github.reliablestreams.internal.config.RateLimit;
import io.github.reliablestreams.internal.config.RetrySettings;
import io.github.reliablestreams.internal.config.SendSettings;
import io.github.reliablestreams.internal.config.Settings;
import io.github.reliablestreams.internal.config.StreamSettings;
import io.github.reliablestreams.internal.config.StreamSettings.Retention;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.core.env.CompositePropertySource;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.PropertySource;

class SettingsMergeTest {

    @ParameterizedTest
    @CsvSource(textBlock = """
            streams.a.max-age=1d,               streams.a.partitions=4,           67108864
            streams.a.max-length=100000,        streams.a.max-age=1d,
            defaults.stream.max-length=10,      streams.a.max-age=1d,
            streams.a.retention=drop-oldest,    streams.a.max-age=1d,
            defaults.stream.max-size=1MB,       streams.a.max-size=,
            defaults.stream.max-size=1MB,       streams.a.max-length=10,          1048576
            streams.a.max-size=64MB,            streams.a.retention=drop-oldest,  67108864
            """)
    void theDefaultSizeLimitGivesWayToAChosenLength(String one, String other, Long bytes) {
        assertThat(given().properties(one, other).settings().stream("a").maxSize())
                .isEqualTo(bytes == null ? StreamSettings.UNLIMITED : bytes);
    }

    @Test
    void noConfigurationGivesTheSafeDefaults() {
        Settings settings = given().settings();

        assertThat(settings.allowEviction()).isFalse();
        assertThat(settings.send()).isEqualTo(new SendSettings(ofSeconds(10), null, false));
        assertThat(settings.namedStreams()).isEmpty();
        assertThat(settings.stream("orders"))
                .isEqualTo(new StreamSettings(
                        100_000,
                        64 << 20,
                        null,
                        Retention.KEEP_UNFINISHED,
                        1_000_000,
                        8 << 20,
                        ofHours(1),
                        1,
                        "payload",
                        "_type"));
        assertThat(settings.listener("billing"))
                .isEqualTo(new ListenerSettings(
                        true,
                        1,
                        StartFrom.EARLIEST,
                        ofSeconds(15),
                        ofMinutes(5),
                        ofMinutes(30),
                        ofSeconds(20),
                        ofHours(24),
                        false,
                        100,
                        null,
                        new RetrySettings(
                                10, ofSeconds(1), 2, ofMinutes(5), List.of(), ofMinutes(1), ofHours(12), true)));
    }

    @Test
    void everyPropertyReachesItsOwnSetting() {
        Settings settings = given().yaml("""
                reliable-streams:
                  allow-eviction: true
                  send: { timeout: 3s, wait-for-replicas: 2, wait-for-aof: true }
                  streams:
                    orders:
                      max-length: 5_000
                      max-size: 3GB
                      max-age: 7d
                      retention: drop-oldest
                      max-backlog: 600
                      max-message-size: 2KB
                      dedup-window: PT2H
                      partitions: 8
                      payload-field: body
                      type-field: event
                  listeners:
                    billing:
                      auto-startup: false
                      concurrency: 8
                      start-from: latest
                      lease: 2s
                      foreign-lease: 3m
                      handler-timeout: 4m
                      shutdown-timeout: 0
                      idempotency-ttl: 6h
                      ignore-unmatched: true
                      max-batch-size: 25
                      rate-limit: 50/s
                      retry:
                        max-attempts: 3
                        initial-delay: 250ms
                        multiplier: 1.5
                        max-delay: 9s
                        non-retryable: [java.io.IOException, java.lang.AssertionError]
                """).settings();

        assertThat(settings.allowEviction()).isTrue();
        assertThat(settings.send()).isEqualTo(new SendSettings(ofSeconds(3), 2, true));
        assertThat(settings.stream("orders"))
                .isEqualTo(new StreamSettings(
                        5000, 3L << 30, ofDays(7), Retention.DROP_OLDEST, 600, 2048, ofHours(2), 8, "body", "event"));
        assertThat(settings.listener("billing"))
                .isEqualTo(new ListenerSettings(
                        false,
                        8,
                        StartFrom.LATEST,
                        ofSeconds(2),
                        ofMinutes(3),
                        ofMinutes(4),
                        ofSeconds(0),
                        ofHours(6),
                        true,
                        25,
                        new RateLimit(50, ofSeconds(1)),
                        new RetrySettings(
                                3,
                                ofMillis(250),
                                1.5,
                                ofSeconds(9),
                                List.of(IOException.class, AssertionError.class),
                                ofMinutes(1),
                                ofHours(12),
                                true)));
    }

    @Test
    void overridesMergeValueByValue() {
        Settings settings = given().properties(
                        "defaults.listener.retry.max-attempts=4",
                        "defaults.listener.retry.max-delay=1m",
                        "listeners.billing.retry.max-attempts=7")
                .settings();

        assertThat(settings.listener("billing").retry())
                .isEqualTo(new RetrySettings(
                        7, ofSeconds(1), 2, ofMinutes(1), List.of(), ofMinutes(1), ofHours(12), true));
        assertThat(settings.listener("mail").retry().maxAttempts()).isEqualTo(4);
    }

    @Test
    void aStreamsOwnValueBeatsADefaultFromAStrongerSource() {
        Settings settings = given().arguments("--reliable-streams.defaults.stream.max-length=1")
                .properties("streams.orders.max-length=2")
                .settings();

        assertThat(settings.stream("orders").maxLength()).isEqualTo(2);
        assertThat(settings.stream("other").maxLength()).isEqualTo(1);
    }

    @Test
    void theAnnotationsConcurrencyBeatsTheDefaultButNotTheListenersOwn() {
        Settings settings = given().properties("defaults.listener.concurrency=2", "listeners.billing.concurrency=16")
                .settings();

        assertThat(settings.listener("mail").concurrency()).isEqualTo(2);
        assertThat(settings.listener("mail", 8, false).concurrency()).isEqualTo(8);
        assertThat(settings.listener("billing", 8, false).concurrency()).isEqualTo(16);
    }

    @Test
    void anEmptyValueOverridesADefault() {
        Settings settings = given().yaml("""
                reliable-streams:
                  defaults:
                    stream: { max-age: 1d, payload-field: body }
                    listener.retry.non-retryable: java.io.IOException
                  streams:
                    legacy:
                      max-age:
                      payload-field: ""
                  listeners.patient.retry.non-retryable: []
                """).settings();

        assertThat(settings.stream("legacy").maxAge()).isNull();
        assertThat(settings.stream("legacy").payloadField()).isEmpty();
        assertThat(settings.stream("other").maxAge()).isEqualTo(ofDays(1));
        assertThat(settings.listener("patient").retry().nonRetryable()).isEmpty();
        assertThat(settings.listener("other").retry().nonRetryable()).containsExactly(IOException.class);
    }

    @Test
    void aListReplacesTheListOfAWeakerSource() {
        Settings settings = given().properties(
                        "defaults.listener.retry.non-retryable=java.lang.Error, java.io.IOException")
                .yaml("reliable-streams.defaults.listener.retry.non-retryable: [a.Missing, b.Missing, c.Missing]")
                .settings();

        assertThat(settings.listener("any").retry().nonRetryable()).containsExactly(Error.class, IOException.class);
    }

    @Test
    void anEmptyElementDoesNotEndAList() {
        Settings settings = given().yaml(
                        "reliable-streams.defaults.listener.retry.non-retryable: ['${EXTRA:}', java.lang.Error]")
                .settings();

        assertThat(settings.listener("any").retry().nonRetryable()).containsExactly(Error.class);
    }

    @Test
    void placeholdersResolveAcrossSources() {
        Settings settings = given().variables("LIMIT=70")
                .yaml("reliable-streams.streams.order:events: { max-length: '${limit}', max-age: '${AGE:2}d' }")
                .settings();

        assertThat(settings.stream("order:events").maxLength()).isEqualTo(70);
        assertThat(settings.stream("order:events").maxAge()).isEqualTo(ofDays(2));
    }

    @ParameterizedTest
    @ValueSource(strings = {"8MB", "8mb", "8 MB", "8MiB", "8192KB", "8388608B", " 8MB "})
    void aSizeMayBeSpeltAsPeopleSpellIt(String size) {
        assertThat(given().properties("streams.a.max-message-size=" + size).settings().stream("a")
                        .maxMessageSize())
                .isEqualTo(8 << 20);
    }

    @Test
    void headingsWithNothingUnderThemChangeNothing() {
        Settings settings = given().yaml("""
                reliable-streams:
                  send:
                  defaults:
                    stream: {}
                    listener:
                      retry:
                  streams:
                    orders:
                    "[order.events]":
                  listeners:
                    billing:
                      retry:
                ---
                reliable-streams:
                  streams:
                ---
                reliable-streams:
                """).settings();

        assertThat(settings.namedStreams()).containsExactlyInAnyOrder("orders", "order.events");
        assertThat(settings.stream("orders")).isEqualTo(given().settings().stream("orders"));
    }

    @Test
    void compositeAndUnlistableSourcesAreRead() {
        CompositePropertySource composite = new CompositePropertySource("remote");
        composite.addPropertySource(new PropertySource<Object>("vault") {
            @Override
            public Object getProperty(String name) {
                return name.equals("reliable-streams.send.timeout") ? ofSeconds(4) : null;
            }
        });
        composite.addPropertySource(new MapPropertySource(
                "map", Map.of("reliable-streams.send.timeout", "5s", "reliable-streams.send.wait-for-replicas", 0)));

        assertThat(given().source(composite).settings().send()).isEqualTo(new SendSettings(ofSeconds(4), 0, false));
    }

    @Test
    void deadLettersKeepTheirSourcesFieldsAndNoLimit() {
        Settings settings = given().properties(
                        "defaults.stream.max-age=1d",
                        "streams.orders.retention=drop-oldest",
                        "streams.orders.payload-field=body",
                        "streams.orders:dlq.type-field=error_kind",
                        "streams.mail.type-field=event")
                .settings();

        assertThat(settings.stream("mail:dlq"))
                .isEqualTo(settings.stream("mail").forDeadLetters());
        assertThat(settings.stream("other:dlq"))
                .isEqualTo(settings.stream("other").forDeadLetters());
        assertThat(settings.stream("orders:dlq").typeField()).isEqualTo("error_kind");
        assertThat(settings.stream("orders:dlq"))
                .usingRecursiveComparison()
                .ignoringFields("typeField")
                .isEqualTo(settings.stream("orders").forDeadLetters());
        assertThat(settings.namedStreams()).containsExactlyInAnyOrder("orders", "mail");
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void eachUnknownListenerGetsOneWarningWithTheKnownIds(CapturedOutput output) {
        given().variables(
                        "RELIABLE_STREAMS_LISTENERS_GONE_LEASE=2s",
                        "RELIABLE_STREAMS_LISTENERS_BILING_LEASE=2s",
                        "RELIABLE_STREAMS_LISTENERS_ORDERS_MAIL_LEASE=2s")
                .properties("listeners.biling.lease=3s", "listeners.biling.concurrency=2", "listeners.billing.lease=3s")
                .settings()
                .warnOfUnknownListeners(Set.of("billing", "orders-mail"));

        assertThat(output.getAll().lines().filter(line -> line.contains("no listener has that id")))
                .allMatch(line -> line.contains("WARN") && line.contains("[billing, orders-mail]"))
                .satisfiesExactly(
                        line -> assertThat(line).contains("'biling'"),
                        line -> assertThat(line).contains("'gone'"));
    }
}

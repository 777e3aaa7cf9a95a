package io.github.reliablestreams.autoconfigure.properties;

import static io.github.reliablestreams.autoconfigure.properties.TestEnvironment.given;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.reliablestreams.internal.config.ConfigurationException;
import io.github.reliablestreams.internal.config.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.ConfigurableEnvironment;

class RefusedSettingsTest {

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            streams.orders.max-lenght           | Did you mean max-length?
            streams[order:events].maxlen        | Did you mean max-length?
            listeners.a.max-attempts            | Did you mean retry.max-attempts?
            listeners.a.retries.max-delay       | Did you mean retry.max-delay?
            listeners.a.timeout                 | use one of: auto-startup, concurrency
            listeners.a.lease[0]                | Did you mean lease?
            defaults.stream.max-lenght          | Did you mean reliable-streams.defaults.stream.max-length?
            defaults.listeners.lease            | Did you mean reliable-streams.defaults.listener.lease?
            max-length                          | Did you mean reliable-streams.defaults.stream.max-length?
            outbox                              | Did you mean reliable-streams.database.outbox?
            database.create-table               | Did you mean reliable-streams.database.create-tables?
            alow-eviction                       | Did you mean reliable-streams.allow-eviction?
            stream.orders.max-length            | Did you mean reliable-streams.streams.orders.max-length?
            streams.max-length                  | or reliable-streams.streams.<name>.max-length?
            streams.orders.concurrency          | A stream has no such setting
            listeners.a.partitions              | Did you mean reliable-streams.streams.<name>.partitions?
            listeners.a.ordered                 | @StreamListener
            listeners.a.idempotency-key         | @StreamListener
            defaults.listener.batch             | @StreamListener
            streams.orders                      | use one of: max-length, max-age
            streams[].max-length                | <name>
            streams.orders.colour               | use one of: max-length, max-age
            colour                              | use one of: enabled, allow-eviction
            """)
    void anUnknownPropertyIsNamedWithWhatWasMeant(String path, String fix) {
        given().properties(path + "=5")
                .isRefused()
                .withMessageStartingWith(
                        "reliable-streams." + path + " = '5' (property source 'source0') is not a known")
                .satisfies(refusal -> assertThat(refusal.fix()).contains(fix));
    }

    @ParameterizedTest
    @ValueSource(strings = {"reliable-stream", "relaible-streams", "spring.reliable-streams"})
    void aMisspeltPrefixIsNamed(String prefix) {
        given().yaml(prefix + ".send.timeout: 5s")
                .isRefused()
                .withMessageContainingAll(prefix + ".send.timeout", "Did you mean reliable-streams.send.timeout?");
    }

    @ParameterizedTest
    @ValueSource(strings = {"partitions:8", "partitions:\u00a08"})
    void aColonWithNoSpaceAfterItIsNamed(String line) {
        given().yaml("reliable-streams.streams.orders:\n  " + line)
                .isRefused()
                .withMessageContaining("space after the colon");
    }

    @Test
    void aMisspeltPropertyIsNamedEvenWhenItIsEmpty() {
        given().yaml("reliable-streams.streams.orders.payload-feild:")
                .isRefused()
                .withMessageEndingWith("payload-field?");
    }

    @ParameterizedTest
    @ValueSource(strings = {"password", "url"})
    void aConnectionPropertyIsRefusedWithoutShowingItsValue(String path) {
        given().properties(path + "=hunter2")
                .isRefused()
                .withMessageContainingAll("reliable-streams." + path, "reliable-streams.redis." + path)
                .withMessageNotContaining("hunter2");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            enabled                              | flase                 | true or false
            send.timeout                         | 0                     | from 1ms
            send.wait-for-replicas               | -1                    | Use auto, or a number
            send.wait-for-replicas               | all                   | Use auto, or a number
            database.outbox                      | maybe                 | true or false
            database.table-prefix                | x; drop table orders  | letters, digits and underscores
            database.table-prefix                | my-app_               | letters, digits and underscores
            database.table-prefix                | a.b.c_                | letters, digits and underscores
            database.table-prefix                | ''                    | has no value
            defaults.listener.lease              | 15                    | would mean 15 ms
            defaults.stream.max-length           | 0                     | from 1 to
            streams.a.max-length                 | 100.000               | digits only
            streams.a.max-length                 | 35184372088833        | to 35184372088832
            streams.a.max-length                 | 99999999999999999999  | to 35184372088832
            streams.a.max-length                 | ''                    | has no value
            streams.a.max-length                 | ${missing}            | placeholder
            streams.a.max-backlog                | 0                     | defaults.stream.max-length = '100000' (the default)
            streams.a.max-backlog                | -1                    | from 1 to
            streams.a.max-age                    | 0                     | from 1ms
            streams.a.max-age                    | 7 days                | one of ms, s, m, h or d
            streams.a.dedup-window               | 500us                 | from 1ms
            streams.a.partitions                 | 0                     | from 1 to 256
            streams.a.retention                  | forever               | Use keep-unfinished or drop-oldest.
            streams.a.max-message-size           | 8                     | would mean 8 bytes
            streams.a.max-message-size           | 2GB                   | to 1GB
            streams.a.max-message-size           | 9999999999TB          | to 1GB
            streams.a.max-message-size           | 1.5MB                 | a whole number
            streams.a.payload-field              | _type                 | defaults.stream.type-field = '_type' (the default)
            streams.a.payload-field              | _key                  | reserved
            streams.a.type-field                 | _id                   | reserved
            streams.a.type-field                 | ''                    | has no value
            streams.a:dlq.max-length             | 5                     | never trimmed
            streams.a:dlq.max-age                | 1d                    | never trimmed
            streams.a:dlq.retention              | drop-oldest           | never trimmed
            streams.a:dlq.max-backlog            | 5                     | never trimmed
            streams.a:dlq.max-message-size       | 1MB                   | never trimmed
            listeners.a.auto-startup             | ''                    | has no value
            listeners.a.concurrency              | 0                     | from 1 to
            listeners.a.concurrency              | 4294967297            | from 1 to
            listeners.a.lease                    | 999ms                 | from 1s
            listeners.a.shutdown-timeout         | -1s                   | from 0s
            listeners.a.handler-timeout          | 106752d               | to 36500d
            listeners.a.idempotency-ttl          | 9999999999999999d     | to 36500d
            listeners.a.start-from               | $                     | Use earliest or latest.
            listeners.a.retry.max-attempts       | 0                     | from 1 to
            listeners.a.retry.multiplier         | 0.5                   | at least 1
            listeners.a.retry.multiplier         | NaN                   | at least 1
            listeners.a.retry.multiplier         | Infinity              | at least 1
            listeners.a.retry.initial-delay      | 6m                    | retry.max-delay = '5m' (the default)
            listeners.a.retry.max-delay          | 1ms                   | retry.initial-delay = '1s' (the default)
            listeners.a.retry.non-retryable[0]   | IOException           | not on the class path
            listeners.a.retry.non-retryable      | java.lang.String      | not a Throwable
            """)
    void anImpossibleValueIsNamedEvenIfNothingUsesIt(String path, String value, String explanation) {
        given().properties(path + "=" + value)
                .isRefused()
                .withMessageContainingAll("reliable-streams." + path + " = '" + value + "'", explanation);
    }

    @Test
    void aResolvedPlaceholderIsShownWithItsResult() {
        given().variables("LEASE=15")
                .properties("listeners.a.lease=${LEASE}")
                .isRefused()
                .withMessageContaining("lease = '15' (from '${LEASE}', ");
    }

    @Test
    void twoSpellingsThatDisagreeInOneFileAreBothNamed() {
        given().yaml("""
                reliable-streams.streams:
                  orders: { maxLength: 1 }
                  "[orders]": { max-length: 2 }
                """)
                .isRefused()
                .withMessageContainingAll("streams.orders.maxLength = '1'", "streams[orders].max-length = '2'");
    }

    @Test
    void aFieldNameThatYamlTookForABooleanIsRefused() {
        given().yaml("reliable-streams.streams.a.type-field: no").isRefused().withMessageContaining("quotes");
    }

    @ParameterizedTest
    @ValueSource(strings = {"\"body\"", "''", "body # as the shop writes it"})
    void quotesAndCommentsNeverBecomePartOfAFieldName(String value) {
        given().propertiesFile("reliable-streams.streams.a.payload-field=" + value)
                .isRefused()
                .withMessageContainingAll(value, "quotes or a comment");
    }

    @Test
    void anImpossibleAnnotatedConcurrencyIsRefused() {
        Settings settings = given().settings();

        assertThatExceptionOfType(ConfigurationException.class)
                .isThrownBy(() -> settings.listener("billing", 0, false))
                .withMessageContainingAll("'billing'", "concurrency = 0");
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void aFailedStartShowsTheFileAndLineAndThenTheFix(@TempDir Path folder, CapturedOutput output) throws IOException {
        Path file = Files.writeString(folder.resolve("application.yml"), """
                reliable-streams:
                  streams:
                    order:events:
                      max-lenght: 5000
                """);
        SpringApplicationBuilder application =
                new SpringApplicationBuilder(Application.class).web(WebApplicationType.NONE);

        assertThatThrownBy(() -> application.run("--spring.config.location=" + file.toUri()))
                .hasRootCauseInstanceOf(ConfigurationException.class);
        assertThat(output.getAll())
                .containsSubsequence(
                        "Description:",
                        "reliable-streams.streams.order:events.max-lenght = '5000'",
                        "application.yml",
                        "4:19",
                        "Action:",
                        "Did you mean max-length?");
    }

    static class Application {

        @Bean
        Settings settings(ConfigurableEnvironment environment) {
            return EnvironmentSettings.from(environment);
        }
    }
}

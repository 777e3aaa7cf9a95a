package io.github.reliablestreams.autoconfigure.properties;

import static io.github.reliablestreams.autoconfigure.properties.TestEnvironment.given;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.internal.config.RateLimit;
import io.github.reliablestreams.internal.config.Settings;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RateLimitSettingTest {

    @ParameterizedTest
    @CsvSource({
        "50/s, 50, PT1S",
        "50 / sec, 50, PT1S",
        "50 per second, 50, PT1S",
        "100/m, 100, PT1M",
        "100/MIN, 100, PT1M",
        "10_000/h, 10000, PT1H",
        "50/hr, 50, PT1H",
        "'\u00a050/s\u00a0', 50, PT1S",
        "5/10s, 5, PT10S",
        "5/10 seconds, 5, PT10S",
        "1/250ms, 1, PT0.25S",
        "1000/day, 1000, PT24H"
    })
    void aRateIsReadAsPeopleWriteIt(String written, int messages, Duration period) {
        Settings settings =
                given().properties("defaults.listener.rate-limit=" + written).settings();

        assertThat(settings.listener("billing").rateLimit()).isEqualTo(new RateLimit(messages, period));
    }

    @ParameterizedTest
    @ValueSource(strings = {"50", "off", "0/s", "-1/s", "0.5/s", "1,000/s", "5/0s", "1/2d", "1/month", "99999999999/s"})
    void anythingElseIsRefusedWithTheWayToWriteIt(String written) {
        given().properties("listeners.billing.rate-limit=" + written)
                .isRefused()
                .withMessageContainingAll(
                        "listeners.billing.rate-limit", written, "whole number", "such as 50/s", "For no limit");
    }

    @Test
    void anEmptyValueLiftsTheDefaultLimit() {
        Settings settings = given().properties("defaults.listener.rate-limit=5/s", "listeners.billing.rate-limit=")
                .settings();

        assertThat(settings.listener("billing").rateLimit()).isNull();
    }
}

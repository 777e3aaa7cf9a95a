package io.github.reliablestreams.autoconfigure.properties;

import static io.github.reliablestreams.autoconfigure.properties.TestEnvironment.given;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.github.reliablestreams.internal.config.ConfigurationException;
import io.github.reliablestreams.internal.config.Settings;
import java.io.IOException;
import java.util.stream.IntStream;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.support.SystemEnvironmentPropertySourceEnvironmentPostProcessor;

class EnvironmentVariablesTest {

    @ParameterizedTest
    @ValueSource(
            strings = {
                "RELIABLESTREAMS_STREAMS_ORDEREVENTS_MAXLENGTH",
                "RELIABLE_STREAMS_STREAMS_ORDER_EVENTS_MAX_LENGTH",
                "RELIABLE_STREAMS_STREAMS_ORDEREVENTS_MAXLENGTH",
                "reliable_streams_streams_order_events_max_length",
                "reliable-streams.streams.order:events.max-length"
            })
    void aVariableRanksBetweenArgumentsAndFiles(String variable) {
        String yaml = "reliable-streams.streams.order:events: { max-length: 3, max-backlog: 30 }";
        Settings overFile = given().variables(variable + "=2").yaml(yaml).settings();
        Settings underArgument = given().arguments("--reliable-streams.streams.order:events.max-length=1")
                .variables(variable + "=2")
                .settings();

        assertThat(overFile.stream("order:events").maxLength()).isEqualTo(2);
        assertThat(overFile.stream("order:events").maxBacklog()).isEqualTo(30);
        assertThat(underArgument.stream("order:events").maxLength()).isEqualTo(1);
    }

    @Test
    void variablesSetGeneralPropertiesDefaultsAndLists() {
        Settings settings = given().variables(
                        "RELIABLESTREAMS_ALLOWEVICTION=true",
                        "RELIABLE_STREAMS_SEND_WAIT_FOR_REPLICAS=1",
                        "RELIABLE_STREAMS_DEFAULTS_STREAM_PAYLOAD_FIELD=",
                        "RELIABLESTREAMS_DEFAULTS_LISTENER_RETRY_NONRETRYABLE_0=java.lang.Error",
                        "RELIABLESTREAMS_DEFAULTS_LISTENER_RETRY_NONRETRYABLE_1_=java.io.IOException")
                .settings();

        assertThat(settings.allowEviction()).isTrue();
        assertThat(settings.send().waitForReplicas()).isEqualTo(1);
        assertThat(settings.stream("any").payloadField()).isEmpty();
        assertThat(settings.listener("any").retry().nonRetryable()).containsExactly(Error.class, IOException.class);
    }

    @Test
    void aNameOnlyInAVariableAppliesWhenItIsUsedButIsNoKey() {
        Settings settings = given().variables(
                        "RELIABLE_STREAMS_STREAMS_PAGE_VIEWS_TYPE_FIELD=kind",
                        "RELIABLE_STREAMS_LISTENERS_ORDERS_BILLING_CONCURRENCY=16")
                .settings();

        assertThat(settings.stream("page:views").typeField()).isEqualTo("kind");
        assertThat(settings.stream("page:views:dlq").typeField()).isEqualTo("kind");
        assertThat(settings.listener("orders-billing", 8, false).concurrency()).isEqualTo(16);
        assertThat(settings.namedStreams()).isEmpty();
    }

    @Test
    void aVariableThatFitsTwoConfiguredNamesStopsStartUp() {
        given().variables("RELIABLESTREAMS_STREAMS_ORDEREVENTS_MAXLENGTH=5")
                .properties("streams.order:events.max-age=1d", "streams.orderEvents.max-age=2d")
                .isRefused()
                .withMessageContainingAll(
                        "RELIABLESTREAMS_STREAMS_ORDEREVENTS_MAXLENGTH", "'order:events'", "'orderEvents'");
    }

    @Test
    void aVariableThatFitsTwoNamesInUseIsRefusedForTheSecond() {
        Settings settings =
                given().variables("RELIABLESTREAMS_STREAMS_ORDERS_MAXLENGTH=5").settings();
        assertThat(settings.stream("orders").maxLength()).isEqualTo(5);

        assertThatExceptionOfType(ConfigurationException.class)
                .isThrownBy(() -> settings.stream("Orders"))
                .withMessageContainingAll("'orders'", "'Orders'");
        assertThat(settings.stream("orders").maxLength()).isEqualTo(5);
    }

    @Test
    void theKnownIdDecidesWhereTheNameEndsAndTheSettingBegins() {
        TestEnvironment environment = given().variables("RELIABLE_STREAMS_LISTENERS_PAY_FOREIGN_LEASE=1m");
        assertThat(environment.settings().listener("pay-foreign").lease()).isEqualTo(ofMinutes(1));

        Settings settings = environment.settings();
        assertThat(settings.listener("pay").foreignLease()).isEqualTo(ofMinutes(1));
        assertThat(settings.listener("pay").lease()).isEqualTo(ofSeconds(15));
        assertThatExceptionOfType(ConfigurationException.class)
                .isThrownBy(() -> settings.listener("pay-foreign"))
                .withMessageContainingAll("'pay'", "'pay-foreign'");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            RELIABLE_STREAMS_STREAMS_ORDERS_MAX_LENGHT     | 5  | Did you mean max-length?
            RELIABLESTREAMS_SEND_TIMOUT                    | 5s | Did you mean reliable-streams.send.timeout?
            RELIABLE_STREAMS_STREAMS_UNUSED_MAX_LENGTH     | -1 | from 1 to
            RELIABLE_STREAMS_STREAMS_ORDERS_DLQ_MAX_LENGTH | 5  | never trimmed
            RELIABLE_STREAMS_LISTENERS_UNUSED_LEASE        | 15 | 15 ms
            """)
    void aBadVariableStopsStartUp(String variable, String value, String explanation) {
        given().variables(variable + "=" + value)
                .isRefused()
                .withMessageContainingAll(variable + " = '" + value + "' (environment variable)", explanation);
    }

    @ParameterizedTest
    @ValueSource(strings = {"RELIABLE_STREAMS", "RELIABLESTREAMS", "RELIABLE_STREAMS_REDIS", "RELIABLE_STREAMS_SEND"})
    void whatKubernetesSetsForAServiceIsIgnored(String service) {
        Settings settings = given().variables(
                        service + "_SERVICE_HOST=192.0.2.1",
                        service + "_SERVICE_PORT=80",
                        service + "_SERVICE_PORT_HTTP_ADMIN=80",
                        service + "_PORT=tcp://192.0.2.1:80",
                        service + "_PORT_80_TCP=tcp://192.0.2.1:80",
                        service + "_PORT_80_TCP_PROTO=tcp",
                        service + "_PORT_80_TCP_PORT=80",
                        service + "_PORT_53_UDP_ADDR=192.0.2.1",
                        "RELIABLE_STREAMS_STREAMS_SERVICE_PORT_MAX_LENGTH=5")
                .settings();

        assertThat(settings.stream("service-port").maxLength()).isEqualTo(5);
    }

    @Test
    void anApplicationWithAnEnvironmentPrefixReadsOnlyItsOwnVariables() {
        TestEnvironment environment =
                given().variables("SHOP_RELIABLE_STREAMS_SEND_TIMEOUT=2s", "RELIABLE_STREAMS_SEND_TIMEOUT=3s");
        SpringApplication application = new SpringApplication();
        application.setEnvironmentPrefix("shop");
        new SystemEnvironmentPropertySourceEnvironmentPostProcessor().postProcessEnvironment(environment, application);

        assertThat(environment.settings().send().timeout()).isEqualTo(ofSeconds(2));
    }

    @Test
    void dynamicNamesFromManyThreadsAreNotKept() {
        Settings settings =
                given().variables("RELIABLESTREAMS_STREAMS_TENANT7_MAXLENGTH=5").settings();

        assertThat(IntStream.range(0, 20_000)
                        .parallel()
                        .filter(i -> settings.stream("tenant:" + i % 10_000).maxLength() == 5))
                .containsExactly(7, 10_007);
        assertThat(settings)
                .extracting("overridden", InstanceOfAssertFactories.MAP)
                .containsOnlyKeys("tenant:7");
    }
}

package io.github.reliablestreams.listening;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.reliablestreams.PayloadCodec;
import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.fixture.App;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import jakarta.validation.Valid;
import java.lang.reflect.Type;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import org.springframework.validation.beanvalidation.LocalValidatorFactoryBean;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.json.JsonMapper;

/** Of the application's mappers, codecs and validators, the starter takes the one that Spring would inject. */
@ExtendWith(OutputCaptureExtension.class)
@SuppressWarnings("unused") // The starter calls the anonymous listeners.
class ChoosingBeansTest extends ListenerTestBase {

    record Placed(String orderId) {}

    @ParameterizedTest
    @ValueSource(
            classes = {
                PrimaryObjectMapper.class,
                PrimaryPlainMapper.class,
                OnlyJsonMapper.class,
                PrimaryAmongSeveral.class,
                NamedAmongSeveral.class,
                PrimaryCodec.class
            })
    void theApplicationsChoiceWritesThePayload(Class<?> configuration) {
        assertThat(payloadSentWith(configuration)).isEqualTo("{\"order_id\":\"1\"}");
    }

    @Test
    void aMapperThatBootsOwnOutranksIsReported(CapturedOutput output) {
        assertThat(payloadSentWith(OutrankedObjectMapper.class)).isEqualTo("{\"orderId\":\"1\"}");
        assertThat(output).contains("[snakeCase]", "@Primary");
    }

    @Test
    void equalCandidatesStopStartUpWithTheirNamesAndTheFix() {
        Object validating = new Object() {
            @StreamListener(STREAM)
            void on(@Valid Placed order) {}
        };

        assertRefused(app(snakeCaseMapper(), new JsonMapper()), "JsonMapper");
        assertRefused(app(new Fixed("a"), new Fixed("b")), "PayloadCodec");
        assertRefused(app(new LocalValidatorFactoryBean(), new LocalValidatorFactoryBean(), validating), "Validator");
    }

    @Test
    void aPrimaryCodecForSomeTypesDoesNotChooseAmongThoseForAll() {
        App.Builder app = app(new Fixed("a"), new Fixed("b"), PartialCodec.class);

        assertThatThrownBy(() -> app.start().close()).hasStackTraceContaining("@Primary is not among them");
    }

    @Test
    void equalMeterRegistriesAreReported(CapturedOutput output) {
        try (App app = app(new SimpleMeterRegistry()).start()) {
            app.streams().send(orders.name(), "a");
        }

        assertThat(output).containsOnlyOnce("several MeterRegistry beans");
    }

    private static void assertRefused(App.Builder app, String type) {
        assertThatThrownBy(() -> app.start().close())
                .hasStackTraceContaining("several " + type + " beans, [testBean1, testBean2]")
                .hasStackTraceContaining("@Primary");
    }

    private String payloadSentWith(Class<?> configuration) {
        try (App app = app(configuration).start()) {
            app.streams().send(orders.name(), new Placed("1"));
        }
        return orders.entries().get(0).get("payload");
    }

    private static JsonMapper snakeCaseMapper() {
        return JsonMapper.builder()
                .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
                .build();
    }

    static class PrimaryObjectMapper {
        @Bean
        @Primary
        ObjectMapper snakeCase() {
            return snakeCaseMapper();
        }
    }

    static class PrimaryPlainMapper {
        @Bean
        @Primary
        ObjectMapper snakeCase() {
            return new ObjectMapper()
                    .rebuild()
                    .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
                    .build();
        }
    }

    static class OutrankedObjectMapper {
        @Bean
        ObjectMapper snakeCase() {
            return snakeCaseMapper();
        }
    }

    static class OnlyJsonMapper {
        @Bean
        JsonMapper snakeCase() {
            return snakeCaseMapper();
        }
    }

    static class PrimaryAmongSeveral extends PrimaryObjectMapper {
        @Bean
        JsonMapper other() {
            return new JsonMapper();
        }
    }

    static class NamedAmongSeveral {
        @Bean
        JsonMapper other() {
            return new JsonMapper();
        }

        @Bean
        JsonMapper objectMapper() {
            return snakeCaseMapper();
        }
    }

    static class PrimaryCodec {
        @Bean
        PayloadCodec other() {
            return new Fixed("other");
        }

        @Bean
        @Primary
        PayloadCodec chosen() {
            return new Fixed("{\"order_id\":\"1\"}");
        }
    }

    @Primary
    static class PartialCodec implements PayloadCodec {
        @Override
        public boolean supports(Class<?> type) {
            return type == Placed.class;
        }

        @Override
        public byte[] encode(Object payload) {
            return new byte[0];
        }

        @Override
        public Object decode(byte[] payload, Type type) {
            return new Placed("1");
        }
    }

    record Fixed(String text) implements PayloadCodec {
        @Override
        public byte[] encode(Object payload) {
            return text.getBytes(UTF_8);
        }

        @Override
        public Object decode(byte[] payload, Type type) {
            return text;
        }
    }
}

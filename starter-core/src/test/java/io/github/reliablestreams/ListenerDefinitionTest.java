package io.github.reliablestreams;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.lang.reflect.Method;
import org.junit.jupiter.api.Test;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.beans.factory.aot.AotServices;

class ListenerDefinitionTest {

    private final ListenerDefinition plain = ListenerDefinition.of("orders", null, String.class, order -> {});

    @Test
    void aDefinitionCanSetEveryAttributeOfTheAnnotation() throws ReflectiveOperationException {
        StreamListener options = ListenerDefinition.ofBatches("orders", "billing", String.class, (all, failures) -> {})
                .alsoOn("returns")
                .id("audit")
                .concurrency(3)
                .type("paid")
                .idempotencyKey("payload")
                .ordered()
                .broadcast()
                .ignoreUnmatched()
                .options();

        for (Method attribute : StreamListener.class.getDeclaredMethods()) {
            assertThat(attribute.invoke(options))
                    .as("the option for %s", attribute.getName())
                    .isNotEqualTo(attribute.getDefaultValue());
        }
        assertThat(options.stream()).containsExactly("orders", "returns");
    }

    @Test
    void anOptionLeavesTheOriginalAsItWas() {
        assertThat(plain.ordered().options().ordered()).isTrue();
        assertThat(plain.options().ordered()).isFalse();
    }

    @Test
    void eachShapeOfHandlerHasAHint() {
        RuntimeHints hints = new RuntimeHints();
        AotServices.factories()
                .load(RuntimeHintsRegistrar.class)
                .forEach(registrar -> registrar.registerHints(hints, getClass().getClassLoader()));

        assertThat(ListenerDefinition.class.getDeclaredClasses())
                .allSatisfy(shape -> assertThat(
                                hints.reflection().getTypeHint(shape).methods())
                        .hasSize(1));
    }

    @Test
    void blankTextIsRefusedByName() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> ListenerDefinition.of(null, "billing", String.class, order -> {}))
                .withMessageContaining("stream");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> ListenerDefinition.of("orders", "", String.class, order -> {}))
                .withMessageContaining("group");
        assertThatIllegalArgumentException().isThrownBy(() -> plain.id(" ")).withMessageContaining("id");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> plain.type("paid", ""))
                .withMessageContaining("type");
    }
}

package io.github.reliablestreams.internal.method;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.springframework.core.ResolvableType;

class ListenerHintsTest {

    @Test
    void theSubtypesOfAPayloadsPropertiesAreKept() {
        Set<Class<?>> kept = new HashSet<>();

        ListenerHints.addClasses(ResolvableType.forClass(Order.class), kept);

        assertThat(kept)
                .containsExactlyInAnyOrder(
                        Order.class, List.class, Payment.class, Card.class, Address.class, Locker.class);
    }

    record Order(List<Payment> payments, Address address, Order replaces) {}

    sealed interface Payment {}

    record Card() implements Payment {}

    @JsonSubTypes(@JsonSubTypes.Type(Locker.class))
    interface Address {}

    record Locker() implements Address {}
}

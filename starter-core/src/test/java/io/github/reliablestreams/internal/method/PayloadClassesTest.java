package io.github.reliablestreams.internal.method;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeName;
import java.time.DayOfWeek;
import java.time.Instant;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.core.ParameterizedTypeReference;
import tools.jackson.databind.annotation.JsonDeserialize;
import tools.jackson.databind.node.ObjectNode;

class PayloadClassesTest {

    @ParameterizedTest
    @ValueSource(
            classes = {
                int.class,
                Long.class,
                DayOfWeek.class,
                Instant.class,
                UUID.class,
                String.class,
                byte[].class,
                Card[].class,
                Map.class,
                List.class,
                ObjectNode.class,
                Object.class
            })
    void whatIsNoRecordOrBeanHasNoName(Class<?> type) {
        assertThat(new PayloadClasses(type).names()).isEmpty();
    }

    @Test
    void aSubtypeGoesByItsSimpleNameAndByJacksonsNames() {
        assertThat(new PayloadClasses(Payment.class).subtypes())
                .isEqualTo(Map.of(
                        "Card", Card.class,
                        "card", Card.class,
                        "credit", Card.class,
                        "Cash", Cash.class,
                        "coins", Cash.class));
    }

    @Test
    void aClassTakesNoneOfItsSiblings() {
        assertThat(new PayloadClasses(Card.class).names()).containsOnly("Card", "card", "credit");
        assertThat(new PayloadClasses(Electronic.class).names()).containsOnly("Electronic", "Card", "card", "credit");
    }

    @Test
    void anInterfaceTakesOnlyTheImplementationThatItDeclares() {
        assertThat(new PayloadClasses(Order.class).names()).containsOnly("Order", "ImmutableOrder");
        assertThat(new PayloadClasses(Runnable.class).names()).containsOnly("Runnable");
    }

    @Test
    void aRecordIsSelectedEvenIfItIsIterableOrOptional() {
        var optional = new ParameterizedTypeReference<Optional<Cash>>() {};

        assertThat(new PayloadClasses(Basket.class).names()).containsOnly("Basket");
        assertThat(new PayloadClasses(optional.getType()).names()).containsOnly("Cash", "coins");
    }

    @Test
    void aSubtypeGetsTheParametersTypeArguments() {
        var declared = new ParameterizedTypeReference<Result<List<Card>>>() {};
        var expected = new ParameterizedTypeReference<Many<Card>>() {};

        assertThat(new PayloadClasses(declared.getType()).subtypes().get("Many").getTypeName())
                .isEqualTo(expected.getType().getTypeName());
    }

    @JsonSubTypes({
        @JsonSubTypes.Type(
                value = Card.class,
                names = {"card", "credit"}),
        @JsonSubTypes.Type(Cash.class)
    })
    interface Payment {}

    interface Electronic extends Payment {}

    record Card() implements Electronic {}

    @JsonTypeName("coins")
    record Cash() implements Payment {}

    @JsonDeserialize(as = ImmutableOrder.class)
    interface Order {}

    record ImmutableOrder() implements Order {}

    record Basket() implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return Collections.emptyIterator();
        }
    }

    sealed interface Result<T> {}

    record Many<E>(List<E> items) implements Result<List<E>> {}
}

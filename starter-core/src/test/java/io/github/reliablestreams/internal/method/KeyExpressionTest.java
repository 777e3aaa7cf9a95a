package io.github.reliablestreams.internal.method;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.StreamMessage;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.core.ResolvableType;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.util.ClassUtils;

class KeyExpressionTest {

    private static final Map<String, Object> PAYLOAD =
            Map.of("shop", "main", "number", 7, "emoji", "😀", "lines", List.of(Map.of("count", 1)));

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            id                                   | 15-0
            id()                                 | 15-0
            "#root.id"                           | 15-0
            "#this.id()"                         | 15-0
            payload.shop + ':' + id              | main:15-0
            payload.shop.concat(id)              | main15-0
            id.split('-')[0]                     | 15
            payload.absent ?: id                 | 15-0
            key == null ? id : key               | 15-0
            (key ?: id).trim()                   | 15-0
            payload.lines.![#root.id]            | [15-0]
            stream.substring(0, 6) + ':' + id    | orders:15-0
            """)
    void aKeyThatReadsTheIdDiffersBetweenPartitions(String expression, String unpartitioned) {
        assertThat(key(expression, "orders")).isEqualTo(unpartitioned);
        assertThat(key(expression, "orders:0")).isNotEqualTo(key(expression, "orders:1"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            payload.shop ?: id                       | main
            key != null ? id : payload.number        | 7
            "#root.payload.emoji"                    | 😀
            payload.shop + (payload.absent ?: '')    | main
            payload.number * 100 + payload.number    | 707
            payload.absent?.concat(key) ?: 'x' + payload.number | x7
            """)
    void aKeyThatDoesNotReadTheIdHoldsAcrossPartitions(String expression, String key) {
        assertThat(List.of(key(expression, "orders"), key(expression, "orders:1")))
                .containsOnly(key);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            (payload.shop + ':' + payload.absent) ?: id        | payload.absent is null
            key == null ? payload.shop + payload.absent : key  | payload.absent is null
            (payload.shop + payload.absent).trim()             | payload.absent is null
            payload.shop + (key ?: null)                       | null is null
            payload.lines.![sku]                               | is null or empty
            payload.number + payload.number + ':'              | adds two numbers
            """)
    void aKeyThatCouldBeAnotherMessagesIsRefused(String expression, String problem) {
        assertThatThrownBy(() -> key(expression, "orders")).hasMessageContaining(problem);
    }

    private String key(String expression, String streamKey) {
        Method method = ClassUtils.getMethod(Orders.class, "on");
        ListenerMethod listener = new ListenerMethod(
                new ListenerBean(new Orders(), Orders.class, new Generics(Orders.class, ResolvableType.NONE)),
                method,
                method.getAnnotation(StreamListener.class),
                new Placeholders(new DefaultListableBeanFactory(), new StandardEnvironment()),
                ListenerMethod.Source.ANNOTATION);
        return new KeyExpression(expression, listener, Map.class)
                .evaluate(new StreamMessage<>(PAYLOAD, "15-0", streamKey, null, null, null, Map.of(), 1));
    }

    static class Orders {
        @StreamListener(stream = "orders")
        public void on() {}
    }
}

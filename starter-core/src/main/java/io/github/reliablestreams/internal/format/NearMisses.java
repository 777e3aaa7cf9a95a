package io.github.reliablestreams.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.reliablestreams.internal.observe.Text;
import java.util.Collection;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.util.ConcurrentReferenceHashMap;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.DeserializationProblemHandler;

/**
 * Refuses JSON that spells a property another way, such as {@code order_id} for {@code orderId}. Skipped like any unknown
 * property, it would leave the handler with a null, and the message would be acknowledged.
 */
final class NearMisses extends DeserializationProblemHandler {

    /** The reader's attribute that holds the payload's bytes. Without it, every near miss is refused. */
    static final Object PAYLOAD = new Object();

    private final Map<ValueDeserializer<?>, Map<String, String>> byRelaxedName = new ConcurrentReferenceHashMap<>();

    @Override
    public boolean handleUnknownProperty(
            DeserializationContext context,
            JsonParser parser,
            ValueDeserializer<?> deserializer,
            Object bean,
            String name) {
        // By convention _id and _class describe the document, and are not its id and class.
        String known = name.startsWith("_")
                ? null
                : byRelaxedName
                        .computeIfAbsent(deserializer, NearMisses::properties)
                        .get(RelaxedName.of(name));
        // A sender that is renaming a property may write both spellings.
        if (known != null
                && !(context.getAttribute(PAYLOAD) instanceof byte[] json
                        && new String(json, UTF_8).contains('"' + known + '"'))) {
            throw new IllegalArgumentException("it has " + Text.quote(name) + " where the listener's type has '" + known
                    + "'. Add a @JsonAlias to that property, or give the type a @JsonNaming");
        }
        return false;
    }

    private static Map<String, String> properties(ValueDeserializer<?> deserializer) {
        return Stream.ofNullable(deserializer.getKnownPropertyNames())
                .flatMap(Collection::stream)
                .map(String::valueOf)
                .collect(Collectors.toMap(RelaxedName::of, name -> name, (first, second) -> first));
    }
}

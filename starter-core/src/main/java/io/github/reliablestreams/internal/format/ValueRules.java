package io.github.reliablestreams.internal.format;

import tools.jackson.core.JsonParser;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.std.DelegatingDeserializer;

/** Checks a simple value, and leaves the making of it to Jackson's own deserializer. */
abstract class ValueRules extends DelegatingDeserializer {

    ValueRules(ValueDeserializer<?> jackson) {
        super(jackson);
    }

    /** Gives Jackson this JSON in place of the message's own. */
    final Object read(String json, DeserializationContext context) {
        try (JsonParser parser = context.createParser(json)) {
            parser.nextToken();
            return _delegatee.deserialize(parser, context);
        }
    }
}

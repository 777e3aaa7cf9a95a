package io.github.reliablestreams.internal.format;

import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.SerializableString;
import tools.jackson.core.sym.PropertyNameMatcher;
import tools.jackson.core.util.JsonParserDelegate;
import tools.jackson.databind.DeserializationContext;

/**
 * Passes one JSON object to Jackson, and checks its names on the way. A property with its exact name goes straight
 * through. Any other is set aside as {@link OtherNames}, whose verdict is passed on before the object ends.
 */
final class PropertyParser extends JsonParserDelegate {

    private final PropertyTable table;
    private final DeserializationContext context;
    private final Given[] given;
    private @Nullable OtherNames otherNames;
    private boolean replaying;
    private int latest = PropertyTable.NONE;

    /**
     * How deep the parser is inside the object's values. A container counts from when its first token is left, so a
     * deserializer may also take a whole value from the underlying parser.
     */
    private int depth;

    /** What the object has under a property's exact name. */
    enum Given {
        NULL,
        VALUE
    }

    private PropertyParser(JsonParser parser, PropertyTable table, DeserializationContext context, int depth) {
        super(parser);
        this.depth = depth;
        this.table = table;
        this.context = context;
        this.given = new Given[table.properties().size()];
    }

    /** Takes a parser that is at the start of an object, or at one of its names. */
    static PropertyParser over(JsonParser parser, PropertyTable table, DeserializationContext context) {
        if (parser.currentToken() == JsonToken.START_OBJECT) {
            // The outer object's parser has no use for this one's tokens.
            JsonParser source = parser instanceof PropertyParser outer && outer.depth >= 0 ? outer.delegate : parser;
            return new PropertyParser(source, table, context, -1);
        }
        PropertyParser checked = new PropertyParser(parser, table, context, 0);
        checked.advanceToProperty(parser.currentNameMatch(table.matcher()));
        return checked;
    }

    @Override
    public JsonToken nextToken() {
        if (replaying) {
            return delegate.nextToken();
        }
        JsonToken left = delegate.currentToken();
        if (left == JsonToken.START_OBJECT || left == JsonToken.START_ARRAY) {
            depth++;
        }
        if (depth == 0 && left != JsonToken.PROPERTY_NAME) {
            return advanceToProperty(nextMatch());
        }
        JsonToken token = delegate.nextToken();
        if (token == JsonToken.END_OBJECT || token == JsonToken.END_ARRAY) {
            depth--;
        } else if (token == JsonToken.VALUE_NULL && depth == 0 && latest >= 0) {
            given[latest] = Given.NULL;
        }
        return token;
    }

    @Override
    public JsonToken nextValue() {
        JsonToken token = nextToken();
        return token == JsonToken.PROPERTY_NAME ? nextToken() : token;
    }

    @Override
    public @Nullable String nextName() {
        return nextToken() == JsonToken.PROPERTY_NAME ? currentName() : null;
    }

    @Override
    public boolean nextName(SerializableString name) {
        return name.getValue().equals(nextName());
    }

    @Override
    public int nextNameMatch(PropertyNameMatcher matcher) {
        nextToken();
        return currentNameMatch(matcher);
    }

    /** A map has no names to match, and a match that fails reads its name twice. */
    private int nextMatch() {
        if (given.length > 0) {
            return delegate.nextNameMatch(table.matcher());
        }
        return delegate.nextName() != null
                ? PropertyNameMatcher.MATCH_UNKNOWN_NAME
                : PropertyNameMatcher.MATCH_END_OBJECT;
    }

    private JsonToken advanceToProperty(int firstMatch) {
        int match = firstMatch;
        while (match == PropertyNameMatcher.MATCH_UNKNOWN_NAME) {
            otherNames = otherNames != null ? otherNames : new OtherNames(table, context);
            if (!otherNames.setAside(delegate)) {
                break;
            }
            match = nextMatch();
        }
        latest = match;
        if (match >= 0) {
            // Jackson itself repeats a type id that is also a property.
            if (given[match] != null && !table.isTypeId(delegate.currentName())) {
                throw OtherNames.repeated(delegate);
            }
            given[match] = Given.VALUE;
        } else if (match == PropertyNameMatcher.MATCH_END_OBJECT && otherNames != null) {
            delegate = otherNames.restOfObject(given, delegate);
            replaying = true;
        }
        return delegate.currentToken();
    }
}

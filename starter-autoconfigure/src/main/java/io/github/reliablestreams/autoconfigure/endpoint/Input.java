package io.github.reliablestreams.autoconfigure.endpoint;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.reliablestreams.DeadLetterFilter;
import io.github.reliablestreams.MessageQuery;
import io.github.reliablestreams.StreamAdmin.Browse;
import io.github.reliablestreams.internal.format.Jackson;
import io.github.reliablestreams.internal.observe.Text;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.util.Assert;
import org.springframework.web.server.ResponseStatusException;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.json.JsonMapper;

/** One request's parameters. None is passed over, since a condition that went missing would select more. */
final class Input {

    static final int MAX_BYTES = 256 * 1024;

    /** The parameters that choose dead letters. */
    static final String FILTER = "ids, group, kind, error, errorId, since, until";

    private static final int DEFAULT_LIMIT = 20;
    private static final int MAX_LIMIT = 100;

    /** Spring Security adds this to the address that it returns to after a login. */
    private static final String AFTER_LOGIN = "continue";

    private static final ObjectReader READER = JsonMapper.shared()
            .reader()
            .with(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

    private final Map<String, String> values = new HashMap<>();

    /** Takes the {@link Guard#ARGUMENT}, and the names that it may have, each alone or in a list with commas. */
    Input(@Nullable String json, String... names) {
        List<String> known =
                Stream.of(names).flatMap(list -> Stream.of(list.split(", "))).toList();
        parse(json).forEachEntry((name, value) -> {
            if (known.contains(name)) {
                values.put(name, text(name, value));
            } else if (!name.equals(AFTER_LOGIN)) {
                throw new IllegalArgumentException(Text.quote(name) + " is no parameter of this request, which takes "
                        + (known.isEmpty() ? "none" : String.join(", ", known)) + ".");
            }
        });
    }

    @Nullable
    String optional(String name) {
        return values.get(name);
    }

    String required(String name) {
        String value = values.get(name);
        Assert.notNull(value, "'" + name + "' is required.");
        return value;
    }

    int number(String name) {
        try {
            return Integer.parseInt(required(name).strip());
        } catch (NumberFormatException notANumber) {
            throw malformed(name, "a whole number");
        }
    }

    boolean flag(String name) {
        return switch (required(name).strip().toLowerCase(Locale.ROOT)) {
            case "true" -> true;
            case "false" -> false;
            default -> throw malformed(name, "true or false");
        };
    }

    /** Reads a flag that may be left out. */
    boolean isSet(String name) {
        return values.containsKey(name) && flag(name);
    }

    int limit() {
        String value = values.getOrDefault("limit", Integer.toString(DEFAULT_LIMIT));
        int limit = value.matches("[0-9]{1,9}") ? Integer.parseInt(value) : 0;
        if (limit < 1 || limit > MAX_LIMIT) {
            throw malformed("limit", "a number from 1 to " + MAX_LIMIT);
        }
        return limit;
    }

    Browse browse() {
        Browse browse = switch (values.getOrDefault("order", "newest")) {
            case "newest" -> Browse.newest(limit());
            case "oldest" -> Browse.oldest(limit());
            default -> throw malformed("order", "newest or oldest");
        };
        return isTime("from") ? browse.from(time("from")) : browse.from(optional("from"));
    }

    MessageQuery query(boolean showPayloads) {
        MessageQuery.By by = switch (values.getOrDefault("by", "text")) {
            case "id" -> MessageQuery.By.ID;
            case "key" -> MessageQuery.By.KEY;
            case "idempotency-key" -> MessageQuery.By.IDEMPOTENCY_KEY;
            case "text" -> MessageQuery.By.TEXT;
            default -> throw malformed("by", "id, key, idempotency-key or text");
        };
        if (!showPayloads && by != MessageQuery.By.ID) {
            throw new ResponseStatusException(
                    HttpStatus.FORBIDDEN,
                    "Payloads and keys are hidden, so they can't be searched. Search by id, or set "
                            + "management.endpoint.streams.show-payloads=true.");
        }
        return new MessageQuery(by, required("value"));
    }

    @Nullable
    List<String> ids() {
        String ids = optional("ids");
        return ids == null ? null : List.of(ids.strip().split("[,\\s]+"));
    }

    DeadLetterFilter filter(boolean showPayloads) {
        // Counting the matches of one guess after another would spell the hidden text out.
        if (!showPayloads && (values.containsKey("error") || values.containsKey("errorId"))) {
            throw new ResponseStatusException(
                    HttpStatus.FORBIDDEN,
                    "Error text is hidden, so 'error' and 'errorId' can't be used. Filter by 'kind', or set "
                            + "management.endpoint.streams.show-payloads=true.");
        }
        return new DeadLetterFilter(
                ids(),
                optional("group"),
                optional("kind"),
                optional("error"),
                optional("errorId"),
                values.containsKey("since") ? time("since") : null,
                values.containsKey("until") ? time("until") : null);
    }

    /** Tells a time, well formed or not, from an entry id. */
    boolean isTime(String name) {
        return values.getOrDefault(name, "").matches("\\s*[0-9]{4}-[0-9]{2}-.*");
    }

    Instant time(String name) {
        try {
            // Logs have a space for the T, and a query turns the + of an offset into one.
            return OffsetDateTime.parse(required(name)
                            .strip()
                            .replaceFirst("^(.{10}) ", "$1T")
                            .replaceFirst(" ([0-9]{2}:[0-9]{2})$", "+$1"))
                    .toInstant();
        } catch (DateTimeParseException e) {
            throw malformed(name, "a time with its offset, such as 2026-03-01T02:30:00Z");
        }
    }

    private IllegalArgumentException malformed(String name, String expected) {
        return new IllegalArgumentException(
                "'" + name + "' must be " + expected + ", but was " + Text.quote(optional(name)) + ".");
    }

    private static JsonNode parse(@Nullable String json) {
        if (json == null) {
            throw new ResponseStatusException(
                    HttpStatus.NOT_FOUND, "The endpoint answers on Spring MVC or WebFlux, under Actuator's base path.");
        }
        if (json.getBytes(UTF_8).length > MAX_BYTES) {
            throw new IllegalArgumentException(
                    "The body is over " + MAX_BYTES / 1024 + " KiB. Send fewer ids at once.");
        }
        try {
            JsonNode parameters = READER.readTree(json);
            if (!parameters.isObject()) {
                throw new IllegalArgumentException("The body must be a JSON object, such as {\"stream\": \"orders\"}.");
            }
            return parameters;
        } catch (JacksonException e) {
            throw new IllegalArgumentException("The body is malformed JSON: " + Jackson.message(e), e);
        }
    }

    /** A query's values always come as a list. A script's unset variable comes as null or as nothing. */
    private static String text(String name, JsonNode value) {
        List<JsonNode> items = value.isArray() ? value.valueStream().toList() : List.of(value);
        if (!items.stream().allMatch(JsonNode::isValueNode) || (items.size() > 1 && !name.equals("ids"))) {
            throw new IllegalArgumentException("'" + name + "' takes one plain value.");
        }
        if (items.isEmpty()
                || items.stream()
                        .anyMatch(item -> item.isNull() || item.asString().isEmpty())) {
            throw new IllegalArgumentException("'" + name + "' has no value.");
        }
        return items.stream().map(JsonNode::asString).collect(Collectors.joining(","));
    }
}

package io.github.reliablestreams.payloads;

import java.math.BigInteger;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Writes the Java source of random payload types, and of random values for them. */
final class TypeGenerator {

    /** A type's name, and a source of expressions for its values. */
    record Shape(String type, Supplier<String> value) {}

    private enum Place {
        OWN_OBJECT,
        UNWRAPPED,
        /** Jackson doesn't write this prefix before the names of a record that is unwrapped in turn. */
        PREFIXED
    }

    private record Member(String annotation, Shape shape, String name, boolean nullable) {}

    private static final List<String> TEXTS = List.of(
            "", " a ", "1", "007", "1.50", "true", "null", "{", "{\\\"a\\\":1}", "[1]", "\\\"q\\\"", "\\n", "订单");

    private final Random random;
    private final StringBuilder declarations = new StringBuilder();
    private int names;

    TypeGenerator(long seed) {
        this.random = new Random(seed);
    }

    String declarations() {
        return declarations.toString();
    }

    Shape payload() {
        return random.nextInt(5) == 0 ? family(2) : object(2, "", Place.OWN_OBJECT);
    }

    private Shape any(int depth) {
        int kind = depth == 0 ? 0 : random.nextInt(12);
        return switch (kind) {
            case 1 -> around("List<%s>", "List.of(%s, %s)", any(depth - 1));
            case 2 -> around("Map<String, %s>", "Map.of(\"a.b\", %s, \"a_b\", %s)", any(depth - 1));
            case 3, 4 -> object(depth - 1, "", Place.OWN_OBJECT);
            case 5 -> family(depth - 1);
            case 6 -> wrapper(simple());
            default -> simple();
        };
    }

    private Shape simple() {
        return pick(List.of(
                new Shape("String", this::text),
                new Shape("String", this::text),
                new Shape("Boolean", () -> "" + random.nextBoolean()),
                new Shape("Byte", () -> "(byte) " + (byte) random.nextInt()),
                new Shape("Integer", () -> "" + random.nextInt()),
                new Shape("Long", () -> random.nextLong() + "L"),
                new Shape("Double", () -> "" + random.nextGaussian() * Math.pow(10, random.nextInt(40) - 20)),
                new Shape("Float", () -> random.nextFloat() + "f"),
                new Shape("BigInteger", () -> "new BigInteger(\"" + new BigInteger(100, random) + "\")"),
                new Shape(
                        "BigDecimal",
                        () -> "BigDecimal.valueOf(" + random.nextLong() / 1000 * 100 + "L, " + random.nextInt(-3, 25)
                                + ")"),
                new Shape("UUID", () -> "new UUID(" + random.nextLong() + "L, 7)"),
                new Shape("DayOfWeek", () -> "DayOfWeek.of(" + random.nextInt(1, 8) + ")"),
                new Shape("Instant", this::instant),
                new Shape("Date", () -> "Date.from(" + instant() + ")"),
                new Shape(
                        "OffsetDateTime",
                        () -> instant() + ".atOffset(ZoneOffset.ofHours(" + random.nextInt(-9, 9) + "))"),
                new Shape("ZonedDateTime", () -> instant() + ".atZone(ZoneId.of(\"Europe/Oslo\"))"),
                new Shape("LocalDate", () -> "LocalDate.ofEpochDay(" + random.nextInt(30_000) + ")"),
                new Shape("Duration", () -> "Duration.ofMillis(" + random.nextInt() + ")"),
                new Shape("byte[]", () -> "new byte[] {-1, 0, " + (byte) random.nextInt() + "}"),
                new Shape("long[]", () -> "new long[] {" + random.nextLong() + "L}"),
                new Shape("Object", this::untyped)));
    }

    private Shape wrapper(Shape content) {
        String type = "T" + names++;
        declare(
                "public record %s(@JsonValue %s value) { @JsonCreator(mode = JsonCreator.Mode.DELEGATING) public %1$s {} }",
                type, content.type());
        return new Shape(type, () -> "new " + type + "(" + content.value().get() + ")");
    }

    private Shape family(int depth) {
        String type = "T" + names++;
        declare(
                "@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = \"kind\") public sealed interface %s {}",
                type);
        List<Shape> subtypes = List.of(
                object(depth, " implements " + type, Place.OWN_OBJECT),
                object(depth, " implements " + type, Place.OWN_OBJECT));
        return new Shape(type, () -> pick(subtypes).value().get());
    }

    /** Declares a record, a bean, a class with a creator, or a class with a builder. */
    private Shape object(int depth, String parent, Place place) {
        String type = "T" + names++;
        List<Member> members = IntStream.rangeClosed(0, random.nextInt(4))
                .mapToObj(i -> member(depth, place != Place.PREFIXED))
                .toList();
        String parameters = join(members, "%1$s %2$s %3$s", ", ");
        String fields = join(members, "%1$s public %2$s %3$s;", " ");
        String assignments = join(members, "this.%3$s = %3$s;", " ");
        String naming = random.nextInt(4) == 0 ? "@JsonNaming(PropertyNamingStrategies.KebabCaseStrategy.class)" : "";
        boolean unwraps =
                members.stream().anyMatch(member -> !member.annotation().isEmpty());
        Supplier<String> arguments = () -> members.stream()
                .map(member -> member.nullable() && random.nextInt(6) == 0
                        ? "null"
                        : member.shape().value().get())
                .collect(Collectors.joining(", "));
        switch (random.nextInt(4)) {
            case 0 -> declare("%s public record %s(%s)%s {}", naming, type, parameters, parent);
            case 1 ->
                declare(
                        "%s public static final class %s%s { %s @JsonCreator(mode = JsonCreator.Mode.PROPERTIES) public %2$s(%s) { %s } }",
                        naming, type, parent, fields, parameters, assignments);
            case 2 ->
                declare(
                        "@JsonDeserialize(builder = %1$s.Builder.class) public record %1$s(%2$s)%3$s { public static class Builder { %4$s public %1$s build() { return new %1$s(%5$s); } } }",
                        type, parameters, parent, fields, join(members, "%3$s", ", "));
            default -> {
                // Jackson gives an any-setter the properties of an unwrapped object too.
                boolean open = place == Place.OWN_OBJECT && !unwraps;
                declare(
                        "%s public static final class %s%s { %s %s public %2$s() {} static %2$s of(%s, Map<String, Object> more) { %2$s made = new %2$s(); %s %s return made; } }",
                        naming,
                        type,
                        parent,
                        fields,
                        open ? "@JsonAnySetter @JsonAnyGetter public Map<String, Object> more = new HashMap<>();" : "",
                        join(members, "%2$s %3$s", ", "),
                        join(members, "made.%3$s = %3$s;", " "),
                        open ? "made.more = more;" : "");
                return new Shape(
                        type,
                        () -> "%s.of(%s, Map.of(\"x.y\", %s, \"z\", %s))"
                                .formatted(type, arguments.get(), untyped(), untyped()));
            }
        }
        return new Shape(type, () -> "new " + type + "(" + arguments.get() + ")");
    }

    private Member member(int depth, boolean mayUnwrap) {
        String name = pick(List.of("orderId", "data", "payload", "unitPrice")) + names++;
        return switch (random.nextInt(depth > 0 && mayUnwrap ? 8 : 7)) {
            case 0 -> new Member("", new Shape("int", () -> "" + random.nextInt()), name, false);
            case 1 -> {
                Shape content = any(depth);
                Supplier<String> value = () -> random.nextBoolean()
                        ? "Optional.empty()"
                        : "Optional.of(" + content.value().get() + ")";
                yield new Member("", new Shape("Optional<" + content.type() + ">", value), name, false);
            }
            case 7 -> {
                String prefix = pick(List.of("", "in_", "in."));
                Place place = prefix.isEmpty() ? Place.UNWRAPPED : Place.PREFIXED;
                yield new Member(
                        "@JsonUnwrapped(prefix = \"" + prefix + "\")", object(depth - 1, "", place), name, false);
            }
            default -> new Member("", any(depth), name, true);
        };
    }

    private String untyped() {
        return pick(List.of(text(), text(), "5", "2.5", "true", "List.of(1, \"a\")", "Map.of(\"a\", 1)"));
    }

    private String text() {
        return '"' + pick(TEXTS) + '"';
    }

    private String instant() {
        return "Instant.ofEpochSecond(" + random.nextInt() + ", " + random.nextInt(1_000_000_000) + ")";
    }

    private static Shape around(String type, String value, Shape content) {
        return new Shape(
                type.formatted(content.type()),
                () -> value.formatted(content.value().get(), content.value().get()));
    }

    private static String join(List<Member> members, String template, String separator) {
        return members.stream()
                .map(member ->
                        template.formatted(member.annotation(), member.shape().type(), member.name()))
                .collect(Collectors.joining(separator));
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private void declare(String template, Object... parts) {
        declarations.append(template.formatted(parts)).append('\n');
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}

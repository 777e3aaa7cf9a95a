package io.github.reliablestreams.internal.method;

import static java.util.Objects.requireNonNull;

import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.internal.config.ConfigurationException;
import io.github.reliablestreams.internal.delivery.Failure;
import io.github.reliablestreams.internal.format.EntryReader;
import io.github.reliablestreams.internal.observe.Text;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.convert.TypeDescriptor;
import org.springframework.expression.EvaluationContext;
import org.springframework.expression.ExpressionException;
import org.springframework.expression.TypedValue;
import org.springframework.expression.spel.ExpressionState;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.Elvis;
import org.springframework.expression.spel.ast.MethodReference;
import org.springframework.expression.spel.ast.NullLiteral;
import org.springframework.expression.spel.ast.OpPlus;
import org.springframework.expression.spel.ast.PropertyOrFieldReference;
import org.springframework.expression.spel.ast.Ternary;
import org.springframework.expression.spel.ast.VariableReference;
import org.springframework.expression.spel.standard.SpelExpression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.expression.spel.support.SimpleEvaluationContext;
import org.springframework.util.ObjectUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.StringUtils;

/**
 * A listener's idempotency key. Messages that wrongly share a key would be skipped as duplicates, so a key is refused
 * when it, or a part of it, is missing: {@code payload.shop + ':' + payload.orderId} never yields "main:null".
 */
final class KeyExpression {

    /** Keys are kept apart by these anyway, so they tell no two messages apart. */
    private static final Set<String> SHARED = Set.of("stream", "type");

    private final String source;
    private final SpelExpression expression;
    private final String stream;
    private final List<SpelNode> references = new ArrayList<>();
    private final Map<SpelNode, List<SpelNode>> inputs = new HashMap<>();
    private final EvaluationContext context = SimpleEvaluationContext.forPropertyAccessors(new KeyAccessor())
            .withInstanceMethods()
            .withAssignmentDisabled()
            .build();

    KeyExpression(String source, ListenerMethod listener, Type payloadType) {
        this.source = source;
        this.stream = listener.stream();
        try {
            this.expression = new SpelExpressionParser().parseRaw(source);
        } catch (ExpressionException malformed) {
            throw invalid(listener, "is not valid SpEL: " + malformed.getSimpleMessage());
        }
        collect(expression.getAST());
        if (references.stream()
                .allMatch(reference -> SHARED.contains(path(reference).get(0)))) {
            throw invalid(
                    listener,
                    "reads nothing from the message that is its own, so all messages would be duplicates of the first");
        }
        references.forEach(reference -> check(reference, listener, Generics.erase(payloadType)));
    }

    /** Tells whether the key reads a property of the payload, which then has to be decoded. */
    boolean readsIntoPayload() {
        return references.stream()
                .anyMatch(reference ->
                        steps(reference).size() > 1 && path(reference).get(0).equals("payload"));
    }

    String evaluate(StreamMessage<?> message) {
        KeyRoot root = new KeyRoot(message);
        try {
            SpelNode whole = expression.getAST();
            ExpressionState state = new ExpressionState(context, new TypedValue(root));
            if (!requireNonNull(inputs.get(whole)).isEmpty()) {
                checkPart(whole, state);
            }
            String key = text(whole.getValue(state), whole);
            // Entry ids repeat across partitions. A key that didn't read the id holds for the whole stream.
            return root.idWasRead() && !message.stream().equals(stream) ? key + "@" + message.stream() : key;
        } catch (Failure failure) {
            throw failure;
        } catch (RuntimeException unreadable) {
            throw failure("can't be read: " + unreadable.getMessage(), unreadable);
        }
    }

    /**
     * Checks each value that goes into the key. Of a {@code ?:} or {@code ? :} only the chosen side does. Returns the
     * part's value if it is a reference, and otherwise null.
     */
    private @Nullable Object checkPart(SpelNode part, ExpressionState state) {
        if (part instanceof Elvis) {
            Object first = ObjectUtils.unwrapOptional(part.getChild(0).getValue(state));
            checkPart(part.getChild(first == null || "".equals(first) ? 1 : 0), state);
        } else if (part instanceof Ternary) {
            Object condition = part.getChild(0).getValue(state);
            boolean holds = condition != null
                    && Boolean.TRUE.equals(state.convertValue(condition, TypeDescriptor.valueOf(Boolean.class)));
            checkPart(part.getChild(holds ? 1 : 2), state);
        } else if (part instanceof OpPlus && part.getChildCount() == 2) {
            Object left = checkPart(part.getChild(0), state);
            Object right = checkPart(part.getChild(1), state);
            if (left instanceof Number && right instanceof Number) {
                throw failure("adds two numbers, so it could equal another message's. Put + ':' + between them", null);
            }
        } else {
            for (SpelNode input : requireNonNull(inputs.get(part))) {
                checkPart(input, state);
            }
            if (isReference(part) || part instanceof CompoundExpression || part instanceof NullLiteral) {
                Object value = part.getValue(state);
                text(value, part);
                return value;
            }
        }
        return null;
    }

    private String text(@Nullable Object value, SpelNode part) {
        Object present = ObjectUtils.unwrapOptional(value);
        if (present == null
                || ObjectUtils.isEmpty(present)
                || (present instanceof String text && text.isBlank())
                || (present instanceof Collection<?> items && items.stream().allMatch(Objects::isNull))) {
            throw failure("is missing: " + part.toStringAST() + " is null or empty", null);
        }
        String text = present instanceof byte[] bytes
                ? HexFormat.of().formatHex(bytes)
                : ObjectUtils.nullSafeToString(present);
        if (text.indexOf('@') >= 0
                && text.equals(present.getClass().getName() + "@" + Integer.toHexString(present.hashCode()))) {
            throw failure("has no text of its own: " + part.toStringAST() + " lacks a toString()", null);
        }
        if (!isUnicode(text)) {
            throw failure("is not UTF-8 text, so it could equal another message's: " + part.toStringAST(), null);
        }
        return text;
    }

    /** Bytes that are not UTF-8 are all read as U+FFFD, and half of a surrogate pair is stored as a question mark. */
    private static boolean isUnicode(String text) {
        for (int i = 0; i < text.length(); ) {
            int point = text.codePointAt(i);
            if (point == 0xFFFD || (point >= Character.MIN_SURROGATE && point <= Character.MAX_SURROGATE)) {
                return false;
            }
            i += Character.charCount(point);
        }
        return true;
    }

    /** Finds what the expression reads, and the parts that each part is made from. */
    private void collect(SpelNode node) {
        List<SpelNode> madeFrom = new ArrayList<>();
        SpelNode head = node instanceof CompoundExpression ? node.getChild(0) : node;
        if (isReference(head)) {
            references.add(node);
        } else if (head != node) {
            madeFrom.add(head);
        }
        for (SpelNode child : children(node)) {
            if (head == node) {
                madeFrom.add(child);
            } else if (child instanceof MethodReference) {
                madeFrom.addAll(children(child));
            }
        }
        inputs.put(node, madeFrom);
        madeFrom.forEach(this::collect);
    }

    private static boolean isReference(SpelNode node) {
        return node instanceof PropertyOrFieldReference
                || node instanceof VariableReference
                || node instanceof MethodReference;
    }

    private void check(SpelNode reference, ListenerMethod listener, Class<?> payloadType) {
        List<String> path = path(reference);
        if (!KeyRoot.PROPERTIES.contains(path.get(0))) {
            throw invalid(listener, "reads '" + path.get(0) + "', which a message doesn't have");
        }
        boolean fixedShape = Modifier.isFinal(payloadType.getModifiers()) && payloadType != EntryReader.UNREAD;
        if (fixedShape && path.size() > 1 && path.get(0).equals("payload") && !hasProperty(payloadType, path.get(1))) {
            throw invalid(
                    listener, "reads '" + path.get(1) + "', which " + payloadType.getSimpleName() + " doesn't have");
        }
    }

    /** Returns the names that a reference begins with, such as [payload, orderId]. */
    private static List<String> path(SpelNode reference) {
        List<SpelNode> steps = steps(reference);
        List<String> path = new ArrayList<>(List.of(steps.get(0).toStringAST().replace("()", "")));
        if (steps.size() > 1 && steps.get(1) instanceof PropertyOrFieldReference property) {
            path.add(property.getName());
        }
        return path;
    }

    /** Leaves out a leading {@code #root} or {@code #this}, which is the message. */
    private static List<SpelNode> steps(SpelNode reference) {
        if (!(reference instanceof CompoundExpression)) {
            return List.of(reference);
        }
        List<SpelNode> steps = children(reference);
        return steps.get(0).toStringAST().matches("#root|#this") ? steps.subList(1, steps.size()) : steps;
    }

    private static boolean hasProperty(Class<?> type, String name) {
        String capitalized = StringUtils.capitalize(name);
        return type.isArray()
                || ReflectionUtils.findField(type, name) != null
                || Stream.of(name, "get" + capitalized, "is" + capitalized)
                        .anyMatch(accessor -> ReflectionUtils.findMethod(type, accessor) != null);
    }

    private static List<SpelNode> children(SpelNode node) {
        return IntStream.range(0, node.getChildCount()).mapToObj(node::getChild).toList();
    }

    private Failure failure(String problem, @Nullable Throwable cause) {
        return new Failure(
                Failure.Kind.IDEMPOTENCY_KEY, "The idempotency key " + Text.quote(source) + " " + problem, cause);
    }

    private ConfigurationException invalid(ListenerMethod listener, String problem) {
        return listener.invalid(
                "has the idempotencyKey " + Text.quote(source) + ", which " + problem + ".",
                "Write a plain expression over " + String.join(", ", KeyRoot.PROPERTIES)
                        + ", such as payload.orderId.");
    }
}

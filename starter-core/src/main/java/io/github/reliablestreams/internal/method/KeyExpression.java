package io.github.reliablestreams.internal.method;

import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.internal.config.ConfigurationException;
import io.github.reliablestreams.internal.delivery.Failure;
import io.github.reliablestreams.internal.format.EntryReader;
import io.github.reliablestreams.internal.observe.Text;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.expression.EvaluationContext;
import org.springframework.expression.ExpressionException;
import org.springframework.expression.TypedValue;
import org.springframework.expression.spel.ExpressionState;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.Elvis;
import org.springframework.expression.spel.ast.MethodReference;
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

    private static final List<String> ROOTS =
            List.of("payload", "headers", "key", "type", "idempotencyKey", "id", "stream");

    private final String source;
    private final SpelExpression expression;
    private final List<SpelNode> parts = new ArrayList<>();
    private final List<SpelNode> references = new ArrayList<>();
    private final EvaluationContext context = SimpleEvaluationContext.forPropertyAccessors(new KeyAccessor())
            .withInstanceMethods()
            .withAssignmentDisabled()
            .build();

    KeyExpression(String source, ListenerMethod listener, Type payloadType) {
        this.source = source;
        try {
            this.expression = new SpelExpressionParser().parseRaw(source);
        } catch (ExpressionException malformed) {
            throw invalid(listener, "is not valid SpEL: " + malformed.getSimpleMessage());
        }
        collect(expression.getAST(), true);
        parts.remove(expression.getAST());
        if (references.isEmpty()) {
            throw invalid(listener, "reads nothing from the message, so all messages would be duplicates of the first");
        }
        references.forEach(reference ->
                check(reference, listener, ResolvableType.forType(payloadType).toClass()));
    }

    /** Tells whether the key reads a property of the payload, which then has to be decoded. */
    boolean readsIntoPayload() {
        return references.stream()
                .anyMatch(reference -> reference instanceof CompoundExpression
                        && path(reference).get(0).equals("payload"));
    }

    String evaluate(StreamMessage<?> message) {
        try {
            for (SpelNode part : parts) {
                text(part.getValue(new ExpressionState(context, new TypedValue(message))), part.toStringAST());
            }
            return text(expression.getValue(context, message), source);
        } catch (Failure failure) {
            throw failure;
        } catch (RuntimeException unreadable) {
            throw failure("can't be read: " + unreadable.getMessage(), unreadable);
        }
    }

    private String text(@Nullable Object value, String part) {
        Object present = ObjectUtils.unwrapOptional(value);
        if (present == null || ObjectUtils.isEmpty(present) || (present instanceof String text && text.isBlank())) {
            throw failure("is missing: " + part + " is null or empty", null);
        }
        String text = present instanceof byte[] bytes
                ? HexFormat.of().formatHex(bytes)
                : ObjectUtils.nullSafeToString(present);
        if (text.indexOf('@') >= 0
                && text.equals(present.getClass().getName() + "@" + Integer.toHexString(present.hashCode()))) {
            throw failure("has no text of its own: " + part + " lacks a toString()", null);
        }
        if (text.indexOf('\uFFFD') >= 0) {
            throw failure("is not UTF-8 text, so it could equal another message's: " + part, null);
        }
        return text;
    }

    /** Finds what the expression reads. Inside {@code ?:} or {@code ? :} a null is foreseen, and only the result counts. */
    private void collect(SpelNode node, boolean required) {
        boolean reference = node instanceof CompoundExpression
                || node instanceof PropertyOrFieldReference
                || node instanceof VariableReference
                || node instanceof MethodReference;
        boolean choice = node instanceof Elvis || node instanceof Ternary;
        if (required && (reference || choice)) {
            parts.add(node);
        }
        SpelNode head = node instanceof CompoundExpression ? node.getChild(0) : node;
        if (head instanceof PropertyOrFieldReference
                || head instanceof VariableReference
                || head instanceof MethodReference) {
            references.add(node);
        } else if (head != node) {
            collect(head, required);
        }
        for (SpelNode child : children(node)) {
            if (!(node instanceof CompoundExpression)) {
                collect(child, required && !choice);
            } else if (child instanceof MethodReference) {
                children(child).forEach(argument -> collect(argument, required));
            }
        }
    }

    private void check(SpelNode reference, ListenerMethod listener, Class<?> payloadType) {
        List<String> path = path(reference);
        if (!ROOTS.contains(path.get(0))) {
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
        List<SpelNode> steps = reference instanceof CompoundExpression ? children(reference) : List.of(reference);
        List<String> path = new ArrayList<>(List.of(steps.get(0).toStringAST().replace("()", "")));
        if (steps.size() > 1 && steps.get(1) instanceof PropertyOrFieldReference property) {
            path.add(property.getName());
        }
        return path;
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
                "Write a plain expression over " + String.join(", ", ROOTS) + ", such as payload.orderId.");
    }
}

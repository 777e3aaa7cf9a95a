package io.github.reliablestreams.internal.method;

import static java.util.Objects.requireNonNull;

import io.github.reliablestreams.internal.format.RelaxedName;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.expression.AccessException;
import org.springframework.expression.EvaluationContext;
import org.springframework.expression.PropertyAccessor;
import org.springframework.expression.TypedValue;

/** Lets an expression read a map like a bean, so that {@code payload.orderId} finds the key {@code order_id}. */
final class RelaxedMapAccessor implements PropertyAccessor {

    @Override
    public Class<?>[] getSpecificTargetClasses() {
        return new Class<?>[] {Map.class};
    }

    @Override
    public boolean canRead(EvaluationContext context, @Nullable Object target, String name) {
        return target instanceof Map;
    }

    @Override
    public TypedValue read(EvaluationContext context, @Nullable Object target, String name) throws AccessException {
        Map<?, ?> map = (Map<?, ?>) requireNonNull(target);
        if (map.containsKey(name)) {
            return new TypedValue(map.get(name));
        }
        String relaxed = RelaxedName.of(name);
        Set<Object> values = new HashSet<>();
        map.forEach((key, value) -> {
            if (value != null && RelaxedName.of(String.valueOf(key)).equals(relaxed)) {
                values.add(value);
            }
        });
        if (values.size() > 1) {
            throw new AccessException("several keys resemble '" + name + "', and their values differ");
        }
        return values.isEmpty()
                ? TypedValue.NULL
                : new TypedValue(values.iterator().next());
    }

    @Override
    public boolean canWrite(EvaluationContext context, @Nullable Object target, String name) {
        return false;
    }

    @Override
    public void write(EvaluationContext context, @Nullable Object target, String name, @Nullable Object value)
            throws AccessException {
        throw new AccessException("An idempotency key only reads");
    }
}

package io.github.reliablestreams.internal.method;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.Map;
import kotlin.reflect.KClass;
import kotlin.reflect.KFunction;
import kotlin.reflect.KParameter;
import kotlin.reflect.full.KClasses;
import kotlin.reflect.jvm.KCallablesJvm;
import kotlin.reflect.jvm.ReflectJvmMapping;
import org.jspecify.annotations.Nullable;

/** Calls a Kotlin function so that a parameter takes its default value where its header is missing. */
record KotlinDefaults(KFunction<?> function, Object bean) implements Invoker {

    /** Returns the plain invoker for a function that has no default values. */
    static Invoker around(Invoker plain, Method method, Object bean) {
        KFunction<?> function = ReflectJvmMapping.getKotlinFunction(method);
        if (function == null || function.getParameters().stream().noneMatch(KParameter::isOptional)) {
            return plain;
        }
        KCallablesJvm.setAccessible(function, true);
        return new KotlinDefaults(function, bean);
    }

    @Override
    public @Nullable Object invoke(@Nullable Object[] arguments) {
        Map<KParameter, @Nullable Object> given = new HashMap<>();
        int next = 0;
        for (KParameter parameter : function.getParameters()) {
            Object value = parameter.getKind() == KParameter.Kind.INSTANCE ? bean : arguments[next++];
            if (value != null) {
                given.put(parameter, boxed(value, parameter));
            } else if (!parameter.isOptional()) {
                given.put(parameter, null);
            }
        }
        return function.callBy(given);
    }

    /** Java sees a parameter of a value class as the value inside it. */
    private static Object boxed(Object value, KParameter parameter) {
        return parameter.getType().getClassifier() instanceof KClass<?> type
                        && type.isValue()
                        && !type.isInstance(value)
                ? requireNonNull(KClasses.getPrimaryConstructor(type)).call(value)
                : value;
    }
}

package io.github.reliablestreams.internal.method;

import io.github.reliablestreams.internal.delivery.Failure;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;
import org.springframework.core.KotlinDetector;

/** Calls a listener method through its bean's proxy. A suspend function gives a {@code Mono} that will call it. */
interface Invoker {

    @Nullable
    Object invoke(@Nullable Object[] arguments) throws Exception;

    static Invoker of(ListenerMethod listener) {
        Method method = listener.invocable();
        Object bean = listener.bean();
        if (KotlinDetector.isSuspendingFunction(method)) {
            return new SuspendFunction(method, bean);
        }
        Invoker plain = arguments -> method.invoke(bean, arguments);
        Invoker chosen = KotlinDetector.isKotlinReflectPresent() && KotlinDetector.isKotlinType(listener.beanType())
                ? KotlinDefaults.around(plain, method, bean)
                : plain;
        return arguments -> {
            try {
                return chosen.invoke(arguments);
            } catch (InvocationTargetException thrown) {
                throw Failure.causeOf(thrown);
            }
        };
    }
}

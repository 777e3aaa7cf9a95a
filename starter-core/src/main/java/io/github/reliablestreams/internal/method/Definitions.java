package io.github.reliablestreams.internal.method;

import io.github.reliablestreams.ListenerDefinition;
import io.github.reliablestreams.internal.delivery.Subscription;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.aot.hint.ExecutableMode;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.core.ResolvableType;
import org.springframework.core.env.Environment;

/** Reads a {@link ListenerDefinition} as a listener method of its handler, so that the rules for methods apply to it. */
public record Definitions(ConfigurableBeanFactory beans, Environment environment, SubscriptionFactory factory) {

    private static final List<Class<?>> SHAPES = List.of(
            ListenerDefinition.Handler.class,
            ListenerDefinition.BatchHandler.class,
            ListenerDefinition.AsyncHandler.class);

    /** Returns a subscription for each of the definition's streams. They all have the same id. */
    public List<Subscription> subscriptions(ListenerDefinition definition) {
        ResolvableType declared = definition.handlerType();
        Class<?> shape = declared.toClass();
        Class<?> own = ListenerBean.classBehindProxy(definition.handler());
        // A lambda's class has no generic types. Any other class may have annotations, such as @Transactional.
        Class<?> type = ResolvableType.forClass(own).as(shape).getType() instanceof ParameterizedType ? own : shape;
        ListenerMethod method = new ListenerMethod(
                new ListenerBean(definition.handler(), type, new Generics(type, declared)),
                methodOf(type, shape),
                definition.options(),
                new Placeholders(beans, environment),
                ListenerMethod.Source.DEFINITION);
        if (method.annotation().stream().length > 1 && method.id().isEmpty()) {
            throw method.invalid("has several streams and no id.", "Give it an id, by which it can be unregistered.");
        }
        Class<?> dropped = MethodReferences.returnTypeOf(definition.handler());
        if (Results.isUnfinishedWork(dropped)) {
            throw method.invalid(
                    "has a handler that returns a " + dropped.getSimpleName() + ", which nothing would wait for.",
                    "Use ListenerDefinition.ofAsync, and return a CompletionStage, such as a Mono's toFuture().");
        }
        return factory.create(List.of(method));
    }

    /** Tells whether a definition would call this method if its handler were of this class. */
    static boolean isHandlerMethod(Method method, Class<?> type) {
        return SHAPES.stream()
                .anyMatch(shape -> shape.isAssignableFrom(type)
                        && methodOf(type, shape).equals(AopUtils.getMostSpecificMethod(method, type)));
    }

    /** Each shape is a functional interface, and so has one method. */
    private static Method methodOf(Class<?> type, Class<?> shape) {
        return AopUtils.getMostSpecificMethod(shape.getMethods()[0], type);
    }

    /** Keeps the handlers' methods in a native image. */
    static final class Hints implements RuntimeHintsRegistrar {

        @Override
        public void registerHints(RuntimeHints hints, @Nullable ClassLoader loader) {
            SHAPES.forEach(shape -> hints.reflection().registerMethod(methodOf(shape, shape), ExecutableMode.INVOKE));
        }
    }
}

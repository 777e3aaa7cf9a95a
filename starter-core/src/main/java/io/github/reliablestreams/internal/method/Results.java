package io.github.reliablestreams.internal.method;

import java.lang.reflect.Method;
import java.util.StringJoiner;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import kotlinx.coroutines.reactor.MonoKt;
import org.jspecify.annotations.Nullable;
import org.springframework.core.KotlinDetector;
import org.springframework.core.MethodParameter;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.ResolvableType;

/** What a handler may return, and how that tells when its work has ended. It loads without Reactor and Kotlin. */
final class Results {

    private Results() {}

    /** Tells whether a method is a suspend function, or returns a {@code Mono} or the like. */
    static boolean isReactive(Method method) {
        return KotlinDetector.isSuspendingFunction(method) || isReactive(method.getReturnType());
    }

    static boolean isReactive(Class<?> type) {
        return type != void.class
                && !CompletionStage.class.isAssignableFrom(type)
                && ReactiveAdapterRegistry.getSharedInstance().getAdapter(type) != null;
    }

    /** Refuses a method whose result doesn't tell when its work has ended. */
    static void check(ListenerMethod listener) {
        Method method = listener.method();
        Class<?> returned = method.getReturnType();
        if (KotlinDetector.isSuspendingFunction(method)) {
            requireKotlinLibraries(listener);
            refuseUnfinished(
                    listener, new MethodParameter(method, -1).getParameterType(), "Await it, and return Unit.");
        } else if (isReactive(returned) || CompletionStage.class.isAssignableFrom(returned)) {
            refuseUnfinished(
                    listener,
                    ResolvableType.forMethodReturnType(method).getGeneric().toClass(),
                    "Wait for the inner one too, as with flatMap in place of map, or thenCompose in place of thenApply.");
        } else if (returned != void.class && !returned.getName().equals("kotlin.Unit")) {
            throw listener.invalid(
                    "returns " + returned.getSimpleName()
                            + ", so its message might be acknowledged before the work is done.",
                    "Return void, or a Mono or CompletionStage that completes when the work is done.");
        }
    }

    /** Subscribes to a reactive result. Returns null if the work has ended with the call. */
    static @Nullable CompletionStage<?> stageOf(@Nullable Object result) {
        if (result instanceof CompletionStage<?> stage) {
            return stage;
        }
        return result != null && isReactive(result.getClass()) ? Publishers.subscribe(result) : null;
    }

    /** Unlike a search by name, this needs no reflection hint in a native image. */
    static boolean isPresent(Supplier<Class<?>> optionalClass) {
        try {
            return optionalClass.get() != null;
        } catch (NoClassDefFoundError absent) {
            return false;
        }
    }

    private static void requireKotlinLibraries(ListenerMethod listener) {
        StringJoiner missing = new StringJoiner(" and ");
        if (!KotlinDetector.isKotlinReflectPresent()) {
            missing.add("org.jetbrains.kotlin:kotlin-reflect");
        }
        if (!isPresent(() -> MonoKt.class)) {
            missing.add("org.jetbrains.kotlinx:kotlinx-coroutines-reactor");
        }
        if (missing.length() > 0) {
            throw listener.invalid(
                    "is a suspend function, and a library that is needed to call it is missing.",
                    "Add " + missing + " to the dependencies.");
        }
    }

    static boolean isUnfinishedWork(Class<?> value) {
        return isReactive(value)
                || CompletionStage.class.isAssignableFrom(value)
                || Future.class.isAssignableFrom(value)
                || value.getName().equals("kotlinx.coroutines.Job");
    }

    private static void refuseUnfinished(ListenerMethod listener, Class<?> value, String fix) {
        if (isUnfinishedWork(value)) {
            throw listener.invalid(
                    "completes with a " + value.getSimpleName()
                            + ", so its message would be acknowledged before that work is done.",
                    fix);
        }
    }
}

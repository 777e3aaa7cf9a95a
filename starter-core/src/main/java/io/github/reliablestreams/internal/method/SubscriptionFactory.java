package io.github.reliablestreams.internal.method;

import io.github.reliablestreams.DeliveryInterceptor;
import io.github.reliablestreams.internal.config.ListenerSettings;
import io.github.reliablestreams.internal.config.Settings;
import io.github.reliablestreams.internal.config.StreamSettings;
import io.github.reliablestreams.internal.delivery.Routes;
import io.github.reliablestreams.internal.delivery.Subscription;
import io.github.reliablestreams.internal.format.EntryReader;
import io.github.reliablestreams.internal.format.Formats;
import io.github.reliablestreams.internal.observe.Text;
import io.github.reliablestreams.internal.observe.Tracing;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.util.ClassUtils;
import org.springframework.validation.SmartValidator;

/** Forms one listener from the methods on each stream and group, and refuses those that don't fit together. */
public record SubscriptionFactory(
        Settings settings,
        Formats formats,
        Tracing tracing,
        Supplier<List<DeliveryInterceptor>> interceptors,
        Supplier<Optional<SmartValidator>> validator,
        TransactionalMethods transactions) {

    private static final List<String> FOR_BROADCAST =
            List.of("auto-startup", "concurrency", "handler-timeout", "shutdown-timeout", "max-batch-size");

    List<Subscription> create(List<ListenerMethod> declared) {
        List<ListenerMethod> methods =
                declared.stream().flatMap(ListenerMethod::onEachStream).toList();
        methods.forEach(ListenerMethod::check);
        Map<List<Object>, List<ListenerMethod>> byStreamAndGroup = methods.stream()
                .collect(Collectors.groupingBy(
                        SubscriptionFactory::listenerOf, LinkedHashMap::new, Collectors.toList()));
        Map<String, List<ListenerMethod>> byId = new HashMap<>();
        List<Subscription> subscriptions = new ArrayList<>();
        for (List<ListenerMethod> listener : byStreamAndGroup.values()) {
            ListenerMethod first = listener.get(0);
            String id = agreed(listener, "id", ListenerMethod::id).orElse(first.stream() + "-" + roleOf(first));
            List<ListenerMethod> other = byId.putIfAbsent(id, listener);
            if (other != null && !mayShareId(listener, other)) {
                throw first.invalid(
                        "has the id " + Text.quote(id) + ", and so has " + other.get(0)
                                + " on another stream or group.",
                        "Give one of them an id of its own.");
            }
            subscriptions.add(subscription(id, listener));
        }
        return subscriptions;
    }

    /** An id may name one method's listeners on several streams, if they have the same group. */
    private static boolean mayShareId(List<ListenerMethod> listener, List<ListenerMethod> other) {
        return listener.stream()
                .anyMatch(method -> method.id().isPresent()
                        && other.stream()
                                .anyMatch(twin -> twin.owner().equals(method.owner())
                                        && twin.method().equals(method.method())
                                        && twin.id().equals(method.id())
                                        && twin.group().equals(method.group())));
    }

    /** Broadcast methods have no group, so it is their ids that part them. */
    private static List<Object> listenerOf(ListenerMethod method) {
        return List.of(
                method.stream(),
                method.group(),
                method.takesDeadLetters(),
                method.broadcast() ? method.id().orElse("") : "");
    }

    /** Returns the end of a listener's default id. */
    private static String roleOf(ListenerMethod method) {
        if (method.takesDeadLetters()) {
            return method.group() + "-dead-letters";
        }
        return method.broadcast() ? "broadcast" : method.group();
    }

    /** Each application reads a group's dead letters in a group of its own, so that each gets all of them. */
    private static String readingGroupOf(ListenerMethod method) {
        String application = method.placeholders().applicationName();
        boolean isOwnGroup = application.isBlank() || application.equals(method.group());
        return isOwnGroup ? roleOf(method) : roleOf(method) + "-for-" + application;
    }

    private Subscription subscription(String id, List<ListenerMethod> methods) {
        ListenerMethod first = methods.get(0);
        boolean letters = first.takesDeadLetters();
        StreamSettings own = settings.stream(first.stream());
        StreamSettings streamSettings = letters ? own.forDeadLetters() : own;
        EntryReader reader = formats.reader(streamSettings);
        ListenerSettings listenerSettings = settings.listener(
                id,
                agreed(methods, "concurrency", ListenerMethod::concurrency).orElse(null),
                methods.stream().anyMatch(ListenerMethod::ignoreUnmatched));
        Routes routes = TypeSelection.of(
                methods.stream()
                        .map(method -> new MethodRoute(
                                method,
                                reader,
                                validator,
                                transactions.callerFor(method, listenerSettings, settings.keyPrefix())))
                        .toList(),
                streamSettings.typeField(),
                listenerSettings.ignoreUnmatched() && !first.broadcast() && !letters);
        boolean batch =
                agreed(methods, "batch", method -> Optional.of(method.batch())).orElseThrow();
        List<DeliveryInterceptor> around = interceptors.get();
        if (batch) {
            around.forEach(interceptor -> checkInterceptsBatches(interceptor, first));
        }
        return new Subscription(
                id,
                letters ? first.stream() + StreamSettings.DEAD_LETTER_SUFFIX : first.stream(),
                letters ? readingGroupOf(first) : first.group(),
                letters ? first.group() : null,
                mode(id, methods),
                listenerSettings,
                streamSettings,
                reader,
                letters ? LetterRoute.around(routes, reader, streamSettings) : routes,
                batch,
                false,
                around,
                tracing);
    }

    private Subscription.Mode mode(String id, List<ListenerMethod> methods) {
        ListenerMethod first = methods.get(0);
        if (!first.broadcast()) {
            return agreed(methods, "ordered", method -> Optional.of(method.ordered()))
                            .orElseThrow()
                    ? Subscription.Mode.ORDERED
                    : Subscription.Mode.UNORDERED;
        }
        for (String property : settings.ownProperties(id)) {
            if (!FOR_BROADCAST.contains(property)) {
                throw first.invalid(
                        "has broadcast, but its listener " + Text.quote(id) + " has the property " + property
                                + ", which needs a group.",
                        "Remove the property. A broadcast listener takes only " + String.join(", ", FOR_BROADCAST)
                                + ".");
            }
        }
        return Subscription.Mode.BROADCAST;
    }

    private static void checkInterceptsBatches(DeliveryInterceptor interceptor, ListenerMethod method) {
        Class<?> type = AopProxyUtils.ultimateTargetClass(interceptor);
        Method intercept = ClassUtils.getMethod(type, "interceptBatch", List.class, DeliveryInterceptor.Chain.class);
        if (intercept.getDeclaringClass() == DeliveryInterceptor.class) {
            throw method.invalid(
                    "takes batches, but the DeliveryInterceptor " + type.getName() + " handles only single messages.",
                    "Override its interceptBatch method, if only to call chain.start().");
        }
    }

    /** Returns the value of an attribute that belongs to the whole listener. Methods that leave it out inherit it. */
    private static <T> Optional<T> agreed(
            List<ListenerMethod> methods, String attribute, Function<ListenerMethod, Optional<T>> valueOf) {
        List<ListenerMethod> setting = methods.stream()
                .filter(method -> valueOf.apply(method).isPresent())
                .toList();
        Optional<T> value = setting.stream().findFirst().flatMap(valueOf);
        for (ListenerMethod method : setting) {
            if (!valueOf.apply(method).equals(value)) {
                throw method.invalid(
                        "has %s '%s', but %s has '%s', and on one stream and group they form one listener."
                                .formatted(
                                        attribute,
                                        valueOf.apply(method).orElseThrow(),
                                        setting.get(0),
                                        value.orElseThrow()),
                        "Give them the same " + attribute + ".");
            }
        }
        return value;
    }
}

package io.github.reliablestreams.internal.method;

import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.internal.config.ConfigurationException;
import io.github.reliablestreams.internal.config.StreamSettings;
import io.github.reliablestreams.internal.observe.Text;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.core.KotlinDetector;
import org.springframework.core.MethodParameter;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotatedMethod;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.scheduling.annotation.Async;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.StringUtils;

/** An annotated method of one bean, or a definition's handler. It resolves the attributes, and checks the method's shape. */
record ListenerMethod(
        ListenerBean owner, Method method, StreamListener annotation, Placeholders placeholders, Source source) {

    private static final Log log = LogFactory.getLog(ListenerMethod.class);

    enum Source {
        ANNOTATION,
        /** Its stream and group are those whose dead letters it takes. */
        DEAD_LETTER_ANNOTATION,
        /** Its text comes from a program, and so has no placeholders. */
        DEFINITION
    }

    Object bean() {
        return owner.instance();
    }

    Class<?> beanType() {
        return owner.type();
    }

    /** Refuses a method that can't work, and warns of names that may be mistakes. */
    void check() {
        checkAcknowledgesOnlyAtTheEnd();
        checkBroadcast();
        if (takesDeadLetters() && StreamSettings.holdsDeadLetters(stream())) {
            throw invalid(
                    "names the dead-letter stream " + Text.quote(stream()) + ".",
                    "Name the stream on which the messages fail: " + Text.quote(StreamSettings.sourceOf(stream()))
                            + ".");
        }
        LiteralNames.warnOfMistakes(this);
    }

    /** Returns the parameters that a message fills, which a suspend function's continuation is not. */
    List<MethodParameter> parameters() {
        List<MethodParameter> all = List.of(new AnnotatedMethod(method).getMethodParameters());
        all.forEach(parameter -> parameter.initParameterNameDiscovery(new DefaultParameterNameDiscoverer()));
        return KotlinDetector.isSuspendingFunction(method) ? all.subList(0, all.size() - 1) : all;
    }

    /** Returns a parameter's type as this bean has it, with no type variable left. */
    Type parameterType(int index) {
        return owner.generics().resolve(method.getGenericParameterTypes()[index], variable -> {
            Class<?> bound = Generics.erase(variable);
            // A bound such as Serializable says no more about the payload than Object does.
            if (bound.getName().startsWith("java.")) {
                throw invalid(
                        "has the type variable " + variable + " in a parameter, and nothing says which class it is.",
                        "Name the class in the return type of the @Bean method, as in Handler<Order>, or in a subclass.");
            }
            return bound;
        });
    }

    /** Returns this method as if it had an annotation for each stream that it lists. */
    Stream<ListenerMethod> onEachStream() {
        if (annotation.stream().length < 2) {
            return Stream.of(this);
        }
        Map<String, ListenerMethod> byStream = new LinkedHashMap<>();
        for (String listed : annotation.stream()) {
            Map<String, Object> attributes = new HashMap<>(AnnotationUtils.getAnnotationAttributes(annotation));
            attributes.remove("value");
            attributes.put("stream", new String[] {listed});
            StreamListener single =
                    MergedAnnotation.of(StreamListener.class, attributes).synthesize();
            ListenerMethod onOne = new ListenerMethod(owner, method, single, placeholders, source);
            byStream.putIfAbsent(onOne.stream(), onOne);
        }
        return byStream.values().stream();
    }

    /** Returns the first stream, which after {@link #onEachStream} is the only one. */
    String stream() {
        return Arrays.stream(annotation.stream())
                .findFirst()
                .flatMap(listed -> attribute("stream", listed))
                .orElseThrow(
                        () -> invalid("names no stream.", "Set the annotation's stream to the stream's Redis key."));
    }

    /** Returns the group, which for a broadcast listener is empty. */
    String group() {
        if (broadcast()) {
            return "";
        }
        return attribute("group", annotation.group())
                .or(() -> Optional.of(placeholders.applicationName()).filter(StringUtils::hasText))
                .orElseThrow(
                        () -> invalid("has no group name.", "Set its group, or the property spring.application.name."));
    }

    Optional<String> id() {
        return attribute("id", annotation.id());
    }

    Optional<Integer> concurrency() {
        return attribute("concurrency", annotation.concurrency())
                .map(String::strip)
                .map(text -> {
                    if (!text.matches("0*[1-9]\\d{0,5}")) {
                        throw invalid(
                                "has concurrency " + Text.quote(text) + ".",
                                "Give it a whole number from 1 to 100000: how many handlers may run at once.");
                    }
                    return Integer.valueOf(text);
                });
    }

    /** One element may list several types, as a placeholder's value has to. */
    Set<String> types() {
        Set<String> types = new LinkedHashSet<>();
        for (String listed : annotation.type()) {
            for (String type : attribute("type", listed).orElse("").split(",", -1)) {
                if (type.isBlank()) {
                    throw invalid("has a blank type.", "Name the type, or leave the attribute out.");
                }
                types.add(type.strip());
            }
        }
        return types;
    }

    boolean ignoreUnmatched() {
        return annotation.ignoreUnmatched();
    }

    boolean takesDeadLetters() {
        return source == Source.DEAD_LETTER_ANNOTATION;
    }

    boolean batch() {
        return annotation.batch();
    }

    boolean ordered() {
        return annotation.ordered();
    }

    boolean broadcast() {
        return annotation.broadcast();
    }

    Optional<String> idempotencyKey() {
        return attribute("idempotencyKey", annotation.idempotencyKey());
    }

    /** Returns the method as the bean's proxy has it, so that its advice runs. */
    Method invocable() {
        Method invocable = Modifier.isStatic(method.getModifiers()) ? method : throughProxy();
        ReflectionUtils.makeAccessible(invocable);
        return invocable;
    }

    /** Returns the methods of a proxy or class's interfaces that this method implements, generic ones included. */
    static Stream<Method> interfaceMethods(Method method, Class<?> beanType, Class<?> implementer) {
        return ClassUtils.getAllInterfacesForClassAsSet(implementer).stream()
                .flatMap(type -> Arrays.stream(type.getMethods()))
                .filter(declared -> declared.getName().equals(method.getName())
                        && AopUtils.getMostSpecificMethod(declared, beanType).equals(method));
    }

    private Method throughProxy() {
        if (Proxy.isProxyClass(bean().getClass()) && !Proxy.isProxyClass(beanType())) {
            return interfaceMethods(method, beanType(), bean().getClass())
                    .findFirst()
                    .orElseThrow(() -> invalid(
                            "can't be called through its bean's proxy.",
                            "Declare it in one of the bean's interfaces, or set spring.aop.proxy-target-class=true."));
        }
        if (AopUtils.isCglibProxy(bean()) && Modifier.isFinal(method.getModifiers())) {
            throw invalid(
                    "is final, so its bean's proxy can't pass calls on to it.",
                    KotlinDetector.isKotlinType(beanType())
                            ? "Declare it open, or compile with the kotlin-spring plugin."
                            : "Remove the final modifier.");
        }
        try {
            return AopUtils.selectInvocableMethod(method, bean().getClass());
        } catch (IllegalStateException hidden) {
            throw invalid("can't be called through its bean's proxy.", "Remove the private modifier.");
        }
    }

    void warn(String problem, String fix) {
        log.warn(subject() + " " + problem + " " + fix);
    }

    ConfigurationException invalid(String problem, String fix) {
        return new ConfigurationException(subject() + " " + problem, fix);
    }

    @Override
    public String toString() {
        return beanType().getName() + "." + method.getName()
                + Arrays.stream(method.getParameterTypes())
                        .map(Class::getSimpleName)
                        .collect(Collectors.joining(", ", "(", ")"));
    }

    private String subject() {
        return switch (source) {
            case ANNOTATION -> "@StreamListener method " + this;
            case DEAD_LETTER_ANNOTATION -> "@DeadLetterListener method " + this;
            case DEFINITION -> "The ListenerDefinition for " + Text.quote(stream());
        };
    }

    private void checkAcknowledgesOnlyAtTheEnd() {
        Results.check(this);
        if (AnnotatedElementUtils.hasAnnotation(method, Async.class)
                || AnnotatedElementUtils.hasAnnotation(beanType(), Async.class)) {
            throw invalid(
                    "is @Async, so its message would be acknowledged before the work is done.",
                    "Remove @Async, and set the annotation's concurrency to handle messages in parallel.");
        }
    }

    private void checkBroadcast() {
        refuseWithBroadcast(
                attribute("group", annotation.group()).isPresent(),
                "group",
                "a group shares the messages among its instances",
                "");
        refuseWithBroadcast(
                idempotencyKey().isPresent(), "idempotencyKey", "a key lets only one instance run a message", "");
        refuseWithBroadcast(
                ordered(),
                "ordered",
                "order across retries and instances takes a group",
                " With concurrency 1, a broadcast listener runs each partition's messages in order.");
    }

    private void refuseWithBroadcast(boolean isSet, String attribute, String why, String hint) {
        if (isSet && broadcast()) {
            throw invalid(
                    "has both broadcast and " + attribute + ", but " + why + ".", "Remove one of the two." + hint);
        }
    }

    private Optional<String> attribute(String name, String value) {
        if (source == Source.DEFINITION) {
            return Optional.of(value).filter(StringUtils::hasText);
        }
        String resolved = resolve(name, value);
        if (resolved.startsWith("#{") && !name.equals("idempotencyKey")) {
            throw invalid("has SpEL in its " + name + ", which is not evaluated.", "Use a placeholder, as in ${name}.");
        }
        return Optional.of(resolved).filter(StringUtils::hasText);
    }

    /** Resolves the placeholders in one of the method's annotations. The name says which, for an error. */
    String resolve(String name, String value) {
        try {
            return placeholders.resolve(value);
        } catch (IllegalArgumentException unresolved) {
            throw invalid(
                    "has a placeholder in its " + name + " that can't be resolved: " + unresolved.getMessage() + ".",
                    "Set that property, or give the placeholder a default, as in ${name:default}.");
        }
    }
}

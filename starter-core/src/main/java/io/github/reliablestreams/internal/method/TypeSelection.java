package io.github.reliablestreams.internal.method;

import io.github.reliablestreams.internal.config.ConfigurationException;
import io.github.reliablestreams.internal.delivery.Route;
import io.github.reliablestreams.internal.delivery.Routes;
import io.github.reliablestreams.internal.observe.Text;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Decides which of a listener's methods takes each message type, and refuses methods that would share one. */
final class TypeSelection {

    private static final String DEFAULT_TYPE_FIELD = "_type";
    static final String REST = "*";

    private TypeSelection() {}

    static Routes of(List<MethodRoute> methods, String typeField, boolean ignoreUnmatched) {
        List<MethodRoute> untyped = methods.stream()
                .filter(method -> method.listener().types().isEmpty())
                .toList();
        // Another type-field holds another program's names, which are not those of our classes.
        List<MethodRoute> byClass = untyped.stream()
                .filter(method -> typeField.equals(DEFAULT_TYPE_FIELD)
                        && !method.payloadClasses().names().isEmpty())
                .toList();

        Map<String, MethodRoute> takers = new HashMap<>();
        for (MethodRoute method : methods) {
            method.listener().types().forEach(type -> claim(takers, type, method));
        }
        Set<String> named = Set.copyOf(takers.keySet());
        for (MethodRoute method : untyped) {
            if (byClass.contains(method)) {
                checkSelectsByClass(method, ignoreUnmatched);
                method.payloadClasses().names().stream()
                        .filter(type -> !named.contains(type))
                        .forEach(type -> claim(takers, type, method));
            } else {
                claim(takers, REST, method);
            }
        }
        Route rest = takers.remove(REST);
        return new Routes(Map.copyOf(takers), rest, untyped.size() == 1 ? untyped.get(0) : rest, !byClass.isEmpty());
    }

    private static void checkSelectsByClass(MethodRoute method, boolean ignoreUnmatched) {
        PayloadClasses classes = method.payloadClasses();
        if (ignoreUnmatched && !method.listener().ignoreUnmatched()) {
            throw method.listener()
                    .invalid(
                            "has no type, and its listener has ignore-unmatched, so every message that is not named"
                                    + " after its payload's class would be dropped in silence.",
                            "Name the types that it takes, as in " + attribute(classes.names())
                                    + ", take every type with type = \"*\", or set ignoreUnmatched on this method too.");
        }
        classes.ambiguousName().ifPresent(name -> {
            throw method.listener()
                    .invalid(
                            "takes several classes named " + Text.quote(name)
                                    + ", so a message's type can't say which one it holds.",
                            "Rename one of the classes, or put @JsonTypeInfo on their supertype.");
        });
    }

    private static void claim(Map<String, MethodRoute> takers, String type, MethodRoute method) {
        MethodRoute other = takers.put(type, method);
        if (other != null) {
            throw clash(type, method.listener(), other.listener());
        }
    }

    private static ConfigurationException clash(String type, ListenerMethod method, ListenerMethod other) {
        String clash = "and " + other + " both take " + (type.equals(REST) ? "every type" : "type " + Text.quote(type))
                + " of stream " + Text.quote(method.stream());
        String split = " To split the messages, give each its own type"
                + (type.equals(REST) || !method.types().isEmpty()
                        ? "."
                        : ", or set " + attribute(Set.of(type)) + " on the method that should get this type.");
        if (method.takesDeadLetters()) {
            return method.invalid(
                    clash + " in group " + Text.quote(method.group()) + ", but a dead letter goes to one method only.",
                    "To have both see every letter, call one from the other." + split);
        }
        return method.broadcast()
                ? method.invalid(
                        clash + " as one broadcast listener, which hands each message to one method only.",
                        "To have both see every message, give each an id of its own." + split)
                : method.invalid(
                        clash + " in group " + Text.quote(method.group())
                                + ", but a group hands each message to one method only.",
                        "To have both see every message, give each a group of its own." + split);
    }

    private static String attribute(Set<String> types) {
        String quoted = types.stream().collect(Collectors.joining("\", \"", "\"", "\""));
        return "type = " + (types.size() == 1 ? quoted : "{" + quoted + "}");
    }
}

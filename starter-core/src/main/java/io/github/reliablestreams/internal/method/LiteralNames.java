package io.github.reliablestreams.internal.method;

import io.github.reliablestreams.internal.observe.Text;
import java.util.regex.Pattern;

/**
 * Warns of a name that looks like a list, a pattern or an expression. Redis allows any text in a name, so it may be
 * meant, and the listener starts.
 */
final class LiteralNames {

    private static final Pattern LIST_OR_PATTERN = Pattern.compile("[,;|*?]|#\\{");

    private LiteralNames() {}

    static void warnOfMistakes(ListenerMethod method) {
        check(
                method,
                "stream",
                method.stream(),
                "To listen on several streams, list them, as in stream = {\"a\", \"b\"}, or register a"
                        + " ListenerDefinition for each.");
        check(
                method,
                "group",
                method.group(),
                method.takesDeadLetters()
                        ? "To take the letters of several groups, write a method for each group."
                        : "To listen in several groups, repeat the annotation for each group.");
        for (String type : method.types()) {
            if (!type.equals(TypeSelection.REST)) {
                check(
                        method,
                        "type",
                        type,
                        "List the types, or take all that no other method takes with type = \"*\".");
            }
        }
    }

    private static void check(ListenerMethod method, String attribute, String name, String forSeveral) {
        String problem = "has the " + attribute + " " + Text.quote(name) + ", which is one name, exactly as written";
        if (LIST_OR_PATTERN.matcher(name).find()) {
            method.warn(problem + ", and not a list, a pattern or SpEL.", forSeveral);
        } else if (!name.equals(name.strip())) {
            method.warn(problem + ".", "Remove the space at its start or end, unless the name has it.");
        }
    }
}

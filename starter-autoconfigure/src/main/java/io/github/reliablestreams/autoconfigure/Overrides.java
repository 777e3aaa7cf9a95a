package io.github.reliablestreams.autoconfigure;

import static io.github.reliablestreams.autoconfigure.PropertyNames.canonical;

import io.github.reliablestreams.autoconfigure.PropertyScanner.Found;
import io.github.reliablestreams.autoconfigure.Values.Assignment;
import io.github.reliablestreams.internal.config.ConfigurationException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The properties of one section: those for all, and those for each name. */
final class Overrides {

    private final Section section;
    private final List<Assignment> defaults = new ArrayList<>();
    private final Map<String, List<Assignment>> byName = new LinkedHashMap<>();
    private final Map<String, List<Assignment>> byCanonicalName = new LinkedHashMap<>();
    private final List<Found> variables = new ArrayList<>();

    /** The name that each environment variable was first taken to mean. It grows with the variables, not the names. */
    private final Map<Written, String> meanings = new ConcurrentHashMap<>();

    Overrides(Section section, List<Found> properties) {
        this.section = section;
        properties.stream().filter(found -> found.target().section() == section).forEach(this::add);
    }

    private void add(Found found) {
        if (!found.exact()) {
            variables.add(found);
        }
        for (Target target : found.readings()) {
            List<Assignment> assignments = target.name() == null
                    ? defaults
                    : (found.exact() ? byName : byCanonicalName)
                            .computeIfAbsent(target.name(), name -> new ArrayList<>());
            if (target.setting() != null) {
                assignments.add(new Assignment(target.setting(), found.written()));
            }
        }
    }

    List<Assignment> defaults() {
        return defaults;
    }

    /** Returns the names that are spelt out in the configuration. */
    Set<String> names() {
        return byName.keySet();
    }

    boolean has(String name) {
        return byName.containsKey(name) || (!variables.isEmpty() && byCanonicalName.containsKey(canonical(name)));
    }

    /** Returns a name's own properties, and refuses an environment variable that has already matched another name. */
    List<Assignment> of(String name) {
        List<Assignment> own = new ArrayList<>(byName.getOrDefault(name, List.of()));
        for (Assignment variable : ofVariables(canonical(name))) {
            String meaning = meanings.computeIfAbsent(variable.written(), written -> name);
            if (!meaning.equals(name)) {
                throw new ConfigurationException(
                        "%s could mean %s '%s' or '%s'."
                                .formatted(variable.written().describe(), section.noun(), meaning, name),
                        "Set it under the exact name in a file, a system property or SPRING_APPLICATION_JSON.");
            }
            own.add(variable);
        }
        return own;
    }

    List<Assignment> ofVariables(String canonicalName) {
        return byCanonicalName.getOrDefault(canonicalName, List.of());
    }

    /** Returns the canonical names in the environment variables that match neither a configured name nor these. */
    Set<String> namesOnlyInVariables(Set<String> others) {
        Set<String> known = new LinkedHashSet<>();
        names().forEach(name -> known.add(canonical(name)));
        others.forEach(name -> known.add(canonical(name)));
        Set<String> unmatched = new LinkedHashSet<>();
        for (Found variable : variables) {
            if (variable.readings().stream().noneMatch(target -> known.contains(target.name()))) {
                unmatched.add(variable.target().name());
            }
        }
        return unmatched;
    }
}

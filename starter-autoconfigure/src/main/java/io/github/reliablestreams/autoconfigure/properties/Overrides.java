package io.github.reliablestreams.autoconfigure.properties;

import static io.github.reliablestreams.autoconfigure.properties.Property.canonical;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** The properties under {@code streams} or {@code listeners}, by name. */
final class Overrides {

    private final List<Property> properties;
    private final Map<String, List<Property>> byCanonicalName;

    /** The name that each environment variable was first taken to mean. It grows with the variables, not the names. */
    private final Map<Written, String> meanings = new ConcurrentHashMap<>();

    Overrides(String owner, List<Property> all) {
        this.properties = all.stream()
                .filter(property ->
                        property.owner().equals(owner) && !property.name().isEmpty())
                .toList();
        this.byCanonicalName = properties.stream().collect(groupingBy(property -> canonical(property.name())));
    }

    /** Returns the names that are spelt out in the configuration. */
    List<String> names() {
        return properties.stream()
                .filter(Property::exact)
                .map(Property::name)
                .distinct()
                .toList();
    }

    /** Returns a name's own properties, and refuses an environment variable that has already matched another name. */
    List<Property> of(String name) {
        List<Property> own = resembling(name).stream()
                .filter(property -> !property.exact() || property.name().equals(name))
                .toList();
        for (Property property : own) {
            String meaning = property.exact() ? name : meanings.computeIfAbsent(property.written(), written -> name);
            if (!meaning.equals(name)) {
                throw property.written()
                        .refuse(
                                "could mean %s '%s' or '%s'".formatted(property.owner(), meaning, name),
                                "Set it under the exact name in a file, a system property or SPRING_APPLICATION_JSON.");
            }
        }
        return own;
    }

    /** Returns the properties of every name that has the same letters and digits as this one. */
    List<Property> resembling(String name) {
        return byCanonicalName.getOrDefault(canonical(name), List.of());
    }

    /** Returns the canonical names in the environment variables that match neither a configured name nor these. */
    List<String> namesOnlyInVariables(Set<String> others) {
        Set<String> known = Stream.concat(names().stream(), others.stream())
                .map(Property::canonical)
                .collect(toSet());
        return properties.stream()
                .filter(property -> !property.exact())
                .collect(groupingBy(Property::written, LinkedHashMap::new, mapping(Property::name, toList())))
                .values()
                .stream()
                .filter(readings -> readings.stream().noneMatch(known::contains))
                .map(readings -> readings.get(0))
                .toList();
    }
}

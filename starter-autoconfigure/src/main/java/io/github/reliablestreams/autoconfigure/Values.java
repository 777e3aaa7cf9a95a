package io.github.reliablestreams.autoconfigure;

import java.util.List;
import org.springframework.core.env.PropertyResolver;

/**
 * The value in force for each setting of one stream or listener.
 *
 * @param layers the most specific first; within a layer the property sources' order decides
 */
record Values(Section section, List<List<Assignment>> layers, PropertyResolver placeholders) {

    record Assignment(Setting setting, Written written) {}

    Value get(String name) {
        List<Value> values = list(name);
        Value first = values.get(0);
        for (Value other : values) {
            if (!other.text().equals(first.text())) {
                throw first.conflict("contradicts", other, "Remove one of the two.");
            }
        }
        return first;
    }

    /** Tells whether a property gives the setting a value, even one that equals the default. */
    boolean isSet(String name) {
        Setting setting = section.setting(name);
        return layers.stream()
                .flatMap(List::stream)
                .anyMatch(assignment -> assignment.setting().equals(setting));
    }

    /** Returns a list's elements. They all come from one property source: lists replace each other and never merge. */
    List<Value> list(String name) {
        Setting setting = section.setting(name);
        for (List<Assignment> layer : layers) {
            List<Written> candidates = layer.stream()
                    .filter(assignment -> assignment.setting().equals(setting))
                    .map(Assignment::written)
                    .toList();
            if (!candidates.isEmpty()) {
                int best = candidates.stream().mapToInt(Written::rank).min().orElseThrow();
                return candidates.stream()
                        .filter(written -> written.rank() == best)
                        .map(this::resolve)
                        .toList();
            }
        }
        return List.of(resolve(new Written(section.property(setting), setting.defaultValue(), null, 0)));
    }

    private Value resolve(Written written) {
        return new Value(written, Written.trim(written.resolve(written.text(), placeholders)));
    }
}

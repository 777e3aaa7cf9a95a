package io.github.reliablestreams.autoconfigure.properties;

import static java.util.stream.Collectors.joining;

import io.github.reliablestreams.internal.config.ConfigurationException;
import io.github.reliablestreams.internal.config.StreamSettings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;
import org.springframework.core.convert.ConversionService;
import org.springframework.core.env.PropertyResolver;
import org.springframework.util.LinkedMultiValueMap;
import org.springframework.util.MultiValueMap;

/** Merges the properties of one stream or listener with the defaults, and has Boot's {@link Binder} bind them. */
final class SettingsBinder {

    private final ConversionService converters = SettingsConverters.create();
    private final List<Property> defaults;
    private final PropertyResolver placeholders;

    SettingsBinder(List<Property> properties, PropertyResolver placeholders) {
        this.defaults = properties.stream()
                .filter(property -> property.name().isEmpty())
                .toList();
        this.placeholders = placeholders;
    }

    ReliableStreamsProperties general() {
        return bind(ReliableStreamsProperties.class, merge("", List.of()));
    }

    StreamSettings stream(List<Property> own) {
        Map<String, List<Written>> merged = merge("stream", own);
        return bind(StreamProperties.class, merged).toSettings(values(merged));
    }

    ListenerProperties listener(List<Property> own) {
        return bind(ListenerProperties.class, merge("listener", own));
    }

    /** Returns the strongest property of each setting, or several if they are a list's elements or two spellings. */
    private Map<String, List<Written>> merge(String owner, List<Property> own) {
        Map<String, Property> strongest = new HashMap<>();
        MultiValueMap<String, Written> merged = new LinkedMultiValueMap<>();
        for (Property property : Stream.concat(own.stream(), defaults.stream()).toList()) {
            if (property.owner().equals(owner)
                    && !property.setting().isEmpty()
                    && property.ranksWith(strongest.computeIfAbsent(property.setting(), setting -> property))) {
                merged.add(property.setting(), property.written().resolve(placeholders));
            }
        }
        return merged;
    }

    private <T> T bind(Class<T> type, Map<String, List<Written>> merged) {
        Binder binder = new Binder(List.of(new MapConfigurationPropertySource(values(merged))), null, converters);
        try {
            return binder.bindOrCreate("", Bindable.of(type), new SettingsValidator(merged));
        } catch (BindException e) {
            throw e.getCause() instanceof ConfigurationException refusal ? refusal : e;
        }
    }

    /** Returns one value for each setting, in which commas separate the elements of a list. */
    private static Map<String, String> values(Map<String, List<Written>> merged) {
        Map<String, String> values = new HashMap<>();
        merged.forEach((setting, written) -> values.put(
                setting, written.stream().map(Written::text).distinct().collect(joining(","))));
        return values;
    }
}

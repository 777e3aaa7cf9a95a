package io.github.reliablestreams.autoconfigure.properties;

import static io.github.reliablestreams.autoconfigure.properties.ReliableStreamsProperties.PREFIX;
import static io.github.reliablestreams.internal.config.StreamSettings.DEAD_LETTER_SUFFIX;
import static io.github.reliablestreams.internal.config.StreamSettings.holdsDeadLetters;
import static io.github.reliablestreams.internal.config.StreamSettings.sourceOf;
import static java.util.stream.Collectors.toUnmodifiableSet;

import io.github.reliablestreams.internal.config.ConfigurationException;
import io.github.reliablestreams.internal.config.DatabaseSettings;
import io.github.reliablestreams.internal.config.ListenerSettings;
import io.github.reliablestreams.internal.config.SendSettings;
import io.github.reliablestreams.internal.config.ServerSettings;
import io.github.reliablestreams.internal.config.Settings;
import io.github.reliablestreams.internal.config.StreamSettings;
import io.github.reliablestreams.internal.observe.Text;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.core.env.ConfigurableEnvironment;

/** The settings that the application's {@code reliable-streams.*} properties describe. For internal use. */
public final class EnvironmentSettings implements Settings {

    private static final Log log = LogFactory.getLog(EnvironmentSettings.class);
    private static final Pattern PARTITION_KEY = Pattern.compile("(.+):(0|[1-9]\\d{0,2})", Pattern.DOTALL);

    private final SettingsBinder binder;
    private final Overrides streams;
    private final Overrides listeners;
    private final ReliableStreamsProperties general;
    private final StreamSettings streamDefaults;
    private final ListenerProperties listenerDefaults;

    /** Holds only streams that have properties of their own, so dynamic names don't make it grow. */
    private final Map<String, StreamSettings> overridden = new ConcurrentHashMap<>();

    private EnvironmentSettings(ConfigurableEnvironment environment) {
        List<Property> properties = PropertyScanner.scan(environment);
        this.binder = new SettingsBinder(properties, environment);
        this.streams = new Overrides("stream", properties);
        this.listeners = new Overrides("listener", properties);
        this.general = binder.general();
        this.streamDefaults = binder.stream(List.of());
        this.listenerDefaults = binder.listener(List.of());
    }

    /**
     * Binds the properties and checks them all, those of unused streams and listeners too.
     *
     * @throws ConfigurationException if one is unknown or has an impossible value
     */
    public static EnvironmentSettings from(ConfigurableEnvironment environment) {
        EnvironmentSettings settings = new EnvironmentSettings(environment);
        settings.checkEveryName();
        return settings;
    }

    private void checkEveryName() {
        streams.names().forEach(this::stream);
        for (String name : streams.namesOnlyInVariables(Set.of())) {
            if (name.endsWith(Property.canonical(DEAD_LETTER_SUFFIX))) {
                SettingsValidator.checkDeadLetters(streams.resembling(name));
            }
            binder.stream(streams.resembling(name));
        }
        listeners.names().forEach(id -> binder.listener(listeners.of(id)));
        listeners.namesOnlyInVariables(Set.of()).forEach(id -> binder.listener(listeners.resembling(id)));
    }

    @Override
    public String keyPrefix() {
        return general.keyPrefix();
    }

    @Override
    public @Nullable ServerSettings server() {
        return general.redis().toSettings();
    }

    @Override
    public boolean allowEviction() {
        return general.allowEviction();
    }

    @Override
    public SendSettings send() {
        return general.send().toSettings();
    }

    @Override
    public DatabaseSettings database() {
        return general.database().toSettings();
    }

    @Override
    public Set<String> namedStreams() {
        return streams.names().stream().filter(name -> !holdsDeadLetters(name)).collect(toUnmodifiableSet());
    }

    @Override
    public StreamSettings stream(String name) {
        refusePartitionKey(name);
        return settingsOf(name);
    }

    private StreamSettings settingsOf(String name) {
        boolean deadLetters = holdsDeadLetters(name);
        if (streams.of(name).isEmpty()) {
            return deadLetters ? stream(sourceOf(name)).forDeadLetters() : streamDefaults;
        }
        StreamSettings settings = overridden.computeIfAbsent(name, key -> binder.stream(propertiesOf(name)));
        return deadLetters ? settings.forDeadLetters() : settings;
    }

    /** Returns a stream's own properties. Those of a dead-letter stream are followed by its source's. */
    private List<Property> propertiesOf(String name) {
        List<Property> own = streams.of(name);
        if (!holdsDeadLetters(name)) {
            return own;
        }
        SettingsValidator.checkDeadLetters(own);
        return Stream.concat(own.stream(), propertiesOf(sourceOf(name)).stream())
                .toList();
    }

    /** A default count applies to streams that nothing has named yet, so their keys are taken too. */
    private void refusePartitionKey(String name) {
        Matcher partition = PARTITION_KEY.matcher(name);
        if (!partition.matches()) {
            return;
        }
        String stream = partition.group(1);
        int count = settingsOf(stream).partitions();
        if (count > 1 && Integer.parseInt(partition.group(2)) < count) {
            throw new ConfigurationException(
                    "%s is used as a stream, but it is one of the %d partitions of %s."
                            .formatted(Text.quote(name), count, Text.quote(stream)),
                    "Use the name without the number or, if it is another stream, rename one of them."
                            + " If there is no stream %s, set %s.streams.%s.partitions to 1."
                                    .formatted(Text.quote(stream), PREFIX, Text.oneLine(stream)));
        }
    }

    @Override
    public ListenerSettings listener(
            String id, @Nullable Integer annotatedConcurrency, boolean annotatedIgnoreUnmatched) {
        SettingsValidator.checkAnnotatedConcurrency(id, annotatedConcurrency);
        List<Property> own = listeners.of(id);
        List<String> overridden = ownProperties(id);
        return (own.isEmpty() ? listenerDefaults : binder.listener(own))
                .toSettings(
                        overridden.contains("concurrency") ? null : annotatedConcurrency,
                        annotatedIgnoreUnmatched && !overridden.contains("ignore-unmatched"));
    }

    @Override
    public List<String> ownProperties(String id) {
        return listeners.of(id).stream()
                .map(Property::setting)
                .filter(setting -> !setting.isEmpty())
                .toList();
    }

    @Override
    public void warnOfUnknownListeners(Set<String> knownIds) {
        Set<String> unknown = new TreeSet<>(listeners.names());
        unknown.removeAll(knownIds);
        unknown.addAll(listeners.namesOnlyInVariables(knownIds));
        for (String id : unknown) {
            log.warn(("%s.listeners has settings for '%s', but no listener has that id so far. They will apply if it is"
                            + " registered later. The known ids are %s.")
                    .formatted(PREFIX, id, new TreeSet<>(knownIds)));
        }
    }
}

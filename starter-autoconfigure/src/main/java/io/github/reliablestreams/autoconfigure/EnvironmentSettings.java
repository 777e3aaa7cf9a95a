package io.github.reliablestreams.autoconfigure;

import static io.github.reliablestreams.autoconfigure.ReliableStreamsProperties.PREFIX;
import static io.github.reliablestreams.autoconfigure.SettingsReader.FOR_DEAD_LETTERS;
import static io.github.reliablestreams.autoconfigure.SettingsReader.MAX_CONCURRENCY;
import static io.github.reliablestreams.internal.config.StreamSettings.DEAD_LETTER_SUFFIX;
import static java.util.stream.Collectors.toUnmodifiableSet;

import io.github.reliablestreams.autoconfigure.PropertyScanner.Found;
import io.github.reliablestreams.autoconfigure.Values.Assignment;
import io.github.reliablestreams.internal.config.ConfigurationException;
import io.github.reliablestreams.internal.config.ListenerSettings;
import io.github.reliablestreams.internal.config.SendSettings;
import io.github.reliablestreams.internal.config.Settings;
import io.github.reliablestreams.internal.config.StreamSettings;
import io.github.reliablestreams.internal.observe.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.PropertyResolver;
import org.springframework.util.ClassUtils;

/** The settings that the application's {@code reliable-streams.*} properties describe. */
final class EnvironmentSettings implements Settings {

    private static final Log log = LogFactory.getLog(EnvironmentSettings.class);
    private static final Pattern PARTITION_KEY = Pattern.compile("(.+):(0|[1-9]\\d{0,2})", Pattern.DOTALL);

    private final @Nullable ClassLoader loader = ClassUtils.getDefaultClassLoader();
    private final PropertyResolver placeholders;
    private final Overrides streams;
    private final Overrides listeners;
    private final boolean allowEviction;
    private final SendSettings send;
    private final StreamSettings streamDefaults;

    /** Holds only streams that have properties of their own, so dynamic names don't make it grow. */
    private final Map<String, StreamSettings> overridden = new ConcurrentHashMap<>();

    private EnvironmentSettings(List<Found> properties, PropertyResolver placeholders) {
        this.placeholders = placeholders;
        this.streams = new Overrides(Section.STREAM, properties);
        this.listeners = new Overrides(Section.LISTENER, properties);
        Values general = new Values(
                Section.GENERAL, List.of(new Overrides(Section.GENERAL, properties).defaults()), placeholders);
        general.get("enabled").flag();
        this.allowEviction = general.get("allow-eviction").flag();
        this.send = SettingsReader.send(general);
        this.streamDefaults =
                SettingsReader.stream(new Values(Section.STREAM, List.of(streams.defaults()), placeholders));
    }

    /**
     * Reads the properties and checks them all, those of unused streams and listeners too.
     *
     * @throws ConfigurationException if one is unknown or has an impossible value
     */
    static EnvironmentSettings from(ConfigurableEnvironment environment) {
        EnvironmentSettings settings = new EnvironmentSettings(PropertyScanner.scan(environment), environment);
        settings.checkEveryName();
        return settings;
    }

    private void checkEveryName() {
        streams.names().forEach(this::stream);
        for (String name : streams.namesOnlyInVariables(Set.of())) {
            if (name.endsWith(PropertyNames.canonical(DEAD_LETTER_SUFFIX))) {
                streams.ofVariables(name).forEach(EnvironmentSettings::refuseLimitOnDeadLetters);
            }
            SettingsReader.stream(
                    new Values(Section.STREAM, List.of(streams.ofVariables(name), streams.defaults()), placeholders));
        }
        readListener(List.of(), null);
        listeners.names().forEach(id -> readListener(listeners.of(id), null));
        listeners.namesOnlyInVariables(Set.of()).forEach(id -> readListener(listeners.ofVariables(id), null));
    }

    @Override
    public boolean allowEviction() {
        return allowEviction;
    }

    @Override
    public SendSettings send() {
        return send;
    }

    @Override
    public Set<String> namedStreams() {
        return streams.names().stream()
                .filter(name -> !name.endsWith(DEAD_LETTER_SUFFIX))
                .collect(toUnmodifiableSet());
    }

    @Override
    public StreamSettings stream(String name) {
        refusePartitionKey(name);
        return settingsOf(name);
    }

    private StreamSettings settingsOf(String name) {
        if (streams.has(name)) {
            return overridden.computeIfAbsent(name, this::readStream);
        }
        return name.endsWith(DEAD_LETTER_SUFFIX) ? stream(sourceOf(name)).forDeadLetters() : streamDefaults;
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

    private StreamSettings readStream(String name) {
        List<List<Assignment>> layers = new ArrayList<>();
        String source = name;
        while (source.endsWith(DEAD_LETTER_SUFFIX)) {
            List<Assignment> own = streams.of(source);
            own.forEach(EnvironmentSettings::refuseLimitOnDeadLetters);
            layers.add(own);
            source = sourceOf(source);
        }
        layers.add(streams.of(source));
        layers.add(streams.defaults());
        StreamSettings settings = SettingsReader.stream(new Values(Section.STREAM, layers, placeholders));
        return source.equals(name) ? settings : settings.forDeadLetters();
    }

    private static void refuseLimitOnDeadLetters(Assignment assignment) {
        if (!FOR_DEAD_LETTERS.contains(assignment.setting().name())) {
            throw new ConfigurationException(
                    assignment.written().describe() + " is set on dead letters, which are never trimmed or limited.",
                    "Remove it. A dead-letter stream takes only %s.".formatted(String.join(", ", FOR_DEAD_LETTERS)));
        }
    }

    private static String sourceOf(String deadLetters) {
        return deadLetters.substring(0, deadLetters.length() - DEAD_LETTER_SUFFIX.length());
    }

    @Override
    public ListenerSettings listener(String id, @Nullable Integer annotatedConcurrency) {
        if (annotatedConcurrency != null && (annotatedConcurrency < 1 || annotatedConcurrency > MAX_CONCURRENCY)) {
            throw new ConfigurationException(
                    "The @StreamListener of listener '%s' has concurrency = %d.".formatted(id, annotatedConcurrency),
                    "Use a whole number from 1 to %d.".formatted(MAX_CONCURRENCY));
        }
        List<Assignment> own = listeners.of(id);
        boolean hasConcurrency = ownProperties(id).contains("concurrency");
        return readListener(own, hasConcurrency ? null : annotatedConcurrency);
    }

    @Override
    public List<String> ownProperties(String id) {
        return listeners.of(id).stream()
                .map(assignment -> assignment.setting().name())
                .toList();
    }

    private ListenerSettings readListener(List<Assignment> own, @Nullable Integer concurrency) {
        return SettingsReader.listener(
                new Values(Section.LISTENER, List.of(own, listeners.defaults()), placeholders), concurrency, loader);
    }

    @Override
    public void warnOfUnknownListeners(Set<String> knownIds) {
        Set<String> unknown = new TreeSet<>(listeners.names());
        unknown.removeAll(knownIds);
        unknown.addAll(listeners.namesOnlyInVariables(knownIds));
        for (String id : unknown) {
            log.warn("%s.listeners has settings for '%s', but no listener has that id. The known ids are %s."
                    .formatted(PREFIX, id, new TreeSet<>(knownIds)));
        }
    }
}

package io.github.reliablestreams.autoconfigure;

import java.util.List;

/** A set of settings, and where they are written under {@code reliable-streams}. */
enum Section {
    GENERAL("", "", ReliableStreamsProperties.class),
    STREAM("stream", "defaults.stream.", StreamProperties.class),
    LISTENER("listener", "defaults.listener.", ListenerProperties.class);

    /** The sections that also take settings by name. */
    static final List<Section> NAMED = List.of(STREAM, LISTENER);

    private final String noun;
    private final String defaultsPrefix;

    @SuppressWarnings("ImmutableEnumChecker") // An unmodifiable list of records.
    private final List<Setting> settings;

    Section(String noun, String defaultsPrefix, Class<?> declaration) {
        this.noun = noun;
        this.defaultsPrefix = defaultsPrefix;
        this.settings = Setting.declaredBy(declaration, "");
    }

    String noun() {
        return noun;
    }

    /** Returns the name of the map that holds this section's settings by name. */
    String map() {
        return noun + "s";
    }

    List<Setting> settings() {
        return settings;
    }

    Setting setting(String name) {
        return settings.stream()
                .filter(setting -> setting.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("No record declares " + name));
    }

    /** Returns where a setting is written when it applies to all, such as {@code defaults.stream.max-length}. */
    String path(Setting setting) {
        return defaultsPrefix + setting.name();
    }

    /** Returns {@link #path} with the prefix. */
    String property(Setting setting) {
        return ReliableStreamsProperties.PREFIX + "." + path(setting);
    }
}

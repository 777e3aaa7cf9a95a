package io.github.reliablestreams.internal.method;

import java.util.Objects;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.core.env.Environment;

/** Resolves placeholders as {@code @Value} does, so the application's own placeholder configurers count. */
record Placeholders(ConfigurableBeanFactory beans, Environment environment) {

    /** Throws {@link IllegalArgumentException} for a placeholder that has no value. */
    String resolve(String text) {
        String resolved = Objects.requireNonNullElse(beans.resolveEmbeddedValue(text), "");
        // A lenient configurer leaves an unknown placeholder in the text, as it does one that was escaped.
        return text.contains("\\${") ? resolved : environment.resolveRequiredPlaceholders(resolved);
    }

    /** Returns the name that Spring Boot knows, which a configurer may not. */
    String applicationName() {
        String name = environment.getProperty("spring.application.name");
        return name != null ? name : resolve("${spring.application.name:}");
    }
}

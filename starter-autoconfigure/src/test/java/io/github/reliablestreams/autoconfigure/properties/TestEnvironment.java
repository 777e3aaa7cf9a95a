package io.github.reliablestreams.autoconfigure.properties;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.github.reliablestreams.internal.config.ConfigurationException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.assertj.core.api.ThrowableAssertAlternative;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.env.PropertiesPropertySourceLoader;
import org.springframework.boot.env.PropertySourceLoader;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.core.env.AbstractEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.SimpleCommandLinePropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.io.ByteArrayResource;

/** An environment of only the sources that a test adds, loaded as Boot loads them. The first one added wins. */
final class TestEnvironment extends AbstractEnvironment {

    static TestEnvironment given() {
        return new TestEnvironment();
    }

    TestEnvironment yaml(String text) {
        return file(new YamlPropertySourceLoader(), "application.yml", text.getBytes(UTF_8));
    }

    TestEnvironment propertiesFile(String text) {
        return propertiesFile(text.getBytes(UTF_8));
    }

    TestEnvironment propertiesFile(byte[] bytes) {
        return file(new PropertiesPropertySourceLoader(), "application.properties", bytes);
    }

    TestEnvironment arguments(String... arguments) {
        return source(new SimpleCommandLinePropertySource(arguments));
    }

    /** Adds {@code name=value} pairs under {@code reliable-streams}. */
    TestEnvironment properties(String... pairs) {
        return source(new MapPropertySource(nextName(), split("reliable-streams.", pairs)));
    }

    TestEnvironment variables(String... pairs) {
        return source(new SystemEnvironmentPropertySource("systemEnvironment", split("", pairs)));
    }

    TestEnvironment source(PropertySource<?> source) {
        getPropertySources().addLast(source);
        return this;
    }

    EnvironmentSettings settings() {
        ConfigurationPropertySources.attach(this);
        return EnvironmentSettings.from(this);
    }

    ThrowableAssertAlternative<ConfigurationException> isRefused() {
        return assertThatExceptionOfType(ConfigurationException.class).isThrownBy(this::settings);
    }

    private TestEnvironment file(PropertySourceLoader loader, String filename, byte[] bytes) {
        ByteArrayResource file = new ByteArrayResource(bytes, filename) {
            @Override
            public String getFilename() {
                return filename;
            }
        };
        try {
            loader.load(nextName(), file).forEach(this::source);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return this;
    }

    private String nextName() {
        return "source" + getPropertySources().size();
    }

    private static Map<String, Object> split(String prefix, String... pairs) {
        Map<String, Object> map = new LinkedHashMap<>();
        for (String pair : pairs) {
            String[] parts = pair.split("=", 2);
            map.put(prefix + parts[0], parts[1]);
        }
        return map;
    }
}

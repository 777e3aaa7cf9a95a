package io.github.reliablestreams.autoconfigure;

import io.github.reliablestreams.internal.observe.LogContext;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.boot.context.event.ApplicationEnvironmentPreparedEvent;
import org.springframework.boot.context.logging.LoggingApplicationListener;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.logging.LoggingSystem;
import org.springframework.context.ApplicationListener;
import org.springframework.core.Ordered;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.MutablePropertySources;
import org.springframework.core.env.PropertySource;

/**
 * Shows a handler's log context in Boot's default patterns, after the trace ids, unless the application has a
 * correlation pattern of its own. Other lines look as they did.
 */
final class LogPatternListener implements ApplicationListener<ApplicationEnvironmentPreparedEvent>, Ordered {

    private static final String PROPERTY = "logging.pattern.correlation";
    private static final String VARIABLE = "LOG_CORRELATION_PATTERN";

    /** Where Boot's tracing module keeps its defaults. */
    private static final String TRACING_SOURCE = "logCorrelation";

    /** By logging system, what puts a value in brackets and prints nothing for none. */
    private static final Map<String, String> BRACKETED = Map.of(
            "LogbackLoggingSystem", "%esb(%X{KEY}){}",
            "Log4J2LoggingSystem", "%notEmpty{[%X{KEY}] }");

    /** After every environment post-processor, and before logging is set up. */
    @Override
    public int getOrder() {
        return LoggingApplicationListener.DEFAULT_ORDER - 1;
    }

    @Override
    public void onApplicationEvent(ApplicationEnvironmentPreparedEvent event) {
        ConfigurableEnvironment environment = event.getEnvironment();
        MutablePropertySources sources = environment.getPropertySources();
        LoggingSystem system = LoggingSystem.get(event.getSpringApplication().getClassLoader());
        String bracketed = BRACKETED.get(system.getClass().getSimpleName());
        if (bracketed == null || sources.stream().anyMatch(LogPatternListener::hasOwnPattern)) {
            return;
        }
        String context = Stream.of(LogContext.STREAM, LogContext.GROUP, LogContext.ENTRY_ID)
                .map(key -> bracketed.replace("KEY", key))
                .collect(Collectors.joining());
        // Boot leaves the pattern in this variable, so after a restart in one JVM it holds ours.
        if (!environment.getProperty(VARIABLE, context).endsWith(context)) {
            return;
        }
        boolean traced = environment.getProperty(LoggingSystem.EXPECT_CORRELATION_ID_PROPERTY, Boolean.class, false);
        String pattern = environment.getProperty(PROPERTY, traced ? "%correlationId" : "") + context;
        PropertySource<?> ours = new MapPropertySource("reliableStreamsLogPattern", Map.of(PROPERTY, pattern));
        if (sources.contains(TRACING_SOURCE)) {
            sources.addBefore(TRACING_SOURCE, ours);
        } else {
            sources.addLast(ours);
        }
    }

    private static boolean hasOwnPattern(PropertySource<?> source) {
        return !source.getName().equals(TRACING_SOURCE)
                && !ConfigurationPropertySources.isAttachedConfigurationPropertySource(source)
                && source.containsProperty(PROPERTY);
    }
}

package io.github.reliablestreams.autoconfigure;

import java.util.Locale;
import java.util.Set;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.core.type.AnnotatedTypeMetadata;

/** Matches unless {@code enabled} clearly says no, so that a misspelt value is reported and not taken for one. */
final class UnlessDisabled implements Condition {

    private static final Set<String> NO = Set.of("false", "off", "no", "0");

    @Override
    public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
        String enabled = context.getEnvironment().getProperty("reliable-streams.enabled", "true");
        return !NO.contains(enabled.strip().toLowerCase(Locale.ROOT));
    }
}

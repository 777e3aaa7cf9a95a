package io.github.reliablestreams.internal.config;

import org.jspecify.annotations.Nullable;

/** Stops start-up. It keeps the problem and the fix apart, so that a failure analyzer can show each in its place. */
public final class ConfigurationException extends IllegalStateException {

    private static final long serialVersionUID = 1L;

    private final String problem;
    private final String fix;

    public ConfigurationException(String problem, String fix) {
        this(problem, fix, null);
    }

    public ConfigurationException(String problem, String fix, @Nullable Throwable cause) {
        super(problem + " " + fix, cause);
        this.problem = problem;
        this.fix = fix;
    }

    public String problem() {
        return problem;
    }

    public String fix() {
        return fix;
    }
}

package io.github.reliablestreams.internal.redis;

/**
 * An entry that this consumer has been given.
 *
 * @param attempt Redis's delivery count
 */
public record Entry(String id, Fields fields, int attempt, Crashes crashes) {

    /** What the group has on record about consumers that died with the entry. */
    public enum Crashes {
        NONE,
        SOME,
        /** One died while running nothing else. */
        CONDEMNED
    }
}

package io.github.reliablestreams.internal.redis;

/**
 * A group's parked entries.
 *
 * @param dueInMillis when the next one is due, or -1 if none will be
 * @param suspects how many of them must run alone
 */
public record Schedule(long size, long dueInMillis, long suspects) {

    static Schedule of(Reply reply) {
        return new Schedule(
                reply.get(0).number(), reply.get(1).number(), reply.get(2).number());
    }
}

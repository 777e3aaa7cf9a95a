package io.github.reliablestreams.chaos;

/**
 * A message at one place in its stream. It gets another if a failover undoes the first.
 *
 * @param id the entry id as one number that sorts as ids do
 */
record Entry(int number, long id) {

    static Entry of(int number, String id) {
        int dash = id.indexOf('-');
        return new Entry(
                number, Long.parseLong(id.substring(0, dash)) * 1_000_000 + Long.parseLong(id.substring(dash + 1)));
    }
}

package io.github.reliablestreams.chaos;

/** One call of {@code sendAsync}, from the call until its future completed. */
record Send(int number, long start, long end, boolean confirmed) {}

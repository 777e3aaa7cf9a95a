package io.github.reliablestreams.internal.send;

import io.github.reliablestreams.internal.store.TrimStore.Size;

/** One key's share of {@code max-size}. Redis trims by entries, so this turns bytes into a number of those. */
record SizeLimit(long bytes) {

    private static final long LEAST_BETWEEN_MEASUREMENTS = 64 << 10;

    /** Returns how much may be sent before the key is measured again. */
    long bytesBetweenMeasurements() {
        return Math.max(bytes / 8, LEAST_BETWEEN_MEASUREMENTS);
    }

    /**
     * Returns how many entries to remove before measuring again, or 0 if the key fits. That is at most a tenth of them,
     * since the oldest may be far larger than the average. The newest entry always stays.
     */
    long entriesToRemove(Size size) {
        if (size.bytes() <= bytes || size.length() <= 1) {
            return 0;
        }
        double share = Math.min(1 - bytes / (double) size.bytes(), 0.1);
        return (long) Math.ceil(size.length() * share);
    }

    /** Tells whether it is worth deleting single entries behind unfinished ones, which costs more than trimming. */
    boolean isFarExceededBy(Size size) {
        return size.bytes() > bytes + bytes / 2;
    }
}

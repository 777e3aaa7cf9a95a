package io.github.reliablestreams.internal.store;

import io.github.reliablestreams.internal.client.Request;
import org.jspecify.annotations.Nullable;

/**
 * Tells a reader that has caught up when its key has new entries, through a plain {@code XREAD} that takes none of them.
 * So the reader needs no room while it waits.
 */
final class NewEntryWatch {

    private static final long BLOCK_MILLIS = 2000;

    private final BlockingRead read;
    private final byte[] key;
    private final int mostQuietReads;

    private @Nullable String caughtUpAt;
    private int quietReads;

    /**
     * Creates the watch of one key.
     *
     * @param mostQuietReads after this many reads that found nothing, the reader is told to look anyway. Its group may
     *     have been removed or moved back, or its stream replaced, with no entry past the last.
     */
    NewEntryWatch(BlockingRead read, byte[] key, int mostQuietReads) {
        this.read = read;
        this.key = key;
        this.mostQuietReads = mostQuietReads;
    }

    /** Tells whether a read may find something. If not, the watch has the connection until that changes. */
    boolean mayHaveNewEntries() {
        Fetched result = read.takeResult();
        if (result != null && (result.firstId() != null || ++quietReads >= mostQuietReads)) {
            caughtUpAt = null;
        }
        String after = caughtUpAt;
        if (after != null && !read.isUnderway()) {
            Request request =
                    new Request("XREAD").add("COUNT").add(1).add("BLOCK").add(BLOCK_MILLIS);
            read.begin(request.add("STREAMS").add(key).add(after), BLOCK_MILLIS, 0);
        }
        return after == null;
    }

    /** Forgets that the reader had caught up, and tells whether a read was underway. */
    boolean reset() {
        caughtUpAt = null;
        quietReads = mostQuietReads;
        return read.cancel();
    }

    boolean isWatching() {
        return caughtUpAt != null;
    }

    void caughtUpAt(String id) {
        caughtUpAt = id;
    }

    /** Notes a read. One that was given fewer entries than it asked for, but some, has caught up. */
    Fetched noting(Fetched fetched, int asked) {
        quietReads = 0;
        if (!fetched.entries().isEmpty()
                && fetched.entries().size() < asked
                && fetched.skipped().isEmpty()) {
            caughtUpAt(fetched.lastId());
        }
        return fetched;
    }
}
